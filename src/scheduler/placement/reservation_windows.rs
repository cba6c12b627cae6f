//! The reservations that a job would run into, and what they keep from it on each node
//! (`job_test_resv`).

use std::ops::Range;

use jiff::Timestamp;

use super::node_load::NodeLoad;
use crate::{
    model::NodeIndex,
    model::{
        Cluster, Node, NodeState, Partition, Reservation, ReservationFlags as Flags, time::Limit,
        tres,
    },
    scheduler::obstacle::NodeRejection,
};

/// The time that a reservation next takes, as seen from `moment`.
pub fn next_window(
    reservation: &Reservation,
    now: Timestamp,
    moment: Timestamp,
) -> Range<Timestamp> {
    let Reservation { start, end, .. } = *reservation;
    let shift = match reservation.period().map(|period| period.as_secs()) {
        _ if reservation.flags.contains(Flags::TIME_FLOAT) => moment.as_second() - now.as_second(),
        Some(period) if end <= moment => {
            ((moment.as_second() - end.as_second()) / period + 1) * period
        }
        _ => return start..end,
    };
    let shifted = |time| Limit::Seconds(shift.unsigned_abs()).after(time);
    shifted(start)..shifted(end)
}

/// What the reservations leave to a job on one node.
#[derive(Clone, Copy, Default)]
pub struct Unreserved {
    /// The most CPUs that it may have, if the node's jobs leave them.
    pub cpus: u64,
    /// The CPUs of running jobs that lie outside those, and so are not in its way.
    pub cpus_elsewhere: u64,
    /// Unallocated GPUs that it may not have.
    pub withheld_gpus: u64,
}

impl Unreserved {
    /// Of its CPUs, those that no job holds.
    pub fn free_cpus(&self, load: &NodeLoad) -> u64 {
        self.cpus.saturating_sub(load.cpus().saturating_sub(self.cpus_elsewhere))
    }
}

/// The reservations as they bear on a job in one partition.
pub struct Reservations<'a> {
    cluster: &'a Cluster,
    /// The job's own, with its nodes.
    own: Option<(&'a Reservation, &'a [NodeIndex])>,
    others: Vec<Other<'a>>,
}

pub struct Other<'a> {
    pub reservation: &'a Reservation,
    pub nodes: &'a [NodeIndex],
    /// It keeps the job from its nodes altogether, even where it holds only some cores.
    pub takes_whole_nodes: bool,
}

impl<'a> Reservations<'a> {
    pub fn new(
        cluster: &'a Cluster,
        partition: Option<&Partition>,
        own: Option<&Reservation>,
    ) -> Self {
        let is_own = |other: &Reservation| own.is_some_and(|own| own.name == other.name);
        // Maintenance overrides every other reservation, and OVERLAP all but maintenance.
        let gives_way = |other: &Reservation| {
            own.is_some_and(|own| {
                own.is_maintenance()
                    || (own.flags.contains(Flags::OVERLAP) && !other.is_maintenance())
            })
        };
        let closes_partition = |other: &Reservation, nodes: &[NodeIndex], partition: &Partition| {
            let mut members = cluster.members(&partition.name).iter();
            (other.flags.contains(Flags::PART_NODES)
                && other.partition.as_ref() == Some(&partition.name))
                || (other.is_maintenance() && members.all(|node| nodes.binary_search(node).is_ok()))
        };
        let others =
            cluster.reserved_nodes().filter(|(other, _)| !is_own(other) && !gives_way(other));
        let others = others.map(|(reservation, nodes)| Other {
            reservation,
            nodes,
            takes_whole_nodes: reservation.cores.is_empty()
                || reservation.flags.contains(Flags::ALL_NODES)
                || partition
                    .is_some_and(|partition| closes_partition(reservation, nodes, partition)),
        });
        let own = cluster.reserved_nodes().find(|(other, _)| is_own(other));
        Self { cluster, own, others: others.collect() }
    }

    pub fn others(&self) -> &[Other<'a>] {
        &self.others
    }

