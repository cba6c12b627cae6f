//! The part of a cluster that is added up.

use crate::{
    model::{Cluster, NameList, Node, gpu::Gpu},
    scheduler::{GpuCounts, GpuSupply},
};

pub struct Subset<'a> {
    pub cluster: &'a Cluster,
    /// In natural order.
    pub nodes: Vec<&'a Node>,
    /// The partitions that count; with none, all do.
    pub partitions: &'a [String],
    /// The types of GPU that count, in any letter case; with none, all do.
    pub gpu_types: &'a [String],
    pub supply: GpuSupply<'a>,
}

impl<'a> Subset<'a> {
    pub fn has_partition(&self, name: &str) -> bool {
        self.partitions.is_empty() || self.partitions.iter().any(|chosen| chosen == name)
    }

    pub fn has_any_partition(&self, names: &NameList) -> bool {
        self.partitions.is_empty() || names.iter().any(|name| self.has_partition(name))
    }

    /// Where the GPUs that count stand for a job that comes `through` one of these partitions, or any.
    pub fn gpu_counts(
        &self,
        node: &'a Node,
        through: &[impl AsRef<str>],
    ) -> Vec<(&'a Gpu, GpuCounts)> {
        let mut counts = self.supply.on(node, through);
        counts.retain(|(gpu, _)| is_among(&gpu.kind, self.gpu_types));
        counts
    }
}

/// Whether `name` is one of `chosen`, in any letter case. An empty choice admits every name.
pub fn is_among(name: &str, chosen: &[String]) -> bool {
    chosen.is_empty() || chosen.iter().any(|other| other.eq_ignore_ascii_case(name))
}
