//! The jobs that hold a share of a limit or of a licence, and when enough of it comes back.

use jiff::Timestamp;

use crate::{
    model::{Cluster, Job, time::Limit},
    scheduler::{
        obstacle::{Cause, Obstacle},
        placement::node_load::departure,
    },
};

/// An obstacle that clears once jobs have given back `excess`. `held` is given a job and the
/// minutes that it has left. The jobs are in the order in which they end.
pub fn obstacle(
    cluster: &Cluster,
    cause: Cause,
    excess: u64,
    held: impl Fn(&Job, u64) -> u64,
) -> Obstacle {
    let running = cluster.indexed_jobs().filter(|(_, job)| job.state.holds_nodes());
    let holders = running.filter_map(|(position, job)| {
        let end = departure(cluster, job).unwrap_or(Timestamp::MAX);
        let Limit::Seconds(left) = Limit::between(cluster.now, end) else { return None };
        Some((end, position, held(job, left / 60))).filter(|&(.., amount)| amount > 0)
    });
    let mut holders: Vec<_> = holders.collect();
    holders.sort_unstable();

    let mut returned = 0_u64;
    let last_needed = holders.iter().find(|&&(.., amount)| {
        returned = returned.saturating_add(amount);
        returned >= excess
    });
    let clears = last_needed.map(|&(end, ..)| end).filter(|&end| end < Timestamp::MAX);
    Obstacle::temporary(cause, holders.iter().map(|&(_, job, _)| job).collect(), clears)
}
