//! In words, why backfill does not come to a job.

use crate::scheduler::obstacle::BackfillLimit;

/// The word of `SchedulerParameters` that sets the limit.
pub fn setting(limit: BackfillLimit) -> &'static str {
    match limit {
        BackfillLimit::Depth => "bf_max_job_test",
        BackfillLimit::Table => "bf_node_space_size",
        BackfillLimit::User => "bf_max_job_user",
        BackfillLimit::Association => "bf_max_job_assoc",
        BackfillLimit::Partition => "bf_max_job_part",
        BackfillLimit::UserInPartition => "bf_max_job_user_part",
    }
}

/// `owner` is "you", or a name.
pub fn cutoff(limit: BackfillLimit, most: u64, ahead: u64, owner: &str) -> String {
    let whose = if owner == "you" { "your".to_owned() } else { format!("{owner}'s") };
    let looks_at = match limit {
        BackfillLimit::Table => "as many jobs as its table of plans holds".to_owned(),
        BackfillLimit::Depth => format!("{most} of all the waiting jobs"),
        BackfillLimit::User => format!("{most} of {whose} jobs"),
        BackfillLimit::Association => format!("{most} of {whose} jobs under one account"),
        BackfillLimit::Partition => format!("{most} of a partition's jobs"),
        BackfillLimit::UserInPartition => format!("{most} of {whose} jobs in a partition"),
    };
    let are = if ahead == 1 { "is" } else { "are" };
    format!("Slurm looks at only {looks_at}, and {ahead} {are} ahead of this one")
}
