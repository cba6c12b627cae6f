//! Enough of the nodes that suit the job must have room for it now, or be cleared by preempting.

use super::{Case, shortage};
use crate::{
    model::Flags,
    model::{JobIndex, NodeIndex},
    scheduler::{
        obstacle::{Cause, Doubt, Effect, NodeRejection, Obstacle},
        placement::{in_the_way, node_load::departure, reservation_windows::next_window},
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    let cluster = candidate.cluster;
    if !placement.when_empty().fits() || !candidate.access.reservations.is_open_at(cluster.now) {
        return Vec::new();
    }
    if let Some(available) = placement.available() {
        let is_unplanned = |node| !cluster.node(node).status.flags.contains(Flags::PLANNED);
        let is_doubtful =
            !cluster.jobs.is_loaded() && !placement.surveyor.fits_on(available, is_unplanned);
        return Vec::from_iter(is_doubtful.then(|| Obstacle::doubt(Doubt::PlannedForUnseenJobs)));
    }

    let now = placement.now();
    let Some(mut shortage) = shortage::of(candidate, now) else {
        return Vec::new();
    };
    let nodes = |wanted| {
        now.rejections.iter().filter(move |&&(_, why)| why == wanted).map(|&(node, _)| node)
    };
    let run = placement.surveyor.run(cluster.now, candidate.job.time);
    let reserved = run
        .reservations()
        .iter()
        .filter(|other| nodes(NodeRejection::Reserved).any(|node| other.holds(node)));
    let starts = reserved.map(|other| {
        (next_window(other.reservation, cluster.now, cluster.now).start, other.reservation)
    });
    let first_ahead =
        starts.filter(|&(start, _)| start > cluster.now).min_by_key(|&(start, _)| start);
    let ahead = first_ahead.map(|(start, reservation)| Cause::ReservationAhead {
        name: reservation.name.clone(),
        start,
    });
    let broken: Vec<NodeIndex> = nodes(NodeRejection::OutOfService)
        .filter(|&node| !cluster.node(node).returns_unaided())
        .collect();
    shortage.needs_repair = !placement
        .surveyor
        .fits_on(placement.when_empty(), |node| broken.binary_search(&node).is_err());

    let booked =
        nodes(NodeRejection::Planned).flat_map(|node| placement.surveyor.bookings_on(node));
    let waiting = booked.filter(|booking| run.meets(booking)).map(|booking| booking.job);
    let mut jobs: Vec<JobIndex> = waiting.collect();
    if !shortage.needs_repair {
        jobs.extend(in_the_way::running_jobs(placement));
    }
    jobs.sort_by_cached_key(|&job| {
        let end = departure(cluster, cluster.job(job));
        (end.is_none(), end, job)
    });
    jobs.dedup();

    let may_share = nodes(NodeRejection::SharedCpus).next().is_some();
    let effect = if may_share { Effect::Uncertain } else { Effect::Temporary };
    // The estimate looks at the nodes itself, so these need not say when they clear.
    let clears = Some(cluster.now);
    let ahead = ahead.map(|cause| Obstacle { cause, effect, jobs: Vec::new(), clears });
    [Obstacle { cause: Cause::Resources(shortage), effect, jobs, clears }]
        .into_iter()
        .chain(ahead)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Sharing;
    use crate::scheduler::Memory;
    use crate::scheduler::testing::{NOTHING, assert_rule, minutes};

    #[test]
    #[rustfmt::skip]
    fn who_else_is_on_the_node() {
        assert_rule(check, &[
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1",
             |job| job.cpus_per_task = Some(6), ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1",
             |job| job.cpus_per_task = Some(7), "later Cpus"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED+REBOOT_REQUESTED; running 1",
             NOTHING, ""),
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 CPUAlloc=4 AllocMem=1024 State=MIXED; running 1 AllocTRES=cpu=3,mem=1G; partition main MaxCPUsPerNode=6",
             |job| job.cpus_per_task = Some(3), "later Cpus"),
            ("node a State=IDLE+POWERED_DOWN+NOT_RESPONDING", NOTHING, "later OutOfService"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 Partition=other; partition main OverSubscribe=FORCE:1",
             NOTHING, "later InUse"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; running 1; partition main OverSubscribe=FORCE:2",
             |job| job.cpus_per_task = Some(8), ""),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; running 1; running 2; partition main OverSubscribe=FORCE:2",
             NOTHING, "maybe SharedCpus"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 OverSubscribe=TOPO",
             NOTHING, "later InUse"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED MCS_label=user1; MCSPlugin = mcs/user; MCSParameters = enforced,select",
             NOTHING, ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED MCS_label=user2; MCSPlugin = mcs/user; MCSParameters = enforced,select",
             NOTHING, "later InUse"),
            ("node a Gres=gpu:2 GresUsed=gpu:1 CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; partition main OverSubscribe=FORCE:2",
             |job| job.sharing = Sharing::Nobody, "later Gres"),
            ("node a Gres=gpu:2 GresUsed=gpu:1",
             |job| job.sharing = Sharing::Nobody, "later InUse"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn preemption_frees_only_what_the_mode_gives_back() {
        assert_rule(check, &[
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; running 1 Partition=low",
             |job| job.sharing = Sharing::SameUser, "later InUse"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2 OverSubscribe=EXCLUSIVE; partition low PreemptMode=CANCEL; running 1 Partition=low",
             |job| job.sharing = Sharing::SameUser, "later InUse"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2 ExclusiveUser=YES; partition low PreemptMode=CANCEL; running 1 Partition=low",
             |job| job.sharing = Sharing::Nobody, "later InUse"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; running 1 Partition=low",
             NOTHING, ""),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=OFF; running 1 Partition=low",
             NOTHING, "later Cpus"),
            ("node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=CANCEL; running 1 Partition=low PreemptEligibleTime=@10:00",
             NOTHING, "later Cpus"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=SUSPEND; running 1 Partition=low",
             |job| job.cpus_per_task = Some(8), ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; PreemptType = preempt/partition_prio; partition main PriorityTier=2; partition low PreemptMode=SUSPEND; running 1 Partition=low",
             |job| job.memory = Some(Memory::PerNode(32768)), "later Memory"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn reservations_and_the_queue_keep_nodes() {
        assert_rule(check, &[
            ("reservation r StartTime=@10:00", NOTHING, ""),
            ("reservation r StartTime=@09:59", NOTHING, "later Reserved; later ReservationAhead"),
            ("node a State=IDLE+RESERVED; reservation r StartTime=@10:30 Flags=TIME_FLOAT",
             NOTHING, ""),
            ("reservation r NodeName=a CoreIDs=0-1", |job| job.cpus_per_task = Some(6), ""),
            ("reservation r Flags=MAINT NodeName=a CoreIDs=0-1", NOTHING, "later Reserved"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1 Reservation=r; reservation r NodeName=a CoreIDs=0-1",
             |job| job.cpus_per_task = Some(6), ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; pending 2",
             |job| job.time = minutes(119), ""),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED; running 1; pending 2",
             |job| job.time = minutes(120), "later Planned"),
            ("node a CPUAlloc=2 AllocMem=1024 State=MIXED Partitions=main,low; running 1; pending 2 Partition=low; partition low PriorityTier=0",
             |job| job.time = minutes(121), ""),
        ]);
    }
}
