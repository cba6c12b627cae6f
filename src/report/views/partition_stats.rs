//! `cinfo partition-stats`: jobs and nodes by type of node, walltime and unit of allocation.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::{
    error::Result,
    model::{Cluster, JobScope, JobState, Needs, Node, NodeState, Partition, Text, time::Limit},
    report::{
        Report, View,
        fields::{
            Field, Row, Unit,
            layout::Layout,
            table::{Column, Table},
            value::{Tone, Value},
        },
        filters::NodeFilter,
        page::Block,
        wording::missing::{jobs_warning, require_nodes_and_partitions},
    },
    totals::job_count::JobCount,
};

const LARGE_MEMORY_MIB_PER_CPU: u64 = 12 * 1024;

pub struct PartitionStats {
    pub filter: NodeFilter,
    pub layout: Layout<ClassTotals>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Regular,
    LargeMemory,
    Gpu,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Regular, Self::LargeMemory, Self::Gpu];

    fn label(self) -> Value<'static> {
        let label = match self {
            Self::Regular => "Regular",
            Self::LargeMemory => "Large Mem",
            Self::Gpu => "GPU",
        };
        Value::Word(label, Tone::Plain)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Class {
    kind: Kind,
    limit: Limit,
    by_node: bool,
}

/// All the partitions of one class, taken together.
pub struct ClassTotals {
    class: Class,
    queued: JobCount,
    running: JobCount,
    idle: u64,
    nodes: Vec<Text>,
}

type F = Field<ClassTotals>;

impl Row for ClassTotals {
    const KEY: &'static str = "partition-stats";

    const COLUMNS: &'static [&'static str] =
        &["type", "time_limit", "mode", "jobs_queued", "jobs_running", "nodes_idle", "nodes_total"];

    const FIELDS: &'static [F] = &[
        F::new("type", Unit::Word(&["regular", "large_mem", "gpu"]), |cell, _| {
            cell.class.kind.label()
        })
        .means("What all the nodes of these partitions have"),
        F::new("time_limit", Unit::Seconds, |cell, _| cell.class.limit.into())
            .means("Their longest walltime; null if unlimited")
            .aliases(&["MaxTime", "TimeLimit"])
            .nullable(),
        F::new("mode", Unit::Word(&["by_node", "by_core"]), |cell, _| {
            Value::Word(if cell.class.by_node { "by node" } else { "by core" }, Tone::Plain)
        })
        .means("Whether they give out whole nodes"),
        F::new("jobs_queued", Unit::Count, |cell, _| cell.queued.into())
            .means("Queued jobs that list one of them first")
            .aliases(&["queued"])
            .nullable(),
        F::new("jobs_running", Unit::Count, |cell, _| cell.running.into())
            .means("Jobs that run in them")
            .aliases(&["running"])
            .nullable(),
        F::new("nodes_idle", Unit::Count, |cell, _| cell.idle.into())
            .means("Their distinct Idle nodes"),
        F::new("nodes_total", Unit::Count, |cell, _| cell.nodes.len().into())
            .means("Their distinct nodes"),
    ];

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().map(ToString::to_string).collect()
    }
}

/// How many of a partition's nodes are of each sort.
#[derive(Clone, Copy, Default)]
struct Makeup {
    nodes: usize,
    with_gpus: usize,
    with_large_memory: usize,
}

impl Makeup {
    fn add(&mut self, node: &Node) {
        let large = LARGE_MEMORY_MIB_PER_CPU * u64::from(node.cpus_total);
        self.nodes += 1;
        self.with_gpus += usize::from(!node.gpus.is_empty());
        self.with_large_memory += usize::from(node.mem_total_mib >= large);
    }

    fn kind(self) -> Kind {
        match self.nodes {
            all if self.with_gpus == all => Kind::Gpu,
            all if self.with_large_memory == all => Kind::LargeMemory,
            _ => Kind::Regular,
        }
    }

    fn is_mixed(self) -> bool {
        self.kind() == Kind::Regular && self.with_gpus + self.with_large_memory > 0
    }
}

impl PartitionStats {
    /// The chosen partitions that have nodes.
    fn makeups<'a>(&self, cluster: &'a Cluster) -> Vec<(&'a Partition, Makeup)> {
        let mut by_name: HashMap<&str, Makeup> = HashMap::default();
        for node in cluster.nodes.iter() {
            node.partitions.iter().for_each(|name| by_name.entry(name).or_default().add(node));
        }
        let chosen = cluster
            .partitions
            .iter()
            .filter(|partition| self.filter.partitions.admits(&partition.name));
        chosen.filter_map(|partition| Some((partition, *by_name.get(&*partition.name)?))).collect()
    }
}

