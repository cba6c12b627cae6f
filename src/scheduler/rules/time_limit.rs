//! A partition's `MaxTime`, and a `DefaultTime` of 0.

use super::Case;
use crate::{
    model::{EnforcePartLimits, QosFlags, time::Limit},
    scheduler::{
        obstacle::{Cause, Effect, Obstacle},
        placement::candidate::{Candidate, first_partition},
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let first = first_partition(candidate.cluster, candidate.request, candidate.partition);
    if candidate.request.time.is_none() && first.default_time == Some(Limit::Seconds(0)) {
        return vec![Obstacle::permanent(Cause::TimeRequired)];
    }
    let takes_default =
        candidate.request.time.is_none() && !candidate.qos_has(QosFlags::PartitionTimeLimit);
    let (asked, limit) = match candidate.request.time_min.zip(first.default_time) {
        // The default takes the place of `--time`, which must not be below `--time-min`.
        Some((least, default)) if takes_default && least > default => (least, default),
        _ if is_refused_at_full_time(candidate) => (candidate.full_time, candidate.max_time()),
        _ => (candidate.job.time, candidate.max_time()),
    };
    // The flag that would lift the limit may be among those that the input lacks.
    let may_be_lifted = candidate.membership.qos.is_some_and(|qos| qos.flags.is_none());
    let effect = if may_be_lifted { Effect::Uncertain } else { Effect::Permanent };
    let over = |asked, effect| {
        (asked > limit).then(|| Obstacle::new(effect, Cause::TimeLimit { asked, limit }))
    };
    // sbatch takes a list only if the job fits one of the partitions that allow its full time.
    let rests_on_others =
        candidate.is_new() && candidate.config.partition_limits == EnforcePartLimits::Any;
    let doubt = || over(candidate.full_time, Effect::Uncertain).filter(|_| rests_on_others);
    Vec::from_iter(over(asked, effect).or_else(doubt))
}

/// With `EnforcePartLimits`, sbatch takes no account of `--time-min`.
fn is_refused_at_full_time(candidate: &Candidate) -> bool {
    let Candidate { cluster, config, request, full_time, .. } = candidate;
    let mut listed = request.listed_partitions(cluster);
    candidate.is_new()
        && match config.partition_limits {
            EnforcePartLimits::No => false,
            EnforcePartLimits::Any => !listed.any(|other| other.max_time >= *full_time),
            EnforcePartLimits::All => true,
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule, minutes, names};

    #[test]
    #[rustfmt::skip]
    fn the_qos_and_time_min_can_get_round_it() {
        assert_rule(check, &[
            ("", |job| job.time_min = minutes(61), "never TimeLimit"),
            ("", |job| job.time = minutes(1440), ""),
            ("", |job| job.time = minutes(1441), "never TimeLimit"),
            ("", |job| (job.time, job.time_min) = (minutes(1441), minutes(60)), ""),
            ("EnforcePartLimits = ANY",
             |job| (job.time, job.time_min) = (minutes(1441), minutes(60)), "never TimeLimit"),
            ("partition long MaxTime=2-0; EnforcePartLimits = ANY",
             |job| (job.partitions, job.time, job.time_min) = (names("main,long"), minutes(1441), minutes(60)), "maybe TimeLimit"),
            ("accounts", |job| (job.time, job.qos) = (minutes(1441), names("long")), ""),
            ("partition main DefaultTime=0", NOTHING, "never TimeRequired"),
            ("partition main MaxTime=30; partition long DefaultTime=120",
             |job| job.partitions = names("long,main"), "never TimeLimit"),
            ("partition main MaxTime=30 DefaultTime=10 PriorityTier=2; partition long DefaultTime=120",
             |job| job.partitions = names("long,main"), "never TimeLimit"),
            ("partition main MaxTime=30 DefaultTime=10; partition long DefaultTime=120 State=DRAIN",
             |job| job.partitions = names("long,main"), ""),
        ]);
    }
}
