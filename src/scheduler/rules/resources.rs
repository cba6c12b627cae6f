//! Enough of the nodes that suit the job must have room for it now, or be cleared by preempting.

use super::{Case, shortage};
use crate::{
    model::Flags,
    scheduler::{
        node_load::end_of,
        obstacle::{Cause, Doubt, Effect, NodeRejection, Obstacle},
        reservation_windows::next_window,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    let cluster = candidate.cluster;
    if !placement.when_empty().fits() || !candidate.newcomer.reservations.is_open_at(cluster.now) {
        return Vec::new();
    }
    if let Some(opening) = placement.opening() {
        let is_unplanned = |node| !cluster.node(node).status.flags.contains(Flags::PLANNED);
        let is_doubtful =
            !cluster.jobs.is_loaded() && !placement.surveyor.fits_on(opening, is_unplanned);
        return Vec::from_iter(is_doubtful.then(|| Obstacle::doubt(Doubt::PlannedForUnseenJobs)));
    }

    let now = placement.now();
    let Some(mut shortage) = shortage::of(candidate, now) else {
        return Vec::new();
    };
    let nodes = |wanted| {
        now.rejections.iter().filter(move |&&(_, why)| why == wanted).map(|&(node, _)| node)
    };
    let run = placement.surveyor.run(cluster.now, candidate.job.time);
    let in_the_way = run
        .reservations()
        .iter()
        .filter(|other| nodes(NodeRejection::Reserved).any(|node| other.holds(node)));
    let starts = in_the_way.map(|other| {
        (next_window(other.reservation, cluster.now, cluster.now).start, other.reservation)
    });
    let first_ahead =
        starts.filter(|&(start, _)| start > cluster.now).min_by_key(|&(start, _)| start);
    let ahead = first_ahead.map(|(start, reservation)| Cause::ReservationAhead {
        name: reservation.name.clone(),
        start,
    });
    let broken: Vec<usize> = nodes(NodeRejection::OutOfService).collect();
    shortage.needs_repair = !placement
        .surveyor
        .fits_on(placement.when_empty(), |node| broken.binary_search(&node).is_err());

    let booked =
        nodes(NodeRejection::Planned).flat_map(|node| placement.surveyor.bookings_on(node));
    let waiting = booked.filter(|booking| run.meets(booking)).map(|booking| booking.job);
    let busy = now.rejections.iter().filter(|(_, why)| *why <= NodeRejection::InUse);
    let mut jobs: Vec<usize> =
        busy.flat_map(|&(node, _)| cluster.jobs_on(node)).copied().chain(waiting).collect();
    jobs.sort_by_cached_key(|&job| {
        let end = end_of(cluster, cluster.job(job));
        (end.is_none(), end, job)
    });
    jobs.dedup();

    let may_share = nodes(NodeRejection::SharedCpus).next().is_some();
    let effect = if may_share { Effect::Uncertain } else { Effect::Temporary };
    // The estimate looks at the nodes itself, so these need not say when they clear.
    let clears = Some(cluster.now);
    let ahead = ahead.map(|cause| Obstacle { cause, effect, jobs: Vec::new(), clears });
    [Obstacle { cause: Cause::Resources(shortage), effect, jobs, clears }]
        .into_iter()
        .chain(ahead)
        .collect()
}
