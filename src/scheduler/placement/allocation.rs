//! What a job would be given on some nodes, which is what its limits are charged.

use super::{bookings::Amount, candidate::Candidate};
use crate::{
    model::NodeIndex,
    model::{AllocationUnit, Node, gres},
    scheduler::{
        policy::billing::billing,
        release_rules::Behaviour,
        request::{Gres, Memory, resolved::all_memory},
    },
};

pub struct Allocation<'a> {
    candidate: &'a Candidate<'a>,
    pub nodes: u64,
    cpus: u64,
    mem_mib: u64,
    /// In all.
    gres: Vec<Gres>,
}

/// A job that has a node to itself is charged for all of these, by their types.
fn all_gres(node: &Node) -> impl Iterator<Item = Gres> {
    let entries = gres::entries(node.gres.as_deref().unwrap_or_default());
    entries.map(|entry| Gres {
        name: entry.name.into(),
        kind: entry.kind.map(Into::into),
        count: entry.count,
    })
}

impl<'a> Allocation<'a> {
    /// With too few `nodes`, it is the least that the job could be given.
    pub fn new(candidate: &'a Candidate<'a>, nodes: &[NodeIndex]) -> Self {
        let Candidate { cluster, request, job, .. } = candidate;
        let records = || nodes.iter().map(|&node| cluster.node(node));
        let count = job.min_nodes.max(nodes.len() as u64);
        let tasks = job.tasks_on(count);
        let times = |gres: &Gres, times: u64| Gres {
            count: gres.count.saturating_mul(times),
            ..gres.clone()
        };
        let gres: Vec<Gres> = match &job.gpus {
            _ if job.is_whole_node() && nodes.len() as u64 == count => {
                records().flat_map(all_gres).collect()
            }
            // `--gpus` is the total of `--gpus-per-node`, where a job has both.
            Some(all) => (request.gres_per_node().filter(|gres| !gres.is_gpu()))
                .map(|gres| times(gres, count))
                .chain([all.clone()])
                .collect(),
            None => (request.gres_per_node().map(|gres| times(gres, count)))
                .chain(request.gres_per_task.iter().map(|gres| times(gres, tasks)))
                .collect(),
        };
        let mut allocation = Self { candidate, nodes: count, cpus: 0, mem_mib: 0, gres };
        let gpus = allocation.of("gres/gpu");

        let asked = (tasks.saturating_mul(job.cpus_per_task))
            .max(count.saturating_mul(job.min_cpus_per_node))
            .max(if job.is_whole_node() { 0 } else { gpus.saturating_mul(job.cpus_per_gpu) });
        let on_whole_nodes = records().map(|node| u64::from(node.cpus_effective)).sum();
        // The job is taken to be spread evenly, so unlike nodes cost the mean of what each would.
        let (mut cpus, mut usable_cpus) = (0_u64, 0_u64);
        let samples = records().map(Some).chain(nodes.is_empty().then_some(None));
        for node in samples {
            let all_threads = node.map_or(1, Node::cpus_on_core);
            let threads = all_threads.min(job.max_threads);
            let cores = match job.has_own_cores {
                true => tasks
                    .saturating_mul(job.cpus_per_task.div_ceil(threads))
                    .max(asked.div_ceil(threads)),
                false => asked.div_ceil(threads).max(count),
            };
            let given = match job.selection.unit {
                _ if job.is_whole_node() => asked.max(on_whole_nodes),
                AllocationUnit::Cpu | AllocationUnit::Node => asked,
                AllocationUnit::Core => cores.saturating_mul(all_threads),
                AllocationUnit::Socket => {
                    let socket = node.map_or(1, Node::cores_on_socket);
                    let sockets = cores.div_ceil(socket).max(count);
                    sockets.saturating_mul(socket * all_threads)
                }
            };
            cpus = cpus.saturating_add(given);
            usable_cpus = usable_cpus.saturating_add(given.saturating_mul(threads) / all_threads);
        }
        let mean = |sum: u64| sum / nodes.len().max(1) as u64;
        allocation.cpus = mean(cpus);
        allocation.mem_mib = match job.memory {
            None => records().map(|node| node.mem_effective_mib()).fold(0, u64::saturating_add),
            Some(Memory::PerNode(mib)) => mib.saturating_mul(count),
            Some(Memory::PerCpu(mib)) => mib.saturating_mul(mean(usable_cpus)),
            Some(Memory::PerGpu(mib)) => mib.saturating_mul(gpus),
        };
        allocation
    }

