//! The limits of accounts whose use is private (`PrivateData=usage`), and cannot be counted.

use super::Case;
use crate::{
    model::{Job, JobIndex, Measure, QuotaScope, time::Limit, tres},
    scheduler::{
        obstacle::{Cause, Doubt, Effect, Obstacle, QuotaBreach, QuotaLevel},
        placement::{candidate::Candidate, charge::Charge},
        policy::quotas::AppliedQuota,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    let Candidate { config, membership, quotas, .. } = candidate;
    let is_unsure = config.enforces_limits
        && (membership.accounting)
            .is_some_and(|it| !it.lacks_usage && !it.has_every_limit(&membership.ancestry));
    let hidden = quotas.iter().filter(|quota| quota.is_use_hidden).filter_map(|quota| {
        let allocation =
            placement.allocation(placement.available().unwrap_or(placement.when_empty()));
        obstacle(&Charge { candidate, allocation }, quota)
    });
    hidden.chain(is_unsure.then(|| Obstacle::doubt(Doubt::UnknownLimits))).collect()
}

fn obstacle(charge: &Charge, quota: &AppliedQuota) -> Option<Obstacle> {
    let (asked, limit) = (charge.against(quota), quota.limit);
    let (level, measure) = (quota.level.clone(), quota.measure.clone());
    let breach = QuotaBreach { level, scope: QuotaScope::Group, measure, asked, used: None, limit };
    // Without `safe`, any job may start until the budget is spent.
    let goes_by_size = !quota.is_budget() || charge.candidate.config.enforces_safe_limits;
    let request = charge.candidate.request;
    let has_fixed_time = request.time.is_some() && request.time_min.is_none();
    if asked == 0 || (asked > limit && !quota.is_budget()) {
        // The limit is no concern of the job's, or `accounting_limits` has judged it.
        return None;
    }
    if limit == 0 || (asked > limit && goes_by_size && has_fixed_time) {
        return Some(Obstacle::permanent(Cause::Quota(breach)));
    }
    // A job that waits says that too little is left for itself, and so for any that is as large.
    let is_as_small =
        |job: &Job| !goes_by_size || asked_by(job, quota.measure).is_some_and(|it| it <= asked);
    let jobs = charge.candidate.cluster.indexed_jobs();
    let waiting =
        jobs.filter(|(_, job)| waits_for(charge.candidate, job, quota) && is_as_small(job));
    let (waiting, cause): (Vec<JobIndex>, _) =
        (waiting.map(|it| it.0).collect(), Cause::HiddenUse(breach));
    Some(match waiting.is_empty() {
        true => Obstacle::new(Effect::Uncertain, cause),
        false => Obstacle::temporary(cause, waiting, None),
    })
}

/// Whether Slurm's reason for the job names this kind of limit, which no other account of its has.
fn waits_for(candidate: &Candidate, job: &Job, quota: &AppliedQuota) -> bool {
    let is_named = job.reason.as_deref().is_some_and(|reason| names(reason, quota.measure));
    let limited = || {
        let accounting = candidate.membership.accounting?;
        let mut above = accounting.ancestry(accounting.account(job.account.as_ref()?)?);
        above.retain(|account| account.quotas.iter().any(|it| it.measure == *quota.measure));
        let [only] = above[..] else { return None };
        Some(QuotaLevel::Account(only.account.clone()))
    };
    job.state.is_pending() && is_named && limited().as_ref() == Some(&quota.level)
}

/// Such as `AssocGrpGRES`, `AssocGrpCpuLimit` or `AssocGrpCPUMinutesLimit`.
fn names(reason: &str, measure: &Measure) -> bool {
    let Some(words) = reason.strip_prefix("AssocGrp") else { return false };
    let (tres, unit) = match measure {
        Measure::Tres(name) => (&**name, ""),
        Measure::TresMinutes(name) => (&**name, "Minutes"),
        Measure::TresRunMinutes(name) => (&**name, "RunMinutes"),
        Measure::RunningJobs => ("Jobs", ""),
        Measure::SubmittedJobs => ("SubmitJobs", ""),
        Measure::WallMinutes => ("Wall", ""),
    };
    let kind = words.trim_end_matches("Limit").strip_suffix(unit);
    kind.zip(tres.split('/').next()).is_some_and(|(kind, own)| kind.eq_ignore_ascii_case(own))
}

/// `None` if a pending job asks for none of it, or its record does not tell.
fn asked_by(job: &Job, measure: &Measure) -> Option<u64> {
    let amount = |name| tres::amount(job.tres.as_deref()?, name);
    let minutes = || match job.time_limit? {
        Limit::Seconds(seconds) => Some(seconds / 60),
        Limit::Unlimited => None,
    };
    match measure {
        Measure::Tres(name) => amount(name),
        Measure::TresMinutes(name) | Measure::TresRunMinutes(name) => {
            amount(name)?.checked_mul(minutes()?)
        }
        Measure::RunningJobs | Measure::SubmittedJobs => Some(1),
        Measure::WallMinutes => minutes(),
    }
    .filter(|&amount| amount > 0)
}
