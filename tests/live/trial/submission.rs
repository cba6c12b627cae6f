//! What became of a job that was really submitted.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Outcome {
    Started,
    /// With fewer GPUs than its `--gpus`, as 26.05 now and then allows.
    StartedShortOfGpus,
    Pending,
    Refused,
    /// The command rejected the options without asking the controller.
    UsageError,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub outcome: Outcome,
    /// The error, or the reason for waiting.
    pub said: String,
    /// Where it started.
    pub partition: Option<String>,
    pub preempted: usize,
    /// When backfill expects a pending job to start, in seconds since 1970.
    pub start: Option<i64>,
}

impl Submission {
    pub fn new(outcome: Outcome, said: &str) -> Self {
        let lines = said.lines().map(|line| line.rsplit("error: ").next().unwrap_or(line));
        let said = Vec::from_iter(lines).join("; ");
        Self { outcome, said, partition: None, preempted: 0, start: None }
    }

    pub fn started(&self) -> bool {
        self.outcome == Outcome::Started
    }
}

impl fmt::Display for Submission {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { said, partition, preempted, .. } = self;
        let partition = partition.as_deref().unwrap_or_default();
        match self.outcome {
            Outcome::Started if *preempted == 0 => write!(out, "started in {partition}"),
            Outcome::Started => write!(out, "started in {partition}, preempting {preempted}"),
            Outcome::StartedShortOfGpus => write!(out, "started with too few GPUs"),
            Outcome::Pending => write!(out, "waited: {said}"),
            Outcome::Refused | Outcome::UsageError => write!(out, "refused: {said}"),
        }
    }
}
