//! What `job --wait` looks for in each read.

use super::JobCard;
use crate::{
    error::Result,
    model::{Cluster, Job, JobState, Outcome},
    report::{views::why, wording::missing::unknown_jobs},
};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Goal {
    Start,
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Reached,
    /// It has ended without starting, or without completing.
    Missed,
    /// It runs, or some part of it does.
    Running,
    /// Nothing of it runs. These are Slurm's reasons, which tell when to judge it again.
    Pending(Vec<String>),
}

impl JobCard {
    /// Replaces "the latest job" with its id, so that a newer job does not take its place.
    pub fn fix_ids(&mut self, cluster: &Cluster) -> Result<()> {
        self.ids = self.ids(cluster)?;
        let is_unknown = |id: &&String| cluster.named(id).is_empty();
        match &self.ids.iter().filter(is_unknown).cloned().collect::<Vec<_>>()[..] {
            [] => Ok(()),
            unknown => Err(unknown_jobs(cluster, unknown)),
        }
    }

    pub fn last_runs<'a>(&self, cluster: &'a Cluster) -> impl Iterator<Item = &'a Job> {
        self.ids.iter().flat_map(|id| cluster.named(id)).flat_map(|named| named.tasks)
    }

    /// An array has started with its first task, and ends with its last.
    pub fn progress(&self, cluster: &Cluster, goal: Goal) -> Progress {
        let has_started = |id: &String| {
            cluster.named(id).iter().flat_map(|named| &named.tasks).any(|job| job.has_started())
        };
        let awaited = self.ids.iter().filter(|id| goal == Goal::End || !has_started(id));
        let jobs: Vec<&Job> =
            awaited.flat_map(|id| cluster.named(id)).flat_map(|it| it.tasks).collect();
        let pending = jobs.iter().filter(|job| job.state.is_pending());
        let reasons: Vec<String> =
            pending.map(|job| job.reason.as_deref().unwrap_or_default().to_owned()).collect();
        if jobs.iter().any(|job| job.state.holds_nodes()) {
            Progress::Running
        } else if !reasons.is_empty() {
            Progress::Pending(reasons)
        } else if jobs.iter().all(|job| job.outcome() == Some(Outcome::Completed)) {
            Progress::Reached
        } else {
            Progress::Missed
        }
    }

    /// Whether each part that is left waits for someone to act. `cluster` must have what `why` needs.
    pub fn is_stuck(&self, cluster: &Cluster) -> bool {
        let mut left =
            self.last_runs(cluster).filter(|job| job.state != JobState::Finished).peekable();
        left.peek().is_some() && left.all(|job| why::is_stuck(cluster, job))
    }
}
