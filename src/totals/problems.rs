//! Nodes that are out of service, grouped by cause, closed partitions, and coming maintenance.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::subset::Subset;
use crate::model::{
    Cluster, NameList, Node, NodeIndex, NodeState, PartitionState, Reservation, Text,
    hostlist::{self, Hostlist},
    natural,
};

/// The nodes that share a state and a cause.
pub struct Problem {
    pub state: NodeState,
    pub cause: Cause,
    pub nodes: Vec<Text>,
    /// Those that still run jobs.
    pub draining: Vec<Text>,
    /// Who set the reason.
    pub users: NameList,
    pub since: Option<Timestamp>,
    pub cpus: u64,
    pub gpus: u64,
    /// When the last job on a draining node reaches its limit; [`Timestamp::MAX`] if it has none.
    pub empty_by: Option<Timestamp>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The node's Reason.
    Reason(Text),
    /// The name of a maintenance reservation that is under way.
    Reservation(Text),
    /// Only the flags of the node's state tell anything, and there may be none.
    Flags(Vec<&'static str>),
}

/// The worst state comes first.
pub fn out_of_service(subset: &Subset) -> Vec<Problem> {
    let is_out = |node: &&Node| node.state().is_out_of_service();
    let nodes: Vec<&Node> = subset.nodes.iter().copied().filter(is_out).collect();
    let context = Context::new(subset.cluster);
    let mut groups: BTreeMap<_, Vec<&Node>> = BTreeMap::new();
    for node in nodes {
        groups.entry((Reverse(node.state()), context.cause(node))).or_default().push(node);
    }
    let problem =
        |((Reverse(state), cause), nodes): (_, Vec<&Node>)| context.problem(state, cause, &nodes);
    groups.into_iter().map(problem).collect()
}

/// What the jobs and reservations say about the nodes that are out of service.
struct Context<'a> {
    cluster: &'a Cluster,
    /// For each node in maintenance, its reservation.
    maintenance: HashMap<&'a str, &'a Reservation>,
}

impl<'a> Context<'a> {
    fn new(cluster: &'a Cluster) -> Self {
        let under_way = cluster.reserved_nodes().filter(|(reservation, _)| {
            reservation.is_maintenance() && reservation.is_active(cluster.now)
        });
        let mut maintenance = HashMap::default();
        for (reservation, positions) in under_way {
            maintenance
                .extend(positions.iter().map(|&node| (&*cluster.node(node).name, reservation)));
        }
        Self { cluster, maintenance }
    }

    /// When the last of a node's jobs ends; `None` if they are not known.
    fn last_end(&self, name: &str) -> Option<Timestamp> {
        let cluster = self.cluster;
        let jobs = cluster.jobs_on(cluster.node_position(name)?).iter();
        jobs.map(|&job| cluster.end_of(cluster.job(job)).unwrap_or(Timestamp::MAX)).max()
    }

    fn reservation(&self, node: &Node) -> Option<&Reservation> {
        self.maintenance.get(&*node.name).copied()
    }

    fn cause(&self, node: &Node) -> Cause {
        let reservation = self.reservation(node).map(|reservation| &reservation.name);
        match (&node.reason, reservation.or(node.reservation.as_ref())) {
            (Some(reason), _) => Cause::Reason(reason.text.clone()),
            (None, Some(name)) if node.state() == NodeState::Maintenance => {
                Cause::Reservation(name.clone())
            }
            (None, _) => Cause::Flags(node.status.remarks().collect()),
        }
    }

    fn problem(&self, state: NodeState, cause: Cause, nodes: &[&Node]) -> Problem {
        let users = nodes.iter().filter_map(|node| node.reason.as_ref()?.user.as_deref());
        let began = |node: &&Node| match &node.reason {
            Some(reason) => reason.time,
            None => self.reservation(node).map(|reservation| reservation.start),
        };
        let draining: Vec<Text> =
            nodes.iter().filter(|node| node.cpus_alloc > 0).map(|node| node.name.clone()).collect();
        let ends: Option<Vec<Timestamp>> =
            draining.iter().map(|name| self.last_end(name)).collect();
        Problem {
            state,
            cause,
            nodes: nodes.iter().map(|node| node.name.clone()).collect(),
            draining,
            users: natural::distinct(users).into_iter().collect(),
            since: nodes.iter().filter_map(began).min(),
            cpus: nodes.iter().map(|node| u64::from(node.cpus_total)).sum(),
            gpus: nodes.iter().map(|node| node.gpus_total()).sum(),
            empty_by: ends.and_then(|ends| ends.into_iter().max()),
        }
    }
}

