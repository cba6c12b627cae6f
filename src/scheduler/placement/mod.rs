//! Where a candidate's job would go. Each part is worked out when a rule first asks for it.

pub mod allocation;
pub mod availability;
pub mod bookings;
pub mod candidate;
pub mod charge;
pub mod cpu_caps;
pub mod forecast;
mod free_resources;
pub mod gpu_supply;
pub mod in_the_way;
pub mod node_load;
pub mod offers;
mod preempting;
pub mod reservation_windows;
pub mod shared;
pub mod survey;

use std::{cmp::Reverse, collections::BTreeMap, rc::Rc};

use jiff::Timestamp;

use self::{
    allocation::Allocation,
    bookings::Bookings,
    candidate::Candidate,
    node_load::Departed,
    offers::Offer,
    preempting::Preemption,
    reservation_windows::next_window,
    shared::Surveys,
    survey::{Survey, Surveyor},
};
use super::verdict::TimeBound;
use crate::model::{Flags, JobIndex, NodeIndex, time::Limit};

pub struct Placement<'a> {
    pub candidate: &'a Candidate<'a>,
    pub surveyor: Surveyor<'a>,
    surveys: Rc<Surveys>,
}

impl<'a> Placement<'a> {
    pub fn new(candidate: &'a Candidate<'a>, bookings: &'a Bookings, surveys: Rc<Surveys>) -> Self {
        let surveyor = Surveyor { candidate, job: &candidate.job, bookings };
        Self { candidate, surveyor, surveys }
    }

    /// The partition with no jobs and every node up.
    pub fn when_empty(&self) -> &Survey {
        self.surveys.empty.get_or_init(|| self.surveyor.when_empty())
    }

    /// The nodes that suit the job, as they are now.
    pub fn now(&self) -> &Survey {
        self.surveys.now.get_or_init(|| {
            self.surveyor.now(self.when_empty(), self.candidate.job.time, Departed::None)
        })
    }

    /// The nodes on which the job could start now, if need be by preempting.
    pub fn available(&self) -> Option<&Survey> {
        match self.preemption() {
            Some(preemption) => Some(&preemption.survey),
            None => Some(self.now()).filter(|now| now.fits()),
        }
    }

    /// When the nodes first have room, from `earliest` on, if the waiting jobs keep to `schedule`.
    pub fn first_start(&self, schedule: &Bookings, earliest: Timestamp) -> Option<Timestamp> {
        let surveyor = Surveyor { bookings: schedule, ..self.surveyor };
        let mut known = self.surveys.first_starts.borrow_mut();
        *known.entry(earliest).or_insert_with(|| self.forecast(&surveyor, earliest))
    }

    /// When backfill's plans first leave it room.
    pub fn first_start_by_plan(&self) -> Option<Timestamp> {
        self.forecast(&self.surveyor, self.candidate.cluster.now)
    }

    fn forecast(&self, surveyor: &Surveyor, earliest: Timestamp) -> Option<Timestamp> {
        let forecast = forecast::first_start(surveyor, &self.when_empty().offers, earliest, &mut 0);
        forecast.map(|forecast| forecast.start)
    }

    /// The jobs that it would preempt.
    pub fn victims(&self) -> &[JobIndex] {
        self.preemption().map_or(&[], |preemption| &preemption.victims)
    }

    fn preemption(&self) -> Option<&Preemption> {
        let make_room = || {
            let is_needed = self.when_empty().fits() && !self.now().fits();
            is_needed.then(|| preempting::make_room(&self.surveyor, self.when_empty()))?
        };
        self.surveys.preemption.get_or_init(make_room).as_ref()
    }

