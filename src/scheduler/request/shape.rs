//! The closed list of plain jobs: those that Slurm is known to lay out wherever they fit.
//!
//! Slurm's selector is a large set of heuristics, which change with each release and may miss a
//! layout that exists. So only a plain job earns `now` from the model alone. If Slurm is ever found
//! to leave one waiting, narrow the list: no rule makes exceptions to it.

use super::{Request, resolved::ResolvedRequest};
use crate::model::{AllocationUnit, Partition};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// One node, or an exact number with the same share of each. Slurm has nothing to decide.
    SameOnEachNode,
    /// Slurm may spread its tasks or `--gpus`. It is plain as long as it fits unspread: on the
    /// fewest nodes that it allows, with an even share on each.
    SplitEvenly,
    /// Tasks that need only CPUs and memory, on whichever nodes have room.
    LooseTasks,
}

impl Shape {
    /// The error names the options and settings that keep the job off the list.
    #[rustfmt::skip]
    pub fn of(
        request: &Request,
        job: &ResolvedRequest,
        partition: &Partition,
    ) -> Result<Self, Vec<String>> {
        // There is no `..`, so that a new option does not compile until it is sorted here.
        let Request {
            // Plain on the terms below.
            nodes, tasks, tasks_per_node, tasks_per_core, min_cpus_per_node, gpus, nodelist,
            // The same, by what they come to in `job`.
            cpus_per_task: _, cpus_per_gpu: _, threads_per_core: _, memory: _, gres: _,
            gpus_per_node: _, sharing: _,
            // Never plain.
            tasks_per_socket, tasks_per_gpu, gres_per_task, layout_options,
            // These only rule nodes in or out.
            tmp_disk_mib: _, constraint: _, prefer: _, exclude: _, mcs_label: _, partitions: _,
            reservations: _,
            // These have no bearing on the layout, or are a doubt of their own.
            licenses: _, time: _, time_min: _, account: _, qos: _, array: _, nice: _,
            has_tres_per_task: _, not_understood: _, pending_job: _, gates: _,
        } = request;

        let is_spreadable = gpus.is_some()
            || (job.tasks > job.min_nodes && job.max_nodes > 1 && tasks_per_node.is_none());
        let shape = match request.all_gres().next() {
            _ if !is_spreadable => Self::SameOnEachNode,
            None if nodelist.len() == 0 => Self::LooseTasks,
            _ => Self::SplitEvenly,
        };

        let uses_all_threads = job.max_threads == u64::MAX && !job.has_own_cores;
        let gpus_on_node = request.gres_per_node().find(|gres| gres.is_gpu()).or(gpus.as_ref());
        let cpus_of_gpus = gpus_on_node.map_or(0, |it| it.count.saturating_mul(job.cpus_per_gpu));
        let cpus_of_tasks = job.min_tasks_per_node.saturating_mul(job.cpus_per_task);
        let has_gres = |name| request.all_gres().any(|gres| gres.name == name);
        let terms = [
            ("SelectTypeParameters", matches!(job.selection.unit, AllocationUnit::Cpu | AllocationUnit::Core)),
            ("MaxCPUsPerNode", partition.max_cpus_per_node.is_none()),
            ("MaxCPUsPerSocket", partition.max_cpus_per_socket.is_none()),
            ("MinNodes", job.min_nodes == *job.asked_nodes.start()),
            ("MaxNodes", nodes.is_some() || partition.max_nodes.is_none_or(|most| job.min_nodes <= most.into())),
            ("MaxMemPerCPU", job.cpus_before_memory.is_none() || (job.tasks <= job.min_nodes && uses_all_threads)),
            ("a range of --nodes", !request.has_node_range()),
            ("--ntasks-per-node", tasks.zip(*tasks_per_node).is_none_or(|(all, each)| all == each.saturating_mul(job.min_nodes))),
            ("--ntasks-per-core", tasks_per_core.is_none_or(|each| each == 1)),
            ("--ntasks-per-socket", tasks_per_socket.is_none()),
            ("--ntasks-per-gpu", tasks_per_gpu.is_none()),
            ("--mincpus", *min_cpus_per_node <= Some(cpus_of_tasks)),
            ("--exclusive", !job.is_whole_node() || (!has_gres("shard") && (uses_all_threads || !is_spreadable))),
            ("--gpus", gpus.is_none() || job.max_nodes == 1 || (job.min_nodes == 1 && tasks_per_node.is_none())),
            ("--gpus-per-task", gres_per_task.is_empty()),
            ("CPUs per GPU", cpus_of_gpus == 0 || (uses_all_threads && cpus_of_gpus >= job.tasks.max(job.min_tasks_per_node))),
            ("MPS", !has_gres("mps")),
        ];
        let broken = terms.into_iter().filter(|&(_, holds)| !holds).map(|(name, _)| name.to_owned());
        let names: Vec<String> = broken.chain(layout_options.iter().cloned()).collect();
        if names.is_empty() { Ok(shape) } else { Err(names) }
    }
}
