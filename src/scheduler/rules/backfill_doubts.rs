//! Backfill is stricter than the main scheduler in a few ways, and hides some of its plans.

use foldhash::HashSet;

use super::Case;
use crate::{
    model::{Flags, Job, NodeIndex, QuotaScope, time::Limit},
    scheduler::{
        Memory,
        obstacle::{Doubt, Obstacle},
        placement::{
            node_load::Departed,
            survey::{Survey, Surveyor},
        },
        policy::{preemption::any_has_victims, quotas::AppliedQuota},
        queue::is_fresh,
        request::resolved::ResolvedRequest,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Case { candidate, placement, queue } = case;
    let Some(available) = placement.available() else { return Vec::new() };
    let (backfill, reach) = (candidate.config.backfill, queue.reach(candidate));
    let needs_backfill = reach.needs_backfill(placement);
    let is_tried_again = needs_backfill || !placement.victims().is_empty();
    let doubt = if is_tried_again && exceeds_memory_limit(case, available) {
        Doubt::MemoryLimitBehindOthers
    } else if !needs_backfill || !backfill.is_on {
        return Vec::new();
    } else if backfill.tuning.is_none() {
        Doubt::UnknownBackfill
    } else if reach.is_behind_limit_of_its_qos() {
        Doubt::NotModelled(vec!["assoc_limit_stop".into()])
    } else if may_meet_unexamined_job(case, available) {
        Doubt::UnplannedJobsAhead
    } else if must_share_cpus(case, available) {
        Doubt::SharesCpusBehindOthers
    } else if exceeds_uncounted_memory(case, available) {
        Doubt::MemoryBehindOthers
    } else if may_meet_array(case, available) {
        Doubt::PlannedForArray
    } else {
        return Vec::new();
    };
    vec![Obstacle::doubt(doubt)]
}

/// Whether a job ahead, which there was no time to plan for, may have or get the job's room.
fn may_meet_unexamined_job(case: &Case, available: &Survey) -> bool {
    let Case { candidate, placement, queue } = case;
    let mut unexamined = queue.rivals_of(candidate);
    unexamined.retain(|rival| queue.is_unexamined(rival.job));
    let may_get_plan = unexamined.iter().any(|rival| {
        rival.rank.tier > candidate.rank.tier
            || is_fresh(candidate.cluster, candidate.cluster.job(rival.job))
    });
    let may_have_plan =
        || !placement.surveyor.fits_on(available, |node| !has_unknown_plan(case, node));
    may_get_plan || (!unexamined.is_empty() && may_have_plan())
}

fn has_unknown_plan(Case { candidate, queue, .. }: &Case, node: NodeIndex) -> bool {
    candidate.cluster.node(node).status.flags.contains(Flags::PLANNED)
        && queue.bookings.on(node).is_empty()
}

fn must_share_cpus(Case { candidate, placement, .. }: &Case, available: &Survey) -> bool {
    if candidate.job.jobs_per_cpu < Some(2) {
        return false;
    }
    let alone = ResolvedRequest { jobs_per_cpu: Some(1), ..candidate.job.clone() };
    !Surveyor { job: &alone, ..placement.surveyor }.fits_now(available, alone.time, Departed::None)
}

fn exceeds_uncounted_memory(Case { candidate, placement, .. }: &Case, available: &Survey) -> bool {
    let Some(Memory::PerCpu(mib)) = candidate.job.memory else { return false };
    let least = mib.saturating_mul(candidate.job.cpus_per_node());
    let has_enough = |node| candidate.cluster.node(node).mem_total_mib >= least;
    !candidate.job.selection.tracks_memory && !placement.surveyor.fits_on(available, has_enough)
}

fn exceeds_memory_limit(Case { candidate, placement, .. }: &Case, available: &Survey) -> bool {
    let is_exceeded = |quota: &AppliedQuota| {
        quota.is_on("mem") && {
            let allocation = placement.allocation(available);
            let nodes = if quota.scope == QuotaScope::Node { 1 } else { allocation.nodes };
            let asked = allocation.per_node().mem_mib.saturating_mul(nodes);
            asked.saturating_add(quota.used().unwrap_or(0)) > quota.limit
        }
    };
    !candidate.job.selection.tracks_memory && candidate.quotas.iter().any(is_exceeded)
}

/// Slurm shows the nodes of only one task of an array. An earlier task may have the same ones, or
/// others that are only marked as planned.
fn may_meet_array(case: &Case, available: &Survey) -> bool {
    let Case { candidate, placement, queue } = case;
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
    !surveyor.fits_on(available, |node| !shown.contains(&node) && !has_unknown_plan(case, node))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule, minutes};

    #[test]
    #[rustfmt::skip]
    fn a_job_that_must_pass_others_is_held_to_more() {
        assert_rule(check, &[
            ("accounts; node b; pending 2 Reason=QOSGrpCpuLimit QOS=normal; SchedulerParameters = assoc_limit_stop",
             NOTHING, "maybe NotModelled"),
            ("accounts; node b; pending 2 Reason=QOSGrpCpuLimit QOS=long; SchedulerParameters = assoc_limit_stop",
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
