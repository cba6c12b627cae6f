//! The jobs that keep GPUs from being free, and when they end.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{holders::gpus_by_type, subset::Subset};
use crate::{
    model::{
        Cluster, Flags, Job, NameList, Node, PartitionState, Text,
        gpu::{Gpu, UNTYPED},
        natural,
    },
    scheduler::GpuCounts,
};

/// The unallocated GPUs of one type on a node that has no CPU or no memory left.
#[derive(Clone)]
pub struct Stranded {
    pub node: Text,
    pub kind: Text,
    pub gpus: u64,
    pub lacks_cpus: bool,
    pub lacks_memory: bool,
    /// `None` if the jobs are not all known.
    pub jobs: Option<StrandingJobs>,
}

#[derive(Clone)]
pub struct StrandingJobs {
    /// Those that hold the most of what ran out come first.
    pub ids: Vec<String>,
    pub users: NameList,
    /// When the first of them reaches its limit; [`Timestamp::MAX`] if none has one.
    pub first_end: Timestamp,
}

/// The nodes with the most come first.
pub fn stranded(subset: &Subset) -> Vec<Stranded> {
    let mut stranded = Vec::new();
    for &node in subset.nodes.iter().filter(|node| node.is_exhausted()) {
        for (gpu, counts) in subset.gpu_counts(node, subset.partitions) {
            stranded.extend((counts.stranded > 0).then(|| Stranded {
                node: node.name.clone(),
                kind: gpu.kind.clone(),
                gpus: counts.stranded,
                lacks_cpus: node.cpus_free() == 0,
                lacks_memory: node.mem_free_mib() == 0,
                jobs: stranding_jobs(subset.cluster, node),
            }));
        }
    }
    stranded.sort_by_key(|row| Reverse(row.gpus));
    stranded
}

fn stranding_jobs(cluster: &Cluster, node: &Node) -> Option<StrandingJobs> {
    let mut jobs = jobs_on(cluster, node);
    let share = |job: &Job| {
        let given = job.allocated.as_ref()?;
        let amount = if node.mem_free_mib() == 0 { given.mem_mib } else { given.cpus };
        amount?.checked_div(job.node_count.into())
    };
    jobs.sort_by_key(|job| (Reverse(share(job)), job.place_in_order()));
    Some(StrandingJobs {
        first_end: jobs.iter().map(|job| end(cluster, job)).min()?,
        ids: jobs.iter().map(ToString::to_string).collect(),
        users: natural::distinct(jobs.iter().map(|job| &*job.user)).into_iter().collect(),
    })
}

/// When time limits will have freed one more of a node's GPUs of this type. It is
/// [`Timestamp::MAX`] if they never will, and `None` if the node's jobs are not known.
pub fn next_release(
    subset: &Subset,
    node: &Node,
    gpu: &Gpu,
    counts: GpuCounts,
) -> Option<Timestamp> {
    if counts.in_use + counts.stranded == 0 || !stays_in_service(subset, node) {
        return Some(Timestamp::MAX);
    }
    let jobs = jobs_on(subset.cluster, node);
    let is_this_type = |kind: &str| kind == &*gpu.kind || (kind == UNTYPED && node.gpus.len() == 1);
    let frees_one = |job: &&Job| {
        counts.stranded > 0
            || gpus_by_type(job).iter().flatten().any(|(kind, _)| is_this_type(kind))
    };
    let end = |job| end(subset.cluster, job);
    let is_open = node.owner.is_none() && node.mcs_label.is_none();
    let first = jobs.iter().copied().filter(|job| is_open && frees_one(job)).map(end).min();
    // A node that one user has, or a GPU that carries shares, is free once every job has gone.
    first.or_else(|| jobs.iter().copied().map(end).max())
}

fn stays_in_service(subset: &Subset, node: &Node) -> bool {
    let cluster = subset.cluster;
    let is_up = |name| cluster.partition(name).is_some_and(|way| way.state == PartitionState::Up);
    let mut ways = node.partitions.iter().filter(|name| subset.has_partition(name));
    node.is_usable()
        && !node.status.flags.intersects(Flags::REBOOT_REQUESTED | Flags::POWER_DOWN)
        && (!cluster.partitions.is_loaded() || ways.any(is_up))
}

fn jobs_on<'a>(cluster: &'a Cluster, node: &Node) -> Vec<&'a Job> {
    let positions = cluster.node_position(&node.name).map_or(&[][..], |node| cluster.jobs_on(node));
    positions.iter().map(|&position| cluster.job(position)).collect()
}

fn end(cluster: &Cluster, job: &Job) -> Timestamp {
    cluster.end_of(job).unwrap_or(Timestamp::MAX)
}
