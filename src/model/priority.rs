//! What a pending job's priority is made of, as sprio shows it.

use std::sync::LazyLock;

use super::Text;

const FACTORS: [&str; 9] =
    ["age", "association", "fair share", "job size", "partition", "QOS", "site", "TRES", "nice"];

#[derive(Clone, Debug, PartialEq)]
pub struct PriorityFactors {
    /// The job's [`number`](super::Job::number).
    pub job: u32,
    pub partition: Text,
    /// Each weighted factor that is not 0, by name. A positive `--nice` is negative here.
    pub parts: Vec<(Text, i64)>,
}

impl PriorityFactors {
    /// `values` are in the order of [`FACTORS`].
    pub fn new(job: u32, partition: Text, values: [i64; 9]) -> Self {
        static NAMES: LazyLock<[Text; 9]> = LazyLock::new(|| FACTORS.map(Text::from));
        let parts = NAMES.iter().cloned().zip(values).filter(|&(_, value)| value != 0);
        Self { job, partition, parts: parts.collect() }
    }
}
