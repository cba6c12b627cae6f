//! GPUs that are spread over nodes, or that bring CPUs or tasks with them.

use super::{Case, Quirk};
use crate::{
    model::AllocationUnit,
    model::NodeIndex,
    scheduler::{
        obstacle::Doubt,
        placement::{
            candidate::Candidate,
            node_load::Departed,
            offers::{self, Offer, OfferTally},
            survey::{Survey, Surveyor},
        },
        release_rules::Behaviour,
        request::resolved::ResolvedRequest,
    },
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::GpusTiedToSockets, needs_tied_gpus),
    (Doubt::CpusOfTiedGpus, needs_cpus_beside_tied_gpus),
    (Doubt::CpusOfTiedGpus, may_need_gpus_of_a_full_socket),
    (Doubt::MayGetTooFewGpus, may_settle_for_too_few),
    (Doubt::MayLoseGpusOfTasks, |case, _| case.candidate.may_lose_gres_of_tasks()),
    (Doubt::ShardsOfWholeNodes, wants_shards_of_whole_nodes),
    (Doubt::TasksPerGpuNeedCount, has_tasks_per_gpu_but_no_count),
    (Doubt::CpusPerGpuOfTasks, has_cpus_per_gpu_of_tasks),
    (Doubt::CpusPerGpuOnFewerThreads, has_cpus_per_gpu_on_fewer_threads),
    (Doubt::CpusPerGpuOnFewerThreads, has_cpus_per_gpu_on_own_cores),
    (Doubt::TasksBeyondCpusPerGpu, has_tasks_beyond_cpus_per_gpu),
    (Doubt::CpusPerGpuUnderCap, has_cpus_per_gpu_beyond_cap),
    (Doubt::MoreNodesThanGpus, has_more_nodes_than_gpus),
    (Doubt::GpusNeedExactNodes, must_spread_without_a_count),
    (Doubt::GpusOutOfStepWithTasks, needs_gpus_out_of_step_with_tasks),
];

/// `select/linear` wants the GPUs of a job to be near all of the node's cores.
fn needs_tied_gpus(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let is_untied = |node| {
        let node = cluster.node(node);
        !node.ties_gpus_to_sockets()
            || request.gres_per_node().all(|gres| !gres.is_gpu() || gres.count >= node.gpus_total())
    };
    job.selection.is_linear() && !case.placement.surveyor.fits_on(available, is_untied)
}

/// Slurm wants such a job's CPUs on its GPUs' sockets, and does not show which are free.
fn needs_cpus_beside_tied_gpus(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let is_safe = |node| {
        let node = cluster.node(node);
        !node.ties_gpus_to_sockets() || node.cpus_alloc == 0
    };
    let has_gpu_tasks = !request.gres_per_task.is_empty() && job.tasks > 1;
    let is_spread = || case.placement.allocation(available).nodes > job.min_nodes;
    (has_gpu_tasks || job.total_gpus() > 1)
        && ((has_gpu_tasks && job.cpus_per_gpu > 0) || is_spread())
        && !case.placement.surveyor.fits_on(available, is_safe)
}

/// While it is free to take more nodes, Slurm counts only those of a node's GPUs whose CPUs fit
/// on the same socket. At worst, all the CPUs in use are on that socket.
fn may_need_gpus_of_a_full_socket(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let tasks = job.tasks.max(job.min_tasks_per_node);
    let per_task = request.gres_per_task.iter().find(|gres| gres.is_gpu());
    let gpus = per_task.map_or(job.total_gpus(), |each| each.count.saturating_mul(tasks));
    if gpus < 2 || job.max_nodes == 1 {
        return false;
    }
    let cpus_per_gpu = match tasks > 1 && case.candidate.has(Behaviour::KeepsTasksBesideGpus) {
        true => tasks.div_ceil(gpus).saturating_mul(job.cpus_per_task).max(job.cpus_per_gpu),
        false => job.cpus_per_gpu,
    };
    let is_safe = |node| {
        let node = cluster.node(node);
        let sockets = node.sockets.unwrap_or(1).max(1);
        let left = (node.cpus_effective / sockets).saturating_sub(node.cpus_alloc);
        let on_a_socket = gpus.min(node.gpus_total().div_ceil(sockets.into()));
        !node.ties_gpus_to_sockets()
            || node.cpus_alloc == 0
            || on_a_socket.saturating_mul(cpus_per_gpu) <= left.into()
    };
    !case.placement.surveyor.fits_on(available, is_safe)
}

