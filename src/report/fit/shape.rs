//! What a request comes to in one partition, once its defaults and limits are applied.

use std::ops::RangeInclusive;

use super::{
    quirk,
    request::{Request, Sharing},
    site::Site,
};
use crate::model::{
    AllocationUnit,
    MemoryLimit::{self, PerCpu, PerNode},
    Partition, Selection,
    time::Limit,
};

/// The first release that picks among the nodes of `--nodelist` when the job needs fewer.
const PICKS_FROM_NODELIST: (u32, u32) = (23, 2);
/// The first release that shares out among a job's tasks the CPUs that its `--mem` costs.
const SHARES_CPUS_FOR_MEMORY: (u32, u32) = (24, 11);
/// The first release that refuses a job with fewer tasks than its partition's least nodes.
const COUNTS_TASKS: (u32, u32) = (26, 5);

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub min_nodes: u64,
    pub max_nodes: u64,
    /// In all. With none, each node runs as few as it may.
    pub tasks: u64,
    /// What every node must have room for, and the most that it is given.
    pub min_tasks_per_node: u64,
    pub max_tasks_per_node: u64,
    pub cpus_per_task: u64,
    pub min_cpus_per_node: u64,
    /// `None` is all that a node has.
    pub memory: Option<MemoryLimit>,
    /// In all.
    pub gpus: u64,
    pub time: Limit,
    pub sharing: Sharing,
    pub selection: Selection,
    /// Nodes that the job must have.
    pub required: &'a [usize],
    /// If there are any, the only nodes that it may have.
    pub allowed: &'a [usize],
}

impl<'a> Shape<'a> {
    /// The error is the limit that rules the job out.
    pub fn new(site: &'a Site, request: &Request, partition: &Partition) -> Result<Self, String> {
        let time = request.time.or(partition.default_time).unwrap_or(partition.max_time);
        if time > partition.max_time {
            return Err(format!("the time limit is {}", partition.max_time.briefly()));
        }
        let selection = match site.config.selection {
            whole @ Selection { unit: AllocationUnit::Node, .. } => whole,
            usual => Selection { unit: partition.selection.unwrap_or(usual).unit, ..usual },
        };
        let imposed = match partition {
            _ if selection.unit == AllocationUnit::Node => Sharing::Nobody,
            Partition { whole_nodes: true, .. } => Sharing::Nobody,
            Partition { exclusive_user: true, .. } => Sharing::SameUser,
            _ => Sharing::Anyone,
        };
        let own_memory = request.memory.or(partition.default_memory);
        let memory = own_memory.or(site.config.default_memory);
        let (min_nodes, max_nodes) = node_counts(request, site.listed.len() as u64).into_inner();
        let mut shape = Self {
            min_nodes,
            max_nodes,
            tasks: request.tasks.unwrap_or(0),
            min_tasks_per_node: request.tasks_per_node.unwrap_or(1),
            max_tasks_per_node: request.tasks_per_node.or(request.tasks).unwrap_or(1),
            cpus_per_task: request.cpus_per_task.unwrap_or(1),
            min_cpus_per_node: 1,
            memory: memory.filter(|&(PerCpu(mib) | PerNode(mib))| mib > 0),
            gpus: request.gpus.as_ref().map_or(0, |gpus| gpus.count),
            time,
            sharing: request.sharing.max(imposed),
            selection,
            required: &site.listed,
            allowed: &[],
        };
        shape.apply_nodelist(site, request)?;
        shape.apply_node_limits(site, request, partition)?;
        let is_unmetered = own_memory.is_none() && memory == Some(PerCpu(0));
        if let Some(limit) =
            partition.max_memory.or(site.config.max_memory).filter(|_| !is_unmetered)
        {
            shape.apply_memory_limit(limit, site, request, partition)?;
        }
        if shape.max_nodes == 1 {
            // Newer releases let one whole node run more than `--ntasks-per-node`.
            if shape.sharing == Sharing::Nobody && !site.predates(quirk::TASKS_REWORKED) {
                shape.max_tasks_per_node = shape.max_tasks_per_node.max(shape.tasks);
            }
            shape.min_tasks_per_node = shape.min_tasks_per_node.max(shape.tasks);
        }
        Ok(shape)
    }

    /// The fewest CPUs that the job takes on any of its nodes.
    pub fn cpus_per_node(&self) -> u64 {
        self.min_cpus_per_node.max(self.min_tasks_per_node.saturating_mul(self.cpus_per_task))
    }

    fn apply_nodelist(&mut self, site: &'a Site, request: &Request) -> Result<(), String> {
        let listed = site.listed.len() as u64;
        if listed > self.min_nodes && !site.predates(PICKS_FROM_NODELIST) {
            (self.required, self.allowed) = (&[], &site.listed);
        } else if listed <= self.max_nodes {
            self.min_nodes = self.min_nodes.max(listed);
        } else if request.nodes.as_ref().is_some_and(|nodes| listed > *nodes.end()) {
            return Err("--nodelist names more nodes than --nodes".to_owned());
        } else {
            self.required = &site.listed[..self.max_nodes as usize];
            self.min_nodes = self.max_nodes;
        }
        Ok(())
    }

