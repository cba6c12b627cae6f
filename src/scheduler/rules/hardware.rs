//! The partition's nodes must hold the job when they are empty.

use super::{Case, shortage};
use crate::{
    model::AllocationUnit,
    scheduler::{
        Memory,
        candidate::Candidate,
        obstacle::{Cause, Doubt, Obstacle},
        placement::survey::Surveyor,
        release_rules::Behaviour,
        resolved::ResolvedRequest,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, config, request, partition, .. } = candidate;
    let counts_gpus_finely = request.gpus.is_some()
        || request.cpus_per_gpu.is_some()
        || !request.gres_per_task.is_empty()
        || matches!(request.memory, Some(Memory::PerGpu(_)));
    if config.selection.unit == AllocationUnit::Node && counts_gpus_finely {
        return vec![Obstacle::permanent(Cause::GpuOptionUnsupported)];
    }
    let Some(mut shortage) = shortage::of(candidate, case.placement.when_empty()) else {
        return Vec::new();
    };
    let visible = cluster.members(&partition.name).len();
    let total = partition.total_nodes.map_or(visible, |total| total as usize);
    vec![if may_crowd_tasks(case) {
        Obstacle::doubt(Doubt::MayCrowdTasks(shortage))
    } else if visible < total && !candidate.has(Behaviour::ShowsCloudNodes) {
        Obstacle::doubt(Doubt::HiddenCloudNodes { visible, total })
    } else {
        shortage.visible = (visible < total).then_some((visible, total));
        Obstacle::permanent(Cause::Hardware(shortage))
    }]
}

/// Whether Slurm may take a job whose tasks do not fit, since the sum of their CPUs does.
fn may_crowd_tasks(case: &Case) -> bool {
    let job = &case.candidate.job;
    let is_per_cpu = matches!(job.memory, Some(Memory::PerCpu(_)));
    if !job.is_whole_node() || is_per_cpu || case.candidate.has(Behaviour::KeepsTasksWhole) {
        return false;
    }
    let cpus = |tasks: u64| tasks.saturating_mul(job.cpus_per_task);
    let crowded = ResolvedRequest {
        tasks: cpus(job.tasks),
        min_tasks_per_node: cpus(job.min_tasks_per_node),
        max_tasks_per_node: cpus(job.max_tasks_per_node),
        cpus_per_task: 1,
        ..job.clone()
    };
    Surveyor { job: &crowded, ..case.placement.surveyor }.when_empty().fits()
}
