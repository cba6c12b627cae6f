//! Counts of tasks and CPUs that Slurm may fail to lay out.

use std::collections::BTreeSet;

use super::{Case, Quirk};
use crate::{
    model::{AllocationUnit, Sharing},
    scheduler::{
        candidate::Candidate,
        obstacle::Doubt,
        offers::{self, Offer},
        placement::survey::Survey,
        release_rules::Behaviour,
        resolved::ResolvedRequest,
    },
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::ExclusiveUserUnderCap, is_exclusive_user_under_cap),
    (Doubt::CpusBeyondCaps, has_cpus_beyond_caps),
    (Doubt::NeedsUnequalNodes, needs_unequal_nodes),
    (Doubt::MinCpusBeyondTasks, has_min_cpus_beyond_tasks),
    (Doubt::TaskCountsDisagree, has_counts_that_disagree),
];

fn is_exclusive_user_under_cap(case: &Case, _: &Survey) -> bool {
    let Candidate { request, partition, .. } = case.candidate;
    request.sharing == Sharing::SameUser
        && partition.max_cpus_per_node.is_some()
        && !case.candidate.has(Behaviour::CapsUsersFairly)
}

/// Under `select/linear`, `MaxCPUsPerNode` counts only as a sum over the partition's nodes.
fn has_cpus_beyond_caps(case: &Case, _: &Survey) -> bool {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let nodes = cluster.members(&partition.name).len() as u64;
    let cpus = (job.tasks.saturating_mul(job.cpus_per_task))
        .max(job.min_nodes.saturating_mul(job.cpus_per_node()));
    job.selection.unit == AllocationUnit::Node
        && partition.max_cpus_per_node.is_some_and(|cap| cpus > u64::from(cap) * nodes)
}

/// Where the first nodes that it meets are too small, Slurm drops all of the smallest and tries
/// again. It stops short of that only at the job's least count of nodes.
fn needs_unequal_nodes(case: &Case, opening: &Survey) -> bool {
    let candidate = case.candidate;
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

fn has_min_cpus_beyond_tasks(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let is_held_to_tasks = !request.gres_per_task.is_empty() || request.wants_gpus();
    let of_tasks = (request.tasks_per_node.map(|tasks| tasks.saturating_mul(job.cpus_per_task)))
        .or(request.tasks_per_gpu.map(|_| job.cpus_per_gpu))
        .or(is_held_to_tasks.then(|| job.min_tasks_per_node.saturating_mul(job.cpus_per_task)));
    of_tasks.is_some_and(|cpus| request.min_cpus_per_node > Some(cpus)) && !job.is_whole_node()
}

fn has_counts_that_disagree(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let Some((tasks, each)) = request.tasks.zip(request.tasks_per_node) else { return false };
    let has_too_few = tasks < each && (tasks == 1 || request.all_gres().next().is_some());
    let has_too_many = tasks > each.saturating_mul(job.max_nodes);
    case.candidate.has(Behaviour::ReconcilesTaskCounts) && (has_too_few || has_too_many)
}

#[cfg(test)]
mod tests {
    use crate::model::Sharing;
    use crate::scheduler::{Gres, rules::awkward_requests::check, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
            ("node a Gres=gpu:2",
             |job| (job.gres, job.min_cpus_per_node) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe MinCpusBeyondTasks"),
            ("", |job| (job.tasks_per_node, job.min_cpus_per_node) = (Some(2), Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a; node b; node c CPUTot=16; partition main MaxNodes=2", |job| job.tasks = Some(24), "maybe NeedsUnequalNodes"),
            ("node a; node b; node c CPUTot=16", |job| job.tasks = Some(24), ""),
            ("",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), "maybe TaskCountsDisagree"),
            ("SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), ""),
            ("partition main MaxCPUsPerNode=4", |job| job.sharing = Sharing::SameUser, ""),
            ("partition main MaxCPUsPerNode=4; SLURM_VERSION = 22.05.8",
             |job| job.sharing = Sharing::SameUser, "maybe ExclusiveUserUnderCap"),
            ("partition main MaxCPUsPerNode=4; SelectType = select/linear",
             |job| job.cpus_per_task = Some(5), "maybe CpusBeyondCaps"),
        ]);
    }
}
