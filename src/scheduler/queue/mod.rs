//! The jobs that wait: their order, how far each scheduler gets, and which nodes are kept for them.
//!
//! [`pass`] goes over the queue once with Slurm's own counters, and decides what can start now.
//! [`schedule`] and [`backlog`] are worked out only when an estimate is wanted.

mod backlog;
mod caps;
mod limit_backlog;
mod pass;
mod planner;
mod reach;
mod schedule;
mod table;
mod turn;

use std::{cell::OnceCell, cmp::Reverse};

use foldhash::{HashMap, HashSet};

pub use self::turn::{awaits_repair, is_fresh};
use self::{backlog::Backlog, pass::Findings, reach::Reach, schedule::Schedule, turn::Turn};
use super::{
    placement::{bookings::Bookings, candidate::Candidate},
    policy::priority::QueueRank,
};
use crate::model::{Cluster, JobIndex, JobState, NameList};

pub struct Queue<'a> {
    cluster: &'a Cluster,
    /// In the order in which Slurm tries them.
    waiting: Vec<Waiting>,
    turns: Vec<Turn<'a>>,
    findings: Findings,
    /// Backfill's plans, and the room of the jobs that are about to start.
    pub bookings: Bookings,
    schedule: OnceCell<Schedule>,
    backlog: OnceCell<Backlog>,
    /// The distinct sets of partitions that nodes are in.
    memberships: HashSet<&'a NameList>,
    /// The distinct lists of partitions that the jobs wait in.
    lists: Vec<&'a NameList>,
}

/// A job that waits only for nodes.
pub struct Waiting {
    pub job: JobIndex,
    /// The highest that it has in any of its partitions.
    pub rank: QueueRank,
    /// The position of its partitions among the queue's lists.
    list: usize,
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
            let is_planned = job.start_time.is_some() && job.planned_nodes.len() > 0;
            let rank = rank.or(is_planned.then_some(QueueRank::FIRST))?;
            Some(Waiting { job: position, rank, list })
        });
        let mut waiting: Vec<Waiting> = waiting.collect();
        waiting.sort_by_key(|waiting| Reverse(waiting.rank));

        let mut turns = turn::all(cluster);
        let (bookings, findings) = pass::run(cluster, &mut turns);
        let memberships = cluster.nodes.iter().map(|node| &node.partitions).collect();
        let (schedule, backlog) = Default::default();
        Self { cluster, waiting, turns, findings, bookings, schedule, backlog, memberships, lists }
    }

    /// The jobs that are tried before the candidate, and could run on some node of its partition.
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

    pub fn reach<'c>(&'c self, candidate: &'c Candidate<'c>) -> Reach<'c> {
        Reach { candidate, turns: &self.turns, findings: &self.findings }
    }

    /// Whether some job is ahead of the candidate at its lowest rank, but not at its highest.
    pub fn leaves_place_open(&self, candidate: &Candidate) -> bool {
        let first_below = self.turns.partition_point(|turn| turn.rank > candidate.best_rank);
        self.turns.get(first_below).is_some_and(|turn| turn.rank > candidate.rank)
    }

    /// Whether the job may start now or have a plan, though none is booked for it.
    pub fn is_unexamined(&self, job: JobIndex) -> bool {
        self.findings.unexamined.contains(&job)
    }

    pub fn schedule(&self) -> &Schedule {
        self.schedule.get_or_init(|| Schedule::new(self.cluster, self.in_order()))
    }

    pub fn backlog(&self) -> &Backlog {
        self.backlog.get_or_init(|| Backlog::new(self.cluster, self.in_order()))
    }

    fn in_order(&self) -> impl Iterator<Item = (JobIndex, QueueRank)> {
        self.waiting.iter().map(|waiting| (waiting.job, waiting.rank))
    }
}
