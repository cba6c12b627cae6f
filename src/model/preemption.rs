//! Which jobs may take the place of which, and what becomes of those.

/// `PreemptType`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PreemptType {
    #[default]
    None,
    PartitionPriority,
    Qos,
}

/// What `PreemptMode` does to a preempted job.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PreemptMode {
    #[default]
    Off,
    Cancel,
    Requeue,
    Suspend,
}

impl PreemptMode {
    /// Reads a list such as `GANG,SUSPEND`; `None` if it names no mode, as `cluster` does not.
    pub fn parse(words: &str) -> Option<Self> {
        words.split(',').find_map(|word| match word.to_ascii_uppercase().as_str() {
            "OFF" => Some(Self::Off),
            "CANCEL" => Some(Self::Cancel),
            "REQUEUE" => Some(Self::Requeue),
            "SUSPEND" => Some(Self::Suspend),
            _ => None,
        })
    }
}
