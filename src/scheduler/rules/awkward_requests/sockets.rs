//! Jobs that take whole sockets, or count their tasks by the socket.

use super::{Case, Quirk};
use crate::{
    model::{AllocationUnit, Selection},
    scheduler::{
        Memory,
        obstacle::{Doubt, NodeRejection},
        placement::{
            candidate::Candidate,
            node_load::Departed,
            survey::{Survey, Surveyor},
        },
        release_rules::Behaviour,
        request::resolved::ResolvedRequest,
    },
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::SpecialisedSockets, needs_specialised_sockets),
    (Doubt::SocketsUnderCap, takes_sockets_under_cap),
    (Doubt::MemoryForWholeSockets, may_overdraw_memory),
    (Doubt::TasksOverWholeSockets, may_spread_over_sockets),
    (Doubt::TasksPerSocketWithoutCores, counts_by_socket_without_cores),
    (Doubt::TasksPerSocketWithGpus, may_underfill_sockets),
    (Doubt::MoreTasksThanSocketsTake, lacks_sockets),
];

fn needs_specialised_sockets(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, job, .. } = case.candidate;
    let is_plain = |node| cluster.node(node).cpus_effective == cluster.node(node).cpus_total;
    job.selection.unit == AllocationUnit::Socket
        && !case.candidate.has(Behaviour::SparesSpecialisedSockets)
        && !case.placement.surveyor.fits_on(available, is_plain)
}

fn takes_sockets_under_cap(case: &Case, _: &Survey) -> bool {
    let Candidate { partition, job, .. } = case.candidate;
    job.selection.unit == AllocationUnit::Socket
        && partition.max_cpus_per_node.is_some()
        && job.cpus_per_node().max(job.tasks) > 1
}

/// Slurm picks nodes by the memory for single cores, and only then charges for whole sockets.
/// If that is too much, the job waits though another node would do.
fn may_overdraw_memory(case: &Case, available: &Survey) -> bool {
    let (job, surveyor) = (&case.candidate.job, case.placement.surveyor);
    let Selection { unit, tracks_memory, .. } = job.selection;
    if !(unit == AllocationUnit::Socket
        && tracks_memory
        && matches!(job.memory, Some(Memory::PerCpu(_))))
    {
        return false;
    }
    // Several CPUs are dealt out over all the idle sockets.
    let lacks_memory = |node| {
        let node = case.candidate.cluster.node(node);
        let idle = u64::from(node.cpus_effective.saturating_sub(node.cpus_alloc));
        let needed = idle.saturating_mul(job.memory.map_or(0, Memory::mib));
        needed > node.mem_effective_mib().saturating_sub(node.mem_alloc_mib)
    };
    if job.max_tasks_per_node.max(job.cpus_per_node()) > 1 && available.nodes().any(lacks_memory) {
        return true;
    }
    let by_core = ResolvedRequest {
        selection: Selection { unit: AllocationUnit::Core, ..job.selection },
        ..job.clone()
    };
    let by_core = Surveyor { job: &by_core, ..surveyor };
    let offers = by_core.now(&by_core.when_empty(), job.time, Departed::None).offers;
    let needs_others = case.placement.nodes_it_may_get(available) != job.required;
    let run = surveyor.run(case.candidate.cluster.now, job.time);
    offers.into_iter().filter(|(node, _)| needs_others || job.required.contains(node)).any(
        |(node, offer)| {
            let by_socket = surveyor.offer(node, &run, Departed::None);
            by_socket.map_or_else(
                |why| why == NodeRejection::Memory,
                |smaller| smaller.tasks < offer.tasks,
            )
        },
    )
}

/// Slurm may give a node more tasks than its sockets hold, and then holds the job.
fn may_spread_over_sockets(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, partition, job, .. } = case.candidate;
    let cpus = job.tasks.saturating_mul(job.cpus_per_task);
    let cap = partition.max_cpus_per_socket.map_or(u64::MAX, u64::from);
    let is_outgrown = |node| {
        let node = cluster.node(node);
        cpus > node.cores_on_socket().min(cap / node.cpus_on_core())
    };
    job.selection.unit == AllocationUnit::Socket
        && request.tasks_per_node.is_none()
        && job.tasks > job.min_nodes
        && job.max_nodes > 1
        && (!request.gres_per_task.is_empty() || available.nodes().any(is_outgrown))
}

fn counts_by_socket_without_cores(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    request.tasks_per_socket.is_some() && job.selection.unit != AllocationUnit::Core
}

