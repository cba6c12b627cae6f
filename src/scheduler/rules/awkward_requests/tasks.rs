//! Counts of tasks and CPUs that Slurm may fail to lay out.

use std::collections::BTreeSet;

use super::{Case, Quirk};
use crate::{
    model::NodeIndex,
    model::{QosFlags, Sharing},
    scheduler::{
        obstacle::Doubt,
        placement::{
            candidate::Candidate,
            cpu_caps::CpuCaps,
            node_load::{Departed, NodeLoad},
            offers::{self, Offer},
            survey::Survey,
        },
        release_rules::Behaviour,
        request::resolved::ResolvedRequest,
    },
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::ExclusiveUserUnderCap, is_exclusive_user_under_cap),
    (Doubt::CapMayCountOthers, may_be_capped_for_others),
    (Doubt::CpusBeyondCaps, has_cpus_beyond_caps),
    (Doubt::TasksStraddleCap, may_straddle_cap),
    (Doubt::NeedsUnequalNodes, needs_unequal_nodes),
    (Doubt::NeedsUnequalNodes, needs_less_than_a_core),
    (Doubt::MinCpusBeyondTasks, has_min_cpus_beyond_tasks),
    (Doubt::TasksOnFewerThreads, has_implied_cpus_on_fewer_threads),
    (Doubt::CpusForMemoryOfTasks, shares_cpus_for_memory_unevenly),
    (Doubt::TaskCountsDisagree, has_counts_that_disagree),
    (Doubt::MaxNodesMayHold, passes_max_nodes_without_a_count),
    (Doubt::NodelistWithRange, has_nodelist_and_range),
];

fn is_exclusive_user_under_cap(case: &Case, _: &Survey) -> bool {
    let Candidate { request, partition, .. } = case.candidate;
    request.sharing == Sharing::SameUser
        && partition.max_cpus_per_node.is_some()
        && !case.candidate.has(Behaviour::CapsUsersFairly)
}

fn may_be_capped_for_others(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, partition, access, job, .. } = case.candidate;
    if !partition.caps_cpus() {
        return false;
    }
    let in_the_way = access.reservations.in_the_way(cluster.now, job.time);
    let cpus = case.placement.allocation(available).per_node().cpus;
    let is_safe = |node| {
        let load = &NodeLoad::new(cluster, node, Departed::None);
        let free = access.admission(load, &in_the_way, true).map_or(0, |it| it.free_cpus(load));
        !CpuCaps { load, partition, free }.may_count_others(cpus)
    };
    !case.placement.surveyor.fits_on(available, is_safe)
}

/// Under `select/linear`, `MaxCPUsPerNode` counts only as a sum over the partition's nodes.
fn has_cpus_beyond_caps(case: &Case, _: &Survey) -> bool {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let nodes = cluster.members(&partition.name).len() as u64;
    let cpus = (job.tasks.saturating_mul(job.cpus_per_task))
        .max(job.min_nodes.saturating_mul(job.cpus_per_node()));
    job.selection.is_linear()
        && partition.max_cpus_per_node.is_some_and(|cap| cpus > u64::from(cap) * nodes)
}

/// Slurm may count on all that the cap leaves of each node, though part of that holds no task.
fn may_straddle_cap(case: &Case, available: &Survey) -> bool {
    let Candidate { request, partition, job, .. } = case.candidate;
    let Some(cap @ 1..) = partition.max_cpus_per_node.map(u64::from) else { return false };
    let nodes_by_sum = job.tasks.saturating_mul(job.cpus_per_task).div_ceil(cap);
    !cap.is_multiple_of(job.cpus_per_task)
        && request.tasks_per_node.is_none()
        && case.placement.allocation(available).nodes > nodes_by_sum.max(job.min_nodes)
}

/// Where the first nodes that it meets are too small, Slurm drops all of the smallest and tries
/// again. It stops short of that only at the job's least count of nodes.
fn needs_unequal_nodes(case: &Case, available: &Survey) -> bool {
    let candidate = case.candidate;
    let job = &ResolvedRequest { max_nodes: candidate.most_nodes(), ..candidate.job.clone() };
    let sizes: BTreeSet<Offer> = available.offers.iter().map(|&(_, offer)| offer).collect();
    let fits_from = |least: &Offer| {
        let is_kept = |(node, offer): &(NodeIndex, Offer)| {
            offer >= least || job.required.binary_search(node).is_ok()
        };
        offers::choose_smallest(
            job,
            &Vec::from_iter(available.offers.iter().copied().filter(is_kept)),
        )
        .is_some()
    };
    offers::choose(job, &available.offers, |_| 0).len() as u64 > job.min_nodes
        && !sizes.iter().any(fits_from)
}

