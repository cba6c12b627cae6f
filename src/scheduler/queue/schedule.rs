//! When the waiting jobs are expected to start, if every job runs to its time limit.
//!
//! This differs from backfill's plan, which decides what starts now. It takes in the jobs that
//! backfill passes over, and lets small jobs share a node, as they will once they have started.

use std::hash::Hash;

use foldhash::HashMap;
use jiff::Timestamp;

use super::{
    planner::{Planner, Slot},
    turn::runnable_tasks,
};
use crate::{
    model::{Cluster, Job, JobIndex, time::Limit},
    scheduler::{
        placement::bookings::{Bookings, Hold},
        policy::priority::QueueRank,
    },
};

pub struct Schedule {
    pub bookings: Bookings,
    /// When the last task of a job starts, or `None` if it never finds room. Jobs are missing
    /// where the work ran out.
    starts: HashMap<JobIndex, Option<Timestamp>>,
}

impl Schedule {
    /// `jobs` are in the queue's order.
    pub fn new(cluster: &Cluster, jobs: impl Iterator<Item = (JobIndex, QueueRank)>) -> Self {
        let (mut planner, mut starts) = (Planner::new(cluster), HashMap::default());
        let window = cluster.settings().backfill.window();
        // Like jobs start in order, so what Slurm shows for one holds back those after it.
        let mut last_of_kind = HashMap::default();
        'jobs: for (job, rank) in jobs {
            let record = cluster.job(job);
            let (tasks, mut last) = (runnable_tasks(record), None);
            let mut shown = Slot::shown(cluster, record);
            if planner.is_spent() && shown.is_none() {
                continue;
            }
            let mut from = cluster.now;
            let from = kind_of(record)
                .map_or(&mut from, |it| last_of_kind.entry(it).or_insert(cluster.now));
            // Slurm's own estimates keep whole nodes for the plans that it shows.
            if let Some(slot) = shown.take_if(|_| tasks == 1) {
                *from = slot.start;
                starts.insert(job, Some(slot.start));
                planner.book(job, rank, slot, Hold::WholeNode);
                continue;
            }
            for _ in 0..tasks {
                if planner.is_spent() {
                    if let Some(slot) = shown {
                        planner.book(job, rank, slot, Hold::WholeNodeUntilStart);
                    }
                    continue 'jobs;
                }
                let found = cluster.partitions_of(record).map(|it| planner.find(job, it, *from));
                let Some(slot) = found.fold(shown.take(), Slot::earlier) else { break };
                let is_kept = Limit::between(cluster.now, slot.start) < window;
                (*from, last) = (slot.start, Some(slot.start));
                planner.book(
                    job,
                    rank,
                    slot,
                    if is_kept { Hold::WholeNodeUntilStart } else { Hold::None },
                );
            }
            starts.insert(job, last);
        }
        Self { bookings: planner.bookings, starts }
    }

    pub fn covers(&self, job: JobIndex) -> bool {
        self.starts.contains_key(&job)
    }

    pub fn start_of(&self, job: JobIndex) -> Option<Timestamp> {
        *self.starts.get(&job)?
    }
}

/// What the jobs of one sweep have in common; `None` for a job that names nodes.
fn kind_of(job: &Job) -> Option<impl Hash + Eq> {
    let asked = job.submission.as_deref()?;
    let size =
        (&job.tres, job.time_limit, &asked.tres_per_node, &asked.tres_per_job, job.sharing as u8);
    let place = (&job.partitions, &job.reservation, &asked.features);
    (asked.required_nodes.len() + asked.excluded_nodes.len() == 0).then_some((job.uid, size, place))
}
