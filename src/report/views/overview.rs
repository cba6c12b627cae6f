//! `cinfo overview`: the whole cluster on one screen.

use super::jobs;
use crate::{
    error::Result,
    model::{Cluster, JobState, Needs, Node, NodeState, PartitionState, time::Limit},
    report::{
        Report, View,
        fields::{Field, Row, Scope, Subject, Unit, layout::Layout, value::Value},
        filters::NodeFilter,
        page::{Block, MapNode, Paragraph},
        wording::{amounts::counted, glossary, missing::require},
    },
    scheduler::Submitter,
    totals::{
        groups::{self, Grouping, NodeGroup, NodeKind, Shared},
        nodes::NodeTotals,
        problems::coming_maintenance,
        subset::Subset,
    },
};

pub struct Overview {
    pub filter: NodeFilter,
    pub layout: Layout<NodeGroup>,
    pub grouping: Grouping,
    pub draws_map: bool,
    /// Adds the viewer's jobs and the next maintenance, which only the page has a place for.
    pub has_page: bool,
}

type F = Field<NodeGroup>;

impl Row for NodeGroup {
    const KEY: &'static str = "overview";

    const COLUMNS: &'static [&'static str] =
        &["name", "nodes", "states", "cpus", "gpus", "partitions"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::GpuType, |group, _| name(&group.shared).into())
            .means("A node's CPUs, memory and GPUs; or the partition or feature")
            .heading("GROUP")
            .aliases(&["group"]),
        F::new("nodes", Unit::Count, |group, _| group.totals.names.len().into())
            .means("Nodes in any state"),
        F::new("states", Unit::States, |group, _| Value::States(&group.totals.states))
            .means("Their states, as a bar")
            .composite("STATES")
            .sorts_as(&["nodes_idle"]),
        F::new("nodes_idle", Unit::Count, |group, _| count(group, NodeState::Idle))
            .means("Those that are Idle"),
        F::new("nodes_running", Unit::Count, |group, _| count(group, NodeState::Running))
            .means("Those that are Running"),
        F::new("nodes_busy", Unit::Count, |group, _| count(group, NodeState::Busy))
            .means("Those that are Busy"),
        F::new("nodes_reserved", Unit::Count, |group, _| count(group, NodeState::Reserved))
            .means("Those that are Reserved"),
        F::new("nodes_maintenance", Unit::Count, |group, _| count(group, NodeState::Maintenance))
            .means("Those in Maintenance"),
        F::new("nodes_offline", Unit::Count, |group, _| count(group, NodeState::Offline))
            .means("Those that are Offline"),
        F::new("nodes_down", Unit::Count, |group, _| count(group, NodeState::Down))
            .means("Those that are Down"),
        F::new("cpus_free", Unit::Count, cpus_free).means("Free CPUs on usable nodes"),
        F::new("cpus_total", Unit::Count, |group, _| group.totals.cpus.into())
            .means("Configured CPUs"),
        F::new("cpus", Unit::Figures, |group, scope| {
            Value::pair(cpus_free(group, scope), group.totals.cpus.into())
        })
        .means("Free and total CPUs")
        .composite("CPUS\nfree")
        .sorts_as(&["cpus_free"]),
        F::new("gpus_free", Unit::Count, |group, _| group.totals.gpus.free.into())
            .means("GPUs known to be available to a job now"),
        F::new("gpus_unknown", Unit::Count, |group, _| group.totals.gpus.unknown.into())
            .means("GPUs whose use the records do not tell"),
        F::new("gpus_total", Unit::Count, |group, _| group.totals.gpus.total().into())
            .means("GPUs of all types"),
        F::new("gpus", Unit::Figures, |group, _| Value::free_gpus(&group.totals.gpus))
            .means("Free and total GPUs; +? if some are unknown")
            .composite("GPUS\nfree")
            .sorts_as(&["gpus_free"]),
        F::new("partitions", Unit::List, |group, _| (&group.partitions).into())
            .means("The partitions that hold any of the nodes")
            .aliases(&["partition"]),
        F::new("node_cpus", Unit::Count, |group, _| kind(group).map(|kind| kind.cpus).into())
            .means("For a kind, the CPUs of each node")
            .nullable(),
        F::new("node_mem_mib", Unit::Mib, |group, _| kind(group).map(|kind| kind.mem_mib).into())
            .means("For a kind, the least memory of a node")
            .nullable(),
        F::new("node_gpus", Unit::CountByType, |group, _| {
            kind(group).map(|kind| Value::count_by_type(&kind.gpus)).into()
        })
        .means("For a kind, the GPUs of each node by type")
        .nullable(),
        F::new("nodelist", Unit::Hostlist, |group, _| Value::hosts(&group.totals.names))
            .means("The nodes, as a hostlist"),
    ];

    fn subject(&self) -> Subject {
        match &self.shared {
            Shared::Partition(name) => Subject::Partition(name.to_string()),
            _ => Subject::Nodes(self.hosts()),
        }
    }

    fn hosts(&self) -> Vec<String> {
        self.totals.names.iter().map(ToString::to_string).collect()
    }
}

/// A kind reads as `64c 512G a100:4`.
pub fn name(shared: &Shared) -> String {
    match shared {
        Shared::Kind(NodeKind { cpus, gpus, mem_mib }) => {
            let (memory, unit) = memory(*mem_mib);
            let gpus = gpus.iter().map(|(kind, count)| format!(" {kind}:{count}"));
            format!("{cpus}c {memory}{unit}{}", gpus.collect::<String>())
        }
        Shared::Partition(name) | Shared::Feature(name) => name.to_string(),
        Shared::Nothing => "(none)".to_owned(),
    }
}

