//! When time limits, and the ends of reservations and bookings, first leave room for a job.

use std::{cmp::Reverse, collections::BinaryHeap, time::Duration};

use jiff::Timestamp;

use super::{
    bookings::Booking,
    node_load::{Departed, departure, soon},
    offers::{Offer, OfferTally},
    reservation_windows::next_window,
    survey::{Run, Surveyor},
};
use crate::model::{Flags, NodeIndex, ReservationFlags, time::Limit};

/// How many times of a repeating reservation are looked past.
const REPEATS: usize = 16;

/// Looking through this many of a node's bookings costs as much as a question.
const BOOKINGS_PER_QUESTION: u64 = 8;

pub struct Forecast {
    pub start: Timestamp,
    /// What the nodes offer then. Some that the job would not choose may be missing.
    pub offers: Vec<(NodeIndex, Offer)>,
}

/// A moment at which one node's offer may change, or with no node, any node's.
type Change = Reverse<(Timestamp, Option<usize>)>;

/// The first start from `earliest` on. `capable` has the nodes' offers when empty, in the order in
/// which the job prefers them. `work` counts the questions put to nodes.
pub fn first_start(
    surveyor: &Surveyor,
    capable: &[(NodeIndex, Offer)],
    earliest: Timestamp,
    work: &mut u64,
) -> Option<Forecast> {
    let tally = OfferTally::new(surveyor.job, []);
    let largest = capable.iter().map(|&(_, offer)| offer).max();
    let mut answers = Answers { surveyor, capable, largest, offers: Vec::new(), tally, work };
    let mut run = surveyor.run(earliest, surveyor.job.time);
    let (mut stale, mut are_all_stale) = (Vec::new(), true);
    let mut changes = None;
    loop {
        if !surveyor.is_shut_out(&run) {
            match std::mem::take(&mut are_all_stale) {
                true => answers.ask_afresh(&run),
                false => stale.iter().for_each(|&slot| answers.ask_again(slot, &run)),
            }
            stale.clear();
            if answers.tally.holds_job() {
                return Some(Forecast { start: run.start, offers: answers.by_node().collect() });
            }
        }

        let changes = changes.get_or_insert_with(|| {
            let changes = changes_after(earliest, surveyor, capable);
            *answers.work += changes.len() as u64;
            changes
        });
        let &Reverse((start, _)) = changes.peek()?;
        run.start = start;
        while let Some(&Reverse((_, slot))) = changes.peek().filter(|change| change.0.0 == start) {
            changes.pop();
            match slot {
                Some(slot) => stale.push(slot),
                None => (run, are_all_stale) = (surveyor.run(start, run.time), true),
            }
        }
    }
}

/// What each capable node said when it was last asked.
struct Answers<'a> {
    surveyor: &'a Surveyor<'a>,
    capable: &'a [(NodeIndex, Offer)],
    /// The most that any of them offers when empty.
    largest: Option<Offer>,
    offers: Vec<Option<Offer>>,
    tally: OfferTally<'a>,
    work: &'a mut u64,
}

impl Answers<'_> {
    /// Stops once the job fits in offers as large as any can be, as it would choose no later node.
    fn ask_afresh(&mut self, run: &Run) {
        let mut of_largest = OfferTally::new(self.surveyor.job, []);
        self.offers.clear();
        for &(node, _) in self.capable {
            let offer = self.ask(node, run);
            self.offers.push(offer);
            if offer == self.largest {
                of_largest.replace(node, None, offer);
                if of_largest.holds_job() {
                    break;
                }
            }
        }
        self.tally = OfferTally::new(self.surveyor.job, self.by_node());
    }

    fn ask_again(&mut self, slot: usize, run: &Run) {
        let (node, _) = self.capable[slot];
        let new = self.ask(node, run);
        self.tally.replace(node, std::mem::replace(&mut self.offers[slot], new), new);
    }

    fn ask(&mut self, node: NodeIndex, run: &Run) -> Option<Offer> {
        let is_now = run.start == self.surveyor.candidate.cluster.now;
        let departed = if is_now { Departed::None } else { Departed::EndedBy(run.start) };
        *self.work += 1 + self.surveyor.bookings.on(node).len() as u64 / BOOKINGS_PER_QUESTION;
        self.surveyor.offer(node, run, departed).ok()
    }

    fn by_node(&self) -> impl Iterator<Item = (NodeIndex, Offer)> {
        let answers = self.capable.iter().zip(&self.offers);
        answers.filter_map(|(&(node, _), &offer)| Some((node, offer?)))
    }
}

fn changes_after(
    earliest: Timestamp,
    surveyor: &Surveyor,
    nodes: &[(NodeIndex, Offer)],
) -> BinaryHeap<Change> {
    let candidate = surveyor.candidate;
    let cluster = candidate.cluster;
    // A booking or reservation is in the way of any start that is less than a walltime before it.
    let reach = match surveyor.job.time {
        Limit::Seconds(seconds) => Duration::from_secs(seconds.saturating_sub(1)),
        Limit::Unlimited => Duration::MAX,
    };
    let edges = |start: Timestamp, end| [start.checked_sub(reach).unwrap_or(Timestamp::MIN), end];

    let mut anywhere = Vec::new();
    let others = candidate.access.reservations.others().iter().map(|other| other.reservation);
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

    let of_node = |(slot, &(node, _)): (usize, &(NodeIndex, Offer))| {
        let is_completing = cluster.node(node).status.flags.contains(Flags::COMPLETING);
        // A node that is kept whole for a job can be shared from the moment that job starts.
        let of_booking = move |booking: &Booking| {
            edges(booking.start, booking.end).into_iter().chain([booking.start])
        };
        (surveyor.bookings_on(node).flat_map(of_booking))
            .chain(
                cluster
                    .jobs_on(node)
                    .iter()
                    .filter_map(|&job| departure(cluster, cluster.job(job))),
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
    ahead.map(Reverse).collect()
}
