//! With `EnforcePartLimits`, one of a job's partitions can make sbatch refuse it in all of them.

use super::{Case, hardware, node_limits, partition_access, time_limit};
use crate::{
    model::{EnforcePartLimits, PartitionState},
    scheduler::{
        candidate::Candidate,
        obstacle::{Cause, Effect, Listed, Obstacle, Restriction},
        release_rules::Behaviour,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, config, request, partition, .. } = candidate;
    if config.partition_limits == EnforcePartLimits::No || !candidate.is_new() {
        return Vec::new();
    }
    let listed = request.listed_partitions(cluster);
    let others =
        listed.filter(|other| other.name != partition.name && other.state == PartitionState::Up);
    let refusals = others.filter_map(|other| {
        let there = candidate.in_partition(other);
        let there = Case::new(&there, case.queue);
        let rules = [partition_access::check, time_limit::check, node_limits::check, outsider];
        let mut obstacles = rules.iter().flat_map(|rule| rule(&there));
        let refusal = obstacles.find(|obstacle| {
            let is_denial = match obstacle.cause {
                Cause::Access(
                    Restriction::NeedsReservation | Restriction::RootOnly | Restriction::NotForRoot,
                ) => true,
                Cause::Access(Restriction::Partition(Listed::Groups, _)) => {
                    !candidate.has(Behaviour::PassesOverClosedPartitions)
                }
                _ => false,
            };
            obstacle.effect == Effect::Permanent
                && (is_denial || config.partition_limits == EnforcePartLimits::All)
        })?;
        Some(Cause::OtherPartition { name: other.name.clone(), cause: Box::new(refusal.cause) })
    });
    refusals.map(Obstacle::permanent).collect()
}

/// A node of `--nodelist` that the partition lacks.
fn outsider(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let members = cluster.members(&partition.name);
    let lacks_one = job.required.iter().any(|node| members.binary_search(node).is_err());
    if lacks_one { hardware::check(case) } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{assert_rule, minutes, names};

    #[test]
    #[rustfmt::skip]
    fn one_partition_can_refuse_the_whole_list() {
        assert_rule(check, &[
            ("partition short MaxTime=30",
             |job| (job.partitions, job.time) = (names("main,short"), minutes(60)), ""),
            ("partition short MaxTime=30; EnforcePartLimits = ANY",
             |job| (job.partitions, job.time) = (names("main,short"), minutes(60)), ""),
            ("partition short MaxTime=30; EnforcePartLimits = ALL",
             |job| (job.partitions, job.time) = (names("main,short"), minutes(60)), "never OtherPartition"),
            ("node a; node b Partitions=short; partition short; EnforcePartLimits = ALL",
             |job| (job.partitions, job.nodelist) = (names("main,short"), "a".parse().unwrap()), "never OtherPartition"),
            ("partition short AllowGroups=others; EnforcePartLimits = ANY",
             |job| job.partitions = names("main,short"), ""),
            ("partition short AllowGroups=others; EnforcePartLimits = ANY; SLURM_VERSION = 22.05.8",
             |job| job.partitions = names("main,short"), "never OtherPartition"),
            ("partition short ReqResv=YES; EnforcePartLimits = ANY",
             |job| (job.partitions, job.time) = (names("main,short"), minutes(60)), "never OtherPartition"),
        ]);
    }
}
