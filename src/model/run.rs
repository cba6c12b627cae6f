//! What accounting tells of one run of a job, beyond what the controller knows.

use jiff::Timestamp;

use super::{ExitStatus, Text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// In seconds, less the time that it was suspended.
    pub elapsed: Option<u64>,
    /// A name, or a user id that has none here.
    pub cancelled_by: Option<Text>,
    pub failed_node: Option<Text>,
    /// Its `--constraint`.
    pub features: Option<Text>,
    /// The job's own total, for text that was saved without steps.
    pub cpu_millis: Option<u64>,
    pub steps: Vec<Step>,
    /// The job ran before this, and was requeued.
    pub is_rerun: bool,
    /// The last lines of a failed job's log, and the path that they were read from.
    pub log: Option<(Text, Vec<Text>)>,
}

/// Slurm measures use by step. What it did not measure is `None`, and never 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// What follows the dot: `batch`, `extern`, `interactive` or a number.
    pub id: Text,
    /// Usually the program that srun started.
    pub name: Text,
    pub start: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub is_running: bool,
    pub ran_out_of_memory: bool,
    pub exit: Option<ExitStatus>,
    pub tasks: Option<u32>,
    pub nodes: Option<u32>,
    pub cpu_millis: Option<u64>,
    /// The sum of its tasks' peaks or, while it runs, of what they use now.
    pub memory_kib: Option<u64>,
    /// The peak of its largest task (`MaxRSS`).
    pub task_memory_kib: Option<u64>,
    /// The peak of `gres/gpuutil`, summed over its GPUs.
    pub gpu_percent: Option<u32>,
}

impl Step {
    /// Whether srun started it. The others are the script, a shell, and what was adopted from ssh.
    pub fn is_numbered(&self) -> bool {
        self.id.starts_with(|c: char| c.is_ascii_digit())
    }
}
