//! What `sbatch --test-only` says of a job.

use std::ops::RangeInclusive;

use super::{Text, hostlist::Hostlist};

#[derive(Clone, Debug, PartialEq)]
pub enum TestReply {
    Accepted(TestPlan),
    /// Slurm found no nodes for it among those that are up and unreserved, and says so in these
    /// words. sbatch may still queue such a job.
    NoNodes(String),
    /// In the words of Slurm and of the site's plugins.
    Refused {
        words: String,
        /// There are too many jobs in the queue for now.
        is_temporary: bool,
    },
}

/// Where and when the job would run, if there were no limits on running jobs and no backfill.
#[derive(Clone, Debug, PartialEq)]
pub struct TestPlan {
    pub partition: Text,
    pub nodes: Hostlist,
    /// The seconds from the test to the start, as closely as two clocks can tell them.
    pub wait: RangeInclusive<i64>,
}
