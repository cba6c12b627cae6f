//! Asking nodes how much of a job they can take.

use jiff::Timestamp;

use super::{
    bookings::{self, Amount, Booking, Bookings, Hold},
    candidate::Candidate,
    free_resources::FreeResources,
    node_load::{Departed, NodeLoad},
    offers::{Offer, OfferTally},
    reservation_windows::Other,
};
use crate::{
    model::NodeIndex,
    model::{Flags, time::Limit},
    scheduler::{
        obstacle::{NodeRejection, Shortfall},
        request::resolved::ResolvedRequest,
    },
};

const NODES_BETWEEN_CHECKS: usize = 64;

/// Nodes, parted by whether they can take some of the job. Both lists are in order of position.
#[derive(Clone, Default)]
pub struct Survey {
    pub offers: Vec<(NodeIndex, Offer)>,
    pub rejections: Vec<(NodeIndex, NodeRejection)>,
    /// `None` if the job fits.
    pub shortfall: Option<Shortfall>,
}

impl Survey {
    pub fn nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.offers.iter().map(|&(node, _)| node)
    }

    pub fn offer_of(&self, node: NodeIndex) -> Option<(NodeIndex, Offer)> {
        let at = self.offers.binary_search_by_key(&node, |&(other, _)| other).ok()?;
        Some(self.offers[at])
    }

    pub fn fits(&self) -> bool {
        self.shortfall.is_none()
    }
}

#[derive(Clone, Copy)]
pub struct Surveyor<'a> {
    pub candidate: &'a Candidate<'a>,
    /// The candidate's own, unless a rule asks what a slightly different job would find.
    pub job: &'a ResolvedRequest,
    pub bookings: &'a Bookings,
}

/// A start and a length of time, with the reservations that a job would then run into.
pub struct Run<'a> {
    pub start: Timestamp,
    pub time: Limit,
    reservations: Vec<&'a Other<'a>>,
}