    /// Those that a job would run into if it ran for `time` from `start`.
    pub fn in_the_way(&self, start: Timestamp, time: Limit) -> Vec<&Other<'a>> {
        let overlaps = |other: &&Other| {
            let window = next_window(other.reservation, self.cluster.now, start);
            start < window.end && Limit::between(start, window.start) < time
        };
        self.others.iter().filter(overlaps).collect()
    }

    /// Whether the job's own reservation, if any, lets it start then.
    pub fn is_open_at(&self, start: Timestamp) -> bool {
        self.own.is_none_or(|(own, _)| {
            own.flags.contains(Flags::FLEX)
                || next_window(own, self.cluster.now, start).contains(&start)
        })
    }

    /// What is left on a node by the job's own reservation, and by those `in_the_way`.
    pub fn leave(
        &self,
        load: &NodeLoad,
        in_the_way: &[&Other],
        is_whole_node: bool,
    ) -> Result<Unreserved, NodeRejection> {
        let node = load.node;
        let mut left = Unreserved { cpus: node.cpus_effective.into(), ..Unreserved::default() };
        let inside = |reservation: &Reservation| {
            let name = reservation.name.clone();
            load.staying().filter(move |job| job.reservation.as_ref() == Some(&name))
        };
        let cpus_inside = |reservation| {
            inside(reservation).map(|job| load.share(job, |held| held.cpus)).sum::<u64>()
        };
        for other in in_the_way.iter().filter(|other| other.holds(load.position)) {
            let is_partial = !other.takes_whole_nodes && !is_whole_node;
            let cpus = reserved_cpus(other.reservation, node).filter(|_| is_partial);
            let cpus = cpus.ok_or(NodeRejection::Reserved)?;
            left.cpus = left.cpus.saturating_sub(cpus);
            left.cpus_elsewhere += cpus_inside(other.reservation).min(cpus);
            let gpus_inside =
                inside(other.reservation).map(|job| load.share(job, |held| held.gpu_count()));
            left.withheld_gpus +=
                gpus_inside.fold(reserved_gpus(other.reservation), u64::saturating_sub);
        }

        let is_confining = |(own, nodes): &(&Reservation, &[NodeIndex])| {
            !own.flags.intersects(Flags::FLEX | Flags::ANY_NODES) && !nodes.is_empty()
        };
        if let Some((own, nodes)) = self.own.filter(is_confining) {
            nodes.binary_search(&load.position).map_err(|_| NodeRejection::OutsideReservation)?;
            if let Some(cpus) = reserved_cpus(own, node) {
                let outside =
                    load.staying().filter(|job| job.reservation.as_ref() != Some(&own.name));
                let cpus_outside: u64 = outside.map(|job| load.share(job, |held| held.cpus)).sum();
                left.cpus_elsewhere =
                    cpus_outside.min(u64::from(node.cpus_effective).saturating_sub(cpus));
                left.cpus = left.cpus.min(cpus);
            }
        }
        Ok(left)
    }

    /// Whether the node is marked as reserved by a reservation that is private, or missing from
    /// the input. One that floats marks its nodes though it never begins.
    pub fn is_unexplained(&self, position: NodeIndex) -> bool {
        let cluster = self.cluster;
        let explains = |(reservation, nodes): (&Reservation, &[NodeIndex])| {
            (reservation.is_active(cluster.now) || reservation.flags.contains(Flags::TIME_FLOAT))
                && nodes.binary_search(&position).is_ok()
        };
        matches!(cluster.node(position).state(), NodeState::Reserved | NodeState::Maintenance)
            && !cluster.reserved_nodes().any(explains)
    }
}

impl Other<'_> {
    pub fn holds(&self, node: NodeIndex) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

/// `None` is the whole node, as is a list of cores that could not be read.
fn reserved_cpus(reservation: &Reservation, node: &Node) -> Option<u64> {
    let &(_, cores) =
        reservation.cores.iter().find(|(name, cores)| *name == node.name && *cores > 0)?;
    Some(u64::from(cores) * node.cpus_on_core())
}

/// Slurm does not say which nodes they are on, so each node is taken to have them all.
pub fn reserved_gpus(reservation: &Reservation) -> u64 {
    let entries = tres::generic(reservation.tres.as_deref().unwrap_or_default());
    let (mut typed, mut untyped) = (0_u64, 0);
    for gpus in entries.filter(|entry| entry.is_gpu()) {
        match gpus.kind {
            Some(_) => typed = typed.saturating_add(gpus.count),
            None => untyped = gpus.count,
        }
    }
    typed.max(untyped)
}
