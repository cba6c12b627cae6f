//! How a job ended.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Completed,
    Failed,
    Timeout,
    OutOfMemory,
    Cancelled,
    NodeFailure,
    Preempted,
}

impl Outcome {
    /// `None` for a state that is not an end, as REQUEUED is not.
    pub fn of(slurm_state: &str) -> Option<Self> {
        Some(match slurm_state {
            "COMPLETED" => Self::Completed,
            "FAILED" => Self::Failed,
            "TIMEOUT" | "DEADLINE" => Self::Timeout,
            "OUT_OF_MEMORY" => Self::OutOfMemory,
            "CANCELLED" | "REVOKED" => Self::Cancelled,
            "NODE_FAIL" | "BOOT_FAIL" => Self::NodeFailure,
            "PREEMPTED" => Self::Preempted,
            _ => return None,
        })
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Completed => "Completed",
            Self::Failed => "Failed",
            Self::Timeout => "Timeout",
            Self::OutOfMemory => "Out of memory",
            Self::Cancelled => "Cancelled",
            Self::NodeFailure => "Node failure",
            Self::Preempted => "Preempted",
        }
    }

    /// Whether something went wrong. A cancellation or a preemption is someone's choice.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Completed | Self::Cancelled | Self::Preempted)
    }
}

/// How the job's script, or a step's worst task, ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExitStatus {
    Code(u32),
    Signal(u32),
}

impl ExitStatus {
    /// What is left of Slurm's `SIG_OOM` in a wait status. No process was sent it.
    const OUT_OF_MEMORY: u32 = 125;

    /// Reads `ExitCode`, which is `code:signal`.
    pub fn parse(text: &str) -> Option<Self> {
        let (code, signal) = text.split_once(':')?;
        Self::new(code.parse().ok()?, signal.parse().ok()?)
    }

    #[cfg(libslurm)]
    pub fn of_wait_status(status: u32) -> Option<Self> {
        Self::new(status >> 8 & 0xff, status & 0x7f).filter(|_| status <= 0xffff)
    }

    fn new(code: u32, signal: u32) -> Option<Self> {
        match signal {
            0 => Some(Self::Code(code)),
            Self::OUT_OF_MEMORY.. => None,
            _ => Some(Self::Signal(signal)),
        }
    }
}