impl<'a> Surveyor<'a> {
    pub fn run(&self, start: Timestamp, time: Limit) -> Run<'a> {
        Run {
            start,
            time,
            reservations: self.candidate.access.reservations.in_the_way(start, time),
        }
    }

    /// The partition with no jobs, every node up, and nothing promised to anyone else.
    pub fn when_empty(&self) -> Survey {
        let Candidate { cluster, partition, reservation, .. } = self.candidate;
        let names_nodes =
            reservation.is_some() || !(self.job.excluded.is_empty() && self.job.allowed.is_empty());
        // Neighbouring nodes with the same hardware offer the same when empty, so only the first is
        // asked, unless the job tells nodes apart by name.
        let longest_run = if names_nodes { 1 } else { usize::MAX };
        let runs = cluster.members_by_build(&partition.name).flat_map(|it| it.chunks(longest_run));
        self.survey_runs(runs, |node| self.offer_when_empty(node))
    }

    /// Those of the `capable` nodes that could take some of the job now, and keep it for `time`.
    pub fn now(&self, capable: &Survey, time: Limit, departed: Departed) -> Survey {
        let run = self.run(self.candidate.cluster.now, time);
        self.survey(capable.nodes(), |node| self.offer(node, &run, departed))
    }

    /// The verdict of [`Self::now`], from only as many nodes as it takes.
    pub fn fits_now(&self, capable: &Survey, time: Limit, departed: Departed) -> bool {
        let run = self.run(self.candidate.cluster.now, time);
        if self.is_shut_out(&run) {
            return false;
        }
        let mut tally = OfferTally::new(self.job, []);
        capable.offers.chunks(NODES_BETWEEN_CHECKS).any(|nodes| {
            for &(node, _) in nodes {
                tally.replace(node, None, self.offer(node, &run, departed).ok());
            }
            tally.holds_job()
        })
    }

    /// What a node that suits the job when empty offers for this run.
    pub fn offer(
        &self,
        node: NodeIndex,
        run: &Run,
        departed: Departed,
    ) -> Result<Offer, NodeRejection> {
        let Self { candidate, job, .. } = *self;
        let is_now = run.start == candidate.cluster.now;
        let load = NodeLoad::new(candidate.cluster, node, departed);
        let unreserved = candidate.access.admission(&load, &run.reservations, is_now)?;
        if !candidate.access.reservations.is_open_at(run.start) {
            return Err(NodeRejection::OutsideReservation);
        }
        let overlapping: Vec<&Booking> = self
            .bookings_on(node)
            .filter(|booking| run.meets(booking) && !(is_now && booking.hold == Hold::None))
            .collect();
        // A node that lacks room anyway is counted under what it lacks.
        let offer = |booked| FreeResources { candidate, job, load, unreserved, booked }.offer();
        let unbooked = offer(Amount::default())?;
        match overlapping.as_slice() {
            [] => Ok(unbooked),
            some if job.is_whole_node()
                || some.iter().any(|booking| booking.takes_whole_node(run.start)) =>
            {
                Err(NodeRejection::Planned)
            }
            some => offer(bookings::peak(some, run.start)).map_err(|_| NodeRejection::Planned),
        }
    }

    /// Whether a reservation leaves too few nodes in the whole cluster, so that none need be asked.
    pub fn is_shut_out(&self, run: &Run) -> bool {
        let all = self.candidate.cluster.nodes.loaded().map_or(0, Vec::len);
        let leaves_too_few =
            |other: &Other| ((all - other.nodes.len()) as u64) < self.job.min_nodes;
        run.reservations.iter().any(|other| other.takes_whole_nodes && leaves_too_few(other))
    }

    /// The node's bookings for jobs that are ahead of this one.
    pub fn bookings_on(&self, node: NodeIndex) -> impl Iterator<Item = &'a Booking> + use<'a> {
        let candidate = self.candidate;
        self.bookings
            .on(node)
            .iter()
            .filter(move |booking| candidate.is_behind(booking.job, booking.rank))
    }

    /// Whether the job fits on those of the surveyed nodes that `is_kept`.
    pub fn fits_on(&self, survey: &Survey, is_kept: impl Fn(NodeIndex) -> bool) -> bool {
        OfferTally::new(self.job, survey.offers.iter().copied().filter(|&(node, _)| is_kept(node)))
            .holds_job()
    }

    fn offer_when_empty(&self, position: NodeIndex) -> Result<Offer, NodeRejection> {
        let Self { candidate, job, .. } = *self;
        let (request, node) = (candidate.request, candidate.cluster.node(position));
        let is_among = |nodes: &[NodeIndex]| nodes.binary_search(&position).is_ok();
        let is_external = node.status.flags.contains(Flags::EXTERNAL);
        if is_among(&job.excluded)
            || !(job.allowed.is_empty() || is_among(&job.allowed))
            || is_external
        {
            return Err(NodeRejection::Excluded);
        }
        if request
            .constraint
            .as_ref()
            .is_some_and(|wanted| !wanted.matches(&node.available_features))
        {
            return Err(NodeRejection::Features);
        }
        if node.tmp_disk_mib.is_some_and(|mib| mib < request.tmp_disk_mib) {
            return Err(NodeRejection::TmpDisk);
        }
        let threads = node.threads_per_core.map_or_else(|| node.cpus_on_core(), u64::from);
        if request.threads_per_core.is_some_and(|asked| asked > threads) {
            return Err(NodeRejection::Threads);
        }
        let load = NodeLoad::new(candidate.cluster, position, Departed::All);
        let unreserved = candidate.access.reservations.leave(&load, &[], false)?;
        FreeResources { candidate, job, load, unreserved, booked: Amount::default() }.offer()
    }

    pub fn survey(
        &self,
        nodes: impl Iterator<Item = NodeIndex>,
        offer: impl Fn(NodeIndex) -> Result<Offer, NodeRejection>,
    ) -> Survey {
        self.survey_runs(nodes.map(|node| [node]), offer)
    }

    /// Asks only the first node of each run.
    fn survey_runs(
        &self,
        runs: impl Iterator<Item = impl AsRef<[NodeIndex]>>,
        offer: impl Fn(NodeIndex) -> Result<Offer, NodeRejection>,
    ) -> Survey {
        let mut survey = Survey::default();
        for run in runs {
            let nodes = run.as_ref();
            match offer(nodes[0]) {
                Ok(offer) => survey.offers.extend(nodes.iter().map(|&node| (node, offer))),
                Err(why) => survey.rejections.extend(nodes.iter().map(|&node| (node, why))),
            }
        }
        survey.shortfall = OfferTally::of_runs(self.job, &survey.offers).shortfall();
        if let Some(Shortfall::Required { node, rejection }) = &mut survey.shortfall {
            *rejection =
                survey.rejections.iter().find(|(other, _)| other == node).map(|&(_, why)| why);
        }
        survey
    }
}

