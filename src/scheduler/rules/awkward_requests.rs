//! Requests that fit, but that some releases of Slurm may refuse or leave waiting all the same.

use super::Case;
use crate::{
    model::{AllocationUnit, Selection, Sharing},
    scheduler::{
        Memory,
        candidate::Candidate,
        node_load::Departed,
        obstacle::{Doubt, NodeRejection, Obstacle},
        offers::OfferTally,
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
    let is_strict = candidate.has(Behaviour::ReconcilesTaskCounts);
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
            by_socket.map_or_else(|why| why == NodeRejection::Memory, |own| own.tasks < offer.tasks)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::assert_rule;

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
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
