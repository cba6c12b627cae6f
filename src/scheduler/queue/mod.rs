//! The jobs that wait for nodes, and the nodes and times that they will get.
//!
//! Backfill shows its plan for some of them. For the rest, and for every later task of an array,
//! this works one out in the same way: each job in turn takes the first room that it finds.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{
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
};
use crate::model::{Cluster, Job, JobIndex, JobState, NameList, NodeIndex, QosFlags, time::Limit};

/// How many questions planning may put to nodes: some tens of milliseconds' worth.
const MAX_WORK: u64 = 300_000;

pub struct Queue<'a> {
    /// In the order in which Slurm tries them.
    waiting: Vec<Waiting>,
    pub bookings: Bookings,
    /// The distinct sets of partitions that nodes are in.
    memberships: HashSet<&'a NameList>,
    /// The distinct lists of partitions that the jobs wait in.
    lists: Vec<&'a NameList>,
}

pub struct Waiting {
    pub job: JobIndex,
    pub rank: QueueRank,
    /// The position of its partitions among the queue's lists.
    list: usize,
    /// Neither backfill nor this has a plan for it, as the work ran out first.
    pub is_unexamined: bool,
}

impl<'a> Queue<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let queued = cluster.indexed_jobs().filter(|(_, job)| job.state == JobState::Queued);
        let (mut lists, mut positions) = (Vec::new(), HashMap::default());
        let waiting = queued.filter_map(|(position, job)| {
            let list = *positions.entry(&job.partitions).or_insert_with(|| {
                lists.push(&job.partitions);
                lists.len() - 1
            });
            let rank =
                cluster.partitions_of(job).map(|partition| QueueRank::of_job(job, partition)).max();
            let rank = rank.or_else(|| planned_start(cluster, job).map(|_| QueueRank::FIRST))?;
            Some(Waiting { job: position, rank, list, is_unexamined: false })
        });
        let mut waiting: Vec<Waiting> = waiting.collect();
        waiting.sort_by_key(|waiting| Reverse(waiting.rank));

        let mut planner = Planner { cluster, bookings: Bookings::default(), work: 0 };
        for waiting in &mut waiting {
            waiting.is_unexamined = !planner.plan(waiting);
        }
        let memberships = cluster.nodes.iter().map(|node| &node.partitions).collect();
        Self { waiting, bookings: planner.bookings, memberships, lists }
    }

    /// The jobs that are tried before the candidate, wherever they want to run.
    pub fn ahead_of(&self, candidate: &Candidate) -> impl Iterator<Item = &Waiting> {
        self.waiting.iter().filter(|waiting| candidate.is_behind(waiting.job, waiting.rank))
    }

    /// Those of them that could run on some node of its partition.
    pub fn rivals_of(&self, candidate: &Candidate) -> Vec<&Waiting> {
        let own = &*candidate.partition.name;
        let sharing = self.memberships.iter().filter(|names| names.contains(own));
        let overlapping: HashSet<&str> =
            sharing.flat_map(|names| names.iter()).chain([own]).collect();
        let overlaps = |list: &&NameList| list.iter().any(|name| overlapping.contains(name));
        let by_list: Vec<bool> = self.lists.iter().map(overlaps).collect();
        let nearby = self.waiting.iter().filter(|waiting| by_list[waiting.list]);
        nearby.filter(|waiting| candidate.is_behind(waiting.job, waiting.rank)).collect()
    }
}

fn planned_start(cluster: &Cluster, job: &Job) -> Option<Timestamp> {
    job.start_time.filter(|_| job.planned_nodes.len() > 0).map(|start| start.max(cluster.now))
}

/// Backfill's plan for a job.
fn shown_slot(cluster: &Cluster, job: &Job) -> Option<Slot> {
    let start = planned_start(cluster, job)?;
    let each = |total: Option<u64>| total.unwrap_or(0).div_ceil(job.planned_nodes.len());
    let asked = &job.requested;
    Some(Slot {
        start,
        time: job.time_limit.unwrap_or(Limit::Unlimited),
        nodes: cluster.node_positions(&job.planned_nodes),
        amount: Amount {
            cpus: each(asked.cpus),
            mem_mib: each(asked.mem_mib),
            gpus: each(asked.gpu_count()),
        },
        hold: if job.count().unwrap_or(1) == 1 {
            Hold::WholeNode
        } else {
            Hold::WholeNodeUntilStart
        },
    })
}

