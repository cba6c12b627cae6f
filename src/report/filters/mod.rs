//! Which nodes a view is about.

pub mod jobs;
pub mod typos;

use foldhash::HashSet;

use super::{Report, fields::Scope, wording::missing::refuse_private_partitions};
use crate::{
    error::{Error, Result},
    model::{
        Cluster, Flags, NameList, Node, NodeState, constraint::Constraint, hostlist::Hostlist,
        natural,
    },
    scheduler::GpuSupply,
    totals::{
        partitions::{PartitionTotals, by_partition},
        subset::{Subset, is_among},
    },
};

/// A node must pass every part that is set.
#[derive(Default)]
pub struct NodeFilter {
    pub hosts: Option<HostSet>,
    pub partitions: PartitionFilter,
    pub states: Vec<NodeStateTest>,
    pub gpu_types: Vec<String>,
    pub constraint: Option<Constraint>,
    pub usable: bool,
}

impl NodeFilter {
    pub fn select<'a>(&'a self, cluster: &'a Cluster) -> Result<Subset<'a>> {
        self.partitions.check(cluster)?;
        let nodes = cluster.nodes.iter().filter(|node| self.admits(node)).collect();
        Ok(Subset {
            cluster,
            supply: GpuSupply::new(cluster),
            nodes,
            partitions: &self.partitions.0,
            gpu_types: &self.gpu_types,
        })
    }

    /// A report that warns of the GPU types and features that no node has.
    pub fn new_report<'a>(&self, cluster: &Cluster) -> Report<'a> {
        let mut warnings = typos::among("no node has the GPU type", &self.gpu_types, || {
            cluster.nodes.iter().flat_map(|node| node.gpus.iter().map(|gpu| gpu.kind.clone()))
        });
        if let Some(constraint) = &self.constraint {
            let lists: HashSet<_> =
                cluster.nodes.iter().map(|node| &node.available_features).collect();
            let known = natural::distinct(lists.into_iter().flat_map(NameList::iter));
            let missing = constraint.features().into_iter().filter(|name| !known.contains(name));
            let complaint = "no node has the feature";
            warnings
                .extend(missing.map(|name| typos::unknown(complaint, name, known.iter().copied())));
        }
        Report { warnings, ..Report::default() }
    }

    pub fn admits(&self, node: &Node) -> bool {
        self.partitions.admits_any(&node.partitions)
            && self.hosts.as_ref().is_none_or(|hosts| hosts.contains(&node.name))
            && (self.states.is_empty() || self.states.iter().any(|test| test.admits(node)))
            && (self.gpu_types.is_empty()
                || node.gpus.iter().any(|gpu| is_among(&gpu.kind, &self.gpu_types)))
            && self
                .constraint
                .as_ref()
                .is_none_or(|wanted| wanted.matches(&node.available_features))
            && (!self.usable || node.is_usable())
    }

    pub fn is_set(&self) -> bool {
        self.judges_nodes() || self.partitions.is_set()
    }

    /// The one host, unless another part needs all the nodes to notice a mistyped name.
    pub fn only_host(&self) -> Option<String> {
        let is_alone = self.gpu_types.is_empty() && self.constraint.is_none();
        self.hosts.as_ref().filter(|_| is_alone && !self.partitions.is_set())?.only()
    }

    /// The chosen partitions, less those in which no node is chosen.
    pub fn partition_totals(&self, subset: &Subset) -> Vec<PartitionTotals> {
        let mut rows = by_partition(subset);
        if self.judges_nodes() {
            rows.retain(|row| row.nodes.as_ref().is_some_and(|nodes| !nodes.names.is_empty()));
        }
        rows
    }

    /// Whether it asks anything of a node besides its partitions.
    pub fn judges_nodes(&self) -> bool {
        let has_lists = !self.states.is_empty() || !self.gpu_types.is_empty();
        has_lists || self.hosts.is_some() || self.constraint.is_some() || self.usable
    }
}

/// One of cinfo's states, or one of Slurm's flags, which are finer.
#[derive(Clone, Copy)]
pub enum NodeStateTest {
    State(NodeState),
    Flag(Flags),
    WithJobs(Flags),
    WithoutJobs(Flags),
}

impl NodeStateTest {
    fn admits(self, node: &Node) -> bool {
        let has = |flags| node.status.flags.intersects(flags);
        let has_jobs = node.cpus_alloc > 0 || has(Flags::COMPLETING);
        match self {
            Self::State(state) => node.state() == state,
            Self::Flag(flags) => has(flags),
            Self::WithJobs(flags) => has(flags) && has_jobs,
            Self::WithoutJobs(flags) => has(flags) && !has_jobs,
        }
    }
}

/// Partitions by exact name; with none, all pass.
#[derive(Default)]
pub struct PartitionFilter(pub Vec<String>);

impl PartitionFilter {
    pub fn is_set(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn admits(&self, name: &str) -> bool {
        !self.is_set() || self.0.iter().any(|chosen| chosen == name)
    }

    pub fn admits_any(&self, names: &NameList) -> bool {
        !self.is_set() || names.iter().any(|name| self.admits(name))
    }

    pub fn scope<'a>(&'a self, cluster: &'a Cluster) -> Scope<'a> {
        Scope { cluster, partitions: &self.0 }
    }

    /// A misspelt partition must not pass for an empty one.
    pub fn check(&self, cluster: &Cluster) -> Result<()> {
        let known = if self.is_set() { cluster.partition_names() } else { Vec::new() };
        let Some(name) = self.0.iter().find(|name| !known.contains(&name.as_str())) else {
            return Ok(());
        };
        refuse_private_partitions(cluster)?;
        let advice = match known.as_slice() {
            [] => "No partition is visible.".to_owned(),
            known => format!("Valid: {}", known.join(", ")),
        };
        let advice = format!("{advice}\n  Hidden partitions need --all.");
        Err(Error::unknown("partition", name, known, &advice))
    }
}

/// Node names, in any letter case.
#[derive(Clone)]
pub struct HostSet(HashSet<String>);

impl HostSet {
    pub fn new(lists: &[Hostlist]) -> Self {
        Self(lists.iter().flat_map(Hostlist::names).map(|name| name.to_ascii_lowercase()).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(&name.to_ascii_lowercase())
    }

    /// In lower case, and sorted.
    pub fn names(&self) -> Vec<String> {
        natural::distinct(self.0.iter().cloned())
    }

    /// Its name, in lower case, if it has just one.
    pub fn only(&self) -> Option<String> {
        self.0.iter().next().filter(|_| self.0.len() == 1).cloned()
    }

    pub fn meets(&self, list: &Hostlist) -> bool {
        let mut found = false;
        list.for_each(|name| found = found || self.contains(name));
        found
    }

    /// Its names that none of `nodes` has.
    pub fn missing_from(&self, nodes: &[&Node]) -> HashSet<String> {
        let mut missing = self.0.clone();
        for node in nodes {
            missing.remove(&node.name.to_ascii_lowercase());
        }
        missing
    }
}
