//! What is free on a node, and how much of a job that holds (`_can_job_run_on_node`).

use super::{
    bookings::Amount,
    candidate::Candidate,
    cpu_caps::{CpuCaps, on_fewest_sockets},
    node_load::NodeLoad,
    offers::Offer,
    reservation_windows::Unreserved,
};
use crate::{
    model::{AllocationUnit, Job, Resources, gpu, gres},
    scheduler::{
        obstacle::NodeRejection,
        request::{Gres, Memory, resolved::ResolvedRequest},
    },
};

pub struct FreeResources<'a> {
    pub candidate: &'a Candidate<'a>,
    pub job: &'a ResolvedRequest,
    pub load: NodeLoad<'a>,
    pub unreserved: Unreserved,
    /// What waiting jobs will take while the job runs.
    pub booked: Amount,
}

impl FreeResources<'_> {
    pub fn offer(&self) -> Result<Offer, NodeRejection> {
        let (job, request) = (self.job, self.candidate.request);
        let per_task = || request.gres_per_task.iter();
        let is_short =
            |wanted: &Gres, times: u64| self.gres(wanted) < wanted.count.saturating_mul(times);
        if job.gpus.as_ref().is_some_and(|wanted| self.gres(wanted) == 0)
            || request.gres_per_node().any(|wanted| is_short(wanted, 1))
            || per_task().any(|wanted| is_short(wanted, job.min_tasks_per_node))
            || self.lacks_gpus_of_whole_node()
        {
            return Err(NodeRejection::Gres);
        }

        let asked_gpus = self.asked_gpus();
        // A whole node brings all of its GPUs.
        let is_whole = job.is_whole_node() && asked_gpus > 0;
        let least_gpus = if is_whole { self.load.node.gpus_total() } else { asked_gpus };
        let per_task_cpus = self.cpus_per_task();
        // Without `--ntasks-per-node`, Slurm looks for room for a full socket of tasks.
        let on_a_socket = self.tasks_per_socket().filter(|_| request.tasks_per_node.is_none());
        let least_cpus =
            (job.min_tasks_per_node.max(on_a_socket.unwrap_or(0)).saturating_mul(per_task_cpus))
                .max(self.min_cpus())
                .max(asked_gpus.saturating_mul(job.cpus_per_gpu));
        let free = self.cpus(least_gpus);
        let caps = CpuCaps { load: &self.load, partition: self.candidate.partition, free };
        let (usable, cap) = (self.usable_cpus(free), caps.left(job.is_whole_node()));
        let is_partial = free < self.cpus_without_gpu_cores(least_gpus);
        if usable < least_cpus
            || cap < job.cpus_per_node()
            || cap.min(free) < least_gpus.saturating_mul(job.cpus_per_gpu)
            || cap < on_a_socket.unwrap_or(0).saturating_mul(job.cpus_per_task)
            || (job.is_whole_node() && is_partial)
        {
            return Err(self.cpu_rejection(least_cpus));
        }
        let cpus = self.cpus_with_memory(usable);
        let gpus_with_memory = self.gpus_with_memory();
        if cpus < least_cpus || gpus_with_memory < least_gpus {
            return Err(NodeRejection::Memory);
        }

        let gpus_with_cpus = cpus.min(cap).checked_div(job.cpus_per_gpu).unwrap_or(u64::MAX);
        let most_gpus = gpus_with_memory.min(gpus_with_cpus);
        let usable_gres = |wanted: &Gres| {
            self.gres(wanted).min(if wanted.is_gpu() { most_gpus } else { u64::MAX })
        };
        let tasks = (per_task().map(|wanted| usable_gres(wanted) / wanted.count)).chain([
            cpus / per_task_cpus,
            cap / job.cpus_per_task,
            job.max_tasks_per_node,
        ]);
        Ok(Offer {
            gpus: job.gpus.as_ref().map_or(0, |wanted| usable_gres(wanted).min(wanted.count)),
            tasks: tasks.min().unwrap_or(0),
        })
    }

    /// Jobs may share the CPUs of a node that one of them has whole, but never its GPUs.
    fn lacks_gpus_of_whole_node(&self) -> bool {
        self.job.is_whole_node()
            && !self.load.is_empty()
            && self.gpus(&Gres::gpus(None, 1)) < self.load.node.gpus_total()
    }

    /// The fewest GPUs that the job asks of the node.
    fn asked_gpus(&self) -> u64 {
        let request = self.candidate.request;
        let count = |gres: &mut dyn Iterator<Item = &Gres>| {
            gres.filter(|gres| gres.is_gpu()).map(|gpus| gpus.count).fold(0, u64::saturating_add)
        };
        let for_tasks =
            count(&mut request.gres_per_task.iter()).saturating_mul(self.job.min_tasks_per_node);
        count(&mut request.gres_per_node()).max(for_tasks).max(self.job.total_gpus().min(1))
    }

    fn cpus_per_task(&self) -> u64 {
        let (threads, cpus) = (self.usable_threads(), self.job.cpus_per_task);
        if self.job.has_own_cores { cpus.div_ceil(threads).saturating_mul(threads) } else { cpus }
    }

    /// The CPUs that meet `--mincpus`. Where each task has a core to itself, the threads that it
    /// leaves idle do not count, so more are needed.
    fn min_cpus(&self) -> u64 {
        let (job, threads) = (self.job, self.usable_threads());
        let gpus_lift_it = job.selection.one_task_per_core && job.cpus_per_gpu > 0;
        match job.has_own_cores && job.cpus_per_task < threads && !gpus_lift_it {
            true => job.min_cpus_per_node.div_ceil(job.cpus_per_task).saturating_mul(threads),
            false => job.min_cpus_per_node.max(self.min_cpus_in_whole_tasks()),
        }
    }

    /// Without GRES, only the CPUs of whole tasks count towards `--mincpus`.
    fn min_cpus_in_whole_tasks(&self) -> u64 {
        let (request, each) = (self.candidate.request, self.job.cpus_per_task);
        let is_counted = request.all_gres().next().is_none()
            && !self.job.selection.is_linear()
            && self.job.cpus_before_memory.is_none();
        let asked = request.min_cpus_per_node.filter(|_| is_counted);
        asked.map_or(0, |cpus| cpus.div_ceil(each).saturating_mul(each))
    }

    fn usable_threads(&self) -> u64 {
        self.load.node.cpus_on_core().min(self.job.max_threads)
    }

    /// Each GPU that the job does not take keeps its restricted cores from it.
    fn cpus_without_gpu_cores(&self, own_gpus: u64) -> u64 {
        let node = self.load.node;
        let cores =
            node.gpus_total().saturating_sub(own_gpus) * u64::from(node.restricted_cores_per_gpu);
        let cores = if self.job.is_whole_node() { 0 } else { cores };
        u64::from(node.cpus_effective).saturating_sub(cores.saturating_mul(node.cpus_on_core()))
    }

    fn cpus(&self, own_gpus: u64) -> u64 {
        let restricted =
            u64::from(self.load.node.cpus_effective) - self.cpus_without_gpu_cores(own_gpus);
        let outsiders = || self.others_cpus(|job| !self.is_in_own_partition(job));
        let free = match self.has_own_row() {
            true => self.unreserved.cpus.saturating_sub(outsiders()),
            false => self.unreserved.free_cpus(&self.load),
        };
        free.saturating_sub(restricted).saturating_sub(self.booked.cpus)
    }

    /// Slurm lays out jobs that share CPUs in rows, each of which has all the CPUs. One row is
    /// surely free on a node with fewer such jobs than there are rows.
    fn has_own_row(&self) -> bool {
        let of_partition =
            || self.load.staying().filter(|job| self.is_in_own_partition(job)).count() as u64;
        let is_known = self.load.cluster.all_jobs().is_some() && self.job.min_nodes == 1;
        self.job
            .jobs_per_cpu
            .is_some_and(|rows| is_known && (1..u64::from(rows)).contains(&of_partition()))
    }

    fn cpu_rejection(&self, least_cpus: u64) -> NodeRejection {
        let all = u64::from(self.load.node.cpus_effective);
        match self.job.jobs_per_cpu.map(u64::from) {
            Some(rows @ 2..) if !self.has_own_row() && !self.load.is_empty() => {
                let is_full = self.others_cpus(|_| true).saturating_add(least_cpus) > all * rows;
                if is_full { NodeRejection::Cpus } else { NodeRejection::SharedCpus }
            }
            _ => NodeRejection::Cpus,
        }
    }

    fn is_in_own_partition(&self, job: &Job) -> bool {
        job.partitions.contains(&self.candidate.partition.name)
    }

    fn others_cpus(&self, counts: impl Fn(&Job) -> bool) -> u64 {
        let jobs = self.load.staying().filter(|job| counts(job));
        jobs.map(|job| self.load.share(job, |held| held.cpus)).fold(0, u64::saturating_add)
    }

    /// The part of a node that is handed out at once, in the threads that the job uses.
    fn unit(&self) -> u64 {
        match self.job.selection.unit {
            AllocationUnit::Cpu | AllocationUnit::Node => 1,
            AllocationUnit::Core => self.usable_threads(),
            AllocationUnit::Socket => self.usable_threads() * self.load.node.cores_on_socket(),
        }
    }

    /// Where Slurm does not hand out cores, the option only raises a doubt.
    fn tasks_per_socket(&self) -> Option<u64> {
        let takes_cores = self.job.selection.unit == AllocationUnit::Core;
        self.candidate.request.tasks_per_socket.filter(|_| takes_cores)
    }

    /// How many of `free` CPUs the job's options on threads and sockets let it use.
    fn usable_cpus(&self, free: u64) -> u64 {
        let (threads, all_threads) = (self.usable_threads(), self.load.node.cpus_on_core());
        let mut cpus = if threads < all_threads { free / all_threads * threads } else { free };
        if let Some(tasks) = self.tasks_per_socket() {
            // libslurm hides which cores are free, so they are taken to fill the fewest sockets.
            let (socket, most) = (
                self.load.node.cores_on_socket() * threads,
                tasks.saturating_mul(self.cpus_per_task()),
            );
            cpus = on_fewest_sockets(cpus, socket, most.div_ceil(threads).saturating_mul(threads));
        }
        cpus / self.unit() * self.unit()
    }

    fn free_memory(&self) -> u64 {
        let node = self.load.node;
        let held = self.load.kept(node.mem_alloc_mib, |job| job.mem_mib);
        node.mem_effective_mib().saturating_sub(held).saturating_sub(self.booked.mem_mib)
    }

    /// How many of `cpus` the free memory is enough for.
    fn cpus_with_memory(&self, cpus: u64) -> u64 {
        let (job, node, free) = (self.job, self.load.node, self.free_memory());
        let is_enough = match job.memory {
            // Where memory is not handed out, it only rules out nodes that are too small.
            memory if !job.selection.tracks_memory => {
                memory.is_none_or(|memory| memory.mib() <= node.mem_total_mib)
            }
            None => free == node.mem_effective_mib(),
            Some(Memory::PerGpu(_)) => true,
            Some(Memory::PerNode(mib)) => mib <= free,
            // A whole node is charged for every CPU.
            Some(Memory::PerCpu(mib)) if job.selection.is_linear() => {
                u64::from(node.cpus_effective) <= free / mib
            }
            Some(Memory::PerCpu(mib)) if job.is_whole_node() => cpus <= free / mib,
            // Where single CPUs are handed out, the threads that a task leaves idle cost nothing.
            Some(Memory::PerCpu(mib)) if job.selection.unit == AllocationUnit::Cpu => {
                let paid = (free / mib).saturating_mul(self.cpus_per_task()) / job.cpus_per_task;
                return cpus.min(paid);
            }
            Some(Memory::PerCpu(mib)) => return cpus.min(free / mib) / self.unit() * self.unit(),
        };
        if is_enough { cpus } else { 0 }
    }

    fn gpus_with_memory(&self) -> u64 {
        let each = self.job.free_mib_per_gpu.max(self.mib_for_cores_of_a_gpu());
        let counted = self.free_memory().checked_div(each);
        counted.filter(|_| self.job.selection.tracks_memory).unwrap_or(u64::MAX)
    }

    /// With one task on a core, Slurm wants a whole core's memory for each CPU that a GPU brings.
    fn mib_for_cores_of_a_gpu(&self) -> u64 {
        let job = self.job;
        let takes_cores =
            job.has_own_cores && job.selection.unit != AllocationUnit::Cpu && !job.is_whole_node();
        match job.memory {
            Some(Memory::PerCpu(mib)) if takes_cores && job.cpus_per_task == 1 => {
                mib.saturating_mul(job.cpus_per_gpu).saturating_mul(self.load.node.cpus_on_core())
            }
            _ => 0,
        }
    }

    fn gres(&self, wanted: &Gres) -> u64 {
        match wanted.name.as_str() {
            "gpu" => self.gpus(wanted),
            "shard" => self.shards(wanted),
            _ => self.other_gres(wanted),
        }
    }

    fn gpus(&self, wanted: &Gres) -> u64 {
        let node = self.load.node;
        let is_wanted = |kind: &str| wanted.takes(Some(kind).filter(|&kind| kind != gpu::UNTYPED));
        let (mut total, mut used) = (0, 0);
        for gpu in node.gpus.iter().filter(|gpu| is_wanted(&gpu.kind)) {
            total += u64::from(gpu.total);
            used += u64::from(gpu.used.unwrap_or(gpu.total));
        }
        let of_job = |job: &Resources| {
            let gpus = job.gpus.as_ref()?.iter();
            let gpus = gpus
                .filter(|(kind, _)| kind.as_deref().map_or(total == node.gpus_total(), is_wanted));
            Some(gpus.map(|&(_, count)| count).fold(0, u64::saturating_add))
        };
        let taken = [self.load.kept(used, of_job), self.unreserved.withheld_gpus, self.booked.gpus];
        taken.into_iter().fold(total, u64::saturating_sub)
    }

    /// A job's shards must all be on one GPU: an unused one, or one that carries some already.
    fn shards(&self, wanted: &Gres) -> u64 {
        let node = self.load.node;
        let carriers = Gres::gpus(wanted.kind.clone(), 0);
        let gpus = node.gpus.iter().filter(|gpu| carriers.takes(Some(&gpu.kind)));
        let gpus: u64 = gpus.map(|gpu| u64::from(gpu.total)).sum();
        let each = wanted.count_in(node.gres.as_deref()).checked_div(gpus).unwrap_or(0);
        if self.gpus(&carriers) > 0 {
            return each;
        }
        let in_use = gres::entries(node.gres_used.as_deref().unwrap_or_default())
            .filter(|it| wanted.matches(it));
        let devices = in_use.filter_map(|entry| entry.shares_by_device()).flatten();
        let started = devices.filter(|&(used, _)| used > 0);
        started.map(|(used, total)| total.saturating_sub(used)).max().unwrap_or(0)
    }

    fn other_gres(&self, wanted: &Gres) -> u64 {
        let node = self.load.node;
        let total = wanted.count_in(node.gres.as_deref());
        match &node.gres_used {
            _ if self.load.is_empty() => total,
            Some(used) => total.saturating_sub(wanted.count_in(Some(used))),
            None => 0,
        }
    }
}
