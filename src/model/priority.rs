//! What a pending job's priority is made of, as sprio shows it.

use std::sync::LazyLock;

use super::{PriorityWeights, Text};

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

    pub fn points(&self, factor: &str) -> i64 {
        self.parts.iter().find(|(name, _)| **name == *factor).map_or(0, |&(_, points)| points)
    }

    /// Each factor, with the most points that it can give. The site's and `--nice` have no such bound.
    pub fn scales(weights: &PriorityWeights) -> impl Iterator<Item = (&'static str, Option<u64>)> {
        let PriorityWeights { age, association, fair_share, job_size, partition, qos, .. } =
            *weights;
        let of_tres =
            weights.tres.iter().filter_map(|it| it.split_once('=')?.1.parse::<u32>().ok());
        let tres = of_tres.fold(0, u32::saturating_add);
        let scales = [age, association, fair_share, job_size, partition, qos, 0, tres, 0];
        FACTORS.into_iter().zip(scales.map(|scale| (scale > 0).then_some(scale.into())))
    }
}
