//! Why pending jobs wait, and for how long they have.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{job_count::JobCount, subset::Subset};
use crate::model::{Job, JobState};

/// Pending jobs by reason and state, each counted once; `None` if the jobs are not all known.
pub fn pending_by_reason<'a>(
    subset: &Subset<'a>,
) -> Option<BTreeMap<(&'a str, JobState), JobCount>> {
    let mut by_reason: BTreeMap<_, JobCount> = BTreeMap::new();
    for job in subset.cluster.all_jobs()? {
        if job.state.is_pending() && subset.has_any_partition(&job.partitions) {
            *by_reason.entry((reason_without_detail(job), job.state)).or_default() +=
                JobCount::of(job);
        }
    }
    Some(by_reason)
}

/// Slurm follows some reasons with names of nodes or accounts, which would make each one distinct.
fn reason_without_detail(job: &Job) -> &str {
    let reason = job.reason.as_deref().unwrap_or("None");
    reason.split([',', ':', '(']).next().unwrap_or(reason).trim_end_matches('_')
}

/// When the oldest queued job of each partition was submitted, or `None` if a job does not tell.
/// A partition that has no queued job is left out.
pub fn oldest_queued(jobs: &[Job]) -> BTreeMap<&str, Option<Timestamp>> {
    let mut oldest = BTreeMap::new();
    for job in jobs.iter().filter(|job| job.state == JobState::Queued) {
        for partition in job.partitions.iter() {
            let time = oldest.entry(partition).or_insert(job.submit_time);
            *time = job.submit_time.min(*time);
        }
    }
    oldest
}