struct Planner<'a> {
    cluster: &'a Cluster,
    bookings: Bookings,
    work: u64,
}

/// Where and when one job, or one task of an array, runs.
struct Slot {
    start: Timestamp,
    time: Limit,
    nodes: Vec<NodeIndex>,
    amount: Amount,
    hold: Hold,
}

impl Planner<'_> {
    /// Books the job's nodes. Returns whether there is a plan, or it is known that there is none.
    fn plan(&mut self, waiting: &Waiting) -> bool {
        let (cluster, job) = (self.cluster, self.cluster.job(waiting.job));
        let tasks = job.count().unwrap_or(1);
        let mut shown = shown_slot(cluster, job);
        if (tasks == 1 && shown.is_some()) || self.work >= MAX_WORK {
            return shown.map(|slot| self.book(waiting, slot)).is_some();
        }

        let (request, owner) =
            (Request::of_pending(cluster, waiting.job), Submitter::owner_of(cluster, job));
        let reservation =
            cluster.reservations.iter().find(|named| Some(&named.name) == job.reservation.as_ref());
        let candidate = |partition| Candidate {
            // It comes after all that are booked so far, its own earlier tasks among them.
            rank: QueueRank::LAST,
            ..Candidate::new(cluster, &owner, &request, partition, job.qos.as_deref(), reservation)
        };
        let candidates: Vec<Candidate> = cluster.partitions_of(job).map(candidate).collect();
        let mut earliest = cluster.now;
        for _ in 0..tasks {
            let slots =
                candidates.iter().filter_map(|candidate| self.find_slot(candidate, earliest));
            let found = slots.min_by_key(|slot| slot.start);
            // What an array shows may be the plan for any of its tasks.
            let slots = found.into_iter().chain(shown.take());
            let Some(slot) = slots.min_by_key(|slot| slot.start) else { break };
            earliest = slot.start;
            self.book(waiting, slot);
            if self.work >= MAX_WORK {
                break;
            }
        }
        true
    }

    fn find_slot(&mut self, candidate: &Candidate, earliest: Timestamp) -> Option<Slot> {
        let cluster = self.cluster;
        let surveyor = Surveyor { candidate, job: &candidate.job, bookings: &self.bookings };
        self.work += cluster.members(&candidate.partition.name).len() as u64;
        let mut capable = Some(surveyor.when_empty()).filter(Survey::fits)?.offers;
        let planned = candidate.request.pending_job.map(|job| &cluster.job(job).planned_nodes);
        let planned = planned.map(|nodes| cluster.node_positions(nodes)).unwrap_or_default();
        let weight =
            |node: NodeIndex| (cluster.node(node).weight, planned.binary_search(&node).is_err());
        capable.sort_by_key(|&(node, _)| weight(node));
        let forecast = first_start(&surveyor, &capable, earliest, &mut self.work)?;
        let nodes = offers::choose(&candidate.job, &forecast.offers, weight);

        let window = Limit::Seconds(candidate.config.backfill.window_minutes.saturating_mul(60));
        let is_kept = Limit::between(cluster.now, forecast.start) < window
            && !candidate.qos_has(QosFlags::NoReserve);
        Some(Slot {
            start: forecast.start,
            time: candidate.job.time,
            amount: Allocation::new(candidate, &nodes).per_node(),
            nodes,
            hold: if is_kept { Hold::WholeNodeUntilStart } else { Hold::None },
        })
    }

    fn book(&mut self, waiting: &Waiting, Slot { start, time, nodes, amount, hold }: Slot) {
        let booking = Booking {
            job: waiting.job,
            rank: waiting.rank,
            start,
            end: time.after(start),
            amount,
            hold,
        };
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
            (format!("node a {half}; node b {half}; node c"), "NumTasks=8", &["c"]),
            (format!("node a {half}; node b; node c"), "NumTasks=12", &["b", "c"]),
            ("node a; node b; node c".to_owned(), "NumTasks=12 ReqNodeList=c", &["a", "c"]),
        ] {
            let cluster = site(&format!("{nodes}; pending 1 CPUs/Task=1 {job}"));
            let bookings = Queue::new(&cluster).bookings;
            let booked = (0..3).map(NodeIndex).filter(|&node| !bookings.on(node).is_empty());
            assert_eq!(Vec::from_iter(booked.map(|node| &*cluster.node(node).name)), expected, "{nodes}; {job}");
        }
    }
}