/// As it fills one node, Slurm keeps back the CPUs of one such core for each node still to come.
/// It runs short if one of those has fewer free.
fn needs_less_than_a_core(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, job, .. } = case.candidate;
    if job.min_nodes == 1 || job.tasks <= job.min_nodes || job.is_whole_node() {
        return false;
    }
    let threads = available.nodes().map(|node| cluster.node(node).cpus_on_core()).max();
    let has_a_core = |node| {
        available.offer_of(node).map(|(_, offer)| offer.tasks.saturating_mul(job.cpus_per_task))
            >= threads
    };
    !case.placement.surveyor.fits_on(available, has_a_core)
}

fn has_min_cpus_beyond_tasks(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let is_held_to_tasks = !request.gres_per_task.is_empty() || request.wants_gpus();
    let of_tasks = (request.tasks_per_node.map(|tasks| tasks.saturating_mul(job.cpus_per_task)))
        .or(request.tasks_per_gpu.map(|_| job.cpus_per_gpu))
        .or(is_held_to_tasks.then(|| job.min_tasks_per_node.saturating_mul(job.cpus_per_task)));
    of_tasks.is_some_and(|cpus| request.min_cpus_per_node > Some(cpus))
        && (is_held_to_tasks || !job.is_whole_node())
}

/// Slurm may pick such a node even where others would do, and then fail to lay the job out.
fn has_implied_cpus_on_fewer_threads(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let used = request.threads_per_core.or(job.has_own_cores.then_some(1));
    let has_gpu_tasks = !request.gres_per_task.is_empty() && job.tasks > 1;
    let is_spread =
        || job.is_whole_node() && case.placement.allocation(available).nodes > job.min_nodes;
    used.is_some_and(|used| available.nodes().any(|node| cluster.node(node).cpus_on_core() > used))
        && (has_gpu_tasks || (job.has_own_cores && job.cpus_before_memory.is_some()) || is_spread())
}

fn shares_cpus_for_memory_unevenly(case: &Case, available: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let is_spread =
        || request.tasks_per_node.is_none() && case.placement.allocation(available).nodes > 1;
    job.cpus_before_memory.is_some()
        && job.tasks > job.min_nodes
        && (job.cpus_per_gpu > 0 || job.has_own_cores || is_spread())
}

fn has_counts_that_disagree(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let Some((tasks, each)) = request.tasks.zip(request.tasks_per_node) else { return false };
    let has_too_few = match request.all_gres().next() {
        Some(_) => tasks < each || tasks.div_ceil(each) < job.min_nodes,
        None => tasks < each && tasks == 1,
    };
    let has_too_many = tasks > each.saturating_mul(job.max_nodes);
    let leaves_a_node_short = case.candidate.has(Behaviour::FillsNodesWithTasks)
        && !request.gres_per_task.is_empty()
        && !tasks.is_multiple_of(each);
    case.candidate.has(Behaviour::ReconcilesTaskCounts)
        && (has_too_few || has_too_many || leaves_a_node_short)
}

/// A QOS surely lifts `MaxNodes` only for a job that names its own most.
fn passes_max_nodes_without_a_count(case: &Case, available: &Survey) -> bool {
    let Candidate { request, partition, .. } = case.candidate;
    let is_passed = |most: u32| case.placement.allocation(available).nodes > most.into();
    request.nodes.is_none()
        && case.candidate.qos_has(QosFlags::PartitionMaxNodes)
        && partition.max_nodes.is_some_and(is_passed)
}

fn has_nodelist_and_range(Case { candidate, .. }: &Case, _: &Survey) -> bool {
    !candidate.has(Behaviour::ReconcilesTaskCounts)
        && candidate.request.tasks_per_node == Some(1)
        && candidate.has_nodelist_and_range()
}

