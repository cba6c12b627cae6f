//! What a request comes to in one partition, once the site's defaults and limits are applied.

use std::ops::RangeInclusive;

use super::{Gres, Memory, Request};
use crate::{
    model::NodeIndex,
    model::{
        AllocationUnit, Cluster, Job, MemoryLimit, OverSubscribe, Partition, Qos, QosFlags,
        Selection, Sharing, time::Limit,
    },
    scheduler::release_rules::Behaviour,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ResolvedRequest {
    pub min_nodes: u64,
    pub max_nodes: u64,
    /// In all. With none, each node runs as few as it may.
    pub tasks: u64,
    /// What every node must have room for, and the most that it is given.
    pub min_tasks_per_node: u64,
    pub max_tasks_per_node: u64,
    pub cpus_per_task: u64,
    /// 0 where GPUs bring no CPUs with them.
    pub cpus_per_gpu: u64,
    pub min_cpus_per_node: u64,
    /// No two of its tasks share a core.
    pub has_own_cores: bool,
    /// The most threads of a core that it uses.
    pub max_threads: u64,
    /// `None` is all that a node has.
    pub memory: Option<Memory>,
    /// What Slurm holds against `max_memory`: never an amount for each GPU, but the default that
    /// the job would otherwise have.
    pub limited_memory: Option<Memory>,
    /// What a node must have free for each GPU. A default counts here even beside `--mem`.
    pub free_mib_per_gpu: u64,
    /// In all, spread over any of its nodes.
    pub gpus: Option<Gres>,
    pub time: Limit,
    pub sharing: Sharing,
    /// How many jobs may be on each of its CPUs; `None` if it is not a job that shares them.
    pub jobs_per_cpu: Option<u32>,
    pub selection: Selection,
    /// The nodes that the job must have.
    pub required: Vec<NodeIndex>,
    /// If there are any, the only nodes that it may have.
    pub allowed: Vec<NodeIndex>,
    pub excluded: Vec<NodeIndex>,
    /// The nodes that it asked for, before the partition's limits.
    pub asked_nodes: RangeInclusive<u64>,
    /// The limit on memory that it is held to.
    pub max_memory: Option<MemoryLimit>,
    /// The CPUs that it asked for, if `MaxMemPerCPU` changed them.
    pub cpus_before_memory: Option<u64>,
    /// `MaxMemPerCPU` has multiplied the CPUs of each task, but not the least for a node.
    pub has_multiplied_cpus: bool,
}

impl ResolvedRequest {
    pub fn new(
        cluster: &Cluster,
        request: &Request,
        partition: &Partition,
        qos: Option<&Qos>,
        time: Limit,
    ) -> Self {
        let config = cluster.settings();
        let selection = selection(config.selection, partition);
        let listed = cluster.node_positions(&request.nodelist);
        let (tasks, gpus) = tasks_and_gpus(request);
        let nodes = node_counts(request, tasks, gpus.as_ref(), listed.len() as u64);
        let per_gpu = request.memory.filter(|memory| matches!(memory, Memory::PerGpu(_)));
        let own_memory = request.memory.filter(|_| per_gpu.is_none());
        let own_memory = own_memory.or(partition.default_memory.map(Memory::from));
        let memory = own_memory.or(config.default_memory.map(Memory::from));
        let is_unmetered = own_memory.is_none() && memory == Some(Memory::PerCpu(0));
        // `select/linear` counts all of a node's CPUs for any job.
        let heeds_threads = !selection.is_linear();
        let mut resolved = Self {
            min_nodes: *nodes.start(),
            max_nodes: *nodes.end(),
            tasks: tasks.unwrap_or(0),
            min_tasks_per_node: request.tasks_per_node.unwrap_or(1),
            max_tasks_per_node: request.tasks_per_node.or(tasks).unwrap_or(1),
            cpus_per_task: request.cpus_per_task.unwrap_or(1),
            cpus_per_gpu: 0,
            min_cpus_per_node: request.min_cpus_per_node.unwrap_or(1),
            has_own_cores: heeds_threads
                && (selection.one_task_per_core || request.tasks_per_core == Some(1)),
            max_threads: request.threads_per_core.filter(|_| heeds_threads).unwrap_or(u64::MAX),
            memory: memory.filter(|memory| memory.mib() > 0),
            limited_memory: None,
            free_mib_per_gpu: 0,
            gpus,
            time,
            sharing: sharing(request.sharing, selection, partition),
            jobs_per_cpu: jobs_per_cpu(request.sharing, partition),
            selection,
            required: listed,
            allowed: Vec::new(),
            excluded: cluster.node_positions(&request.exclude),
            asked_nodes: nodes,
            max_memory: partition.max_memory.or(config.max_memory).filter(|_| !is_unmetered),
            cpus_before_memory: None,
            has_multiplied_cpus: false,
        };
        resolved.apply_nodelist(cluster);
        resolved.apply_node_limits(partition, qos);
        resolved.apply_memory_limit(cluster, request, partition);
        resolved.limited_memory = resolved.memory;
        if let Some(per_gpu) = per_gpu {
            resolved.memory = Some(per_gpu).filter(|memory| memory.mib() > 0);
        }
        if request.wants_gpus() {
            resolved.apply_amounts_per_gpu(cluster, request, partition);
        }
        if resolved.max_nodes == 1 {
            if resolved.is_whole_node() && Behaviour::ReconcilesTaskCounts.holds(config) {
                resolved.max_tasks_per_node = resolved.max_tasks_per_node.max(resolved.tasks);
            }
            resolved.min_tasks_per_node = resolved.min_tasks_per_node.max(resolved.tasks);
        }
        resolved
    }

    pub fn is_whole_node(&self) -> bool {
        self.sharing >= Sharing::Nobody
    }

    /// The fewest CPUs that the job's tasks take on any of its nodes.
    pub fn cpus_per_node(&self) -> u64 {
        self.min_cpus_per_node.max(self.min_tasks_per_node.saturating_mul(self.cpus_per_task))
    }

    /// The tasks that it runs in all, if it is given that many nodes.
    pub fn tasks_on(&self, nodes: u64) -> u64 {
        if self.tasks > 0 { self.tasks } else { self.min_tasks_per_node.saturating_mul(nodes) }
    }

    pub fn total_gpus(&self) -> u64 {
        self.gpus.as_ref().map_or(0, |gpus| gpus.count)
    }

    /// Slurm adds nodes beyond `--nodelist` only when the listed ones cannot hold the job.
    fn apply_nodelist(&mut self, cluster: &Cluster) {
        let listed = self.required.len() as u64;
        if listed > self.min_nodes && Behaviour::PicksFromNodelist.holds(cluster.settings()) {
            self.allowed = std::mem::take(&mut self.required);
        } else {
            self.min_nodes = self.min_nodes.max(listed.min(self.max_nodes));
            self.required.truncate(self.min_nodes as usize);
        }
    }

    /// A job that breaks them keeps its own counts, so that its other obstacles are still found.
    fn apply_node_limits(&mut self, partition: &Partition, qos: Option<&Qos>) {
        let (least, most) = node_limits(partition, qos).into_inner();
        self.min_nodes = self.min_nodes.max(least);
        self.max_nodes = self.max_nodes.min(most).max(self.min_nodes);
    }

    /// A job that is over `MaxMemPerCPU` is given more CPUs.
    fn apply_memory_limit(&mut self, cluster: &Cluster, request: &Request, partition: &Partition) {
        let Some(MemoryLimit::PerCpu(most @ 1..)) = self.max_memory else {
            return;
        };
        match self.memory.unwrap_or_else(|| all_memory(cluster, partition)) {
            Memory::PerCpu(mib) => {
                let factor = mib.div_ceil(most);
                self.has_multiplied_cpus = factor > 1;
                self.cpus_per_task = self.cpus_per_task.saturating_mul(factor);
                self.memory = Some(Memory::PerCpu(mib.div_ceil(factor)));
            }
            Memory::PerNode(mib) if mib.div_ceil(most) > self.cpus_per_node() => {
                self.cpus_before_memory = Some(self.tasks.saturating_mul(self.cpus_per_task));
                self.raise_cpus_per_node(mib.div_ceil(most), cluster, request);
            }
            Memory::PerNode(_) | Memory::PerGpu(_) => {}
        }
    }

    fn raise_cpus_per_node(&mut self, cpus: u64, cluster: &Cluster, request: &Request) {
        self.min_cpus_per_node = cpus;
        match (request.tasks_per_node, request.tasks) {
            (Some(each), _) => self.cpus_per_task = cpus.div_ceil(each),
            _ if !Behaviour::SharesCpusForMemory.holds(cluster.settings()) => {}
            (None, None) => self.cpus_per_task = cpus,
            // This may even lower `--cpus-per-task`, and packs the tasks onto the fewest nodes.
            (None, Some(tasks)) => {
                let nodes = *self.asked_nodes.start();
                self.cpus_per_task = cpus.saturating_mul(nodes).div_ceil(tasks);
                self.min_cpus_per_node = self.cpus_per_task.saturating_mul(tasks) / nodes.max(1);
            }
        }
    }

    /// `DefCpuPerGPU` gives way to `--cpus-per-task`, and `DefMemPerGPU` to any memory option.
    fn apply_amounts_per_gpu(
        &mut self,
        cluster: &Cluster,
        request: &Request,
        partition: &Partition,
    ) {
        let (own, usual) = (partition.gpu_defaults, cluster.settings().gpu_defaults);
        let default_cpus = own.cpus.or(usual.cpus).filter(|_| request.cpus_per_task.is_none());
        self.cpus_per_gpu = request.cpus_per_gpu.or(default_cpus).unwrap_or(0);
        if let Some(each) = request.gres_per_task.iter().find(|gres| gres.is_gpu()) {
            self.cpus_per_task =
                self.cpus_per_task.max(self.cpus_per_gpu.saturating_mul(each.count));
        }
        if let Some(tasks) = request.tasks_per_gpu {
            self.cpus_per_gpu = self.cpus_per_gpu.max(tasks.saturating_mul(self.cpus_per_task));
        }

        let default_mib = own.mem_mib.or(usual.mem_mib).filter(|&mib| mib > 0);
        if request.memory.is_none() {
            self.memory = default_mib.map(Memory::PerGpu).or(self.memory);
        }
        self.free_mib_per_gpu = match self.memory {
            Some(Memory::PerGpu(mib)) => mib,
            _ => default_mib.unwrap_or(0),
        };
    }
}

/// The partition's least and most nodes for a job, unless its QOS lifts them.
pub fn node_limits(partition: &Partition, qos: Option<&Qos>) -> RangeInclusive<u64> {
    let applies = |flag| !qos.is_some_and(|qos| qos.has(flag));
    let least = Some(partition.min_nodes).filter(|_| applies(QosFlags::PartitionMinNodes));
    let most = partition.max_nodes.filter(|_| applies(QosFlags::PartitionMaxNodes));
    least.map_or(0, u64::from)..=most.map_or(u64::MAX, u64::from)
}

/// Slurm takes the partition's first node as the measure of "all of a node's memory".
pub fn all_memory(cluster: &Cluster, partition: &Partition) -> Memory {
    let first = cluster.members(&partition.name).first();
    Memory::PerNode(first.map_or(0, |&node| cluster.node(node).mem_effective_mib()))
}

/// A partition may change the unit and the counting of memory only on a cluster that hands out
/// cores or sockets.
pub fn selection(usual: Selection, partition: &Partition) -> Selection {
    match (usual.unit, partition.selection) {
        (AllocationUnit::Core | AllocationUnit::Socket, Some(own)) => {
            Selection { one_task_per_core: usual.one_task_per_core, ..own }
        }
        _ => usual,
    }
}

/// The stricter of what the job asks for and what the partition imposes.
pub fn sharing(asked: Sharing, selection: Selection, partition: &Partition) -> Sharing {
    let imposed = match partition {
        Partition { exclusive_topology: true, .. } => Sharing::NobodyInBlock,
        _ if partition.whole_nodes || selection.is_linear() => Sharing::Nobody,
        Partition { exclusive_user: true, .. } => Sharing::SameUser,
        _ => Sharing::Anyone,
    };
    asked.max(imposed)
}

pub fn jobs_per_cpu(asked: Sharing, partition: &Partition) -> Option<u32> {
    match partition.oversubscribe {
        OverSubscribe::Force(jobs) => Some(jobs),
        OverSubscribe::Yes(jobs @ 2..) if asked == Sharing::Oversubscribe => Some(jobs),
        _ => None,
    }
}

/// The same for a job that Slurm has. `None` too if its partition is hidden.
pub fn jobs_per_cpu_of(cluster: &Cluster, job: &Job) -> Option<u32> {
    jobs_per_cpu(job.sharing, cluster.partition_of(job)?)
}

/// The job's tasks and GPUs in all, where one of them implies the other.
fn tasks_and_gpus(request: &Request) -> (Option<u64>, Option<Gres>) {
    let per_task = request.gres_per_task.iter().find(|gres| gres.is_gpu());
    let has_gpus = request.all_gres().any(Gres::is_gpu);
    match (request.tasks, &request.gpus, per_task, request.tasks_per_gpu) {
        (None, Some(all), Some(each), _) => (Some((all.count / each.count).max(1)), None),
        (tasks, _, Some(_), _) => (tasks, None),
        (Some(tasks), None, None, Some(each)) if !has_gpus => {
            (Some(tasks), Some(Gres::gpus(None, tasks.div_ceil(each))))
        }
        (tasks, gpus, ..) => (tasks, gpus.clone()),
    }
}

/// How many nodes the job may have. Each runs a task.
fn node_counts(
    request: &Request,
    tasks: Option<u64>,
    gpus: Option<&Gres>,
    listed: u64,
) -> RangeInclusive<u64> {
    let gpus = gpus.map_or(u64::MAX, |gpus| gpus.count);
    // Only with `--nodes` does Slurm keep a job to as many nodes as it has GPUs.
    let (least, most) = match (&request.nodes, tasks, request.tasks_per_node) {
        (Some(nodes), ..) => (*nodes.start(), gpus.min(*nodes.end())),
        (None, Some(tasks), Some(each)) => (tasks.div_ceil(each).max(listed), u64::MAX),
        (None, ..) => (listed.max(1), u64::MAX),
    };
    let most = tasks.map_or(most, |tasks| tasks.min(most));
    least.min(most)..=most
}
