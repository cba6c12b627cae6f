//! Nodes in groups: by kind of hardware, by partition or by feature.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::{HashMap, HashSet};

use super::{nodes::NodeTotals, subset::Subset};
use crate::model::{NameList, Node, Text, natural};

/// Nodes are of one kind if their memory is within this many percent of the least. Firmware keeps
/// back a little more on some nodes than on others, while sizes that are sold differ by far more.
const MEMORY_TOLERANCE_PERCENT: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Grouping {
    Kind,
    Partition,
    Feature,
}

/// What the nodes of a group have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shared {
    Kind(NodeKind),
    Partition(Text),
    Feature(Text),
    /// They have no partition, or no feature.
    Nothing,
}

/// The hardware of each node.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeKind {
    pub cpus: u32,
    pub gpus: Vec<(Text, u32)>,
    /// The least of any of the nodes.
    pub mem_mib: u64,
}

pub struct NodeGroup {
    pub shared: Shared,
    pub totals: NodeTotals,
    /// Every partition that holds one of the nodes.
    pub partitions: NameList,
}

/// The groups with their nodes, the largest first. A node is of one kind, but is in the group of
/// each of its partitions and features.
pub fn members<'a>(subset: &Subset<'a>, grouping: Grouping) -> Vec<(Shared, Vec<&'a Node>)> {
    let mut groups = match grouping {
        Grouping::Kind => by_kind(&subset.nodes),
        Grouping::Partition => by_name(&subset.nodes, |node| &node.partitions, Shared::Partition),
        Grouping::Feature => {
            by_name(&subset.nodes, |node| &node.available_features, Shared::Feature)
        }
    };
    groups.retain(|(shared, _)| match shared {
        Shared::Partition(name) => subset.has_partition(name),
        _ => true,
    });
    groups.sort_by_key(|(_, nodes)| Reverse(nodes.len()));
    groups
}

impl NodeGroup {
    pub fn new<'a>(shared: Shared, nodes: &[&'a Node], subset: &Subset<'a>) -> Self {
        let totals = match &shared {
            Shared::Partition(name) => NodeTotals::of(nodes, subset, &[name]),
            _ => NodeTotals::of(nodes, subset, subset.partitions),
        };
        let lists: HashSet<&NameList> = nodes.iter().map(|node| &node.partitions).collect();
        let names: HashSet<&str> = lists.into_iter().flat_map(NameList::iter).collect();
        Self { shared, totals, partitions: natural::distinct(names).into_iter().collect() }
    }
}

fn by_kind<'a>(nodes: &[&'a Node]) -> Vec<(Shared, Vec<&'a Node>)> {
    let mut exact: BTreeMap<NodeKind, Vec<&Node>> = BTreeMap::new();
    for node in nodes {
        let mut gpus: Vec<_> = node.gpus.iter().map(|gpu| (gpu.kind.clone(), gpu.total)).collect();
        gpus.sort();
        let kind = NodeKind { cpus: node.cpus_total, gpus, mem_mib: node.mem_total_mib };
        exact.entry(kind).or_default().push(node);
    }
    let mut kinds: Vec<(NodeKind, Vec<&Node>)> = Vec::new();
    for (kind, nodes) in exact {
        match kinds.last_mut() {
            Some((smaller, alike)) if smaller.takes_in(&kind) => alike.extend(nodes),
            _ => kinds.push((kind, nodes)),
        }
    }
    for (_, nodes) in &mut kinds {
        nodes.sort_by(|a, b| natural::compare(&a.name, &b.name));
    }
    kinds.into_iter().map(|(kind, nodes)| (Shared::Kind(kind), nodes)).collect()
}

impl NodeKind {
    fn takes_in(&self, larger: &Self) -> bool {
        (self.cpus, &self.gpus) == (larger.cpus, &larger.gpus)
            && larger.mem_mib - self.mem_mib <= self.mem_mib / 100 * MEMORY_TOLERANCE_PERCENT
    }
}

fn by_name<'a>(
    nodes: &[&'a Node],
    names_of: fn(&Node) -> &NameList,
    shared: fn(Text) -> Shared,
) -> Vec<(Shared, Vec<&'a Node>)> {
    let mut named: HashMap<&str, Vec<&Node>> = HashMap::default();
    let mut nameless = Vec::new();
    for &node in nodes {
        if names_of(node).is_empty() {
            nameless.push(node);
        }
        for name in names_of(node).iter() {
            let group = named.entry(name).or_default();
            // Slurm keeps a feature that is listed twice.
            if group.last().is_none_or(|last| last.name != node.name) {
                group.push(node);
            }
        }
    }
    let mut named = Vec::from_iter(named);
    named.sort_by(|(a, _), (b, _)| natural::compare(a, b));
    let named = named.into_iter().map(|(name, nodes)| (shared(name.into()), nodes));
    named.chain((!nameless.is_empty()).then_some((Shared::Nothing, nameless))).collect()
}