/// A partition that is not up.
#[derive(Clone)]
pub struct ClosedPartition {
    pub name: Text,
    pub state: PartitionState,
}

/// `None` if the partitions are not known. With `only_subset`, one that holds none of the subset's
/// nodes is left out.
pub fn closed_partitions(subset: &Subset, only_subset: bool) -> Option<Vec<ClosedPartition>> {
    let holds_a_node = |name| subset.nodes.iter().any(|node| node.partitions.contains(name));
    let closed = subset.cluster.partitions.loaded()?.iter().filter(|partition| {
        partition.state != PartitionState::Up
            && subset.has_partition(&partition.name)
            && (!only_subset || holds_a_node(&partition.name))
    });
    Some(
        closed
            .map(|partition| ClosedPartition {
                name: partition.name.clone(),
                state: partition.state,
            })
            .collect(),
    )
}

/// A maintenance reservation that has not yet begun, or any other reservation that takes most of
/// a partition and has not ended. Many sites plan an outage without the MAINT flag.
#[derive(Clone)]
pub struct Maintenance {
    pub name: Text,
    pub start: Timestamp,
    pub end: Timestamp,
    pub nodes: Hostlist,
    pub has_maint_flag: bool,
    /// Those of which it takes more than half of the nodes.
    pub partitions: NameList,
}

/// The earliest comes first. With `only_subset`, nodes outside the subset are left out, and so is
/// a reservation that has no others. `None` if the reservations are not all known.
pub fn coming_maintenance(subset: &Subset, only_subset: bool) -> Option<Vec<Maintenance>> {
    let cluster = subset.cluster;
    cluster.reservations.loaded().filter(|_| !cluster.reservations_are_private())?;
    let chosen: Option<HashSet<&str>> =
        only_subset.then(|| subset.nodes.iter().map(|node| &*node.name).collect());
    let maintenance = |(reservation, positions): (&Reservation, &[NodeIndex])| {
        let Reservation { ref name, start, end, .. } = *reservation;
        let has_maint_flag = reservation.is_maintenance();
        // The nodes of a maintenance that has begun are out of service already.
        if cluster.now >= if has_maint_flag { start } else { end } {
            return None;
        }
        let partitions = mostly_taken(subset, reservation, positions);
        let nodes = match &chosen {
            _ if !has_maint_flag && partitions.is_empty() => return None,
            Some(chosen) => {
                let names = positions.iter().map(|&position| &*cluster.node(position).name);
                let list = hostlist::compress(names.filter(|name| chosen.contains(name)));
                list.parse().ok().filter(|list: &Hostlist| list.len() > 0)?
            }
            None => reservation.nodes.clone(),
        };
        Some(Maintenance { name: name.clone(), start, end, nodes, has_maint_flag, partitions })
    };
    let mut coming: Vec<_> = cluster.reserved_nodes().filter_map(maintenance).collect();
    coming.sort_by_key(|maintenance| maintenance.start);
    Some(coming)
}

fn mostly_taken(subset: &Subset, reservation: &Reservation, positions: &[NodeIndex]) -> NameList {
    let cluster = subset.cluster;
    let partly_taken: HashSet<&Text> = reservation.cores.iter().map(|(name, _)| name).collect();
    let nodes = positions.iter().map(|&position| cluster.node(position));
    let nodes: Vec<&Node> = nodes.filter(|node| !partly_taken.contains(&node.name)).collect();
    let mut taken: HashMap<&str, usize> = HashMap::default();
    // Neighbours tend to be in the same partitions, which spares reading each node's list.
    for alike in nodes.chunk_by(|a, b| a.partitions == b.partitions) {
        alike[0].partitions.iter().for_each(|name| *taken.entry(name).or_default() += alike.len());
    }
    taken.retain(|name, count| {
        subset.has_partition(name) && *count * 2 > cluster.members(name).len()
    });
    natural::distinct(taken.into_keys()).into_iter().collect()
}
