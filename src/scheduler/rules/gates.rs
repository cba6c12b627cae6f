//! Holds, begin times, dependencies and array throttles.

use super::Case;
use crate::{
    model::JobIndex,
    model::{Job, JobId},
    scheduler::{
        Gate,
        obstacle::{Cause, Effect, Obstacle},
        placement::node_load::departure,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (cluster, request) = (case.candidate.cluster, case.candidate.request);
    let own = request.pending_job.map(|job| cluster.job(job));
    let jobs_that = |counts: &dyn Fn(&Job) -> bool| -> Vec<JobIndex> {
        cluster
            .indexed_jobs()
            .filter(|(_, job)| counts(job))
            .map(|(position, _)| position)
            .collect()
    };
    let ends = |jobs: &[JobIndex]| -> Vec<_> {
        jobs.iter().map(|&job| departure(cluster, cluster.job(job))).collect()
    };
    let has_hope =
        request.gates.iter().any(|gate| matches!(gate, Gate::Dependency { has_failed: false, .. }));

    let obstacle = |gate: &Gate| {
        let cause = Cause::Gate(gate.clone());
        match gate {
            Gate::Held { .. } => Obstacle::permanent(cause),
            Gate::BeginTime(time) => Obstacle::temporary(cause, Vec::new(), Some(*time)),
            Gate::Dependency { condition, has_failed, is_one_of_several } => {
                let jobs = jobs_that(&|job| own.is_some_and(|own| is_awaited(condition, own, job)));
                let last = ends(&jobs)
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .and_then(|ends| ends.into_iter().max());
                let is_hopeless = *has_failed && !(*is_one_of_several && has_hope);
                let effect = if is_hopeless { Effect::Permanent } else { Effect::Temporary };
                Obstacle { cause, effect, jobs, clears: last }
            }
            Gate::ArrayThrottle(_) => {
                let jobs = jobs_that(&|job| {
                    job.state.holds_nodes() && array_of(job) == own.and_then(array_of)
                });
                let first = ends(&jobs).into_iter().flatten().min();
                Obstacle::temporary(cause, jobs, first)
            }
        }
    };
    request.gates.iter().map(obstacle).collect()
}

/// Whether a condition of `own`, such as `afterok:7_*`, `after:7+10` or `singleton`, names `job`.
fn is_awaited(condition: &str, own: &Job, job: &Job) -> bool {
    match condition.split_once(':') {
        Some((_, id)) => job.has_id(id.split('+').next().unwrap_or(id).trim_end_matches("_*")),
        None => {
            let is_live = job.state.holds_nodes() || job.state.is_pending();
            is_live && job.number < own.number && (&job.name, job.uid) == (&own.name, own.uid)
        }
    }
}

fn array_of(job: &Job) -> Option<u32> {
    match job.id {
        JobId::Array { parent, .. } => Some(parent),
        _ => None,
    }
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
