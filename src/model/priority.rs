//! What a pending job's priority is made of, as sprio shows it.

use super::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct PriorityFactors {
    /// The job's [`number`](super::Job::number).
    pub job: u32,
    pub partition: Text,
    /// Each weighted factor that is not 0: `age`, `association`, `fair share`, `job size`,
    /// `partition`, `QOS`, `site`, `TRES`, and `nice`, which counts against the job.
    pub parts: Vec<(Text, i64)>,
}