    /// What the job would be given on the fewest of the surveyed nodes.
    pub fn allocation(&self, survey: &Survey) -> Allocation<'a> {
        let cluster = self.candidate.cluster;
        let nodes =
            offers::choose(&self.candidate.job, &survey.offers, |node| cluster.node(node).weight);
        Allocation::new(self.candidate, &nodes)
    }

    /// What the job would be given on each kind of node that it could have. Slurm's choice among
    /// nodes of one weight cannot be foretold.
    pub fn allocations(&self, survey: &Survey) -> Vec<Allocation<'a>> {
        let Candidate { cluster, job, .. } = self.candidate;
        let weight = |node| cluster.node(node).weight;
        let fewest = offers::choose(job, &survey.offers, weight);
        let heaviest = fewest.iter().copied().map(weight).max();
        let fewest_offers = Vec::from_iter(fewest.iter().filter_map(|&node| survey.offer_of(node)));
        let is_required = |node| job.required.binary_search(&node).is_ok();
        let (required, mut optional): (Vec<_>, Vec<_>) =
            survey.offers.iter().copied().partition(|&(node, _)| is_required(node));
        optional.retain(|&(node, _)| Some(weight(node)) <= heaviest);
        let kind = |node| {
            let node = cluster.node(node);
            (node.cpus_effective, node.threads_per_core, node.mem_total_mib, node.gres.as_deref())
        };
        let mut kinds: BTreeMap<_, Vec<(NodeIndex, Offer)>> = BTreeMap::new();
        for &(node, offer) in &optional {
            kinds.entry(kind(node)).or_insert_with(|| required.clone()).push((node, offer));
        }
        let on_each_kind =
            kinds.values().filter_map(|kind| offers::choose_from(job, kind, &fewest_offers));
        // Where no one kind has enough nodes, a mix of kinds costs the least or the most.
        let count = fewest.len();
        let smallest_and_largest = (kinds.len() > 1 && count > 1).then(|| {
            let eligible = [required, optional].concat();
            [
                offers::choose_by(job, &eligible, kind),
                offers::choose_by(job, &eligible, |node| Reverse(kind(node))),
            ]
        });
        let mixed = smallest_and_largest.into_iter().flatten().flatten();
        let mixed = mixed.filter(|it| it.len() == count);
        let widest = offers::choose_smallest(job, &survey.offers)
            .filter(|nodes| nodes.len() as u64 > job.min_nodes);
        let choices = [fewest].into_iter().chain(on_each_kind).chain(mixed).chain(widest);
        choices.flat_map(|nodes| Allocation::layouts(self.candidate, &nodes)).collect()
    }

    /// Slurm adds nodes beyond `--nodelist` only when the listed ones cannot hold the job.
    pub fn nodes_it_may_get(&self, available: &Survey) -> Vec<NodeIndex> {
        let is_required = |node| self.candidate.job.required.binary_search(&node).is_ok();
        let needs_others = !self.surveyor.fits_on(available, is_required);
        available.nodes().filter(|&node| needs_others || is_required(node)).collect()
    }

    /// Whether the nodes that are ready are not enough.
    pub fn needs_boot(&self, available: &Survey) -> bool {
        let constraint = self.candidate.request.constraint.as_ref();
        !self.surveyor.fits_on(available, |node| {
            let node = self.candidate.cluster.node(node);
            // Slurm reboots a node to switch a feature on.
            !node.status.flags.intersects(Flags::POWERED_DOWN | Flags::POWERING_UP)
                && constraint.is_none_or(|wanted| wanted.matches(&node.features))
        })
    }

    /// The longest that the job could run on the nodes of its `available`, and what ends that time.
    pub fn longest(&self, available: &Survey) -> (Limit, Option<TimeBound>) {
        let candidate = self.candidate;
        let now = candidate.cluster.now;
        let mut bounds: Vec<(Timestamp, TimeBound)> = Vec::new();
        for other in candidate.access.reservations.others() {
            let (name, start) =
                (other.reservation.name.clone(), next_window(other.reservation, now, now).start);
            let is_maintenance = other.reservation.is_maintenance();
            if available.nodes().any(|node| other.holds(node)) {
                bounds.push((
                    start,
                    if is_maintenance {
                        TimeBound::Maintenance(name)
                    } else {
                        TimeBound::Reservation(name)
                    },
                ));
            }
        }
        let bookings = available.nodes().flat_map(|node| self.surveyor.bookings_on(node));
        bounds.extend(bookings.map(|booking| (booking.start, TimeBound::Job(booking.job))));

        let own = candidate.reservation.and_then(|own| candidate.cluster.kill_time(own));
        let own = own.map(|end| (Limit::between(now, end), Some(TimeBound::OwnReservation)));
        let last = own
            .filter(|bound| bound.0 < candidate.max_time())
            .unwrap_or((candidate.max_time(), None));
        let ahead = bounds.into_iter().filter(|(start, _)| *start > now);
        let mut bounds: Vec<_> =
            ahead.map(|(start, bound)| (Limit::between(now, start), Some(bound))).collect();
        bounds.retain(|bound| bound.0 < last.0);
        bounds.sort_by_key(|bound| bound.0);
        bounds.dedup_by_key(|bound| bound.0);
        bounds.push(last);

        // Nothing changes between two bounds, so the answer is one of them.
        let departed = self
            .preemption()
            .map_or(Departed::None, |found| Departed::Preempted(&found.preemptable));
        let passed =
            bounds.partition_point(|&(time, _)| self.surveyor.fits_now(available, time, departed));
        bounds.swap_remove(passed.saturating_sub(1))
    }
}
