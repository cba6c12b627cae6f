//! The one rule for when a job ends.

use jiff::Timestamp;

use super::{Cluster, Job, JobState};

impl Cluster {
    /// When the job ends at the latest; `None` if it has not started, or nothing will end it.
    pub fn end_of(&self, job: &Job) -> Option<Timestamp> {
        match job.state {
            JobState::Completing => Some(job.end_time.map_or(self.now, |end| end.min(self.now))),
            // Its clock has stopped.
            JobState::Suspended => None,
            _ => job.deadline(),
        }
    }
}
