//! One of a job's partitions can stop it in all of them (`_valid_job_part`).

use std::cmp::Reverse;

use super::{
    Case, accounting_limits, hardware, memory_limit, node_limits, partition_access, time_limit,
};
use crate::{
    model::{EnforcePartLimits, Measure, PartitionState},
    scheduler::{
        obstacle::{Cause, Doubt, Effect, Listed, Obstacle, Restriction},
        placement::candidate::Candidate,
        release_rules::Behaviour,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, request, partition, .. } = candidate;
    let listed = request.listed_partitions(cluster).filter(|_| candidate.is_new());
    let others =
        listed.filter(|other| other.name != partition.name && other.state == PartitionState::Up);
    let obstacles = others.filter_map(|other| {
        let there = candidate.in_partition(other);
        let there = Case::new(&there, case.queue);
        match refusal(&there).or_else(|| possible_refusal(&there)) {
            Some(Obstacle { cause, effect, .. }) => {
                let (name, cause) = (other.name.clone(), Box::new(cause));
                Some(Obstacle::new(effect, Cause::OtherPartition { name, cause }))
            }
            // Without `--time`, the job gets the `MaxWall` of whichever is checked first.
            None if there.candidate.full_time != candidate.full_time
                && !(there.candidate.lacks_time && candidate.lacks_time) =>
            {
                Some(Obstacle::doubt(Doubt::TimeOfOtherPartition))
            }
            None if may_stay_exclusive(candidate, there.candidate) => {
                Some(Obstacle::doubt(Doubt::ExclusiveInOtherPartition(other.name.clone())))
            }
            None => keeps_shared_nodes(case, &there)
                .then(|| Obstacle::doubt(Doubt::WaitsInOtherPartition(other.name.clone()))),
        }
    });
    obstacles.collect()
}

/// What sbatch holds against the whole list.
fn refusal(there: &Case) -> Option<Obstacle> {
    let enforced = there.candidate.config.partition_limits;
    let is_fatal = |obstacle: &Obstacle| match obstacle.cause {
        _ if enforced == EnforcePartLimits::All => true,
        Cause::Access(
            Restriction::NeedsReservation | Restriction::RootOnly | Restriction::NotForRoot,
        ) => true,
        Cause::Access(Restriction::Partition(Listed::Groups, _)) => {
            !there.candidate.has(Behaviour::PassesOverClosedPartitions)
        }
        _ => false,
    };
    let rules = [partition_access::check, time_limit::check, node_limits::check, outgrown];
    let obstacles = rules.iter().flat_map(|rule| rule(there)).filter(is_fatal);
    let gravest = obstacles.min_by_key(|obstacle| Reverse(obstacle.effect))?;
    // Where it enforces nothing, Slurm stops reading the list there, and may set senseless limits.
    let effect = if enforced == EnforcePartLimits::No { Effect::Uncertain } else { gravest.effect };
    Some(Obstacle { effect, ..gravest })
}

/// Whether these stop the whole list depends on the release and on the order of the list.
fn possible_refusal(there: &Case) -> Option<Obstacle> {
    let is_checked_by_sbatch = |obstacle: &Obstacle| match &obstacle.cause {
        Cause::Quota(breach) if breach.measure == Measure::SubmittedJobs => true,
        _ => there.candidate.is_denied_on_limit() && obstacle.effect != Effect::Temporary,
    };
    let limits = accounting_limits::check(there).into_iter().filter(is_checked_by_sbatch);
    let first = memory_limit::check(there).into_iter().chain(limits).next()?;
    Some(Obstacle { effect: Effect::Uncertain, ..first })
}

/// A job that was tried in an `EXCLUSIVE` partition may want whole nodes from then on.
fn may_stay_exclusive(here: &Candidate, there: &Candidate) -> bool {
    let sbatch_tries_all = here.config.partition_limits == EnforcePartLimits::All;
    !here.has(Behaviour::ForgetsExclusivePartitions)
        && !here.job.is_whole_node()
        && there.partition.whole_nodes
        && (sbatch_tries_all || there.rank.tier >= here.rank.tier)
}