/// Whole gigabytes would give two kinds of small node one name.
pub fn memory(mib: u64) -> (u64, char) {
    if mib < 10_240 && !mib.is_multiple_of(1024) { (mib, 'M') } else { (mib / 1024, 'G') }
}

fn count(group: &NodeGroup, state: NodeState) -> Value<'static> {
    group.totals.in_state(state).into()
}

fn kind(group: &NodeGroup) -> Option<&NodeKind> {
    match &group.shared {
        Shared::Kind(kind) => Some(kind),
        _ => None,
    }
}

fn cpus_free<'a>(group: &'a NodeGroup, scope: Scope<'a>) -> Value<'a> {
    Value::free(group.totals.cpus_free, takes_jobs(group, scope.cluster))
}

/// Every group does, but for a partition that is not up.
pub fn takes_jobs(group: &NodeGroup, cluster: &Cluster) -> bool {
    let partition = match &group.shared {
        Shared::Partition(name) => cluster.partition(name),
        _ => None,
    };
    partition.is_none_or(|partition| partition.state == PartitionState::Up)
}

impl View for Overview {
    fn needs(&self) -> Needs {
        let (own_jobs, reservations) = (self.has_page, self.has_page);
        Needs { nodes: true, partitions: true, own_jobs, reservations, ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.nodes, "node")?;
        let subset = self.filter.select(cluster)?;
        let scope = self.filter.partitions.scope(cluster);
        let members = groups::members(&subset, self.grouping);
        let group = |(shared, nodes): &(Shared, Vec<&'a Node>)| {
            NodeGroup::new(shared.clone(), nodes, &subset)
        };
        let groups: Vec<NodeGroup> = members.iter().map(group).collect();
        let order = self.layout.order(&groups, scope);

        let mut report = self.filter.new_report(cluster);
        report.add_table(self.layout.table(groups, scope));
        if self.draws_map {
            for (shared, nodes) in order.into_iter().map(|row| &members[row]) {
                report.show(Block::Heading(name(shared)));
                report.show(Block::Map(nodes.iter().map(|node| map_node(node)).collect()));
            }
        }
        let all = NodeTotals::of(&subset.nodes, &subset, subset.partitions);
        report.show(Block::Legend { counts: all.states, of_map: self.draws_map });
        let lines = [Some(free_in_all(&all)), own_jobs(cluster), next_maintenance(&subset)];
        report.show(Block::Prose(lines.into_iter().flatten().map(Paragraph::Text).collect()));
        let has = |state| all.in_state(state) > 0;
        report.footer.extend(glossary::key([
            (has(NodeState::Running), glossary::RUNNING),
            (has(NodeState::Busy), glossary::BUSY),
        ]));
        Ok(report)
    }
}

pub fn map_node(node: &Node) -> MapNode<'_> {
    MapNode { name: &node.name, state: node.state(), percent_full: percent_full(node) }
}

/// The share that jobs hold of its CPUs, memory or GPUs, whichever is the largest.
fn percent_full(node: &Node) -> u64 {
    let shares = [
        (node.cpus_alloc.into(), node.cpus_effective.into()),
        (node.mem_alloc_mib, node.mem_effective_mib()),
        (node.gpus_used().unwrap_or(0), node.gpus_total()),
    ];
    let percent = |(part, whole): (u64, u64)| part.saturating_mul(100).checked_div(whole);
    shares.into_iter().filter_map(percent).max().unwrap_or(0).min(100)
}

fn free_in_all(all: &NodeTotals) -> String {
    let cpus = format!("Free in all: {} of {} CPUs", all.cpus_free, all.cpus);
    match (all.gpus.free, all.gpus.total(), all.gpus.unknown) {
        (_, 0, _) => format!("{cpus}."),
        (free, total, 0) => format!("{cpus} and {free} of {total} GPUs."),
        (free, total, unknown) => {
            format!("{cpus} and {free} of {total} GPUs; the use of {unknown} GPUs is unknown.")
        }
    }
}

/// `None` if the input does not say who is asking, or may lack their jobs.
fn own_jobs(cluster: &Cluster) -> Option<String> {
    let viewer = Submitter::viewer(cluster);
    let is_whole = !cluster.jobs_are_private() || cluster.is_author(viewer.uid);
    let jobs = cluster.own_jobs.loaded().or(cluster.jobs.loaded());
    let jobs = jobs.filter(|_| viewer.uid.is_some() && is_whole)?.iter();
    let own =
        Vec::from_iter(jobs.filter(|job| viewer.owns(job) && job.state != JobState::Finished));
    Some(match own.iter().any(|job| job.state.is_pending()) {
        _ if own.is_empty() => "You have no jobs.".to_owned(),
        true => format!("Your jobs: {}; `cinfo why` tells why they wait.", jobs::totals(&own)),
        false => format!("Your jobs: {}.", jobs::totals(&own)),
    })
}

fn next_maintenance(subset: &Subset) -> Option<String> {
    let now = subset.cluster.now;
    let next = coming_maintenance(subset, true)?.into_iter().find(|it| it.start > now)?;
    Some(format!(
        "Next maintenance: {}, in {}, for {}, on {}.",
        next.name,
        Limit::between(now, next.start).roughly(),
        Limit::between(next.start, next.end).roughly(),
        counted(next.nodes.len(), "node"),
    ))
}
