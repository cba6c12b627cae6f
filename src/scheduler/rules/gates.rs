//! Holds, begin times, dependencies and array throttles.

use super::Case;
use crate::{
    model::{Cluster, Job, JobIndex, JobState},
    scheduler::{
        Gate, Request,
        obstacle::{Cause, Effect, Obstacle},
        placement::node_load::departure,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    obstacles(case.candidate.cluster, case.candidate.request)
}

/// These need neither nodes nor partitions.
pub fn obstacles(cluster: &Cluster, request: &Request) -> Vec<Obstacle> {
    let Some(own) = request.pending_job.map(|job| cluster.job(job)) else { return Vec::new() };
    let ends = |jobs: &[JobIndex]| -> Vec<_> {
        jobs.iter().map(|&job| departure(cluster, cluster.job(job))).collect()
    };
    let has_hope =
        request.gates.iter().any(|gate| matches!(gate, Gate::Dependency { has_failed: false, .. }));

    let obstacle = |gate: &Gate| {
        let cause = Cause::Gate(gate.clone());
        match gate {
            Gate::Held(_) => Obstacle::permanent(cause),
            Gate::BeginTime(time) => Obstacle::temporary(cause, Vec::new(), Some(*time)),
            Gate::Dependency { condition, has_failed, is_one_of_several } => {
                let mut jobs = awaited(cluster, own, condition);
                jobs.retain(|&job| match cluster.job(job) {
                    job if *has_failed => has_broken(condition, job),
                    job => job.state != JobState::Finished,
                });
                let last = ends(&jobs)
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .and_then(|ends| ends.into_iter().max());
                let is_hopeless = *has_failed && !(*is_one_of_several && has_hope);
                let effect = if is_hopeless { Effect::Permanent } else { Effect::Temporary };
                Obstacle { cause, effect, jobs, clears: last }
            }
            Gate::ArrayThrottle(_) => {
                let tasks = cluster.jobs_numbered(own.place_in_order().0);
                let jobs =
                    Vec::from_iter(tasks.filter(|&job| cluster.job(job).state.holds_nodes()));
                let first = ends(&jobs).into_iter().flatten().min();
                Obstacle::temporary(cause, jobs, first)
            }
        }
    };
    request.gates.iter().map(obstacle).collect()
}

/// The jobs that a condition of `own` names, such as `afterok:7_*`, `after:7+10` or `singleton`.
pub fn awaited(cluster: &Cluster, own: &Job, condition: &str) -> Vec<JobIndex> {
    if let Some((_, id)) = condition.split_once(':') {
        return cluster
            .jobs_with_id(id.split('+').next().unwrap_or(id).trim_end_matches("_*"))
            .collect();
    }
    let is_earlier_namesake =
        |job: &Job| job.number < own.number && job.uid == own.uid && job.name == own.name;
    cluster
        .indexed_jobs()
        .filter(|(_, job)| is_earlier_namesake(job))
        .map(|(index, _)| index)
        .collect()
}

/// Whether `job` has ended in the way that `condition` rules out.
fn has_broken(condition: &str, job: &Job) -> bool {
    job.state == JobState::Finished
        && (&*job.slurm_state == "COMPLETED") == condition.starts_with("afternotok")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{FIRST_PENDING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn each_gate_waits_or_needs_someone() {
        assert_rule(check, &[
            ("pending 1 ArrayJobId=1 ArrayTaskId=2 Reason=JobArrayTaskLimit; running 2 ArrayJobId=1 ArrayTaskId=1",
             FIRST_PENDING, "later ArrayThrottle"),
            ("pending 1", FIRST_PENDING, ""),
            ("pending 1 Reason=JobHeldUser Priority=0",
             FIRST_PENDING, "never Held"),
            ("pending 1 Reason=BeginTime EligibleTime=@10:00",
             FIRST_PENDING, "later BeginTime"),
            ("pending 1 Reason=Dependency Dependency=afterok:2(unfulfilled); running 2",
             FIRST_PENDING, "later Dependency"),
            ("pending 1 Dependency=afterok:2(failed),afterok:3(unfulfilled)",
             FIRST_PENDING, "never Dependency; later Dependency"),
            ("pending 1 Dependency=afterok:2(failed)?afterok:3(unfulfilled)",
             FIRST_PENDING, "later Dependency; later Dependency"),
        ]);
    }
}
