//! The partition's nodes must hold the job when they are empty.

use super::{Case, bounds, shortage};
use crate::scheduler::{
    Gres, Memory,
    obstacle::{Cause, Doubt, Effect, Obstacle},
    placement::candidate::Candidate,
    release_rules::Behaviour,
    request::shape::Shape,
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, config, request, partition, .. } = candidate;
    if request.has_tres_per_task && !candidate.has(Behaviour::TakesTresPerTask) {
        return vec![Obstacle::permanent(Cause::TresPerTaskUnsupported)];
    }
    if lacks_a_count_of_gpu_tasks(candidate) {
        return vec![Obstacle::permanent(Cause::GpuTasksUncounted)];
    }
    let counts_gpus_finely = request.gpus.is_some()
        || request.cpus_per_gpu.is_some()
        || !request.gres_per_task.is_empty()
        || matches!(request.memory, Some(Memory::PerGpu(_)));
    if config.selection.is_linear() && counts_gpus_finely {
        return vec![Obstacle::permanent(Cause::GpuOptionUnsupported)];
    }
    let Some(mut shortage) = shortage::of(candidate, case.placement.when_empty()) else {
        return Vec::new();
    };
    let visible = cluster.members(&partition.name).len();
    let total = partition.total_nodes.map_or(visible, |total| total as usize);
    // The survey is exact only where Slurm has no choice of layout.
    let is_exact = candidate.shape() == Ok(Shape::SameOnEachNode) && !candidate.job.has_own_cores;
    vec![if !is_exact && !bounds::are_exceeded(case) {
        Obstacle::new(Effect::Uncertain, Cause::Hardware(shortage))
    } else if visible < total && !candidate.has(Behaviour::ShowsCloudNodes) {
        Obstacle::doubt(Doubt::HiddenCloudNodes { visible, total })
    } else {
        shortage.visible = (visible < total).then_some((visible, total));
        Obstacle::permanent(Cause::Hardware(shortage))
    }]
}

