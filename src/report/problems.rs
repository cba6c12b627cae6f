//! `cinfo problems`: what is out of service, and what soon will be.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{
    Report, Section, View,
    field::{Field, Row, Scope, Unit},
    filter::NodeFilter,
    layout::{Format, Layout},
    node_fields::STATE,
    value::Value,
};
use crate::{
    error::Result,
    model::{
        Cluster, Job, JobScope, NameList, Needs, Node, NodeState, Reservation, Text, hostlist,
        natural, time::Limit,
    },
};

pub struct Problems {
    pub filter: NodeFilter,
    pub layout: Layout<Problem>,
}

/// The nodes that share a state and a reason.
pub struct Problem {
    state: NodeState,
    reason: String,
    nodes: Vec<Text>,
    draining: Vec<Text>,
    users: NameList,
    since: Option<Timestamp>,
    cpus: u64,
    gpus: u64,
    /// When the last job on a draining node reaches its limit.
    empty_by: Option<Timestamp>,
}

type F = Field<Problem>;

impl Row for Problem {
    const KEY: &'static str = "problems";

    const COLUMNS: &'static [&'static str] =
        &["nodes", "state", "cpus", "gpus", "users", "age", "empty_in", "reason"];

    const FIELDS: &'static [F] = &[
        F::new("nodes", Unit::Text, |problem, _| as_hostlist(&problem.nodes))
            .means("The nodes, as a hostlist")
            .aliases(&["NodeList"]),
        F::new("node_count", Unit::Count, |problem, _| problem.nodes.len().into())
            .means("How many they are"),
        F::new("state", STATE, |problem, _| problem.state.into())
            .means("Down, Offline or Maintenance"),
        F::new("reason", Unit::Text, |problem, _| problem.reason.as_str().into())
            .means("Slurm's reason, or else what the state tells"),
        F::new("users", Unit::List, |problem, _| (&problem.users).into())
            .means("Who set the reason")
            .heading("WHO")
            .aliases(&["user", "who"]),
        F::new("since", Unit::Time, |problem, _| problem.since.into())
            .means("When it began for the first of them")
            .nullable(),
        F::new("age", Unit::Seconds, |problem, scope| {
            problem.since.map(|since| Limit::between(since, scope.cluster.now)).into()
        })
        .means("How long ago that was")
        .nullable(),
        F::new("cpus", Unit::Count, |problem, _| problem.cpus.into())
            .means("Configured CPUs that take no new job")
            .heading("CPUS\nlost"),
        F::new("gpus", Unit::Count, |problem, _| problem.gpus.into())
            .means("GPUs that take no new job")
            .heading("GPUS\nlost"),
        F::new("draining", Unit::Text, |problem, _| as_hostlist(&problem.draining))
            .means("Those that still run jobs, as a hostlist")
            .nullable(),
        F::new("empty_by", Unit::Time, |problem, _| {
            problem.when_empty(|time| (time < Timestamp::MAX).then_some(time).into())
        })
        .means("When those jobs' limits will all have ended them")
        .nullable(),
        F::new("empty_in", Unit::Seconds, |problem, scope| {
            problem.when_empty(|time| match time {
                _ if time == Timestamp::MAX => Limit::Unlimited.into(),
                time => Limit::between(scope.cluster.now, time).into(),
            })
        })
        .means("The time until then; null if a job has no limit")
        .heading("EMPTY\nIN")
        .nullable(),
    ];

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().map(ToString::to_string).collect()
    }
}

fn as_hostlist(names: &[Text]) -> Value<'static> {
    (!names.is_empty()).then(|| hostlist::compress(names.iter().map(|name| &**name))).into()
}