#[cfg(test)]
mod tests {
    use crate::model::Sharing;
    use crate::scheduler::{
        Gres,
        rules::awkward_requests::check,
        testing::{assert_rule, names},
    };

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
            ("node a Gres=gpu:2",
             |job| (job.gres, job.min_cpus_per_node) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a Gres=gpu:2; partition main OverSubscribe=EXCLUSIVE",
             |job| (job.gres_per_task, job.min_cpus_per_node) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a Gres=gpu:2 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectTypeParameters = CR_CORE,CR_ONE_TASK_PER_CORE",
             |job| (job.gres_per_task, job.tasks) = (vec![Gres::gpus(None, 1)], Some(2)), "maybe TasksOnFewerThreads"),
            ("node a Gres=gpu:2; SelectTypeParameters = CR_CORE,CR_ONE_TASK_PER_CORE",
             |job| (job.gres_per_task, job.tasks) = (vec![Gres::gpus(None, 1)], Some(2)), ""),
            ("node a; node b CPUTot=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2; partition main OverSubscribe=EXCLUSIVE",
             |job| (job.threads_per_core, job.tasks) = (Some(1), Some(12)), "maybe TasksOnFewerThreads"),
            ("node a; node b; partition main MaxMemPerCPU=4096 DefMemPerNode=8192",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(3)), "maybe CpusForMemoryOfTasks"),
            ("node a Gres=gpu:1; partition main MaxMemPerCPU=4096 DefMemPerNode=32768 JobDefaults=DefCpuPerGPU=4",
             |job| (job.nodes, job.tasks, job.gres) = (Some(1..=1), Some(2), vec![Gres::gpus(None, 1)]), "maybe CpusForMemoryOfTasks"),
            ("", |job| (job.tasks_per_node, job.min_cpus_per_node) = (Some(2), Some(4)), "maybe MinCpusBeyondTasks"),
            ("node a; node b; node c CPUTot=16; partition main MaxNodes=2", |job| job.tasks = Some(24), "maybe NeedsUnequalNodes"),
            ("node a CPUAlloc=7 AllocMem=1024 State=MIXED; running 1; node b Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(4)), "maybe NeedsUnequalNodes"),
            ("node a CPUAlloc=6 AllocMem=1024 State=MIXED; running 1; node b Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(4)), ""),
            ("node a; node b; node c CPUTot=16", |job| job.tasks = Some(24), ""),
            ("",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), "maybe TaskCountsDisagree"),
            ("SLURM_VERSION = 22.05.8",
             |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), ""),
            ("partition main MaxCPUsPerNode=4", |job| job.sharing = Sharing::SameUser, ""),
            ("partition main MaxCPUsPerNode=4; SLURM_VERSION = 22.05.8",
             |job| job.sharing = Sharing::SameUser, "maybe ExclusiveUserUnderCap"),
            ("node a CPUAlloc=4 AllocMem=1024 State=MIXED; running 1 Partition=other; partition main MaxCPUsPerNode=4; SLURM_VERSION = 24.11.5",
             |_| {}, "maybe CapMayCountOthers"),
            ("node a CPUAlloc=4 AllocMem=1024 State=MIXED; running 1 Partition=other; running 2; partition main MaxCPUsPerNode=4; SLURM_VERSION = 24.11.5",
             |_| {}, ""),
            ("node a CPUAlloc=4 AllocMem=1024 State=MIXED; running 1 Partition=other; \
              node b CPUAlloc=8 AllocMem=1024 State=ALLOCATED; running 2 NodeList=b; partition main MaxCPUsPerNode=4; SLURM_VERSION = 24.11.5",
             |_| {}, ""),
            ("partition main MaxCPUsPerNode=4; SelectType = select/linear",
             |job| job.cpus_per_task = Some(5), "maybe CpusBeyondCaps"),
            ("node a; node b; node c; partition main MaxCPUsPerNode=6",
             |job| (job.tasks, job.cpus_per_task) = (Some(3), Some(4)), "maybe TasksStraddleCap"),
            ("node a; node b; node c; partition main MaxCPUsPerNode=6",
             |job| (job.tasks, job.cpus_per_task) = (Some(2), Some(4)), ""),
            ("node a; node b; SLURM_VERSION = 22.05.8",
             |job| (job.nodelist, job.nodes, job.tasks_per_node) = ("a".parse().unwrap(), Some(1..=2), Some(1)), "maybe NodelistWithRange"),
            ("node a; node b; accounts; partition main MaxNodes=1",
             |job| (job.qos, job.tasks) = (names("long"), Some(16)), "maybe MaxNodesMayHold"),
            ("node a; node b; accounts; partition main MaxNodes=1",
             |job| (job.qos, job.tasks, job.nodes) = (names("long"), Some(16), Some(2..=2)), ""),
        ]);
    }
}
