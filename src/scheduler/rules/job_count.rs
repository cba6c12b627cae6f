//! `MaxArraySize`, and `MaxJobCount` for the jobs that the controller holds at once.

use super::Case;
use crate::scheduler::{
    obstacle::{Cause, Effect, Obstacle},
    placement::candidate::Candidate,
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
    if let Some((array, limit)) = request.array.zip(config.max_array_tasks)
        && array.tasks > limit
    {
        obstacles.push(Obstacle::permanent(Cause::ArrayTasks { asked: array.tasks, limit }));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::JobArray;
    use crate::scheduler::testing::assert_rule;

    #[test]
    #[rustfmt::skip]
    fn arrays_count_by_index_and_by_task() {
        assert_rule(check, &[
            ("MaxArraySize = 10",
             |job| job.array = Some(JobArray { tasks: 2, last_index: 9 }), ""),
            ("MaxArraySize = 10",
             |job| job.array = Some(JobArray { tasks: 2, last_index: 10 }), "never ArraySize"),
            ("SchedulerParameters = max_array_tasks=2",
             |job| job.array = Some(JobArray { tasks: 3, last_index: 2 }), "never ArrayTasks"),
            ("MaxJobCount = 2; running 1",
             |job| job.array = Some(JobArray { tasks: 2, last_index: 1 }), "later JobCount"),
            ("MaxJobCount = 1",
             |job| job.array = Some(JobArray { tasks: 2, last_index: 1 }), "never JobCount"),
        ]);
    }
}