    fn apply_node_limits(
        &mut self,
        site: &Site,
        request: &Request,
        partition: &Partition,
    ) -> Result<(), String> {
        let (least, most) =
            (partition.min_nodes.into(), partition.max_nodes.map_or(u64::MAX, u64::from));
        // Slurm holds a range against the limit even when its lower end would do.
        let asked = request.nodes.as_ref().map_or(self.min_nodes, |_| self.max_nodes);
        if asked.max(self.min_nodes) > most {
            return Err(format!("the node limit is {most}"));
        }
        let implied = request.tasks_per_node.map(|each| each.saturating_mul(self.min_nodes));
        let widest = match request.nodes {
            Some(_) => Some(self.max_nodes),
            None => request.tasks.or(implied).filter(|_| !site.predates(COUNTS_TASKS)),
        };
        if widest.is_some_and(|widest| widest < least) {
            return Err(format!("a job must have at least {least} nodes"));
        }
        self.min_nodes = self.min_nodes.max(least);
        self.max_nodes = self.max_nodes.max(least).min(most);
        Ok(())
    }

    /// A limit per node refuses a job that is over it. A limit per CPU gives it more CPUs.
    fn apply_memory_limit(
        &mut self,
        limit: MemoryLimit,
        site: &Site,
        request: &Request,
        partition: &Partition,
    ) -> Result<(), String> {
        let members = || {
            site.members(&partition.name).iter().map(|&node| &site.cluster.nodes.as_slice()[node])
        };
        // Slurm takes the partition's first node as the measure of "all".
        let all = || PerNode(members().next().map_or(0, |node| node.mem_effective_mib()));
        let over = |most| Err(format!("the memory limit is {} a node", size(most)));
        match (self.memory.unwrap_or_else(all), limit) {
            (_, PerCpu(0) | PerNode(0)) => {}
            (PerNode(mib), PerNode(most)) if mib > most => return over(most),
            (PerNode(_), PerNode(_)) => {}
            (PerCpu(mib), PerNode(most)) => {
                let widest = || members().map(|node| node.cpus_total.into()).max().unwrap_or(0);
                let spread = self.tasks.div_ceil(self.max_nodes).saturating_mul(self.cpus_per_task);
                let cpus = match self.sharing {
                    Sharing::Nobody => widest(),
                    _ => self.cpus_per_node().max(spread),
                };
                if mib.saturating_mul(cpus) > most {
                    return over(most);
                }
            }
            (PerCpu(mib), PerCpu(most)) => {
                let factor = mib.div_ceil(most);
                self.cpus_per_task = self.cpus_per_task.saturating_mul(factor);
                self.memory = Some(PerCpu(mib.div_ceil(factor)));
            }
            (PerNode(mib), PerCpu(most)) if mib.div_ceil(most) > self.cpus_per_node() => {
                // Slurm holds the CPUs first asked for against the partition, even if it lowers them.
                let total: u64 = members().map(|node| u64::from(node.cpus_total)).sum();
                if self.tasks.saturating_mul(self.cpus_per_task) > total {
                    return Err(format!("the partition has only {total} CPUs"));
                }
                self.raise_cpus_per_node(mib.div_ceil(most), site, request);
            }
            (PerNode(_), PerCpu(_)) => {}
        }
        Ok(())
    }

    fn raise_cpus_per_node(&mut self, cpus: u64, site: &Site, request: &Request) {
        self.min_cpus_per_node = cpus;
        match (request.tasks_per_node, request.tasks) {
            (Some(each), _) => self.cpus_per_task = cpus.div_ceil(each),
            (None, None) => self.cpus_per_task = cpus,
            (None, Some(_)) if site.predates(SHARES_CPUS_FOR_MEMORY) => {}
            // This may even lower `--cpus-per-task`, and packs the tasks onto the fewest nodes.
            (None, Some(tasks)) => {
                let nodes = *node_counts(request, site.listed.len() as u64).start();
                self.cpus_per_task = cpus.saturating_mul(nodes).div_ceil(tasks);
                self.min_cpus_per_node = self.cpus_per_task.saturating_mul(tasks) / nodes.max(1);
            }
        }
    }
}

/// How many nodes the job may have. Each runs a task.
fn node_counts(request: &Request, listed: u64) -> RangeInclusive<u64> {
    let gpus = request.gpus.as_ref().map_or(u64::MAX, |gpus| gpus.count);
    // Only with `--nodes` does Slurm keep a job to as many nodes as it has GPUs.
    let (least, most) = match (&request.nodes, request.tasks, request.tasks_per_node) {
        (Some(nodes), ..) => (*nodes.start(), gpus.min(*nodes.end())),
        (None, Some(tasks), Some(each)) => (tasks.div_ceil(each).max(listed), u64::MAX),
        (None, ..) => (listed.max(1), u64::MAX),
    };
    let most = request.tasks.map_or(most, |tasks| tasks.min(most));
    least.min(most)..=most
}

/// An amount in MiB, as `--mem` takes it.
pub fn size(mib: u64) -> String {
    if mib.is_multiple_of(1024) { format!("{}G", mib / 1024) } else { format!("{mib}M") }
}
