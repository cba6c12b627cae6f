//! Holds, begin times, dependencies and array throttles, in words.

use crate::{
    model::{Cluster, JobIndex, time::Limit},
    report::wording::amounts::counted,
    scheduler::{Gate, Hold},
};

/// `named` is what to call `jobs`.
pub fn words(cluster: &Cluster, gate: &Gate, jobs: &[JobIndex], named: &str) -> String {
    match gate {
        Gate::Held(Hold::Admin) => "it is on a hold that only an admin can release".to_owned(),
        Gate::Held(Hold::Owner) => "it is on hold".to_owned(),
        Gate::Held(Hold::BadConstraints) => "it is on hold until it is updated".to_owned(),
        Gate::BeginTime(time) => {
            format!("its begin time is in {}", Limit::between(cluster.now, *time).roughly())
        }
        Gate::Dependency { condition, has_failed: true, .. } => {
            let (kind, id) = condition.split_once(':').unwrap_or((condition, ""));
            let cause = match *jobs {
                [] if kind == "afternotok" => format!("job {id} succeeded"),
                [] => format!("job {id} did not succeed"),
                [only] => format!("{named} ended as {}", cluster.job(only).slurm_state),
                _ if kind == "afternotok" => format!("{named} succeeded"),
                [first, ..] => format!("{named} did not succeed, such as {}", cluster.job(first)),
            };
            format!("it depends on {condition}, which can no longer be met: {cause}")
        }
        Gate::Dependency { condition, .. } => match *jobs {
            [] => format!("it depends on {condition}, which is not met yet"),
            [only] if cluster.job(only).count() == Some(1) => {
                let state = cluster.job(only).state.label().to_lowercase();
                format!("it depends on {condition}, and {named} is {state}")
            }
            _ => format!("it depends on {condition}, and waits for {named}"),
        },
        Gate::ArrayThrottle(limit) => {
            format!("its array runs at most {} at a time", counted(*limit, "task"))
        }
    }
}
