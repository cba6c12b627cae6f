//! Room that depends on other jobs: those to preempt or share CPUs with, and those that wait.

use foldhash::HashSet;

use super::{Case, Quirk};
use crate::{
    model::NodeIndex,
    model::{Flags, Job, Partition, QuotaScope, gres, time::Limit},
    scheduler::{
        Gres, Memory,
        obstacle::Doubt,
        placement::{
            node_load::{Departed, NodeLoad},
            survey::{Survey, Surveyor},
        },
        policy::{preemption::any_has_victims, quotas::AppliedQuota},
        release_rules::Behaviour,
        request::resolved::{ResolvedRequest, jobs_per_cpu_of},
    },
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::PreemptsSharingJobs, preempts_sharing_jobs),
    (Doubt::PreemptsBehindHigherTier, preempts_behind_higher_tier),
    (Doubt::PreemptsForShards, preempts_for_shards),
    (Doubt::PreemptsNearShards, preempts_for_gpus_near_shards),
    (Doubt::JoinsSharingJobs, joins_sharing_jobs),
    (Doubt::SharesCpusBehindOthers, shares_cpus_behind_others),
    (Doubt::MemoryBehindOthers, exceeds_memory_behind_others),
    (Doubt::MemoryLimitBehindOthers, exceeds_memory_limit_behind_others),
    (Doubt::PlannedForArray, may_meet_array),
];

