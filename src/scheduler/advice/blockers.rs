//! Follows chains of dependencies to the job that is likeliest never to start.
//!
//! It goes by Slurm's reasons alone, so that a chain of thousands costs one pass and no judging.

use foldhash::HashMap;

use crate::{
    model::{Cluster, Job, JobIndex},
    scheduler::{Gate, request::Hold, rules::gates},
};

/// The gravest is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Blocker {
    gravity: Gravity,
    pub job: JobIndex,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    /// Slurm has not tried it yet, or has found that it only waits for others.
    Waits,
    /// Its reason, such as a limit, may or may not clear by itself.
    MayBeStuck,
    NeedsOwner,
    NeedsAdmin,
}

/// For each pending job, its own gravity, and the gravest of the jobs that it depends on.
pub struct Blockers(HashMap<JobIndex, (Blocker, Option<Blocker>)>);

impl Blockers {
    pub fn new(cluster: &Cluster) -> Self {
        let mut pending =
            Vec::from_iter(cluster.indexed_jobs().filter(|it| it.1.state.is_pending()));
        let own = |&(job, record): &(JobIndex, &Job)| {
            (job, (Blocker { gravity: gravity(record), job }, None))
        };
        let mut blockers = Self(pending.iter().map(own).collect());
        // A job is submitted after those that it depends on.
        pending.retain(|(_, job)| job.dependency.is_some());
        pending.sort_by_key(|(_, job)| job.place_in_order());
        for (index, job) in pending {
            let above = Gate::all_of(cluster, job).into_iter().filter_map(|gate| match gate {
                // Finding the jobs behind each `singleton` would take a pass of its own.
                Gate::Dependency { condition, has_failed: false, is_one_of_several: false }
                    if condition != "singleton" =>
                {
                    blockers.among(&gates::awaited(cluster, job, &condition))
                }
                _ => None,
            });
            let above = above.max();
            blockers.0.entry(index).and_modify(|entry| entry.1 = above);
        }
        blockers
    }

    /// The gravest of `jobs` and of those that they depend on.
    pub fn among(&self, jobs: &[JobIndex]) -> Option<Blocker> {
        jobs.iter()
            .filter_map(|job| self.0.get(job))
            .flat_map(|&(own, above)| above.max(Some(own)))
            .max()
    }

    /// The gravest that `job` depends on, if any may be stuck.
    pub fn above(&self, job: JobIndex) -> Option<JobIndex> {
        self.0.get(&job)?.1.filter(|it| it.gravity > Gravity::Waits).map(|it| it.job)
    }
}

fn gravity(job: &Job) -> Gravity {
    match (Hold::of(job), job.reason.as_deref().unwrap_or("None")) {
        (Some(Hold::Admin), _) => Gravity::NeedsAdmin,
        (Some(_), _) | (_, "DependencyNeverSatisfied") => Gravity::NeedsOwner,
        (
            _,
            "None" | "Priority" | "Resources" | "Dependency" | "BeginTime" | "JobArrayTaskLimit",
        ) => Gravity::Waits,
        _ => Gravity::MayBeStuck,
    }
}