impl Problem {
    fn new(state: NodeState, reason: String, nodes: &[&Node], causes: &Causes) -> Self {
        let reasons = || nodes.iter().filter_map(|node| node.reason.as_ref());
        let began = |node: &&Node| match &node.reason {
            Some(reason) => reason.time,
            None => causes.maintenance.get(&*node.name).map(|reservation| reservation.start),
        };
        let draining: Vec<Text> =
            nodes.iter().filter(|node| node.cpus_alloc > 0).map(|node| node.name.clone()).collect();
        let ends: Option<Vec<Timestamp>> =
            draining.iter().map(|name| causes.last_ends.get(&**name).copied().flatten()).collect();
        Self {
            state,
            reason,
            nodes: nodes.iter().map(|node| node.name.clone()).collect(),
            draining,
            users: natural::distinct(reasons().filter_map(|reason| reason.user.as_deref()))
                .into_iter()
                .collect(),
            since: nodes.iter().filter_map(began).min(),
            cpus: nodes.iter().map(|node| u64::from(node.cpus_total)).sum(),
            gpus: nodes.iter().map(|node| node.gpus_total()).sum(),
            empty_by: ends.and_then(|ends| ends.into_iter().max()),
        }
    }

    fn when_empty<'a>(&self, show: impl Fn(Timestamp) -> Value<'a>) -> Value<'a> {
        if self.draining.is_empty() {
            Value::Empty
        } else {
            self.empty_by.map_or(Value::Unknown, show)
        }
    }
}

/// What the other records say about the troubled nodes.
struct Causes<'a> {
    maintenance: HashMap<String, &'a Reservation>,
    /// For each busy node, the end of its last job, once one is found.
    last_ends: HashMap<&'a str, Option<Timestamp>>,
}

impl<'a> Causes<'a> {
    fn new(cluster: &'a Cluster, nodes: &[&'a Node], report: &mut Report<'a>) -> Self {
        let is_under_way = |own: &&Reservation| own.is_maintenance && own.is_active(cluster.now);
        let under_way = cluster.reservations.iter().filter(is_under_way);
        let maintenance = under_way
            .flat_map(|own| own.nodes.names().into_iter().map(move |name| (name, own)))
            .collect();

        let busy = nodes.iter().filter(|node| node.cpus_alloc > 0);
        let mut last_ends: HashMap<_, _> = busy.map(|node| (&*node.name, None)).collect();
        if !last_ends.is_empty() {
            let jobs = report.all_jobs(cluster, "when the draining nodes will be empty is");
            for job in jobs.into_iter().flatten().filter(|job| job.state.holds_nodes()) {
                let end = Some(Job::deadline(job).unwrap_or(Timestamp::MAX));
                job.nodes.for_each(|name| {
                    last_ends.get_mut(name).into_iter().for_each(|last| *last = end.max(*last))
                });
            }
        }
        Self { maintenance, last_ends }
    }

    fn reason(&self, node: &Node) -> String {
        match (&node.reason, self.maintenance.get(&*node.name)) {
            (Some(reason), _) => reason.text.to_string(),
            (None, Some(reservation)) if node.state() == NodeState::Maintenance => {
                format!("reservation {}", reservation.name)
            }
            (None, _) => match node.status.remarks().collect::<Vec<_>>().as_slice() {
                [] => "no reason given".to_owned(),
                remarks => remarks.join(", "),
            },
        }
    }
}

/// A maintenance reservation that has not yet begun.
pub struct Maintenance {
    name: Text,
    start: Timestamp,
    end: Timestamp,
    nodes: Vec<Text>,
}

impl Row for Maintenance {
    const KEY: &'static str = "maintenance";

    const COLUMNS: &'static [&'static str] =
        &["name", "starts_in", "start_time", "end_time", "nodes"];

    const FIELDS: &'static [Field<Self>] = &[
        Field::<Self>::new("name", Unit::Text, |work, _| (&work.name).into())
            .means("The reservation's name")
            .heading("RESERVATION"),
        Field::<Self>::new("starts_in", Unit::Seconds, |work, scope| {
            Limit::between(scope.cluster.now, work.start).into()
        })
        .means("The time until it begins")
        .heading("IN"),
        Field::<Self>::new("start_time", Unit::Time, |work, _| work.start.into())
            .means("When it begins")
            .heading("START"),
        Field::<Self>::new("end_time", Unit::Time, |work, _| {
            (work.end < Timestamp::MAX).then_some(work.end).into()
        })
        .means("When it ends")
        .heading("END")
        .nullable(),
        Field::<Self>::new("nodes", Unit::Text, |work, _| as_hostlist(&work.nodes))
            .means("Its nodes, as a hostlist")
            .nullable(),
        Field::<Self>::new("node_count", Unit::Count, |work, _| work.nodes.len().into())
            .means("How many they are"),
    ];

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().map(ToString::to_string).collect()
    }
}

