//! The limits of associations and QOS as [`Quota`]s, and their use as [`Usage`].

use slurm_sys::{
    self as sys, LongDouble, Record, slurmdb_assoc_rec_t, slurmdb_assoc_usage_t, slurmdb_qos_rec_t,
    slurmdb_qos_usage_t, slurmdb_used_limits_t,
};

use super::values::finite;
use crate::model::{
    Measure::{self, RunningJobs, SubmittedJobs, Tres, TresMinutes, TresRunMinutes, WallMinutes},
    Quota,
    QuotaScope::{self, Account, Group, Job, JobMinimum, Node, User},
    Text, Usage,
};

type Result<T> = std::result::Result<T, sys::Error>;
pub type TresMeasure = fn(Text) -> Measure;

/// The name of each TRES, in the order of every array of limits or use.
pub struct TresNames(pub Vec<Text>);

impl TresNames {
    pub fn association_quotas(&self, raw: Record<slurmdb_assoc_rec_t>) -> Result<Vec<Quota>> {
        let counts = [
            (Group, RunningJobs, raw.grp_jobs()),
            (Group, SubmittedJobs, raw.grp_submit_jobs()),
            (Group, WallMinutes, raw.grp_wall()),
            (User, RunningJobs, raw.max_jobs()),
            (User, SubmittedJobs, raw.max_submit_jobs()),
            (Job, WallMinutes, raw.max_wall_pj()),
        ];
        let arrays: [(_, TresMeasure, _); 6] = [
            (Group, Tres, raw.grp_tres_ctld()?),
            (Group, TresMinutes, raw.grp_tres_mins_ctld()?),
            (Group, TresRunMinutes, raw.grp_tres_run_mins_ctld()?),
            (Job, Tres, raw.max_tres_ctld()?),
            (Node, Tres, raw.max_tres_pn_ctld()?),
            (Job, TresMinutes, raw.max_tres_mins_ctld()?),
        ];
        Ok(self.quotas(&counts, &arrays))
    }

    pub fn qos_quotas(&self, raw: Record<slurmdb_qos_rec_t>) -> Result<Vec<Quota>> {
        let counts = [
            (Group, RunningJobs, raw.grp_jobs()),
            (Group, SubmittedJobs, raw.grp_submit_jobs()),
            (Group, WallMinutes, raw.grp_wall()),
            (Job, WallMinutes, raw.max_wall_pj()),
            (Account, RunningJobs, raw.max_jobs_pa()),
            (Account, SubmittedJobs, raw.max_submit_jobs_pa()),
            (User, RunningJobs, raw.max_jobs_pu()),
            (User, SubmittedJobs, raw.max_submit_jobs_pu()),
        ];
        let arrays: [(_, TresMeasure, _); 11] = [
            (Group, Tres, raw.grp_tres_ctld()?),
            (Group, TresMinutes, raw.grp_tres_mins_ctld()?),
            (Group, TresRunMinutes, raw.grp_tres_run_mins_ctld()?),
            (Job, Tres, raw.max_tres_pj_ctld()?),
            (Node, Tres, raw.max_tres_pn_ctld()?),
            (Job, TresMinutes, raw.max_tres_mins_pj_ctld()?),
            (JobMinimum, Tres, raw.min_tres_pj_ctld()?),
            (Account, Tres, raw.max_tres_pa_ctld()?),
            (Account, TresRunMinutes, raw.max_tres_run_mins_pa_ctld()?),
            (User, Tres, raw.max_tres_pu_ctld()?),
            (User, TresRunMinutes, raw.max_tres_run_mins_pu_ctld()?),
        ];
        Ok(self.quotas(&counts, &arrays))
    }

    fn quotas(
        &self,
        counts: &[(QuotaScope, Measure, u32)],
        arrays: &[(QuotaScope, TresMeasure, &[u64])],
    ) -> Vec<Quota> {
        let of_counts = counts.iter().filter_map(|(scope, measure, limit)| {
            Some(Quota { scope: *scope, measure: measure.clone(), limit: finite(*limit)?.into() })
        });
        let of_arrays = arrays.iter().flat_map(|&(scope, measure, limits)| {
            let set = self.0.iter().zip(limits).filter(|&(_, &limit)| limit < sys::NO_VAL64);
            set.map(move |(name, &limit)| Quota { scope, measure: measure(name.clone()), limit })
        });
        of_counts.chain(of_arrays).collect()
    }

    pub fn association_usage(&self, raw: Record<slurmdb_assoc_usage_t>) -> Result<Usage> {
        Ok(self.usage(Used {
            running: raw.used_jobs(),
            submitted: raw.used_submit_jobs(),
            wall_seconds: raw.grp_used_wall(),
            tres: raw.grp_used_tres()?,
            tres_seconds: raw.usage_tres_raw()?,
            tres_run_seconds: raw.grp_used_tres_run_secs()?,
        }))
    }

    pub fn qos_usage(&self, raw: Record<slurmdb_qos_usage_t>) -> Result<Usage> {
        Ok(self.usage(Used {
            running: raw.grp_used_jobs(),
            submitted: raw.grp_used_submit_jobs(),
            wall_seconds: raw.grp_used_wall(),
            tres: raw.grp_used_tres()?,
            tres_seconds: raw.usage_tres_raw()?,
            tres_run_seconds: raw.grp_used_tres_run_secs()?,
        }))
    }

    /// One user's or account's use of a QOS.
    pub fn share_of_qos(&self, raw: Record<slurmdb_used_limits_t>) -> Result<Usage> {
        Ok(self.usage(Used {
            running: raw.jobs(),
            submitted: raw.submit_jobs(),
            wall_seconds: 0.0,
            tres: raw.tres()?,
            tres_seconds: &[],
            tres_run_seconds: raw.tres_run_secs()?,
        }))
    }

    fn usage(&self, used: Used) -> Usage {
        let minutes = |seconds: f64| (seconds / 60.0) as u64;
        let mut usage = vec![
            (RunningJobs, used.running.into()),
            (SubmittedJobs, used.submitted.into()),
            (WallMinutes, minutes(used.wall_seconds)),
        ];
        let mut add = |measure: TresMeasure, amounts: &mut dyn Iterator<Item = u64>| {
            let nonzero = self.0.iter().zip(amounts).filter(|&(_, amount)| amount > 0);
            usage.extend(nonzero.map(|(name, amount)| (measure(name.clone()), amount)));
        };
        add(Tres, &mut used.tres.iter().copied());
        add(TresMinutes, &mut used.tres_seconds.iter().map(|seconds| minutes(seconds.to_f64())));
        add(TresRunMinutes, &mut used.tres_run_seconds.iter().map(|seconds| seconds / 60));
        usage.retain(|&(_, amount)| amount > 0);
        Usage(usage)
    }
}

/// What Slurm's three structs of use have in common.
struct Used<'r> {
    running: u32,
    submitted: u32,
    wall_seconds: f64,
    tres: &'r [u64],
    tres_seconds: &'r [LongDouble],
    tres_run_seconds: &'r [u64],
}
