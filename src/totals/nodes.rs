//! What a group of nodes has, and how much of it is free.

use super::subset::Subset;
use crate::model::{Node, NodeState, Text};
use crate::scheduler::GpuCounts;

/// Nodes in each state, in the order of [`NodeState::ALL`].
pub type StateCounts = [u64; NodeState::ALL.len()];

#[derive(Default)]
pub struct NodeTotals {
    pub names: Vec<Text>,
    pub states: StateCounts,
    pub cpus: u64,
    pub cpus_alloc: u64,
    /// On usable nodes only, like the free memory.
    pub cpus_free: u64,
    pub mem_mib: u64,
    pub mem_alloc_mib: u64,
    pub mem_free_mib: u64,
    /// The least of any node.
    pub mem_per_cpu_mib: Option<u64>,
    pub gpus: GpuCounts,
}

impl NodeTotals {
    pub fn of<'a>(nodes: &[&'a Node], subset: &Subset<'a>, through: &[impl AsRef<str>]) -> Self {
        let mut totals = Self::default();
        nodes.iter().for_each(|node| totals.add(node, subset, through));
        totals
    }

    /// Counts a node. Its GPUs are free only if they can be had `through` one of these
    /// partitions, or with none, through any.
    pub fn add<'a>(&mut self, node: &'a Node, subset: &Subset<'a>, through: &[impl AsRef<str>]) {
        self.names.push(node.name.clone());
        self.states[node.state() as usize] += 1;
        self.cpus += u64::from(node.cpus_total);
        self.cpus_alloc += u64::from(node.cpus_alloc);
        self.mem_mib = self.mem_mib.saturating_add(node.mem_total_mib);
        self.mem_alloc_mib = self.mem_alloc_mib.saturating_add(node.mem_alloc_mib);
        if node.is_usable() {
            self.cpus_free += u64::from(node.cpus_free());
            self.mem_free_mib = self.mem_free_mib.saturating_add(node.mem_free_mib());
        }
        self.mem_per_cpu_mib =
            [self.mem_per_cpu_mib, node.mem_per_cpu_mib()].into_iter().flatten().min();
        subset.gpu_counts(node, through).into_iter().for_each(|(_, counts)| self.gpus += counts);
    }

    pub fn in_state(&self, state: NodeState) -> u64 {
        self.states[state as usize]
    }
}