/// A job that has to wait in one of its partitions keeps those nodes for itself, and so cannot
/// start on them through a partition that Slurm tries later.
fn keeps_shared_nodes(here: &Case, there: &Case) -> bool {
    let Some(available) = here.placement.available() else { return false };
    let Candidate { cluster, partition, job, .. } = there.candidate;
    // Where it would take whole nodes, it does so even if none of them could ever hold it.
    let is_elsewhere = |node| match job.is_whole_node() {
        true => cluster.members(&partition.name).binary_search(&node).is_err(),
        false => there.placement.when_empty().offer_of(node).is_none(),
    };
    // sbatch takes a list with such a partition, and the job waits there for ever.
    let is_by_account = |obstacle: &Obstacle| {
        matches!(
            obstacle.cause,
            Cause::Access(Restriction::Partition(Listed::Accounts | Listed::Qos, _))
        )
    };
    there.candidate.rank.tier >= here.candidate.rank.tier
        && (job.is_whole_node() || there.placement.when_empty().fits())
        && (there.placement.available().is_none()
            || partition_access::check(there).iter().any(is_by_account))
        && !here.placement.surveyor.fits_on(available, is_elsewhere)
}

/// A node of `--nodelist` that the partition lacks, or more nodes or CPUs than it has in all.
fn outgrown(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let members = cluster.members(&partition.name);
    let lacks_one = job.required.iter().any(|node| members.binary_search(node).is_err());
    let cap = partition.max_cpus_per_node.unwrap_or(u32::MAX);
    let cpus = members.iter().map(|&node| u64::from(cluster.node(node).cpus_total.min(cap))).sum();
    let asked = (job.tasks.saturating_mul(job.cpus_per_task))
        .max(job.min_nodes.saturating_mul(job.cpus_per_node()));
    let is_too_small = job.min_nodes > members.len() as u64 || asked > cpus;
    if lacks_one || is_too_small { hardware::check(case) } else { Vec::new() }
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
            ("partition short AllowGroups=others; SLURM_VERSION = 22.05.8",
             |job| job.partitions = names("short,main"), "maybe OtherPartition"),
            ("node a Partitions=main,short; partition short AllocNodes=login1; EnforcePartLimits = ALL",
             |job| job.partitions = names("short,main"), "maybe OtherPartition"),
            ("node a Partitions=main,short; node b; partition short; EnforcePartLimits = ALL",
             |job| (job.partitions, job.nodes) = (names("main,short"), Some(2..=2)), "never OtherPartition"),
            ("partition main DefaultTime=NONE; partition short DefaultTime=NONE QoS=extra; accounts extra MaxWallPJ=30",
             |job| job.partitions = names("main,short"), "maybe TimeOfOtherPartition"),
            ("partition short MaxMemPerNode=512",
             |job| job.partitions = names("main,short"), "maybe OtherPartition"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED Partitions=main,whole; running 1; partition whole OverSubscribe=EXCLUSIVE",
             |job| job.partitions = names("whole,main"), "maybe WaitsInOtherPartition"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED Partitions=main,whole; node b; running 1; partition whole OverSubscribe=EXCLUSIVE",
             |job| job.partitions = names("whole,main"), ""),
            ("node a Partitions=main,whole; partition whole OverSubscribe=EXCLUSIVE MaxCPUsPerNode=6",
             |job| job.partitions = names("main,whole"), "maybe WaitsInOtherPartition"),
            ("node a; node b Partitions=whole; partition whole OverSubscribe=EXCLUSIVE; SLURM_VERSION = 22.05.8",
             |job| job.partitions = names("main,whole"), "maybe ExclusiveInOtherPartition"),
            ("node a; node b Partitions=whole; partition main PriorityTier=2; partition whole PriorityTier=1 OverSubscribe=EXCLUSIVE; SLURM_VERSION = 22.05.8",
             |job| job.partitions = names("main,whole"), ""),
            ("node a; node b Partitions=whole; partition main PriorityTier=2; partition whole PriorityTier=1 OverSubscribe=EXCLUSIVE; SLURM_VERSION = 22.05.8; EnforcePartLimits = ALL",
             |job| job.partitions = names("main,whole"), "maybe ExclusiveInOtherPartition"),
            ("accounts; node a Partitions=main,theirs; partition theirs AllowAccounts=others",
             |job| job.partitions = names("main,theirs"), "maybe WaitsInOtherPartition"),
            ("partition short ReqResv=YES; EnforcePartLimits = ANY",
             |job| (job.partitions, job.time) = (names("main,short"), minutes(60)), "never OtherPartition"),
        ]);
    }
}