/// Slurm may spend the job's count of nodes on some with too few GPUs, and give up before it has
/// tried the others.
fn may_settle_for_too_few(case: &Case, available: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let spreads_gpus = job.gpus.is_some() || !request.gres_per_task.is_empty();
    if !spreads_gpus || !case.candidate.has(Behaviour::SettlesForTooFewGpus) {
        return false;
    }
    let is_narrowed = request.nodes.is_none() && job.max_nodes < *job.asked_nodes.end();
    let fewest = on_fewest_nodes(case.candidate);
    let job = fewest.as_ref().unwrap_or(job);
    // It also weighs nodes that have GPUs for only some of the tasks.
    let job =
        &ResolvedRequest { min_tasks_per_node: request.tasks_per_node.unwrap_or(1), ..job.clone() };
    let mut offers = available.offers.clone();
    if !request.gres_per_task.is_empty() {
        let surveyor = Surveyor { job, ..case.placement.surveyor };
        let all = surveyor.now(&surveyor.when_empty(), job.time, Departed::None).offers;
        offers.extend(all.into_iter().filter(|&(node, _)| available.offer_of(node).is_none()));
    }
    let is_short = |&(_, offer): &(NodeIndex, Offer)| match job.gpus {
        Some(_) => offer.gpus.saturating_mul(job.max_nodes) < job.total_gpus(),
        None => offer.tasks.saturating_mul(job.max_nodes) < job.tasks,
    };
    (offers.iter().any(is_short) || (is_narrowed && !request.gres_per_task.is_empty()))
        && offers::choose_smallest(job, &offers).is_none()
}

fn wants_shards_of_whole_nodes(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    job.is_whole_node() && request.all_gres().any(|gres| gres.name == "shard")
}

fn has_tasks_per_gpu_but_no_count(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    case.candidate.has(Behaviour::ReconcilesTaskCounts)
        && !case.candidate.has(Behaviour::CountsCpusOfTasksPerGpu)
        && request.tasks.is_none()
        && job.cpus_per_task > 1
        && request.tasks_per_gpu.is_some_and(|each| each.saturating_mul(job.total_gpus()) != 1)
}

/// Slurm turns `--cpus-per-gpu` into CPUs for each task only if the GPUs have no type. Even for
/// one task, it may otherwise hold the job or count too many GPUs against its limits.
fn has_cpus_per_gpu_of_tasks(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    let is_plain = request.all_gres().all(|gres| gres.is_gpu() && gres.kind.is_none())
        && job.selection.unit != AllocationUnit::Socket
        && !job.has_own_cores;
    // A partition's default does no harm, unless the job has other partitions.
    let is_listed = job.cpus_per_gpu > 0 && request.partitions.len() > 1;
    !request.gres_per_task.is_empty() && (is_listed || request.cpus_per_gpu.is_some() && !is_plain)
}

/// Slurm holds such a job if it counts its tasks or nodes, and its GPUs bring more CPUs than those.
fn has_cpus_per_gpu_on_fewer_threads(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let Some(threads) = request.threads_per_core else { return false };
    let is_counted = request.nodes.is_some() || request.tasks.or(request.tasks_per_node).is_some();
    !case.candidate.has(Behaviour::FitsCpusPerGpuToThreads)
        && is_counted
        && cpus_of_gpus(case.candidate) > job.cpus_per_node()
        && !job.is_whole_node()
        && available.nodes().any(|node| cluster.node(node).cpus_on_core() > threads)
}

