//! Room that running jobs must give up or share, where Slurm may fail to take it.

use super::Case;
use crate::{
    model::{Job, Partition, gres},
    scheduler::{
        Gres,
        obstacle::{Doubt, Obstacle},
        placement::{
            node_load::{Departed, NodeLoad},
            survey::Survey,
        },
        release_rules::Behaviour,
        request::resolved::jobs_per_cpu_of,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Some(available) = case.placement.available() else { return Vec::new() };
    let doubts = [
        preempts_sharing_jobs(case, available).then_some(Doubt::PreemptsSharingJobs),
        preempts_behind_higher_tier(case, available).then_some(Doubt::PreemptsBehindHigherTier),
        preempts_for_shards(case, available).then_some(Doubt::PreemptsForShards),
        preempts_for_gpus_near_shards(case, available).then_some(Doubt::PreemptsNearShards),
        joins_sharing_jobs(case, available).then_some(Doubt::JoinsSharingJobs),
    ];
    Vec::from_iter(doubts.into_iter().flatten().next().map(Obstacle::doubt))
}

/// Whether Slurm must choose among nodes on which jobs to preempt lie in several rows.
fn preempts_sharing_jobs(case: &Case, available: &Survey) -> bool {
    let (cluster, preemptor) = (case.candidate.cluster, case.candidate.preemptor());
    let shares = |job: &Job| jobs_per_cpu_of(cluster, job) > Some(1) && preemptor.may_preempt(job);
    let mut jobs = available.nodes().flat_map(|node| cluster.jobs_on(node));
    !case.placement.victims().is_empty()
        && case.placement.nodes_it_may_get(available).len() as u64 > case.candidate.job.min_nodes
        && jobs.any(|&job| shares(cluster.job(job)))
}

fn preempts_behind_higher_tier(Case { candidate, placement, queue }: &Case, _: &Survey) -> bool {
    !placement.victims().is_empty()
        && queue.rivals_of(candidate).iter().any(|rival| rival.rank.tier > candidate.rank.tier)
}

fn preempts_for_shards(case: &Case, _: &Survey) -> bool {
    !case.placement.victims().is_empty()
        && case.candidate.request.all_gres().any(|gres| gres.name == "shard")
}

/// In weighing what to preempt, Slurm miscounts the GPUs of any node on which shards are in use.
fn preempts_for_gpus_near_shards(Case { candidate, placement, .. }: &Case, _: &Survey) -> bool {
    let carries_shares = |node| {
        let used = candidate.cluster.node(node).gres_used.as_deref().unwrap_or_default();
        gres::entries(used).any(|entry| gres::is_gpu_share(entry.name) && entry.count > 0)
    };
    !placement.victims().is_empty()
        && candidate.request.all_gres().any(Gres::is_gpu)
        && placement.when_empty().nodes().any(carries_shares)
}

/// Any other partition that shares CPUs can make Slurm keep the job from jobs that could share.
fn joins_sharing_jobs(Case { candidate, placement, .. }: &Case, available: &Survey) -> bool {
    let cluster = candidate.cluster;
    let has_several_rows = |other: &Partition| {
        other.oversubscribe.has_several_rows() && other.name != candidate.partition.name
    };
    let has_none_that_share = |node| {
        let load = NodeLoad::new(cluster, node, Departed::Preempted(placement.victims()));
        load.staying().all(|job| jobs_per_cpu_of(cluster, job).is_none())
    };
    candidate.has(Behaviour::MistakesEmptyRows)
        && !candidate.has(Behaviour::SeesEmptyRows)
        && candidate.job.jobs_per_cpu.is_none()
        && cluster.partitions.iter().any(has_several_rows)
        && !placement.surveyor.fits_on(available, has_none_that_share)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn preempting_and_sharing_are_not_always_sure() {
        assert_rule(check, &[
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; node b CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL OverSubscribe=FORCE:2; running 1 Partition=low; running 2 Partition=low NodeList=b",
             |job| job.cpus_per_task = Some(8), "maybe PreemptsSharingJobs"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED Partitions=main,high; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; partition high PriorityTier=3; running 1 Partition=low; pending 2 Partition=high",
             NOTHING, "maybe PreemptsBehindHigherTier"),
            ("node a Gres=gpu:1,shard:4 GresUsed=gpu:1,shard:0 CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; running 1 Partition=low",
             |job| job.gres = vec![Gres { name: "shard".into(), kind: None, count: 1 }], "maybe PreemptsForShards"),
            ("node a Gres=gpu:1,shard:4 GresUsed=gpu:0,shard:2 CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; running 1 Partition=low",
             |job| job.gres = vec![Gres::gpus(None, 1)], "maybe PreemptsNearShards"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 Partition=forced; partition forced OverSubscribe=FORCE:1; partition rows OverSubscribe=YES:4; SLURM_VERSION = 24.11.5",
             NOTHING, "maybe JoinsSharingJobs"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 Partition=forced; partition forced OverSubscribe=FORCE:1; partition rows OverSubscribe=YES:4",
             NOTHING, ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 Partition=forced; partition forced OverSubscribe=FORCE:1; SLURM_VERSION = 24.11.5",
             NOTHING, ""),
        ]);
    }
}
