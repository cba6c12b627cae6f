//! What is free on a node, and how much of a job that holds.

use super::{
    pool::Offer,
    request::{Gres, Request, Sharing},
    shape::Shape,
    site::{Site, Tenant},
};
use crate::model::{AllocationUnit, Job, MemoryLimit, Node, Resources, gpu, gres};

/// Why a node takes no part of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    Gres,
    Cpus,
    Memory,
    Features,
    /// The job must have the node to itself, or another job must.
    InUse,
    Reserved,
    Planned,
    Completing,
    OutOfService,
    Excluded,
    OutsideReservation,
}

/// A node without some of its jobs.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    pub site: &'a Site<'a>,
    pub node: &'a Node,
    /// The jobs that are taken to have left; `None` is all of them.
    pub left: Option<&'a [Tenant]>,
    /// What reservations leave to the job.
    pub cpus_allowed: u64,
    /// What the partition's limits on a node leave to it.
    pub cpus_capped: u64,
}

impl Room<'_> {
    pub fn is_empty(&self) -> bool {
        self.left.is_none() || (self.node.cpus_alloc == 0 && self.node.mem_alloc_mib == 0)
    }

    pub fn offer(&self, request: &Request, shape: &Shape) -> Result<Offer, Lack> {
        let gpus = request.gpus.as_ref().map_or(0, |wanted| self.gres(wanted).min(wanted.count));
        let is_short = |wanted: &Gres| self.gres(wanted) < wanted.count;
        if gpus < shape.gpus.min(1) || request.gres_per_node().any(is_short) {
            return Err(Lack::Gres);
        }
        let is_whole = shape.sharing == Sharing::Nobody;
        if is_whole && !self.is_empty() {
            return Err(Lack::InUse);
        }

        let threads = threads_per_core(self.node);
        let unit = match shape.selection.unit {
            AllocationUnit::Cpu | AllocationUnit::Node => 1,
            AllocationUnit::Core => threads,
            AllocationUnit::Socket => {
                threads * u64::from(self.node.cores_per_socket.unwrap_or(1).max(1))
            }
        };
        let per_task = match shape.selection.one_task_per_core {
            true => shape.cpus_per_task.div_ceil(threads).saturating_mul(threads),
            false => shape.cpus_per_task,
        };
        let least = shape.min_cpus_per_node.max(shape.min_tasks_per_node.saturating_mul(per_task));
        let free = self
            .cpus_allowed
            .saturating_sub(self.held(self.node.cpus_alloc.into(), |job| job.cpus));
        let is_partial = free.min(self.cpus_capped) < self.node.cpus_effective.into();
        let free = free / unit * unit;
        if free < least || self.cpus_capped < shape.cpus_per_node() || (is_whole && is_partial) {
            return Err(Lack::Cpus);
        }
        let cpus = self.cpus_with_memory(free, shape) / unit * unit;
        if cpus < least {
            return Err(Lack::Memory);
        }
        let tasks = (cpus / per_task).min(self.cpus_capped / shape.cpus_per_task);
        Ok(Offer { gpus, tasks: tasks.min(shape.max_tasks_per_node) })
    }

    /// How many of `cpus` the free memory is enough for.
    fn cpus_with_memory(&self, cpus: u64, shape: &Shape) -> u64 {
        let held = self.held(self.node.mem_alloc_mib, |job| job.mem_mib);
        let free = self.node.mem_effective_mib().saturating_sub(held);
        let is_enough = match shape.memory {
            // Where memory is not handed out, it only rules out nodes that are too small.
            None if !shape.selection.tracks_memory => true,
            Some(MemoryLimit::PerCpu(mib) | MemoryLimit::PerNode(mib))
                if !shape.selection.tracks_memory =>
            {
                mib <= self.node.mem_total_mib
            }
            None => held == 0,
            Some(MemoryLimit::PerNode(mib)) => mib <= free,
            // A whole node is charged for every CPU.
            Some(MemoryLimit::PerCpu(mib)) if shape.sharing == Sharing::Nobody => {
                cpus <= free / mib
            }
            Some(MemoryLimit::PerCpu(mib)) => return cpus.min(free / mib),
        };
        if is_enough { cpus } else { 0 }
    }

    fn gres(&self, wanted: &Gres) -> u64 {
        if wanted.is_gpu() { self.gpus(wanted) } else { self.other_gres(wanted) }
    }

    fn gpus(&self, wanted: &Gres) -> u64 {
        let is_wanted = |kind: &str| wanted.takes(Some(kind).filter(|&kind| kind != gpu::UNTYPED));
        let (mut total, mut used) = (0, 0);
        for gpu in self.node.gpus.iter().filter(|gpu| is_wanted(&gpu.kind)) {
            total += u64::from(gpu.total);
            used += u64::from(gpu.used.unwrap_or(gpu.total));
        }
        let of_job = |job: &Resources| {
            let gpus = job.gpus.as_ref()?.iter();
            let gpus = gpus.filter(|(kind, _)| {
                kind.as_deref().map_or(total == self.node.gpus_total(), is_wanted)
            });
            Some(gpus.map(|&(_, count)| count).fold(0, u64::saturating_add))
        };
        total.saturating_sub(self.held(used, of_job))
    }

    fn other_gres(&self, wanted: &Gres) -> u64 {
        let count = |text: &str| {
            let entries = gres::entries(text)
                .filter(|entry| entry.name == wanted.name && wanted.takes(entry.kind));
            entries.map(|entry| entry.count).fold(0, u64::saturating_add)
        };
        let total = self.node.gres.as_deref().map_or(0, count);
        match self.is_empty() {
            true => total,
            false => total.saturating_sub(self.node.gres_used.as_deref().map_or(total, count)),
        }
    }

    /// What remains of `now` without the jobs that have left.
    /// Their records give totals, so each is taken to be spread evenly over its nodes.
    fn held(&self, now: u64, amount: impl Fn(&Resources) -> Option<u64>) -> u64 {
        let share = |job: &Job| amount(job.allocated.as_ref()?)?.checked_div(job.nodes.len());
        self.left
            .map_or(0, |left| self.site.jobs(left).filter_map(share).fold(now, u64::saturating_sub))
    }
}

/// Some sites count a whole core as one CPU, whatever its threads.
pub fn threads_per_core(node: &Node) -> u64 {
    let cores =
        node.sockets.zip(node.cores_per_socket).map(|(sockets, each)| sockets.saturating_mul(each));
    let counted = cores.and_then(|cores| node.cpus_total.checked_div(cores));
    let stated = node.threads_per_core.unwrap_or(1);
    counted.map_or(stated, |counted| counted.min(stated)).max(1).into()
}