/// With one task on a core, the CPUs that come with GPUs cost a core each.
fn has_cpus_per_gpu_on_own_cores(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    let has_no_threads = |node| cluster.node(node).cpus_on_core() == 1;
    request.tasks_per_core == Some(1)
        && cpus_of_gpus(case.candidate) > job.cpus_per_task
        && !case.placement.surveyor.fits_on(available, has_no_threads)
}

/// Slurm may give a node no more tasks than its GPUs bring CPUs.
fn has_tasks_beyond_cpus_per_gpu(case: &Case, _: &Survey) -> bool {
    let job = &case.candidate.job;
    (1..job.tasks.max(job.min_tasks_per_node)).contains(&cpus_of_gpus(case.candidate))
}

/// The most CPUs that its GPUs bring to one node.
fn cpus_of_gpus(Candidate { request, job, .. }: &Candidate) -> u64 {
    let per_node = request.gres_per_node().find(|gres| gres.is_gpu()).map(|gpus| gpus.count);
    per_node.unwrap_or(job.total_gpus()).saturating_mul(job.cpus_per_gpu)
}

/// Slurm may count on all the GPUs of a node, though the cap leaves CPUs for only some.
fn has_cpus_per_gpu_beyond_cap(case: &Case, available: &Survey) -> bool {
    let Candidate { partition, job, .. } = case.candidate;
    partition.caps_cpus()
        && job.cpus_per_gpu > 0
        && available.offers.iter().any(|(_, offer)| offer.gpus < job.total_gpus())
}

fn has_more_nodes_than_gpus(case: &Case, _: &Survey) -> bool {
    let job = &case.candidate.job;
    case.candidate.has(Behaviour::ReconcilesTaskCounts)
        && (1..job.min_nodes).contains(&job.total_gpus())
}

fn must_spread_without_a_count(case: &Case, available: &Survey) -> bool {
    on_fewest_nodes(case.candidate)
        .is_some_and(|job| !OfferTally::new(&job, available.offers.iter().copied()).holds_job())
}

/// Slurm first tries to give every GPU the same share of the job's CPUs. If that fails, the nodes
/// that it tried keep no more CPUs than that share for the next try.
fn needs_gpus_out_of_step_with_tasks(case: &Case, available: &Survey) -> bool {
    let fewest = on_fewest_nodes(case.candidate);
    let job = fewest.as_ref().unwrap_or(&case.candidate.job);
    let Some(share) = even_cpus_per_gpu(job) else { return false };
    // One is kept back for each other node.
    let most = job.total_gpus().saturating_sub(job.min_nodes.saturating_sub(1));
    let in_step = |&(node, offer): &(NodeIndex, Offer)| {
        let gpus = offer.gpus.min(most).min(offer.tasks.saturating_mul(job.cpus_per_task) / share);
        let tasks = gpus.saturating_mul(share) / job.cpus_per_task;
        (tasks >= job.min_tasks_per_node).then_some((node, Offer { gpus, tasks }))
    };
    let tries_a_node = case.candidate.request.tasks_per_node.is_some()
        || available.offers.iter().any(|offer| in_step(offer).is_some());
    // Fewer tasks than `--ntasks-per-node` is a doubt of its own.
    case.candidate.has(Behaviour::KeepsTasksBesideGpus)
        && tries_a_node
        && !(1..job.min_tasks_per_node).contains(&job.tasks)
        && !OfferTally::new(job, available.offers.iter().filter_map(in_step)).holds_job()
}

/// What Slurm takes for `--cpus-per-gpu` where the job's tasks and GPUs divide evenly.
fn even_cpus_per_gpu(job: &ResolvedRequest) -> Option<u64> {
    let tasks = job.tasks_on(job.min_nodes);
    let (cpus, gpus) = (tasks.saturating_mul(job.cpus_per_task), job.total_gpus());
    let is_even =
        cpus.is_multiple_of(gpus) && (tasks.is_multiple_of(gpus) || gpus.is_multiple_of(tasks));
    cpus.checked_div(gpus).filter(|&share| share > 0 && is_even && job.cpus_per_gpu == 0)
}