/// For a GPU job, Slurm may look for full sockets of tasks though the job has fewer.
fn may_underfill_sockets(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let Some(each) = request.tasks_per_socket else { return false };
    let ties_cpus_to_gpus = !request.gres_per_task.is_empty() || job.cpus_per_gpu > 0;
    let is_uneven = case.candidate.has(Behaviour::ReconcilesTaskCounts)
        && request.tasks.or(request.tasks_per_node).is_some_and(|it| !it.is_multiple_of(each));
    let may_spread = job.min_nodes > 1 || (job.total_gpus() > 1 && job.max_nodes > 1);
    request.wants_gpus() && (may_spread || ties_cpus_to_gpus || is_uneven)
}

/// Such tasks fit only as a second thread of a core, or only by leaving threads idle.
fn lacks_sockets(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    request.tasks_per_socket.is_some_and(|each| {
        !case.placement.surveyor.fits_on(available, |node| {
            let node = cluster.node(node);
            let leaves_threads =
                job.has_own_cores && !job.cpus_per_task.is_multiple_of(node.cpus_on_core());
            each.saturating_mul(node.sockets.unwrap_or(1).into()) >= job.min_tasks_per_node
                && !leaves_threads
        })
    })
}

#[cfg(test)]
mod tests {
    use crate::scheduler::{Gres, Memory, rules::awkward_requests::check, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
            ("node a Sockets=2 CoresPerSocket=4; SelectTypeParameters = CR_SOCKET_MEMORY",
             |job| (job.cpus_per_task, job.memory) = (Some(3), Some(Memory::PerCpu(6144))), "maybe MemoryForWholeSockets"),
            ("partition main MaxCPUsPerNode=6; SelectTypeParameters = CR_SOCKET",
             |job| job.tasks = Some(2), "maybe SocketsUnderCap"),
            ("node a Sockets=2 CoresPerSocket=4; SelectTypeParameters = CR_SOCKET",
             |job| job.tasks = Some(5), "maybe TasksOverWholeSockets"),
            ("node a Sockets=2 CoresPerSocket=4; SelectTypeParameters = CR_SOCKET",
             |job| (job.tasks, job.nodes) = (Some(5), Some(1..=1)), ""),
            ("node a Sockets=2 CoresPerSocket=4; SelectTypeParameters = CR_SOCKET",
             |job| job.tasks = Some(3), ""),
            ("node a Sockets=2 CoresPerSocket=4; partition main MaxCPUsPerSocket=2; SelectTypeParameters = CR_SOCKET",
             |job| job.tasks = Some(3), "maybe TasksOverWholeSockets"),
            ("node a Gres=gpu:3; node b Gres=gpu:2; SelectTypeParameters = CR_SOCKET",
             |job| (job.gres_per_task, job.tasks, job.nodes) = (vec![Gres::gpus(None, 1)], Some(4), Some(2..=2)), "maybe TasksOverWholeSockets"),
            ("node a Sockets=2 CoresPerSocket=4; SelectTypeParameters = CR_SOCKET",
             |job| job.tasks_per_socket = Some(2), "maybe TasksPerSocketWithoutCores"),
            ("node a Gres=gpu:2",
             |job| (job.tasks_per_socket, job.gres) = (Some(2), vec![Gres::gpus(None, 1)]), ""),
            ("node a Gres=gpu:2",
             |job| (job.tasks_per_socket, job.gres_per_task) = (Some(2), vec![Gres::gpus(None, 1)]), "maybe TasksPerSocketWithGpus"),
            ("node a Gres=gpu:2",
             |job| (job.tasks_per_socket, job.tasks, job.gres) = (Some(2), Some(1), vec![Gres::gpus(None, 1)]), "maybe TasksPerSocketWithGpus"),
            ("node a Gres=gpu:2; SLURM_VERSION = 22.05.8",
             |job| (job.tasks_per_socket, job.tasks, job.gres) = (Some(2), Some(1), vec![Gres::gpus(None, 1)]), ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.tasks_per_socket, job.tasks, job.nodes) = (Some(1), Some(3), Some(1..=1)), "maybe MoreTasksThanSocketsTake"),
            ("node a CPUTot=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2; SelectTypeParameters = CR_CORE,CR_ONE_TASK_PER_CORE",
             |job| (job.tasks_per_socket, job.tasks_per_node, job.cpus_per_task) = (Some(2), Some(4), Some(3)), "maybe MoreTasksThanSocketsTake"),
        ]);
    }
}
