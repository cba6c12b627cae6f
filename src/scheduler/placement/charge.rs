//! What a job counts for against a limit, and how long the limit lets it run.

use super::{allocation::Allocation, candidate::Candidate};
use crate::{
    model::{Job, Measure, QosFlags, QuotaScope, time::Limit, tres},
    scheduler::policy::quotas::AppliedQuota,
};

/// Slurm takes a job with no time limit to last this long.
const UNLIMITED_MINUTES: u64 = u32::MAX as u64;

pub struct Charge<'a> {
    pub candidate: &'a Candidate<'a>,
    pub allocation: Allocation<'a>,
}

impl Charge<'_> {
    pub fn against(&self, quota: &AppliedQuota) -> u64 {
        let Candidate { full_time, lacks_time, partition, .. } = *self.candidate;
        // The partition's `MaxTime` is filled in only after the limits have been checked.
        let time = match lacks_time && quota.is_on_tres_minutes() {
            true => partition.default_time.unwrap_or(Limit::Unlimited),
            false => full_time,
        };
        self.against_for(quota, time)
    }

    pub fn against_for(&self, quota: &AppliedQuota, time: Limit) -> u64 {
        let minutes = match time {
            Limit::Seconds(seconds) => (seconds as f64 / 60.0 * self.usage_factor()) as u64,
            Limit::Unlimited => UNLIMITED_MINUTES,
        };
        match (quota.measure, quota.scope) {
            (Measure::Tres(name), QuotaScope::Node) => {
                self.allocation.of(name) / self.allocation.nodes.max(1)
            }
            (Measure::Tres(name), _) => self.allocation.of(name),
            (Measure::RunningJobs, _) => 1,
            // A job that is in the queue has been counted already.
            (Measure::SubmittedJobs, _) if !self.candidate.is_new() => 0,
            (Measure::SubmittedJobs, _) => {
                self.candidate.request.array.map_or(1, |array| array.tasks)
            }
            _ => self.per_minute(quota).saturating_mul(minutes),
        }
    }

    /// What a budget must keep for the jobs that are running; `None` if it is not a budget.
    pub fn committed(&self, quota: &AppliedQuota) -> Option<u64> {
        match (quota.measure, quota.scope) {
            (Measure::TresMinutes(name), QuotaScope::Group) => {
                quota.usage.map(|usage| usage.of(&Measure::TresRunMinutes(name.clone())))
            }
            (Measure::WallMinutes, QuotaScope::Group) => Some(0),
            _ => None,
        }
    }

    /// The longest walltime that stays within the limit now.
    pub fn longest(&self, quota: &AppliedQuota) -> Limit {
        let committed = self.committed(quota);
        let is_checked = committed.is_none() || self.candidate.config.enforces_safe_limits;
        let rate = self.per_minute(quota) as f64 * self.usage_factor();
        if !is_checked || rate == 0.0 {
            return Limit::Unlimited;
        }
        let left = quota
            .limit
            .saturating_sub(quota.used().unwrap_or(0))
            .saturating_sub(committed.unwrap_or(0));
        Limit::Seconds(((left as f64 / rate) as u64).saturating_mul(60))
    }

    /// The minutes of a budget that the job spends if it runs for all of its time. Spending is always
    /// scaled by the QOS's `UsageFactor` (`_apply_new_usage`).
    pub fn cost(&self, budget: &AppliedQuota) -> Option<u64> {
        let Limit::Seconds(seconds) = self.candidate.full_time else { return None };
        let factor = self.candidate.membership.qos.and_then(|qos| qos.usage_factor).unwrap_or(1.0);
        Some((self.per_minute(budget) as f64 * (seconds / 60) as f64 * factor) as u64)
    }

    fn per_minute(&self, quota: &AppliedQuota) -> u64 {
        match quota.measure {
            Measure::TresMinutes(name) | Measure::TresRunMinutes(name) => self.allocation.of(name),
            Measure::WallMinutes => 1,
            Measure::Tres(_) | Measure::RunningJobs | Measure::SubmittedJobs => 0,
        }
    }

    fn usage_factor(&self) -> f64 {
        let qos = self.candidate.membership.qos.filter(|qos| qos.has(QosFlags::UsageFactorSafe));
        qos.and_then(|qos| qos.usage_factor).unwrap_or(1.0)
    }
}

/// What another job gives back of a measure when it ends. It has `minutes` left to run.
pub fn held_by(job: &Job, measure: &Measure, minutes: u64) -> u64 {
    let amount =
        |name| tres::amount(job.tres.as_deref().filter(|_| job.state.holds_nodes())?, name);
    match measure {
        Measure::Tres(name) => amount(name).unwrap_or(0),
        Measure::TresMinutes(name) | Measure::TresRunMinutes(name) => {
            amount(name).unwrap_or(0).saturating_mul(minutes)
        }
        Measure::RunningJobs | Measure::SubmittedJobs => job.state.holds_nodes().into(),
        Measure::WallMinutes => 0,
    }
}