impl View for PartitionStats {
    fn needs(&self) -> Needs {
        Needs { nodes: true, partitions: true, jobs: Some(JobScope::Listed), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require_nodes_and_partitions(cluster)?;
        let mut report = self.filter.new_report(cluster);
        let nodes = self.filter.select(cluster)?.nodes;
        report.warnings.extend(jobs_warning(cluster, "job counts are"));
        let jobs = cluster.all_jobs();
        let makeups = self.makeups(cluster);

        let limits: BTreeSet<Limit> =
            makeups.iter().map(|(partition, _)| partition.max_time).collect();
        let mut cells = blank_cells(&limits, JobCount::zero_if(jobs.is_some()));
        let positions: HashMap<Class, usize> =
            cells.iter().map(|cell| cell.class).zip(0..).collect();
        let always_whole =
            cluster.config.loaded().is_some_and(|config| config.selection.is_linear());
        let place = |&(partition, makeup): &(&'a Partition, Makeup)| {
            let by_node =
                always_whole || partition.whole_nodes || partition.name.contains("bynode");
            (
                &*partition.name,
                positions[&Class { kind: makeup.kind(), limit: partition.max_time, by_node }],
            )
        };
        let places: HashMap<&str, usize> = makeups.iter().map(place).collect();

        for node in nodes {
            for &place in node.partitions.iter().filter_map(|name| places.get(name)) {
                let cell = &mut cells[place];
                if cell.nodes.last() != Some(&node.name) {
                    cell.nodes.push(node.name.clone());
                    cell.idle += u64::from(node.state() == NodeState::Idle);
                }
            }
        }
        for job in jobs.into_iter().flatten() {
            let first = job.partitions.iter().find_map(|name| places.get(name));
            match (first, job.state) {
                (Some(&place), JobState::Queued) => cells[place].queued += JobCount::of(job),
                (Some(&place), JobState::Running) => cells[place].running += JobCount::of(job),
                _ => {}
            }
        }

        let scope = self.filter.partitions.scope(cluster);
        if self.layout.is_custom() {
            report.add_table(self.layout.table(cells, scope));
        } else {
            report.show(blocks(&cells, &limits));
            report.add_data(self.layout.table(cells, scope));
        }
        let mixed: Vec<&str> = makeups
            .iter()
            .filter(|(_, makeup)| makeup.is_mixed())
            .map(|(partition, _)| &*partition.name)
            .collect();
        if !mixed.is_empty() {
            report.note(format!("Mixed partitions, counted as Regular: {}", mixed.join(", ")));
        }
        Ok(report)
    }
}

/// By kind, then by limit, with each by-node cell before its by-core partner.
fn blank_cells(limits: &BTreeSet<Limit>, jobs: JobCount) -> Vec<ClassTotals> {
    let mut cells = Vec::new();
    for kind in Kind::ALL {
        for &limit in limits {
            let classes = [true, false].map(|by_node| Class { kind, limit, by_node });
            cells.extend(classes.map(|class| ClassTotals {
                class,
                queued: jobs,
                running: jobs,
                idle: 0,
                nodes: Vec::new(),
            }));
        }
    }
    cells
}

fn blocks(cells: &[ClassTotals], limits: &BTreeSet<Limit>) -> Block<'static> {
    type Figure = fn(&ClassTotals) -> Value<'static>;
    let figures: [(&str, Figure); 4] = [
        ("Queued jobs", |cell| cell.queued.into()),
        ("Running jobs", |cell| cell.running.into()),
        ("Idle nodes", |cell| cell.idle.into()),
        ("Total nodes", |cell| cell.nodes.len().into()),
    ];
    let walltimes =
        limits.iter().map(|&limit| Column::new("", Unit::Figures).headed(&walltime(limit)));
    let columns: Vec<Column> =
        [Column::new("node type", Unit::Name)].into_iter().chain(walltimes).collect();
    let block = |(title, figure): (&str, Figure)| {
        let row = |kind: Kind| {
            let pairs =
                cells.as_chunks().0.iter().filter(|[by_node, _]| by_node.class.kind == kind);
            let pairs = pairs.map(|pair| Value::Pair(Box::new(pair.each_ref().map(figure))));
            [kind.label()].into_iter().chain(pairs).collect()
        };
        let table = Table::new(ClassTotals::KEY, columns.clone(), Vec::from(Kind::ALL.map(row)));
        (format!("{title} by max walltime (by node:by core)"), table)
    };
    Block::Stack(figures.map(block).into())
}

fn walltime(limit: Limit) -> String {
    match limit {
        Limit::Seconds(seconds) if seconds % 3600 == 0 => format!("{} hr", seconds / 3600),
        Limit::Seconds(seconds) => format!("{} min", seconds / 60),
        Limit::Unlimited => limit.to_string(),
    }
}
