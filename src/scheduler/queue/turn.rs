//! The queue as both schedulers see it: one entry for each partition that a job waits in.

use std::cmp::Reverse;

use crate::{
    model::{Cluster, Job, JobId, JobIndex, JobState, Partition, hostlist::Hostlist, time::Limit},
    scheduler::policy::priority::QueueRank,
};

/// Backfill has had time to plan for a job that has waited this long.
const SETTLED: Limit = Limit::Seconds(5 * 60);

pub struct Turn<'a> {
    pub job: JobIndex,
    pub record: &'a Job,
    pub partition: &'a Partition,
    pub rank: QueueRank,
    pub standing: Standing,
    /// How many of its tasks backfill counts against the caps on users and partitions.
    pub counted: u64,
    /// How many of those it tries on nodes, and so counts against `bf_max_job_test`.
    pub tried: u64,
    /// How many more it may count and try. Planning ran out of work before it could tell.
    pub unsure: u64,
    /// Backfill stops before it comes to this one.
    pub is_cut_off: bool,
}

impl<'a> Turn<'a> {
    /// The job's `--nodelist`, if that names all the nodes that it needs.
    pub fn named_nodes(&self) -> Option<&'a Hostlist> {
        let named = &self.record.submission.as_ref()?.required_nodes;
        (named.len() >= self.record.node_count.max(1).into()).then_some(named)
    }
}

/// What a job waits for, which decides how far `_attempt_backfill` takes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// A limit on jobs or on walltime, which is checked before anything is counted.
    AtJobLimit,
    /// It counts against the caps, and is not tried.
    AwaitsLicense,
    /// It is tried, on the nodes of a reservation that has not begun.
    AwaitsReservation,
    /// A limit on CPUs, GPUs or the like, which is checked only once nodes have been found.
    AtTresLimit,
    AwaitsNodes,
}

impl Standing {
    /// `None` for a job that `build_job_queue` leaves out, as it does one that is held.
    fn of(job: &Job) -> Option<Self> {
        let reason = job.reason.as_deref().unwrap_or_default();
        let starts_with = |words: &[&str]| words.iter().any(|word| reason.starts_with(word));
        let is_limit =
            starts_with(&["Assoc", "QOSGrp", "QOSMax", "QOSMin"]) || reason.ends_with("PerAccount");
        match job.state {
            JobState::Queued => Some(Self::AwaitsNodes),
            JobState::Blocked if is_limit => {
                let is_on_jobs = reason.contains("Jobs") || reason.contains("Wall");
                Some(if is_on_jobs { Self::AtJobLimit } else { Self::AtTresLimit })
            }
            JobState::Blocked if reason == "Licenses" => Some(Self::AwaitsLicense),
            JobState::Blocked if reason == "Reservation" => Some(Self::AwaitsReservation),
            _ => None,
        }
    }

    pub fn is_at_limit(self) -> bool {
        matches!(self, Self::AtJobLimit | Self::AtTresLimit)
    }
}

/// In the order of `sort_job_queue2`.
pub fn all(cluster: &Cluster) -> Vec<Turn<'_>> {
    let mut turns = Vec::new();
    for (job, record) in cluster.indexed_jobs() {
        let Some(standing) = Standing::of(record) else { continue };
        turns.extend(cluster.partitions_of(record).map(|partition| Turn {
            job,
            record,
            partition,
            rank: QueueRank::of_job(record, partition),
            standing,
            counted: 0,
            tried: 0,
            unsure: 0,
            is_cut_off: false,
        }));
    }
    turns.sort_by_key(|turn| Reverse(turn.rank));
    turns
}

/// How many of a record's tasks can run at once: all of them, unless the array has a throttle.
pub fn runnable_tasks(job: &Job) -> u64 {
    let throttle = match &job.id {
        JobId::Array { tasks, .. } => tasks.split_once('%').and_then(|(_, it)| it.parse().ok()),
        _ => None,
    };
    job.count().unwrap_or(1).min(throttle.filter(|&most| most > 0).unwrap_or(u64::MAX))
}

/// Whether it waits for nodes that are down or reserved, and so keeps no other job waiting.
pub fn awaits_repair(job: &Job) -> bool {
    job.reason.as_deref().is_some_and(|reason| reason.starts_with("ReqNode"))
}

/// Whether backfill may not have seen it yet.
pub fn is_fresh(cluster: &Cluster, job: &Job) -> bool {
    job.submit_time.is_none_or(|time| Limit::between(time, cluster.now) < SETTLED)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::site;

    #[test]
    fn the_reason_tells_how_far_backfill_takes_a_job() {
        for (reason, standing) in [
            ("Priority", Some(Standing::AwaitsNodes)),
            ("AssocGrpGRES", Some(Standing::AtTresLimit)),
            ("QOSMaxCpuPerUserLimit", Some(Standing::AtTresLimit)),
            ("MaxGRESPerAccount", Some(Standing::AtTresLimit)),
            ("QOSMaxJobsPerUserLimit", Some(Standing::AtJobLimit)),
            ("MaxJobsPerAccount", Some(Standing::AtJobLimit)),
            ("AssocGrpWallLimit", Some(Standing::AtJobLimit)),
            ("QOSNotAllowed", None),
            ("Dependency", None),
        ] {
            let cluster = site(&format!("pending 1 Reason={reason}"));
            assert_eq!(Standing::of(cluster.job(JobIndex(0))), standing, "{reason}");
        }
    }
}
