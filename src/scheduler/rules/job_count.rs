//! `MaxArraySize`, and `MaxJobCount` for the jobs that the controller holds at once.

use super::Case;
use crate::scheduler::{
    candidate::Candidate,
    obstacle::{Cause, Effect, Obstacle},
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, config, request, .. } = case.candidate;
    let mut obstacles = Vec::new();
    if let Some((array, limit)) = request.array.zip(config.max_array_size)
        && array.last_index >= limit
    {
        obstacles
            .push(Obstacle::permanent(Cause::ArraySize { asked: array.last_index + 1, limit }));
    }
    if let Some(limit) = config.max_job_count.filter(|_| case.candidate.is_new()) {
        let asked = request.array.map_or(1, |array| array.tasks);
        let used: u64 = cluster.jobs.iter().map(|job| job.count().unwrap_or(1)).sum();
        if used.saturating_add(asked) > limit {
            let effect = if asked > limit { Effect::Permanent } else { Effect::Temporary };
            obstacles.push(Obstacle::new(effect, Cause::JobCount { asked, used, limit }));
        }
    }
    obstacles
}
