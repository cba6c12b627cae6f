//! Finding a waiting job its nodes and its start: each job in turn takes the first room there is.

use jiff::Timestamp;

use crate::{
    model::{Cluster, Flags, Job, JobIndex, NodeIndex, Partition, time::Limit},
    scheduler::{
        placement::{
            allocation::Allocation,
            bookings::{Amount, Booking, Bookings, Hold},
            candidate::Candidate,
            forecast::first_start,
            offers,
            survey::{Survey, Surveyor},
        },
        policy::priority::QueueRank,
        request::{Request, submitter::Submitter},
    },
};

/// How many questions one plan may put to nodes: some ten milliseconds' worth.
const MAX_WORK: u64 = 300_000;
/// Taking up a job costs about as much as this many questions.
const MIN_WORK: usize = 16;

pub struct Planner<'a> {
    cluster: &'a Cluster,
    pub bookings: Bookings,
    work: u64,
}

/// Where and when one job, or one task of an array, runs.
pub struct Slot {
    pub start: Timestamp,
    pub end: Timestamp,
    pub nodes: Vec<NodeIndex>,
    /// What it takes of each node.
    amount: Amount,
    /// It is backfill's own plan, and not one that was worked out here.
    pub is_shown: bool,
}

impl Slot {
    /// The plan that Slurm shows: for an array, that of any one of its tasks.
    pub fn shown(cluster: &Cluster, job: &Job) -> Option<Self> {
        let start = job.start_time.filter(|_| job.planned_nodes.len() > 0)?.max(cluster.now);
        let each = |total: Option<u64>| total.unwrap_or(0).div_ceil(job.planned_nodes.len());
        let asked = &job.requested;
        Some(Self {
            start,
            end: job.time_limit.unwrap_or(Limit::Unlimited).after(start),
            nodes: cluster.node_positions(&job.planned_nodes),
            amount: Amount {
                cpus: each(asked.cpus),
                mem_mib: each(asked.mem_mib),
                gpus: each(asked.gpu_count()),
            },
            is_shown: true,
        })
    }

    pub fn earlier(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).min_by_key(|slot| (slot.start, !slot.is_shown))
    }
}

impl<'a> Planner<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, bookings: Bookings::default(), work: 0 }
    }

    pub fn is_spent(&self) -> bool {
        self.work >= MAX_WORK
    }

    /// The first room for one of the job's tasks, after all that is booked so far.
    pub fn find(&mut self, job: JobIndex, partition: &Partition, from: Timestamp) -> Option<Slot> {
        let (cluster, record) = (self.cluster, self.cluster.job(job));
        let (request, owner) =
            (Request::of_pending(cluster, job), Submitter::owner_of(cluster, record));
        let reservation =
            cluster.reservations.iter().find(|it| Some(&it.name) == record.reservation.as_ref());
        let qos = record.qos.as_deref();
        let candidate = &Candidate {
            rank: QueueRank::LAST,
            ..Candidate::new(cluster, &owner, &request, partition, qos, reservation)
        };

        let surveyor = Surveyor { candidate, job: &candidate.job, bookings: &self.bookings };
        self.work += cluster.members(&partition.name).len().max(MIN_WORK) as u64;
        let mut capable = Some(surveyor.when_empty()).filter(Survey::fits)?.offers;
        // Among nodes of one weight, Slurm's choice shows in the job's plan or in the nodes' state.
        let planned = cluster.node_positions(&record.planned_nodes);
        let weight = |position: NodeIndex| {
            let node = cluster.node(position);
            let is_marked = node.status.flags.contains(Flags::PLANNED);
            (node.weight, planned.binary_search(&position).is_err(), !is_marked)
        };
        capable.sort_by_key(|&(node, _)| weight(node));
        let forecast = first_start(&surveyor, &capable, from, &mut self.work)?;
        let nodes = offers::choose(&candidate.job, &forecast.offers, weight);
        Some(Slot {
            start: forecast.start,
            end: candidate.job.time.after(forecast.start),
            amount: Allocation::new(candidate, &nodes).per_node(),
            nodes,
            is_shown: false,
        })
    }

    pub fn book(&mut self, job: JobIndex, rank: QueueRank, slot: Slot, hold: Hold) {
        let Slot { start, end, nodes, amount, .. } = slot;
        let booking = Booking { job, rank, start, end, amount, hold };
        nodes.into_iter().for_each(|node| self.bookings.add(node, booking));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::site;

    #[test]
    #[rustfmt::skip]
    fn a_job_is_planned_on_the_lightest_of_the_nodes_that_take_most_of_it() {
        let half = "CPUAlloc=4 AllocMem=1024 State=MIXED";
        for (nodes, job, expected) in [
            ("node a; node b; node c".to_owned(), "NumTasks=8", ["a"].as_slice()),
            ("node a Weight=2; node b Weight=2; node c Weight=1".to_owned(), "NumTasks=8", &["c"]),
            ("node a; node b State=IDLE+PLANNED; node c".to_owned(), "NumTasks=8", &["b"]),
            (format!("node a {half}; node b {half}; node c"), "NumTasks=8", &["c"]),
            (format!("node a {half}; node b; node c"), "NumTasks=12", &["b", "c"]),
            ("node a; node b; node c".to_owned(), "NumTasks=12 ReqNodeList=c", &["a", "c"]),
        ] {
            let cluster = site(&format!("{nodes}; pending 1 CPUs/Task=1 {job}"));
            let slot = Planner::new(&cluster).find(JobIndex(0), cluster.partition("main").unwrap(), cluster.now);
            let mut names = Vec::from_iter(slot.unwrap().nodes.iter().map(|&node| &*cluster.node(node).name));
            names.sort_unstable();
            assert_eq!(names, expected, "{nodes}; {job}");
        }
    }
}