/// With `--ntasks-per-node`, Slurm may keep a job to the fewest nodes that hold its tasks.
fn on_fewest_nodes(candidate: &Candidate) -> Option<ResolvedRequest> {
    let Candidate { request, job, .. } = candidate;
    let fewest = job.tasks.div_ceil(request.tasks_per_node?).clamp(job.min_nodes, job.max_nodes);
    (request.tasks.is_none() || candidate.has(Behaviour::FillsNodesWithTasks))
        .then(|| ResolvedRequest { max_nodes: fewest, ..job.clone() })
}

#[cfg(test)]
mod tests {
    use crate::scheduler::{Gres, Memory, rules::awkward_requests::check, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn each_is_a_doubt_only_on_the_releases_that_have_it() {
        assert_rule(check, &[
            ("node a Gres=gpu:2(S:0-1) GresUsed=gpu:0 CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; JobDefaults = DefCpuPerGPU=2",
             |job| (job.gres_per_task, job.tasks, job.memory) = (vec![Gres::gpus(None, 1)], Some(2), Some(Memory::PerNode(1))), "maybe CpusOfTiedGpus"),
            ("node a Gres=gpu:2(S:0-1) GresUsed=gpu:0 CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; node b Gres=gpu:1",
             |job| (job.gres_per_task, job.tasks) = (vec![Gres::gpus(None, 1)], Some(3)), "maybe CpusOfTiedGpus"),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:0 CPUAlloc=4 AllocMem=1024 State=MIXED; running 1",
             |job| (job.gpus, job.cpus_per_gpu) = (Some(Gres::gpus(None, 4)), Some(1)), "maybe CpusOfTiedGpus"),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:0 CPUAlloc=2 AllocMem=1024 State=MIXED; running 1",
             |job| (job.gpus, job.cpus_per_gpu) = (Some(Gres::gpus(None, 4)), Some(1)), ""),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:2 CPUAlloc=3 AllocMem=1024 State=MIXED; running 1",
             |job| (job.gpus, job.tasks, job.cpus_per_task) = (Some(Gres::gpus(None, 2)), Some(2), Some(2)), "maybe CpusOfTiedGpus"),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:2 CPUAlloc=3 AllocMem=1024 State=MIXED; running 1",
             |job| (job.gpus, job.tasks, job.nodes) = (Some(Gres::gpus(None, 2)), Some(4), Some(1..=1)), ""),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:2 CPUAlloc=3 AllocMem=1024 State=MIXED; running 1; SLURM_VERSION = 22.05.8",
             |job| (job.gpus, job.tasks) = (Some(Gres::gpus(None, 2)), Some(4)), ""),
            ("node a Gres=gpu:1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.gres, job.tasks_per_core, job.cpus_per_gpu) = (vec![Gres::gpus(None, 1)], Some(1), Some(8)), "maybe CpusPerGpuOnFewerThreads"),
            ("node a Gres=gpu:2",
             |job| (job.gres_per_task, job.tasks, job.cpus_per_gpu) = (vec![Gres::gpus(None, 1)], Some(2), Some(2)), ""),
            ("node a Gres=gpu:t4:1",
             |job| (job.gres_per_task, job.tasks, job.cpus_per_gpu) = (vec![Gres::gpus(Some("t4".into()), 1)], Some(1), Some(4)), "maybe CpusPerGpuOfTasks"),
            ("node a Gres=gpu:1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE",
             |job| (job.gres_per_task, job.tasks, job.cpus_per_gpu) = (vec![Gres::gpus(None, 1)], Some(1), Some(4)), "maybe CpusPerGpuOfTasks"),
            ("node a Gres=gpu:1; partition main MaxMemPerCPU=2048",
             |job| (job.gres_per_task, job.tasks, job.memory) = (vec![Gres::gpus(None, 1)], Some(1), Some(Memory::PerCpu(3072))), "maybe MayLoseGpusOfTasks"),
            ("node a Gres=gpu:2(S:0-1); SelectType = select/linear",
             |job| job.gres = vec![Gres::gpus(None, 1)], "maybe GpusTiedToSockets"),
            ("node a Gres=gpu:2; node b Gres=gpu:1",
             |job| (job.gres_per_task, job.tasks, job.nodes) = (vec![Gres::gpus(None, 1)], Some(2), Some(1..=1)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:1",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:1; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:1", |job| job.gpus = Some(Gres::gpus(None, 2)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:1",
             |job| (job.gpus, job.tasks_per_node) = (Some(Gres::gpus(None, 2)), Some(1)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:1; partition main MaxNodes=1",
             |job| job.gpus = Some(Gres::gpus(None, 2)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks_per_gpu, job.cpus_per_task) = (Some(Gres::gpus(None, 1)), Some(2), Some(2)), "maybe TasksPerGpuNeedCount"),
            ("node a Gres=gpu:1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; JobDefaults = DefCpuPerGPU=2; SLURM_VERSION = 22.05.8",
             |job| (job.gres, job.threads_per_core, job.tasks) = (vec![Gres::gpus(None, 1)], Some(1), Some(1)), "maybe CpusPerGpuOnFewerThreads"),
            ("node a Gres=gpu:3 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; JobDefaults = DefCpuPerGPU=1; SLURM_VERSION = 22.05.8",
             |job| (job.gres, job.threads_per_core, job.tasks) = (vec![Gres::gpus(None, 3)], Some(1), Some(1)), "maybe CpusPerGpuOnFewerThreads"),
            ("node a Gres=gpu:1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; JobDefaults = DefCpuPerGPU=2",
             |job| (job.gres, job.threads_per_core, job.tasks) = (vec![Gres::gpus(None, 1)], Some(1), Some(1)), ""),
            ("node a Gres=gpu:1",
             |job| (job.gres, job.cpus_per_gpu, job.tasks) = (vec![Gres::gpus(None, 1)], Some(2), Some(4)), "maybe TasksBeyondCpusPerGpu"),
            ("node a Gres=gpu:1; SLURM_VERSION = 22.05.8",
             |job| (job.gpus, job.cpus_per_gpu, job.tasks_per_node) = (Some(Gres::gpus(None, 1)), Some(1), Some(4)), "maybe TasksBeyondCpusPerGpu"),
            ("node a Gres=gpu:2; node b Gres=gpu:2; partition main MaxCPUsPerNode=6",
             |job| (job.gpus, job.cpus_per_gpu) = (Some(Gres::gpus(None, 2)), Some(4)), "maybe CpusPerGpuUnderCap"),
            ("node a Gres=gpu:2",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 1)), Some(2), Some(4)), "maybe TaskCountsDisagree"),
            ("node a Gres=gpu:2; node b Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gres_per_task, job.tasks, job.tasks_per_node, job.nodes) = (vec![Gres::gpus(None, 1)], Some(2), Some(2), Some(2..=2)), "maybe TaskCountsDisagree"),
            ("node a Gres=gpu:2; node b Gres=gpu:2",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 4)), Some(2), Some(2)), "maybe MayGetTooFewGpus"),
            ("node a Gres=gpu:2; node b Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 4)), Some(2), Some(2)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:2",
             |job| (job.gres_per_task, job.tasks, job.tasks_per_node) = (vec![Gres::gpus(None, 1)], Some(3), Some(2)), "maybe TaskCountsDisagree"),
            ("node a Gres=gpu:3; node b Gres=gpu:1; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 4)), Some(4), Some(2)), "maybe GpusOutOfStepWithTasks"),
            ("node a Gres=gpu:3; node b Gres=gpu:1; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks) = (Some(Gres::gpus(None, 4)), Some(12)), "maybe GpusOutOfStepWithTasks"),
            ("node a Gres=gpu:3; node b Gres=gpu:1; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks) = (Some(Gres::gpus(None, 4)), Some(8)), ""),
            ("node a Gres=gpu:2; node b Gres=gpu:2; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 4)), Some(4), Some(2)), ""),
            ("node a Gres=gpu:3; node b Gres=gpu:1; SLURM_VERSION = 22.05.8",
             |job| (job.gpus, job.tasks, job.tasks_per_node) = (Some(Gres::gpus(None, 4)), Some(4), Some(2)), ""),
        ]);
    }
}
