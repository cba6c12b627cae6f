//! A job with room still needs its turn. Only backfill lets it pass those that wait ahead of it.

use super::Case;
use crate::{
    model::{Job, JobIndex, time::Limit},
    scheduler::obstacle::{Cause, Doubt, Obstacle},
};

/// Backfill has had time to plan for a job that has waited this long.
const SETTLED: Limit = Limit::Seconds(5 * 60);

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let (cluster, backfill) = (candidate.cluster, candidate.config.backfill);
    let rivals = case.queue.rivals_of(candidate);
    if rivals.is_empty() {
        return Vec::new();
    }
    if !backfill.is_on {
        let waits_for_room =
            |job: &Job| job.reason.as_deref().is_none_or(|reason| !reason.starts_with("ReqNode"));
        let jobs: Vec<JobIndex> = rivals
            .iter()
            .map(|rival| rival.job)
            .filter(|&job| waits_for_room(cluster.job(job)))
            .collect();
        return Vec::from_iter(
            (!jobs.is_empty())
                .then(|| Obstacle::temporary(Cause::Priority, jobs, Some(cluster.now))),
        );
    }
    let is_fresh =
        |job: &Job| job.submit_time.is_none_or(|time| Limit::between(time, cluster.now) < SETTLED);
    let doubt = if case.queue.ahead_of(candidate).count() as u64 >= backfill.max_jobs {
        Some(Doubt::BeyondBackfill { limit: backfill.max_jobs })
    } else {
        let mut unexamined = rivals.iter().filter(|rival| rival.is_unexamined);
        let is_doubtful = unexamined
            .any(|rival| rival.rank.tier > candidate.rank.tier || is_fresh(cluster.job(rival.job)));
        is_doubtful.then_some(Doubt::UnplannedJobsAhead)
    };
    Vec::from_iter(doubt.map(Obstacle::doubt))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn without_backfill_no_job_passes_another() {
        assert_rule(check, &[
            ("pending 1", NOTHING, ""),
            ("pending 1; SchedulerType = sched/builtin", NOTHING, "later Priority"),
            ("pending 1 Partition=other; partition other; SchedulerType = sched/builtin",
             NOTHING, ""),
            ("pending 1; SchedulerParameters = bf_max_job_test=1",
             NOTHING, "maybe BeyondBackfill"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn a_qos_that_preempts_goes_first_whatever_its_tier() {
        assert_rule(check, &[
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=extra",
             NOTHING, ""),
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=extra; PreemptType = preempt/qos",
             NOTHING, "later Priority"),
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=long; PreemptType = preempt/qos",
             NOTHING, ""),
        ]);
    }
}
