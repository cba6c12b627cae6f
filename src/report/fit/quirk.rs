//! Requests that ought to start, and that some releases of Slurm refuse or leave waiting.

use super::{
    pool::Pool,
    request::Sharing,
    shape::Shape,
    trial::{Survey, Trial},
};
use crate::model::{AllocationUnit, Node};

/// The first release whose counts of tasks, nodes and GPUs may not combine as they did in 22.05.
pub const TASKS_REWORKED: (u32, u32) = (23, 2);
/// The first release known to tell `--exclusive=user` from `--exclusive` under a cap on CPUs.
const CAPS_USERS_FAIRLY: (u32, u32) = (24, 11);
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