    /// Each way in which Slurm may lay the job out on these nodes.
    pub fn layouts(
        candidate: &'a Candidate<'a>,
        nodes: &[NodeIndex],
    ) -> impl Iterator<Item = Self> + use<'a> {
        let even = Self::new(candidate, nodes);
        let most_cpus = [
            even.cpus_on_idle_sockets(nodes),
            even.cpus_if_uneven(nodes),
            even.most_cpus_of_gpus(nodes),
        ];
        let others = most_cpus.map(|cpus| Some(even.with_cpus(cpus.filter(|&it| it > even.cpus)?)));
        let others =
            others.into_iter().chain([even.as_sbatch_counts(), even.without_tasks_of_gpus()]);
        [even].into_iter().chain(others.flatten())
    }

    /// `DenyOnLimit` applies to the job's fewest nodes, and before `DefMemPerGPU` has replaced the
    /// usual default.
    fn as_sbatch_counts(&self) -> Option<Self> {
        let candidate @ Candidate { cluster, request, partition, job, .. } = self.candidate;
        let is_replaced = request.memory.is_none() && job.memory != job.limited_memory;
        if !(candidate.is_new() && candidate.is_denied_on_limit()) {
            return None;
        }
        let mem_mib = match job.limited_memory.unwrap_or_else(|| all_memory(cluster, partition)) {
            _ if !is_replaced => self.mem_mib,
            Memory::PerCpu(mib) => mib.saturating_mul(self.cpus),
            Memory::PerNode(mib) | Memory::PerGpu(mib) => mib.saturating_mul(job.min_nodes),
        };
        Some(Self { nodes: job.min_nodes, mem_mib, gres: self.gres.clone(), ..*self })
    }

    /// Slurm may not count the tasks that follow from `--ntasks-per-gpu`.
    fn without_tasks_of_gpus(&self) -> Option<Self> {
        let Candidate { request, job, .. } = self.candidate;
        let is_uncounted = request.tasks_per_gpu.is_some()
            && request.tasks.is_none()
            && !job.is_whole_node()
            && !self.candidate.has(Behaviour::CountsCpusOfTasksPerGpu);
        is_uncounted.then(|| self.with_cpus(job.cpus_per_task.saturating_mul(self.nodes)))
    }

    fn with_cpus(&self, cpus: u64) -> Self {
        let mem_mib = match self.candidate.job.memory {
            Some(Memory::PerCpu(mib)) => mib.saturating_mul(cpus),
            _ => self.mem_mib,
        };
        Self { cpus, mem_mib, gres: self.gres.clone(), ..*self }
    }

    /// The most that whole cores come to: each node rounds up, and spare tasks may all land on
    /// the node where they cost most.
    fn cpus_if_uneven(&self, nodes: &[NodeIndex]) -> Option<u64> {
        let Candidate { cluster, job, .. } = self.candidate;
        if job.selection.unit != AllocationUnit::Core || job.is_whole_node() || nodes.len() < 2 {
            return None;
        }
        let cost = |node: NodeIndex, tasks: u64| {
            let all_threads = cluster.node(node).cpus_on_core();
            let threads = all_threads.min(job.max_threads);
            let each = match job.has_own_cores {
                true => job.cpus_per_task.div_ceil(threads).saturating_mul(threads),
                false => job.cpus_per_task,
            };
            let cpus = tasks.saturating_mul(each).max(job.min_cpus_per_node);
            cpus.div_ceil(threads).saturating_mul(all_threads)
        };
        let least = job.min_tasks_per_node;
        let spare = job.tasks.saturating_sub(least.saturating_mul(nodes.len() as u64));
        let for_spare = nodes.iter().map(|&node| cost(node, spare)).max().filter(|_| spare > 0);
        Some(
            nodes
                .iter()
                .map(|&node| cost(node, least))
                .chain(for_spare)
                .fold(0, u64::saturating_add),
        )
    }

    /// The most CPUs that come with its GPUs. Slurm may charge every node for as many GPUs as the
    /// fullest has, and under `CR_ONE_TASK_PER_CORE` a whole core for each of those CPUs.
    fn most_cpus_of_gpus(&self, nodes: &[NodeIndex]) -> Option<u64> {
        let Candidate { cluster, job, .. } = self.candidate;
        let threads = nodes.iter().map(|&node| cluster.node(node).cpus_on_core()).max()?;
        let cpus = self.per_node().gpus.saturating_mul(self.nodes).saturating_mul(job.cpus_per_gpu);
        let cost = if job.selection.one_task_per_core { threads } else { 1 };
        (!job.is_whole_node()).then(|| cpus.saturating_mul(cost))
    }

    /// Where jobs take whole sockets, Slurm may deal a job's CPUs out over every idle socket, and
    /// charge for them all.
    fn cpus_on_idle_sockets(&self, nodes: &[NodeIndex]) -> Option<u64> {
        let Candidate { cluster, job, .. } = self.candidate;
        let has_several = job.cpus_per_node().max(job.tasks).max(job.cpus_per_gpu) > 1;
        let idle = nodes.iter().map(|&node| u64::from(cluster.node(node).cpus_free()));
        (job.selection.unit == AllocationUnit::Socket && has_several).then(|| idle.sum())
    }

    /// How much of a TRES it has. GPUs count under their type only if the job named it, or
    /// has whole nodes.
    pub fn of(&self, tres: &str) -> u64 {
        let tracks_memory = self.candidate.job.selection.tracks_memory;
        match tres.split_once('/').unwrap_or((tres, "")) {
            ("cpu", _) => self.cpus,
            // Where memory is not handed out, only sbatch's own check counts any.
            ("mem", _) if !tracks_memory && !self.candidate.is_denied_on_limit() => 0,
            ("mem", _) => self.mem_mib,
            ("node", _) => self.nodes,
            ("billing", _) => {
                billing(self.candidate.config, self.candidate.partition, |it| self.of(it))
            }
            ("license", name) => {
                let licenses = self.candidate.request.licenses.iter();
                licenses
                    .filter(|(asked, _)| asked == name)
                    .map(|&(_, count)| count)
                    .fold(0, u64::saturating_add)
            }
            ("gres", name) => {
                let (name, kind) =
                    name.split_once(':').map_or((name, None), |(name, kind)| (name, Some(kind)));
                let is_counted = |gres: &&Gres| {
                    let is_kind = |kind: &str| {
                        gres.kind.as_ref().is_some_and(|asked| asked.eq_ignore_ascii_case(kind))
                    };
                    gres.name == name && kind.is_none_or(is_kind)
                };
                self.gres
                    .iter()
                    .filter(is_counted)
                    .map(|gres| gres.count)
                    .fold(0, u64::saturating_add)
            }
            _ => 0,
        }
    }

    pub fn per_node(&self) -> Amount {
        let each = |total: u64| total.div_ceil(self.nodes.max(1));
        Amount {
            cpus: each(self.cpus),
            mem_mib: each(self.mem_mib),
            gpus: each(self.of("gres/gpu")),
        }
    }
}
