//! When time limits, and the ends of reservations and bookings, first leave room for a job.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

use jiff::Timestamp;

use super::survey::{Survey, Surveyor};
use crate::{
    model::{Flags, ReservationFlags, time::Limit},
    scheduler::{
        bookings::Booking,
        node_load::{Departed, end_of, soon},
        offers::{Offer, OfferTally},
        reservation_windows::next_window,
    },
};

/// How many times of a repeating reservation are looked past.
const REPEATS: usize = 16;

pub struct Forecast {
    pub start: Timestamp,
    /// What the nodes offer then.
    pub offers: Vec<(usize, Offer)>,
}

/// A moment at which one node's offer may change, or with no node, any node's.
type Change = Reverse<(Timestamp, Option<usize>)>;

/// The first start from `earliest` on. `work` counts the questions put to nodes.
pub fn first_start(
    surveyor: &Surveyor,
    capable: &Survey,
    earliest: Timestamp,
    work: &mut u64,
) -> Option<Forecast> {
    let nodes: Vec<usize> = capable.nodes().collect();
    let mut changes = changes(surveyor, &nodes, earliest);
    *work += changes.len() as u64;
    let mut offers: Vec<Option<Offer>> = vec![None; nodes.len()];
    let mut tally = OfferTally::new(surveyor.job, []);
    let mut run = surveyor.run(earliest, surveyor.job.time);
    let mut stale = Vec::new();
    let mut are_all_stale = false;
    while let Some(&Reverse((start, _))) = changes.peek() {
        run.start = start;
        while let Some(&Reverse((_, slot))) = changes.peek().filter(|change| change.0.0 == start) {
            changes.pop();
            match slot {
                Some(slot) => stale.push(slot),
                None => (run, are_all_stale) = (surveyor.run(start, run.time), true),
            }
        }
        if surveyor.is_shut_out(&run) {
            continue;
        }
        if std::mem::take(&mut are_all_stale) {
            stale = (0..nodes.len()).collect();
        }
        let is_now = start == surveyor.candidate.cluster.now;
        let departed = if is_now { Departed::None } else { Departed::EndedBy(start) };
        for slot in stale.drain(..) {
            let new = surveyor.offer(nodes[slot], &run, departed).ok();
            tally.replace(nodes[slot], std::mem::replace(&mut offers[slot], new), new);
            *work += 1;
        }
        if tally.holds_job() {
            let offers = nodes.iter().zip(offers).filter_map(|(&node, offer)| Some((node, offer?)));
            return Some(Forecast { start, offers: offers.collect() });
        }
    }
    None
}

fn changes(surveyor: &Surveyor, nodes: &[usize], earliest: Timestamp) -> BinaryHeap<Change> {
    let candidate = surveyor.candidate;
    let cluster = candidate.cluster;
    // A job runs into a promise if it starts less than its own length before it.
    let reach = match surveyor.job.time {
        Limit::Seconds(seconds) => Duration::from_secs(seconds.saturating_sub(1)),
        Limit::Unlimited => Duration::MAX,
    };
    let edges = |start: Timestamp, end| [start.checked_sub(reach).unwrap_or(Timestamp::MIN), end];

    let mut anywhere = Vec::new();
    let others = candidate.newcomer.reservations.others().iter().map(|other| other.reservation);
    for reservation in others.chain(candidate.reservation) {
        let is_fixed = !reservation.flags.contains(ReservationFlags::TIME_FLOAT);
        let times = if reservation.period().is_some() { REPEATS } else { usize::from(is_fixed) };
        let first = next_window(reservation, cluster.now, earliest);
        let windows = std::iter::successors(Some(first), |last| {
            Some(next_window(reservation, cluster.now, last.end))
        });
        for window in windows.take(times) {
            anywhere.extend(edges(window.start, window.end));
            anywhere.extend(candidate.reservation.map(|_| window.start));
        }
    }
    anywhere.sort_unstable();
    anywhere.dedup();

    let of_node = |(slot, &node): (usize, &usize)| {
        let is_completing = cluster.node(node).status.flags.contains(Flags::COMPLETING);
        // A node that is kept whole for a job can be shared from the moment that job starts.
        let of_booking = move |booking: &Booking| {
            edges(booking.start, booking.end).into_iter().chain([booking.start])
        };
        (surveyor.bookings_on(node).flat_map(of_booking))
            .chain(
                cluster.jobs_on(node).iter().filter_map(|&job| end_of(cluster, cluster.job(job))),
            )
            .chain(is_completing.then(|| soon(cluster)))
            .map(move |moment| (moment, Some(slot)))
    };
    let changes = nodes
        .iter()
        .enumerate()
        .flat_map(of_node)
        .chain(anywhere.into_iter().map(|moment| (moment, None)));
    let ahead = changes.filter(|&(moment, _)| earliest < moment && moment < Timestamp::MAX);
    ahead.chain([(earliest, None)]).map(Reverse).collect()
}