impl Problems {
    fn add_maintenance<'a>(&self, report: &mut Report<'a>, chosen: &[&Node], scope: Scope<'a>) {
        let cluster = scope.cluster;
        let Some(reservations) =
            cluster.reservations.loaded().filter(|_| !cluster.reservations_are_private())
        else {
            report.warnings.push(format!("upcoming maintenance is unknown: {}", match cluster.reservations.loaded() {
                Some(_) => "reservations are private on this cluster (PrivateData)",
                None => "the input has no reservation records; add the output of `scontrol show reservation`",
            }));
            return report.add(Section::Key(Maintenance::KEY, Value::Unknown));
        };
        let is_filtered = self.filter.judges_nodes() || self.filter.partitions.is_set();
        let chosen: Option<HashSet<&str>> =
            is_filtered.then(|| chosen.iter().map(|node| &*node.name).collect());
        let mut upcoming = Vec::new();
        for own in reservations.iter().filter(|own| own.is_maintenance && own.start > cluster.now) {
            let names = own.nodes.names().into_iter();
            let nodes: Vec<Text> = names
                .filter(|name| chosen.as_ref().is_none_or(|chosen| chosen.contains(&**name)))
                .map(Text::from)
                .collect();
            if !is_filtered || !nodes.is_empty() {
                upcoming.push(Maintenance {
                    name: own.name.clone(),
                    start: own.start,
                    end: own.end,
                    nodes,
                });
            }
        }
        upcoming.sort_by_key(|work| work.start);
        if upcoming.is_empty() && self.layout.format == Format::Table {
            return report.add(Section::Note("No maintenance is coming.".to_owned()));
        }
        report.add(Section::Heading("Upcoming maintenance".to_owned()));
        report.add(Section::Rows(
            Maintenance::KEY,
            Layout::<Maintenance>::new(self.layout.format).table(upcoming, scope),
        ));
    }
}

impl View for Problems {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: self.filter.partitions.is_set(),
            jobs: Some(JobScope::Everywhere),
            reservations: true,
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let mut report = Report::default();
        let scope = self.filter.partitions.scope(cluster);
        let chosen = self.filter.select(cluster)?;
        let troubled: Vec<&Node> =
            chosen.iter().copied().filter(|node| node.state() >= NodeState::Maintenance).collect();
        let causes = Causes::new(cluster, &troubled, &mut report);
        let mut groups: BTreeMap<_, Vec<&Node>> = BTreeMap::new();
        for &node in &troubled {
            groups.entry((Reverse(node.state()), causes.reason(node))).or_default().push(node);
        }
        let problem = |((Reverse(state), reason), nodes): (_, Vec<&Node>)| {
            Problem::new(state, reason, &nodes, &causes)
        };
        let problems: Vec<Problem> = groups.into_iter().map(problem).collect();

        report.add(match self.layout.format {
            Format::Names if self.layout.is_custom() => {
                let order = self.layout.order(&problems, scope).into_iter();
                Section::Names(order.flat_map(|row| problems[row].hosts()).collect())
            }
            Format::Names => {
                Section::Names(troubled.iter().map(|node| node.name.to_string()).collect())
            }
            Format::Table if problems.is_empty() && cluster.nodes.is_loaded() => {
                Section::Note("No node is down, offline or in maintenance.".to_owned())
            }
            _ => self.layout.section(problems, scope),
        });
        self.add_maintenance(&mut report, &chosen, scope);
        Ok(report)
    }
}
