//! The series of nodes, CPUs, memory and GPUs.

use super::series::{Gauge, Label, MetricSet, bytes};
use crate::{
    model::{JobState, NodeState, PartitionState},
    report::fields::value::word_as_key,
    scheduler::GpuCounts,
    totals::{gpus, nodes::NodeTotals, partitions::PartitionTotals, subset::Subset},
};

pub fn of_cluster(set: &mut MetricSet, subset: &Subset) {
    let all = NodeTotals::of(&subset.nodes, subset, subset.partitions);
    add_nodes(set.gauge("nodes", "Nodes by state"), &[], &all);
    add_cpus_and_memory(set, "", &[], &all, true);
}

pub fn of_gpu_types(set: &mut MetricSet, subset: &Subset) {
    for totals in gpus::by_type(subset) {
        let kind = [("type", &*totals.kind)];
        add_gpus(set.gauge("gpus", "GPUs by type and state"), &kind, &totals.counts);
        set.gauge("gpus_most_free", "The most GPUs that are free on one node")
            .add(&kind, totals.most_free);
        set.gauge("gpus_queued", "GPUs that queued jobs ask for by type").add(&kind, totals.queued);
    }
    set.gauge("gpus_queued_untyped", "GPUs that queued jobs ask for without naming a type")
        .add(&[], gpus::untyped_demand(subset, JobState::Queued));
}

pub fn of_partitions(set: &mut MetricSet, partitions: &[PartitionTotals]) {
    for partition in partitions {
        let name = [("partition", &*partition.name)];
        let is_up = partition.record.as_ref().map(|record| record.state == PartitionState::Up);
        set.gauge("partition_up", "1 if the partition takes and starts jobs, else 0")
            .add(&name, is_up.map(u64::from));
        let Some(nodes) = &partition.nodes else { continue };
        add_nodes(set.gauge("partition_nodes", "Nodes by partition and state"), &name, nodes);
        add_cpus_and_memory(set, "partition_", &name, nodes, is_up != Some(false));
        if nodes.gpus.total() > 0 {
            add_gpus(
                set.gauge("partition_gpus", "GPUs by partition and state"),
                &name,
                &nodes.gpus,
            );
        }
    }
}

pub fn of_nodes(set: &mut MetricSet, subset: &Subset) {
    for &node in &subset.nodes {
        let name = ("node", &*node.name);
        set.gauge("node_state", "1 for the state that the node is in")
            .add(&[name, ("state", &word_as_key(node.state().label()))], 1);
        let totals = NodeTotals::of(&[node], subset, subset.partitions);
        add_cpus_and_memory(set, "node_", &[name], &totals, true);
        for (gpu, counts) in subset.gpu_counts(node, subset.partitions) {
            let gauge = set.gauge("node_gpus", "GPUs by node, type and state");
            add_gpus(gauge, &[name, ("type", &gpu.kind)], &counts);
        }
    }
}

/// What no job holds and none can have is unavailable, so the three states add up to the total.
fn add_cpus_and_memory(
    set: &mut MetricSet,
    prefix: &str,
    labels: &[Label],
    totals: &NodeTotals,
    takes_jobs: bool,
) {
    let states = |[total, in_use, free]: [u64; 3]| {
        let free = if takes_jobs { free } else { 0 };
        let unavailable = total.saturating_sub(in_use).saturating_sub(free);
        [("free", free), ("in_use", in_use), ("unavailable", unavailable)]
    };
    let cpus = [totals.cpus, totals.cpus_alloc, totals.cpus_free];
    set.gauge(&format!("{prefix}cpus"), "CPUs by state").add_states(labels, states(cpus));
    let memory = [totals.mem_mib, totals.mem_alloc_mib, totals.mem_free_mib].map(bytes);
    let gauge = set.gauge(&format!("{prefix}memory_bytes"), "Memory by state, as Slurm allots it");
    gauge.add_states(labels, states(memory));
}

fn add_nodes(gauge: Gauge, labels: &[Label], totals: &NodeTotals) {
    let states = NodeState::ALL.map(|state| (word_as_key(state.label()), totals.in_state(state)));
    gauge.add_states(labels, states);
}

fn add_gpus(gauge: Gauge, labels: &[Label], counts: &GpuCounts) {
    let states = [
        ("free", counts.free),
        ("in_use", counts.in_use),
        ("stranded", counts.stranded),
        ("unavailable", counts.unavailable),
        ("unknown", counts.unknown),
    ];
    gauge.add_states(labels, states);
}
