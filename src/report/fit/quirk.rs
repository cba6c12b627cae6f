//! Requests that some releases of Slurm refuse though they fit, or start though they do not.

use super::{
    pool::Pool,
    request::Sharing,
    room::Lack,
    shape::Shape,
    trial::{Survey, Trial},
};
use crate::model::{AllocationUnit, MemoryLimit, Node, Selection};

/// The first release whose counts of tasks, nodes and GPUs may not combine as they did in 22.05.
pub const TASKS_REWORKED: (u32, u32) = (23, 2);
/// The first release known to tell `--exclusive=user` from `--exclusive` under a cap on CPUs.
const CAPS_USERS_FAIRLY: (u32, u32) = (24, 11);
/// The first release known to keep a task's CPUs on one node when the job has whole nodes.
const KEEPS_TASKS_WHOLE: (u32, u32) = (24, 11);
/// The first release known to hand out a socket of which some cores are kept for the system.
const SPARES_SOCKETS: (u32, u32) = (26, 5);

/// Why Slurm may not start a job that `fits`.
pub fn find(trial: &Trial, fits: &Survey) -> Option<&'static str> {
    let Trial { site, request, partition, shape } = trial;
    if request.sharing == Sharing::SameUser
        && partition.max_cpus_per_node.is_some()
        && site.predates(CAPS_USERS_FAIRLY)
    {
        return Some("--exclusive=user may be refused under MaxCPUsPerNode");
    }
    if shape.selection.unit == AllocationUnit::Socket && site.predates(SPARES_SOCKETS) {
        let is_plain = |node: &Node| node.cpus_effective == node.cpus_total;
        if !trial.fits_on(fits, |node| is_plain(trial.node(node))) {
            return Some("sockets with specialised cores may be unusable");
        }
    }
    if may_overdraw_memory(trial, fits) {
        return Some("Slurm may pick a node that lacks the memory for whole sockets; give --mem");
    }
    if (1..shape.min_nodes).contains(&shape.gpus) && !site.predates(TASKS_REWORKED) {
        return Some("it needs more nodes than it has GPUs");
    }
    let each = request.tasks_per_node?;
    let Some(tasks) = request.tasks else {
        let fewest = Shape { max_nodes: shape.min_nodes, ..*shape };
        let must_spread = !Pool::new(&fewest, fits.offers.iter().copied()).holds_job();
        return must_spread.then_some("--gpus with --ntasks-per-node may need an exact --nodes");
    };
    let has_too_few = tasks < each && (tasks == 1 || request.all_gres().next().is_some());
    let has_too_many = tasks > each.saturating_mul(shape.max_nodes);
    ((has_too_few || has_too_many) && !site.predates(TASKS_REWORKED))
        .then_some("--ntasks and --ntasks-per-node disagree")
}

/// Whether Slurm may take a job whose tasks do not fit, since the sum of their CPUs does.
pub fn may_crowd_tasks(trial: &Trial) -> bool {
    let shape = trial.shape;
    let is_per_cpu = matches!(shape.memory, Some(MemoryLimit::PerCpu(_)));
    if shape.sharing != Sharing::Nobody || is_per_cpu || !trial.site.predates(KEEPS_TASKS_WHOLE) {
        return false;
    }
    let cpus = |tasks: u64| tasks.saturating_mul(shape.cpus_per_task);
    let shape = Shape {
        tasks: cpus(shape.tasks),
        min_tasks_per_node: cpus(shape.min_tasks_per_node),
        max_tasks_per_node: cpus(shape.max_tasks_per_node),
        cpus_per_task: 1,
        ..shape
    };
    Trial { shape, ..*trial }.at_best().shortfall.is_none()
}

/// Slurm picks nodes by the memory for single cores, and only then charges for whole sockets.
/// If that is too much, the job waits though another node would do.
fn may_overdraw_memory(trial: &Trial, fits: &Survey) -> bool {
    let shape = trial.shape;
    let is_per_cpu = matches!(shape.memory, Some(MemoryLimit::PerCpu(_)));
    let Selection { unit, tracks_memory, .. } = shape.selection;
    if !(unit == AllocationUnit::Socket && tracks_memory && is_per_cpu) {
        return false;
    }
    let selection = Selection { unit: AllocationUnit::Core, ..shape.selection };
    let by_core = Trial { shape: Shape { selection, ..shape }, ..*trial };
    let offers = by_core.now(&by_core.at_best(), shape.time).offers;
    let may_get = trial.may_get(fits);
    offers.into_iter().filter(|&(node, _)| may_get(node)).any(|(node, offer)| {
        let by_socket = trial.offer_at(node, trial.site.cluster.now, shape.time);
        by_socket.map_or_else(|lack| lack == Lack::Memory, |own| own.tasks < offer.tasks)
    })
}
