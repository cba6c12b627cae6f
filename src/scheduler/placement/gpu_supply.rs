//! Where each of a node's GPUs stands, by the rule of availability.

use std::ops::AddAssign;

use super::{
    availability::NodeAccess,
    cpu_caps::CpuCaps,
    node_load::{Departed, NodeLoad},
};
use crate::{
    model::{
        Cluster, Flags, Job, Node, Partition, PartitionState, PreemptType, Qos, Sharing, gpu::Gpu,
        time::Limit,
    },
    scheduler::{
        policy::{membership::Membership, preemption::Preemptor},
        request::{Request, submitter::Submitter},
    },
};

/// The GPUs of one type. Each is in exactly one of the first five counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GpuCounts {
    pub free: u64,
    pub in_use: u64,
    pub stranded: u64,
    pub unavailable: u64,
    pub unknown: u64,
    /// Of those in use, the ones that a new job could take by preempting.
    pub preemptable: u64,
}

impl GpuCounts {
    pub fn total(&self) -> u64 {
        self.free + self.in_use + self.stranded + self.unavailable + self.unknown
    }
}

impl AddAssign for GpuCounts {
    fn add_assign(&mut self, more: Self) {
        self.free += more.free;
        self.in_use += more.in_use;
        self.stranded += more.stranded;
        self.unavailable += more.unavailable;
        self.unknown += more.unknown;
        self.preemptable += more.preemptable;
    }
}

/// The shortest walltime that a job can have.
const SHORTEST_JOB: Limit = Limit::Seconds(60);

/// Asks what the viewer's smallest job could have.
pub struct GpuSupply<'a> {
    cluster: &'a Cluster,
    viewer: Submitter,
    /// The QOS that the viewer could preempt with.
    qos: Vec<Option<&'a Qos>>,
}

impl<'a> GpuSupply<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let viewer = Submitter::viewer(cluster);
        let qos = match cluster.settings().preempt_type {
            PreemptType::None => Vec::new(),
            PreemptType::PartitionPriority => vec![None],
            PreemptType::Qos => Membership::all_of(cluster, &viewer, None)
                .iter()
                .map(|membership| membership.qos)
                .collect(),
        };
        Self { cluster, viewer, qos }
    }

    /// The counts for each of the node's types. `through` limits the partitions that count as a
    /// way to the node; empty allows any.
    pub fn on<'n>(&self, node: &'n Node, through: &[impl AsRef<str>]) -> Vec<(&'n Gpu, GpuCounts)> {
        let cluster = self.cluster;
        let Some(position) =
            (!node.gpus.is_empty()).then(|| cluster.node_position(&node.name)).flatten()
        else {
            return Vec::new();
        };
        let has_node = |name: &&str| cluster.members(name).binary_search(&position).is_ok();
        let chosen = through.iter().map(AsRef::as_ref).filter(has_node);
        let all = through.is_empty().then(|| node.partitions.iter()).into_iter().flatten();
        let partitions = chosen.chain(all).filter_map(|name| cluster.partition(name));
        let open = partitions.filter(|way| way.state == PartitionState::Up);
        let unrecorded = (!cluster.partitions.is_loaded()).then_some(None);
        let load = NodeLoad::new(cluster, position, Departed::None);
        let has_unallocated = node.gpus.iter().any(|gpu| gpu.unallocated() > Some(0));
        // An exhausted node is asked as it would be once its jobs had left, to tell GPUs that those
        // jobs strand from GPUs that are out of reach anyway.
        let is_exhausted = node.is_exhausted();
        let asked =
            if is_exhausted { NodeLoad::new(cluster, position, Departed::All) } else { load };
        let withheld = has_unallocated
            .then(|| self.least_withheld(&asked, open.clone().map(Some).chain(unrecorded)))
            .flatten();
        let victims = self.victims(&load, open);

        let count = |gpu: &'n Gpu| {
            let mut counts = GpuCounts::default();
            let Some(unallocated) = gpu.unallocated().map(u64::from) else {
                return (gpu, GpuCounts { unknown: gpu.total.into(), ..counts });
            };
            counts.in_use = u64::from(gpu.total) - unallocated;
            counts.preemptable =
                victims.iter().map(|job| held(job, &load, gpu)).sum::<u64>().min(counts.in_use);
            match withheld {
                Some(_) if !is_exhausted && node.status.flags.contains(Flags::UNMODELLED) => {
                    counts.unknown = unallocated
                }
                Some(withheld) => {
                    counts.unavailable = withheld.min(unallocated);
                    let rest = if is_exhausted { &mut counts.stranded } else { &mut counts.free };
                    *rest = unallocated - withheld.min(unallocated);
                }
                None => counts.unavailable = unallocated,
            }
            (gpu, counts)
        };
        node.gpus.iter().map(count).collect()
    }

    /// The first way nearly always withholds nothing, and spares asking the rest.
    fn least_withheld(
        &self,
        load: &NodeLoad,
        ways: impl Iterator<Item = Option<&'a Partition>>,
    ) -> Option<u64> {
        let mut amounts = ways.filter_map(|way| self.withheld(load, way));
        let first = amounts.next()?;
        if first == 0 { Some(0) } else { amounts.chain([first]).min() }
    }

    /// How many GPUs reservations keep from the smallest job; `None` if it cannot start at all.
    fn withheld(&self, load: &NodeLoad, partition: Option<&'a Partition>) -> Option<u64> {
        let Self { cluster, viewer, .. } = self;
        let membership = Membership::new(cluster, viewer, partition, None, None);
        let access =
            NodeAccess::new(cluster, viewer, &membership, &Request::default(), partition, None);
        let in_the_way = access.reservations.in_the_way(self.cluster.now, SHORTEST_JOB);
        let left = access.admission(load, &in_the_way, !load.node.is_exhausted()).ok()?;
        let (free, is_whole) = (left.free_cpus(load), access.sharing >= Sharing::Nobody);
        let is_capped = |partition| {
            let caps = CpuCaps { load, partition, free };
            caps.left(is_whole) == 0 || caps.may_count_others(if is_whole { free } else { 1 })
        };
        (free > 0 && !partition.is_some_and(is_capped)).then_some(left.withheld_gpus)
    }

    /// The node's jobs that a job in one of these partitions could preempt.
    fn victims<'l>(
        &self,
        load: &NodeLoad<'l>,
        ways: impl Iterator<Item = &'a Partition>,
    ) -> Vec<&'l Job> {
        if self.qos.is_empty() || !load.node.is_usable() {
            return Vec::new();
        }
        let (cluster, ways) = (self.cluster, Vec::from_iter(ways));
        let is_preemptable = |job: &&Job| {
            ways.iter().any(|&partition| {
                self.qos.iter().any(|&qos| Preemptor { cluster, partition, qos }.may_preempt(job))
            })
        };
        load.staying().filter(is_preemptable).collect()
    }
}

/// The GPUs of one type that a job holds on a node.
fn held(job: &Job, load: &NodeLoad, gpu: &Gpu) -> u64 {
    let node = load.node;
    load.share(job, |resources| {
        let is_this_type =
            |kind: Option<&str>| kind.map_or(node.gpus.len() == 1, |kind| *kind == *gpu.kind);
        let gpus =
            resources.gpus.as_ref()?.iter().filter(|(kind, _)| is_this_type(kind.as_deref()));
        Some(gpus.map(|&(_, count)| count).fold(0, u64::saturating_add))
    })
}