fn preempts_behind_higher_tier(Case { candidate, placement, queue }: &Case, _: &Survey) -> bool {
    !placement.victims().is_empty()
        && queue.rivals_of(candidate).iter().any(|rival| rival.rank.tier > candidate.rank.tier)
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

fn exceeds_memory_behind_others(
    Case { candidate, placement, queue }: &Case,
    available: &Survey,
) -> bool {
    let Some(Memory::PerCpu(mib)) = candidate.job.memory else { return false };
    let least = mib.saturating_mul(candidate.job.cpus_per_node());
    let has_enough = |node| candidate.cluster.node(node).mem_total_mib >= least;
    !candidate.job.selection.tracks_memory
        && !placement.surveyor.fits_on(available, has_enough)
        && !queue.rivals_of(candidate).is_empty()
}

fn exceeds_memory_limit_behind_others(
    Case { candidate, placement, queue }: &Case,
    available: &Survey,
) -> bool {
    let is_exceeded = |quota: &AppliedQuota| {
        quota.is_on("mem") && {
            let allocation = placement.allocation(available);
            let nodes = if quota.scope == QuotaScope::Node { 1 } else { allocation.nodes };
            let asked = allocation.per_node().mem_mib.saturating_mul(nodes);
            asked.saturating_add(quota.used().unwrap_or(0)) > quota.limit
        }
    };
    !candidate.job.selection.tracks_memory
        && candidate.quotas.iter().any(is_exceeded)
        && !(placement.victims().is_empty() && queue.rivals_of(candidate).is_empty())
}

fn shares_cpus_behind_others(
    Case { candidate, placement, queue }: &Case,
    available: &Survey,
) -> bool {
    if candidate.job.jobs_per_cpu < Some(2) || queue.rivals_of(candidate).is_empty() {
        return false;
    }
    let alone = ResolvedRequest { jobs_per_cpu: Some(1), ..candidate.job.clone() };
    !Surveyor { job: &alone, ..placement.surveyor }.fits_now(available, alone.time, Departed::None)
}

/// Slurm shows the nodes of only one task of an array. An earlier task may have the same ones, or
/// others that are only marked as planned.
fn may_meet_array(Case { candidate, placement, queue }: &Case, available: &Survey) -> bool {
    let (cluster, surveyor) = (candidate.cluster, placement.surveyor);
    let run = surveyor.run(cluster.now, candidate.job.time);
    let rivals = queue.rivals_of(candidate).into_iter().map(|rival| cluster.job(rival.job));
    let arrays = Vec::from_iter(rivals.filter(|job| job.count() > Some(1)));
    // Backfill may plan an earlier task right across a reservation that has yet to begin, or in
    // the place of jobs that it will preempt. The queue's own plan does neither.
    let may_begin_in_run = |array: &&Job| {
        let mut reservations = cluster.reservations.iter();
        array.start_time.is_some_and(|start| {
            Limit::between(run.start, start) < run.time
                || reservations.any(|other| (cluster.now..start).contains(&other.start))
        })
    };
    let planned = arrays.iter().copied().filter(|array| array.start_time.is_some());
    let nodes = cluster.members(&candidate.partition.name).iter();
    let meets_an_array = arrays.iter().any(may_begin_in_run)
        || any_has_victims(cluster, planned)
        || (nodes.flat_map(|&node| surveyor.bookings_on(node)))
            .any(|booking| cluster.job(booking.job).count() > Some(1) && run.meets(booking));
    if !meets_an_array {
        return false;
    }
    let shown: HashSet<NodeIndex> =
        arrays.iter().flat_map(|array| cluster.node_positions(&array.planned_nodes)).collect();
    let is_explained = |node| {
        !shown.contains(&node)
            && (!cluster.node(node).status.flags.contains(Flags::PLANNED)
                || !surveyor.bookings.on(node).is_empty())
    };
    !surveyor.fits_on(available, is_explained)
}

#[cfg(test)]
mod tests {
    use crate::scheduler::{
        Gres, Memory,
        rules::awkward_requests::check,
        testing::{NOTHING, assert_rule, minutes},
    };

    #[test]
    #[rustfmt::skip]
    fn room_that_others_must_give_is_not_always_sure() {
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
            ("SelectTypeParameters = CR_CPU",
             |job| (job.cpus_per_task, job.memory) = (Some(8), Some(Memory::PerCpu(6144))), ""),
            ("SelectTypeParameters = CR_CPU; pending 2 StartTime=@11:00 SchedNodeList=a",
             |job| (job.cpus_per_task, job.memory) = (Some(8), Some(Memory::PerCpu(6144))), "maybe MemoryBehindOthers"),
            ("SelectTypeParameters = CR_CPU; pending 2 StartTime=@11:00 SchedNodeList=a",
             |job| (job.cpus_per_task, job.memory) = (Some(8), Some(Memory::PerCpu(4096))), ""),
            ("SelectTypeParameters = CR_CPU; accounts normal MaxTRESPJ=mem=1024; pending 2 StartTime=@11:00 SchedNodeList=a",
             |job| job.memory = Some(Memory::PerNode(2048)), "maybe MemoryLimitBehindOthers"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; running 1; partition main OverSubscribe=FORCE:2",
             NOTHING, ""),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; running 1; partition main OverSubscribe=FORCE:2; pending 2 StartTime=@11:00 SchedNodeList=a",
             NOTHING, "maybe SharesCpusBehindOthers"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b CPUTot=4 State=IDLE+PLANNED; running 1; pending 2 ArrayJobId=2 ArrayTaskId=1-3",
             |job| job.time = minutes(121), "maybe PlannedForArray"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; running 3 NodeList=b EndTime=@15:00; pending 2 ArrayJobId=2 ArrayTaskId=1-3 StartTime=@17:00 SchedNodeList=b",
             |job| job.time = minutes(420), "maybe PlannedForArray"),
            ("node a State=IDLE+PLANNED; node b Partitions=high; node c Partitions=high; partition high PriorityTier=2 Nodes=a,b,c; pending 2 ArrayJobId=2 ArrayTaskId=1-2 Partition=high,main StartTime=@11:00 SchedNodeList=a",
             |job| job.time = minutes(240), "maybe PlannedForArray"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b State=IDLE+PLANNED; running 1 EndTime=@12:00; reservation r Users=root Nodes=a,b StartTime=@12:30 EndTime=@14:00; pending 2 ArrayJobId=2 ArrayTaskId=1-3 NumNodes=2 StartTime=@15:00 SchedNodeList=a,b",
             |job| job.time = minutes(140), "maybe PlannedForArray"),
            ("accounts; PreemptType = preempt/qos; PreemptMode = CANCEL; node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b State=IDLE+PLANNED; running 1 QOS=normal EndTime=@20:00; pending 2 QOS=extra ArrayJobId=2 ArrayTaskId=1-3 NumNodes=2 StartTime=@22:00 SchedNodeList=a,b",
             |job| job.time = minutes(140), "maybe PlannedForArray"),
            ("accounts; node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b State=IDLE+PLANNED; running 1 QOS=normal EndTime=@20:00; pending 2 QOS=extra ArrayJobId=2 ArrayTaskId=1-3 NumNodes=2 StartTime=@22:00 SchedNodeList=a,b",
             |job| job.time = minutes(140), ""),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b CPUTot=4 State=IDLE+PLANNED; running 1; pending 2 ArrayJobId=2 ArrayTaskId=1-3",
             NOTHING, ""),
        ]);
    }
}
