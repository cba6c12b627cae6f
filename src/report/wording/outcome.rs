//! What a job is doing, or how it ended, as the rest of a sentence about it.

use crate::model::{Cluster, ExitStatus, JobState, JobUse, Outcome, time::Limit};

/// Such as "failed with exit code 1 after 5m".
pub fn what_happened(cluster: &Cluster, used: JobUse) -> String {
    let job = used.job;
    let elapsed = used.elapsed().map(|seconds| Limit::Seconds(seconds).briefly());
    let after = match &elapsed {
        Some(elapsed) => format!(" after {elapsed}"),
        None if job.has_started() => String::new(),
        None => " before it started".to_owned(),
    };
    let run = job.run.as_deref();
    let Some(outcome) = job.outcome() else {
        return match (job.state, &*job.slurm_state) {
            (JobState::Running, _) => match cluster.end_of(job) {
                Some(end) => {
                    format!("is running, with {} left", Limit::between(cluster.now, end).roughly())
                }
                None => "is running".to_owned(),
            },
            (JobState::Completing, _) => "has ended, and its nodes are cleaning up".to_owned(),
            (JobState::Suspended, _) => "is suspended".to_owned(),
            (JobState::Queued | JobState::Blocked, _) => "is pending".to_owned(),
            (_, "REQUEUED") => format!("was requeued{after}"),
            (_, "RESIZING") => format!("was resized{after}"),
            _ => "has ended, but slurmdbd was never told how".to_owned(),
        };
    };
    match (outcome, job.exit) {
        (Outcome::Completed, _) => format!("completed{}", after.replace("after", "in")),
        (Outcome::Failed, Some(ExitStatus::Signal(signal))) => {
            format!("was killed by signal {signal}{after}")
        }
        (Outcome::Failed, Some(ExitStatus::Code(code @ 1..))) => {
            format!("failed with exit code {code}{after}")
        }
        (Outcome::Failed, _) => format!("failed{after}"),
        (Outcome::Timeout, _) if &*job.slurm_state == "DEADLINE" => {
            format!("missed its deadline{after}")
        }
        (Outcome::Timeout, _) if used.reached_time_limit() => {
            format!(
                "was killed at its time limit of {}",
                job.time_limit.map(Limit::briefly).unwrap_or_default()
            )
        }
        (Outcome::Timeout, _) => format!("was timed out{after}"),
        (Outcome::OutOfMemory, _) => format!("ran out of memory{after}"),
        (Outcome::Cancelled, _) => match run.and_then(|run| run.cancelled_by.as_ref()) {
            Some(name) => format!("was cancelled by {}{after}", called(name)),
            None => format!("was cancelled{after}"),
        },
        (Outcome::NodeFailure, _) => match run.and_then(|run| run.failed_node.as_ref()) {
            Some(node) => format!("was lost when {node} failed{after}"),
            None if job.nodes.len() == 1 => format!("was lost when {} failed{after}", job.nodes),
            None => format!("was lost when one of its nodes failed{after}"),
        },
        (Outcome::Preempted, _) => format!("was preempted{after}"),
    }
}

fn called(name: &str) -> String {
    if name.parse::<u32>().is_ok() { format!("user {name}") } else { name.to_owned() }
}