/// Whether sbatch refuses `--gpus-per-task` beside only `--ntasks-per-node`. Older releases take the
/// job to have the fewest nodes, and newer ones count its tasks from `--gpus`.
fn lacks_a_count_of_gpu_tasks(candidate: &Candidate) -> bool {
    let Candidate { cluster, request, job, .. } = candidate;
    let (None, None, Some(each)) = (request.tasks, &request.nodes, request.tasks_per_node) else {
        return false;
    };
    let fewest = || cluster.node_positions(&request.nodelist).len().max(1) as u64;
    request.gres_per_task.iter().any(Gres::is_gpu)
        && match candidate.has(Behaviour::ReconcilesTaskCounts) {
            true => request.gpus.is_none(),
            false => request.gpus.is_some() && job.tasks != each.saturating_mul(fewest()),
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn gpus_bring_cpus_and_memory_with_them() {
        assert_rule(check, &[
            ("node a Sockets=2 CoresPerSocket=4",
             |job| (job.tasks_per_socket, job.cpus_per_task) = (Some(4), Some(2)), ""),
            ("node a Sockets=2 CoresPerSocket=4",
             |job| (job.tasks_per_socket, job.cpus_per_task) = (Some(4), Some(3)), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:1; partition main JobDefaults=DefCpuPerGPU=8",
             |job| (job.tasks_per_socket, job.gres) = (Some(2), vec![Gres::gpus(None, 1)]), "maybe Cpus"),
            ("SLURM_VERSION = 22.05.8", |job| job.has_tres_per_task = true, "never TresPerTaskUnsupported"),
            ("node a Gres=gpu:2; partition main MaxCPUsPerNode=6",
             |job| (job.gres, job.cpus_per_gpu) = (vec![Gres::gpus(None, 2)], Some(4)), "maybe Cpus"),
            ("node a Gres=gpu:2; partition main MaxCPUsPerNode=6",
             |job| (job.gpus, job.cpus_per_gpu) = (Some(Gres::gpus(None, 2)), Some(4)), "maybe "),
            ("node a Gres=gpu:t4:2", |job| job.gres = vec![Gres::gpus(None, 2)], ""),
            ("node a Gres=gpu:t4:2", |job| job.gres = vec![Gres::gpus(None, 3)], "never Gres"),
            ("node a Gres=gpu:t4:2; JobDefaults = DefCpuPerGPU=5",
             |job| job.gres = vec![Gres::gpus(None, 2)], "never Cpus"),
            ("node a Gres=gpu:t4:2; JobDefaults = DefCpuPerGPU=5",
             |job| { job.gres = vec![Gres::gpus(None, 2)]; job.cpus_per_task = Some(1) }, ""),
            ("node a Gres=gpu:t4:2",
             |job| { job.gres = vec![Gres::gpus(None, 2)]; job.memory = Some(Memory::PerGpu(16385)) }, "never Memory"),
            ("node a Gres=gpu:t4:2",
             |job| (job.gpus, job.tasks_per_node, job.memory) = (Some(Gres::gpus(None, 2)), Some(1), Some(Memory::PerGpu(16385))), "maybe "),
            ("node a Gres=gpu:t4:2",
             |job| (job.gpus, job.nodes, job.memory) = (Some(Gres::gpus(None, 2)), Some(1..=1), Some(Memory::PerGpu(16385))), "maybe "),
            ("node a Gres=gpu:t4:2",
             |job| (job.tasks, job.tasks_per_gpu) = (Some(8), Some(4)), ""),
            ("node a Gres=gpu:t4:2",
             |job| { job.gres_per_task = vec![Gres::gpus(None, 1)]; job.tasks_per_node = Some(3); job.nodes = Some(1..=1) }, "never Gres"),
            ("node a Gres=gpu:2; node b Gres=gpu:2; JobDefaults = DefCpuPerGPU=2",
             |job| (job.gpus, job.tasks, job.tasks_per_node, job.nodes) = (Some(Gres::gpus(None, 2)), Some(3), Some(1), Some(2..=2)), "maybe "),
            ("node a Gres=gpu:2",
             |job| (job.gres_per_task, job.tasks_per_node) = (vec![Gres::gpus(None, 1)], Some(1)), "never GpuTasksUncounted"),
            ("node a Gres=gpu:2; SLURM_VERSION = 22.05.8",
             |job| (job.gres_per_task, job.tasks_per_node) = (vec![Gres::gpus(None, 1)], Some(1)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:2",
             |job| (job.gres_per_task, job.tasks_per_node, job.gpus) = (vec![Gres::gpus(None, 1)], Some(1), Some(Gres::gpus(None, 2))), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:2; SLURM_VERSION = 22.05.8",
             |job| (job.gres_per_task, job.tasks_per_node, job.gpus) = (vec![Gres::gpus(None, 1)], Some(1), Some(Gres::gpus(None, 2))), "never GpuTasksUncounted"),
            ("node a Gres=gpu:2; node b Gres=gpu:2; JobDefaults = DefCpuPerGPU=2",
             |job| (job.gpus, job.tasks) = (Some(Gres::gpus(None, 4)), Some(1)), "maybe "),
            ("node a Gres=gpu:2; node b Gres=gpu:2",
             |job| (job.gpus, job.tasks) = (Some(Gres::gpus(None, 4)), Some(1)), "maybe "),
            ("node a Gres=gpu:t4:2 RestrictedCoresPerGPU=2",
             |job| job.cpus_per_task = Some(5), "never Cpus"),
            ("node a Gres=gpu:t4:2; SelectType = select/linear",
             |job| job.gpus = Some(Gres::gpus(None, 1)), "never GpuOptionUnsupported"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn options_on_threads_and_sockets_leave_fewer_cpus() {
        assert_rule(check, &[
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.threads_per_core, job.cpus_per_task) = (Some(1), Some(4)), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.threads_per_core, job.cpus_per_task) = (Some(1), Some(5)), "never Cpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| job.threads_per_core = Some(4), "never Threads"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.tasks_per_core, job.tasks_per_node) = (Some(1), Some(5)), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=4",
             |job| (job.tasks_per_socket, job.tasks_per_node) = (Some(1), Some(3)), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.tasks_per_core, job.min_cpus_per_node) = (Some(1), Some(4)), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.tasks_per_core, job.min_cpus_per_node) = (Some(1), Some(5)), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; partition main MaxMemPerCPU=1024; SLURM_VERSION = 22.05.8",
             |job| (job.tasks_per_core, job.memory) = (Some(1), Some(Memory::PerNode(5120))), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; partition main MaxMemPerCPU=1024",
             |job| (job.tasks_per_core, job.memory) = (Some(1), Some(Memory::PerNode(5120))), ""),
            ("node a; node b; SelectTypeParameters = CR_SOCKET_MEMORY; SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.cpus_per_task, job.memory) = (Some(5), Some(3), Some(Memory::PerNode(1))), "maybe "),
            ("node a; node b; SelectType = select/linear",
             |job| (job.tasks, job.cpus_per_task) = (Some(5), Some(3)), "maybe "),
            ("node a; node b; SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.cpus_per_task, job.memory) = (Some(5), Some(3), Some(Memory::PerNode(1))), "maybe "),
            ("node a Sockets=2 CoresPerSocket=4; partition main MaxCPUsPerNode=6",
             |job| (job.tasks_per_socket, job.cpus_per_task) = (Some(2), Some(4)), "maybe Cpus"),
            ("partition main MaxCPUsPerNode=6; SelectType = select/linear", NOTHING, ""),
            ("node a Sockets=2 CoresPerSocket=4; partition main MaxMemPerCPU=1024; SLURM_VERSION = 22.05.8",
             |job| (job.tasks_per_socket, job.memory) = (Some(2), Some(Memory::PerNode(6144))), "maybe Cpus"),
            ("node a; node b; partition main MaxMemPerCPU=4096 MaxCPUsPerNode=6",
             |job| (job.tasks, job.memory) = (Some(4), Some(Memory::PerNode(30720))), "maybe Cpus"),
            ("node a Sockets=1 CoresPerSocket=4 ThreadsPerCore=2; SelectTypeParameters = CR_CORE,CR_ONE_TASK_PER_CORE; SLURM_VERSION = 22.05.8; node b",
             |job| (job.tasks, job.cpus_per_task, job.memory) = (Some(5), Some(3), Some(Memory::PerNode(1))), "maybe "),
            ("node a; node b; SelectTypeParameters = CR_CORE; SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.cpus_per_task) = (Some(5), Some(3)), "maybe "),
            ("", |job| (job.cpus_per_task, job.min_cpus_per_node) = (Some(3), Some(7)), "maybe Cpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectTypeParameters = CR_CPU_MEMORY",
             |job| (job.tasks_per_core, job.tasks, job.memory) = (Some(1), Some(4), Some(Memory::PerCpu(8192))), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectType = select/linear; SelectTypeParameters = CR_MEMORY",
             |job| (job.threads_per_core, job.memory) = (Some(1), Some(Memory::PerCpu(8192))), "maybe Memory"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2; partition main OverSubscribe=EXCLUSIVE",
             |job| (job.threads_per_core, job.gres, job.cpus_per_gpu) = (Some(1), vec![Gres::gpus(None, 1)], Some(4)), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2; SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE",
             |job| (job.gres, job.cpus_per_gpu, job.memory) = (vec![Gres::gpus(None, 2)], Some(2), Some(Memory::PerCpu(4096))), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2; SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE",
             |job| (job.gres, job.cpus_per_gpu, job.memory) = (vec![Gres::gpus(None, 2)], Some(2), Some(Memory::PerCpu(4097))), "maybe Memory"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 Gres=gpu:2; SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE; partition main OverSubscribe=EXCLUSIVE",
             |job| (job.gres, job.cpus_per_gpu, job.memory) = (vec![Gres::gpus(None, 1)], Some(4), Some(Memory::PerCpu(4096))), ""),
            ("node a Gres=gpu:2; partition main MaxMemPerCPU=2048",
             |job| (job.gres_per_task, job.tasks, job.cpus_per_task, job.memory) = (vec![Gres::gpus(None, 1)], Some(2), Some(4), Some(Memory::PerCpu(3072))), "maybe "),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectType = select/linear",
             |job| (job.threads_per_core, job.tasks_per_node) = (Some(1), Some(6)), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectType = select/linear",
             |job| (job.tasks_per_core, job.tasks_per_node) = (Some(1), Some(6)), ""),
            ("node a; SelectType = select/linear",
             |job| (job.tasks_per_core, job.tasks, job.cpus_per_task) = (Some(1), Some(4), Some(4)), "maybe "),
            ("node a TmpDisk=100", |job| job.tmp_disk_mib = 101, "never TmpDisk"),
            ("node a State=IDLE+EXTERNAL", NOTHING, "never Excluded"),
        ]);
    }
}
