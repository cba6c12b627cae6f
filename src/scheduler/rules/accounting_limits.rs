//! The limits of associations and QOS. One that the job alone breaks is permanent.

use super::{Case, holders};
use crate::{
    model::{Measure, QuotaScope},
    scheduler::{
        allocation::Allocation,
        candidate::Candidate,
        charge::{Charge, held_by},
        obstacle::{Cause, Doubt, Effect, Obstacle, QuotaBreach},
        quotas::AppliedQuota,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    if candidate.quotas.is_empty() {
        return Vec::new();
    }
    let charge = |allocation| Charge { candidate, allocation };
    let when_empty = charge(placement.allocation(placement.when_empty()));
    let now = placement.opening().map(|opening| charge(placement.allocation(opening)));
    let obstacle = |quota| {
        // The nodes that are free now may cost more than others would.
        let only_now = || {
            let obstacle = breach(now.as_ref()?, quota)?;
            Some(Obstacle { effect: Effect::Temporary, ..obstacle })
        };
        breach(&when_empty, quota).or_else(only_now)
    };
    let mut obstacles: Vec<Obstacle> = candidate.quotas.iter().filter_map(obstacle).collect();
    if obstacles.is_empty() && widest_breaks_a_limit(case) {
        obstacles.push(Obstacle::doubt(Doubt::WidestBreaksLimit));
    }
    obstacles
}

fn breach(charge: &Charge, quota: &AppliedQuota) -> Option<Obstacle> {
    let Candidate { cluster, config, submitter, membership, request, partition, .. } =
        charge.candidate;
    let (asked, used, limit) = (charge.against(quota), quota.used(), quota.limit);
    let (level, measure) = (quota.level.clone(), quota.measure.clone());
    let cause =
        Cause::Quota(QuotaBreach { level, scope: quota.scope, measure, asked, used, limit });
    // A job with no walltime of its own is given one that keeps within such a limit.
    let is_time_fitted = request.time.or(partition.default_time).is_none()
        && matches!(quota.measure, Measure::TresMinutes(_) | Measure::TresRunMinutes(_));

    let (is_hopeless, needed) = match (quota.scope, charge.committed(quota)) {
        (QuotaScope::JobMinimum, _) => (asked < limit, 0),
        _ if asked == 0 => (false, 0),
        // A spent budget comes back only when usage decays or an admin resets it.
        (_, Some(_)) if !config.enforces_safe_limits || is_time_fitted => (used? >= limit, 0),
        (_, Some(committed)) => (
            asked.saturating_add(used?) > limit,
            asked.saturating_add(used?).saturating_add(committed),
        ),
        _ if is_time_fitted => (false, asked.min(limit).saturating_add(used.unwrap_or(0))),
        _ => (asked > limit, asked.saturating_add(used.unwrap_or(0))),
    };
    if is_hopeless {
        return Some(Obstacle::permanent(cause));
    }
    let excess = needed.checked_sub(limit).filter(|&excess| excess > 0)?;
    Some(holders::obstacle(cluster, cause, excess, |job, minutes| {
        let is_covered = quota.covers(cluster, submitter, membership, job);
        if is_covered { held_by(job, quota.measure, minutes) } else { 0 }
    }))
}

/// For a range of nodes, Slurm takes as many as it can and only then checks the limits.
fn widest_breaks_a_limit(case: &Case) -> bool {
    let candidate = case.candidate;
    let is_range =
        candidate.request.nodes.as_ref().is_some_and(|nodes| nodes.start() < nodes.end());
    let Some(opening) = case.placement.opening().filter(|_| is_range) else {
        return false;
    };
    // A limit on nodes narrows the range itself.
    let is_on_nodes =
        |quota: &&AppliedQuota| matches!(quota.measure, Measure::Tres(name) if &**name == "node");
    let most = candidate
        .quotas
        .iter()
        .filter(is_on_nodes)
        .map(|quota| quota.limit)
        .fold(candidate.job.max_nodes, u64::min);
    let nodes: Vec<usize> = opening.nodes().take(most.try_into().unwrap_or(usize::MAX)).collect();
    let widest = Charge { candidate, allocation: Allocation::new(candidate, &nodes) };
    candidate.quotas.iter().any(|quota| breach(&widest, quota).is_some())
}
