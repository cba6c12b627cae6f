//! A partition's `MaxTime`, and a `DefaultTime` of 0.

use super::Case;
use crate::{
    model::time::Limit,
    scheduler::{
        candidate::first_partition,
        obstacle::{Cause, Effect, Obstacle},
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let first = first_partition(candidate.cluster, candidate.request, candidate.partition);
    if candidate.request.time.is_none() && first.default_time == Some(Limit::Seconds(0)) {
        return vec![Obstacle::permanent(Cause::TimeRequired)];
    }
    let (asked, limit) = (candidate.job.time, candidate.max_time());
    // The flag that would lift the limit may be among those that the input lacks.
    let may_be_lifted = candidate.membership.qos.is_some_and(|qos| qos.flags.is_none());
    let effect = if may_be_lifted { Effect::Uncertain } else { Effect::Permanent };
    Vec::from_iter(
        (asked > limit).then(|| Obstacle::new(effect, Cause::TimeLimit { asked, limit })),
    )
}
