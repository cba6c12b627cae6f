//! Requests that fit, but that some releases of Slurm may refuse or leave waiting all the same.

use std::collections::BTreeSet;

use super::Case;
use crate::{
    model::{AllocationUnit, Selection, Sharing},
    scheduler::{
        Memory,
        candidate::Candidate,
        node_load::Departed,
        obstacle::{Doubt, NodeRejection, Obstacle},
        offers::{self, Offer, OfferTally},
        placement::survey::{Survey, Surveyor},
        release_rules::Behaviour,
        resolved::ResolvedRequest,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let doubt = case.placement.opening().and_then(|opening| find(case, opening));
    Vec::from_iter(doubt.map(Obstacle::doubt))
}

fn find(case: &Case, opening: &Survey) -> Option<Doubt> {
    let candidate = case.candidate;
    let Candidate { cluster, request, partition, job, .. } = candidate;
    if request.sharing == Sharing::SameUser
        && partition.max_cpus_per_node.is_some()
        && !candidate.has(Behaviour::CapsUsersFairly)
    {
        return Some(Doubt::ExclusiveUserUnderCap);
    }
    let is_plain = |node| cluster.node(node).cpus_effective == cluster.node(node).cpus_total;
    if job.selection.unit == AllocationUnit::Socket
        && !candidate.has(Behaviour::SparesSpecialisedSockets)
        && !case.placement.surveyor.fits_on(opening, is_plain)
    {
        return Some(Doubt::SpecialisedSockets);
    }
    if may_overdraw_memory(case, opening) {
        return Some(Doubt::MemoryForWholeSockets);
    }
    if request.tasks_per_socket.is_some() && request.wants_gpus() {
        return Some(Doubt::TasksPerSocketWithGpus);
    }
    // Otherwise such tasks fit only as a second thread of a core.
    let has_sockets = |node, each: u64| {
        let sockets = u64::from(cluster.node(node).sockets.unwrap_or(1));
        each.saturating_mul(sockets) >= job.min_tasks_per_node
    };
    let lacks_sockets =
        |each| !case.placement.surveyor.fits_on(opening, |node| has_sockets(node, each));
    if request.tasks_per_socket.is_some_and(lacks_sockets) {
        return Some(Doubt::MoreTasksThanSocketsTake);
    }
    let is_untied = |node| {
        let node = cluster.node(node);
        !node.gres.as_deref().is_some_and(|gres| gres.contains("(S:"))
            || request.gres_per_node().all(|gres| !gres.is_gpu() || gres.count >= node.gpus_total())
    };
    if job.selection.unit == AllocationUnit::Node
        && !case.placement.surveyor.fits_on(opening, is_untied)
    {
        return Some(Doubt::GpusTiedToSockets);
    }
    if needs_unequal_nodes(candidate, opening) {
        return Some(Doubt::NeedsUnequalNodes);
    }
    if candidate.has(Behaviour::SettlesForTooFewGpus) && may_settle_for_too_few_gpus(case, opening)
    {
        return Some(Doubt::MayGetTooFewGpus);
    }
    let of_tasks = request.tasks_per_node.map(|tasks| tasks.saturating_mul(job.cpus_per_task));
    let of_tasks = of_tasks.or(request.tasks_per_gpu.map(|_| job.cpus_per_gpu));
    let is_held_to_tasks = !request.gres_per_task.is_empty() || request.wants_gpus();
    let of_tasks = of_tasks
        .or(is_held_to_tasks.then(|| job.min_tasks_per_node.saturating_mul(job.cpus_per_task)));
    if of_tasks.is_some_and(|cpus| request.min_cpus_per_node > Some(cpus)) && !job.is_whole_node() {
        return Some(Doubt::MinCpusBeyondTasks);
    }
    if job.is_whole_node() && request.all_gres().any(|gres| gres.name == "shard") {
        return Some(Doubt::ShardsOfWholeNodes);
    }
    let is_strict = candidate.has(Behaviour::ReconcilesTaskCounts);
    let has_several_tasks = |each: u64| each.saturating_mul(job.total_gpus()) != 1;
    if is_strict
        && !candidate.has(Behaviour::CountsCpusOfTasksPerGpu)
        && request.tasks.is_none()
        && job.cpus_per_task > 1
        && request.tasks_per_gpu.is_some_and(has_several_tasks)
    {
        return Some(Doubt::TasksPerGpuNeedCount);
    }
    if is_strict
        && !candidate.has(Behaviour::CountsCpusOfTasksPerGpu)
        && request.cpus_per_gpu.is_some()
        && !request.gres_per_task.is_empty()
        && job.tasks > 1
    {
        return Some(Doubt::CpusPerGpuOfTasks);
    }
    if is_strict && (1..job.min_nodes).contains(&job.total_gpus()) {
        return Some(Doubt::MoreNodesThanGpus);
    }
    let each = request.tasks_per_node?;
    let Some(tasks) = request.tasks else {
        let fewest = ResolvedRequest { max_nodes: job.min_nodes, ..job.clone() };
        let must_spread = !OfferTally::new(&fewest, opening.offers.iter().copied()).holds_job();
        return must_spread.then_some(Doubt::GpusNeedExactNodes);
    };
    let has_too_few = tasks < each && (tasks == 1 || request.all_gres().next().is_some());
    let has_too_many = tasks > each.saturating_mul(job.max_nodes);
    (is_strict && (has_too_few || has_too_many)).then_some(Doubt::TaskCountsDisagree)
}

/// Where the first nodes that it meets are too small, Slurm drops all of the smallest and tries
/// again. It stops short of that only at the job's least count of nodes.
fn needs_unequal_nodes(candidate: &Candidate, opening: &Survey) -> bool {
    let job = &ResolvedRequest { max_nodes: candidate.most_nodes(), ..candidate.job.clone() };
    let sizes: BTreeSet<Offer> = opening.offers.iter().map(|&(_, offer)| offer).collect();
    let fits_from = |least: &Offer| {
        let is_kept = |(node, offer): &(usize, Offer)| {
            offer >= least || job.required.binary_search(node).is_ok()
        };
        offers::choose_smallest(
            job,
            &Vec::from_iter(opening.offers.iter().copied().filter(is_kept)),
        )
        .is_some()
    };
    offers::choose(job, &opening.offers, |_| 0).len() as u64 > job.min_nodes
        && !sizes.iter().any(fits_from)
}

/// After a failed try, Slurm drops the nodes with the fewest free CPUs and GPUs. Those may be the
/// only ones with enough GPUs.
fn may_settle_for_too_few_gpus(case: &Case, opening: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let is_squeezed = request.nodes.is_none() && job.max_nodes < *job.asked_nodes.end();
    if is_squeezed && (job.gpus.is_some() || !request.gres_per_task.is_empty()) {
        return offers::choose_smallest(job, &opening.offers).is_none();
    }
    let free = |node| {
        let node = cluster.node(node);
        let gpus = node.gpus_total().saturating_sub(node.gpus_used().unwrap_or(0));
        u64::from(node.cpus_effective.saturating_sub(node.cpus_alloc)) + gpus
    };
    let is_short =
        |(_, offer): &&(usize, Offer)| offer.gpus.saturating_mul(job.max_nodes) < job.total_gpus();
    let freest_short = opening.offers.iter().filter(is_short).map(|&(node, _)| free(node)).max();
    freest_short.is_some_and(|most| {
        let is_kept = |node| free(node) > most || job.required.binary_search(&node).is_ok();
        !case.placement.surveyor.fits_on(opening, is_kept)
    })
}

/// Slurm picks nodes by the memory for single cores, and only then charges for whole sockets.
/// If that is too much, the job waits though another node would do.
fn may_overdraw_memory(case: &Case, opening: &Survey) -> bool {
    let (job, surveyor) = (&case.candidate.job, case.placement.surveyor);
    let Selection { unit, tracks_memory, .. } = job.selection;
    if !(unit == AllocationUnit::Socket
        && tracks_memory
        && matches!(job.memory, Some(Memory::PerCpu(_))))
    {
        return false;
    }
    // Several tasks are dealt out over all the idle sockets.
    let lacks_memory = |node| {
        let node = case.candidate.cluster.node(node);
        let idle = u64::from(node.cpus_effective.saturating_sub(node.cpus_alloc));
        let needed = idle.saturating_mul(job.memory.map_or(0, Memory::mib));
        needed > node.mem_effective_mib().saturating_sub(node.mem_alloc_mib)
    };
    if job.max_tasks_per_node > 1 && opening.nodes().any(lacks_memory) {
        return true;
    }
    let by_core = ResolvedRequest {
        selection: Selection { unit: AllocationUnit::Core, ..job.selection },
        ..job.clone()
    };
    let by_core = Surveyor { job: &by_core, ..surveyor };
    let offers = by_core.now(&by_core.when_empty(), job.time, Departed::None).offers;
    let needs_others = case.placement.nodes_it_may_get(opening) != job.required;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{Gres, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
            ("node a Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gres_per_task, job.tasks, job.cpus_per_gpu) = (vec![Gres::gpus(None, 1)], Some(2), Some(2)), "maybe CpusPerGpuOfTasks"),
            ("node a Gres=gpu:2",
             |job| (job.gres, job.min_cpus_per_node) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a Gres=gpu:2(S:0-1); SelectType = select/linear",
             |job| job.gres = vec![Gres::gpus(None, 1)], "maybe GpusTiedToSockets"),
            ("", |job| (job.tasks_per_node, job.min_cpus_per_node) = (Some(2), Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a; node b; node c CPUTot=16; partition main MaxNodes=2", |job| job.tasks = Some(24), "maybe NeedsUnequalNodes"),
            ("node a; node b; node c CPUTot=16", |job| job.tasks = Some(24), ""),
            ("node a Gres=gpu:2",
             |job| (job.tasks_per_socket, job.gres) = (Some(2), vec![Gres::gpus(None, 1)]), "maybe TasksPerSocketWithGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:1 CPUTot=16",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:1 CPUTot=16; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:1",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:1; partition main MaxNodes=1",
             |job| job.gpus = Some(Gres::gpus(None, 2)), "maybe MayGetTooFewGpus"),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.tasks_per_socket, job.tasks, job.nodes) = (Some(1), Some(3), Some(1..=1)), "maybe MoreTasksThanSocketsTake"),
            ("node a Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks_per_gpu, job.cpus_per_task) = (Some(Gres::gpus(None, 1)), Some(2), Some(2)), "maybe TasksPerGpuNeedCount"),
            ("",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), "maybe TaskCountsDisagree"),
            ("SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), ""),
            ("partition main MaxCPUsPerNode=4", |job| job.sharing = Sharing::SameUser, ""),
            ("partition main MaxCPUsPerNode=4; SLURM_VERSION = 22.05.8",
             |job| job.sharing = Sharing::SameUser, "maybe ExclusiveUserUnderCap"),
        ]);
    }
}