impl Run<'_> {
    pub fn meets(&self, booking: &Booking) -> bool {
        self.start < booking.end && Limit::between(self.start, booking.start) < self.time
    }

    pub fn reservations(&self) -> &[&Other<'_>] {
        &self.reservations
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{
        Gres, Memory, Request,
        testing::{Ask, NOTHING, names, site},
    };

    /// Each row has a job that `b` cannot take, though its neighbours `a` and `c` can.
    #[test]
    #[rustfmt::skip]
    fn a_node_answers_only_for_those_that_are_built_like_it() {
        let rows: &[(&str, &str, Ask)] = &[
            ("", "CPUTot=4", |job| job.cpus_per_task = Some(8)),
            ("", "CPUEfctv=6", |job| job.cpus_per_task = Some(8)),
            ("", "RealMemory=4096", |job| job.memory = Some(Memory::PerNode(8192))),
            ("", "MemSpecLimit=4096", |job| job.memory = Some(Memory::PerNode(32768))),
            ("TmpDisk=100", "TmpDisk=10", |job| job.tmp_disk_mib = 50),
            ("ThreadsPerCore=2", "ThreadsPerCore=1", |job| job.threads_per_core = Some(2)),
            ("Sockets=2 CoresPerSocket=4", "Sockets=1 CoresPerSocket=8",
             |job| (job.tasks_per_socket, job.tasks_per_node) = (Some(1), Some(2))),
            ("AvailableFeatures=ib", "AvailableFeatures=eth", |job| job.constraint = "ib".parse().ok()),
            ("Gres=fpga:2", "Gres=fpga:1", |job| job.gres = vec![Gres { name: "fpga".into(), kind: None, count: 2 }]),
            ("Gres=gpu:2", "Gres=gpu:1", |job| job.gres = vec![Gres::gpus(None, 2)]),
            ("Gres=gpu:1", "Gres=gpu:1 RestrictedCoresPerGPU=2(0-1)", |job| job.cpus_per_task = Some(8)),
            ("", "State=IDLE+EXTERNAL", NOTHING),
            ("", "", |job| job.exclude = "b".parse().unwrap()),
            ("", "", |job| (job.nodelist, job.nodes) = ("a,c".parse().unwrap(), Some(1..=1))),
            ("", "; reservation r Nodes=a,c", |job| job.reservations = names("r")),
        ];
        for &(usual, odd, ask) in rows {
            let cluster = site(&format!("node a {usual}; node c {usual}; node b {odd}"));
            let (submitter, mut request) = (Default::default(), Request::default());
            ask(&mut request);
            let (partition, reservation) = (cluster.partition("main").unwrap(), cluster.reservations.iter().next());
            let candidate = Candidate::new(&cluster, &submitter, &request, partition, None, reservation);
            let surveyor = Surveyor { candidate: &candidate, job: &candidate.job, bookings: &Bookings::default() };
            assert_eq!(Vec::from_iter(surveyor.when_empty().nodes()), [0, 2].map(NodeIndex), "{usual} / {odd}");
        }
    }
}
