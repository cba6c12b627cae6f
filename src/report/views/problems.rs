//! `cinfo problems`: what is out of service, and what soon will be.

use std::cmp::Reverse;

use foldhash::HashSet;
use jiff::Timestamp;

use super::overlaps;
use crate::{
    error::Result,
    model::{Cluster, Needs, PartitionState, time::Limit},
    report::{
        Report, View,
        fields::{
            Field, Row, Scope, Subject, Unit,
            layout::Layout,
            node::STATE,
            value::{Tone, Value},
        },
        filters::NodeFilter,
        page::Block,
        wording::missing::{jobs_warning, require, why_reservations_are_unknown},
    },
    totals::{
        problems::{
            Cause, ClosedPartition, Maintenance, Problem, closed_partitions, coming_maintenance,
            out_of_service,
        },
        subset::Subset,
    },
};

pub struct Problems {
    pub filter: NodeFilter,
    pub layout: Layout<Problem>,
}

type F = Field<Problem>;

impl Row for Problem {
    const KEY: &'static str = "problems";

    const COLUMNS: &'static [&'static str] =
        &["nodes", "state", "cpus", "gpus", "users", "age", "empty_in", "reason"];

    const DISPENSABLE: &'static [&'static str] = &["users"];

    const IS_NAMED_BY_HOSTS: bool = true;

    const FIELDS: &'static [F] = &[
        F::new("nodes", Unit::Hostlist, |problem, _| Value::hosts(&problem.nodes))
            .means("The nodes, as a hostlist")
            .aliases(&["NodeList"]),
        F::new("node_count", Unit::Count, |problem, _| problem.nodes.len().into())
            .means("How many they are"),
        F::new("state", STATE, |problem, _| problem.state.into())
            .means("Down, Offline or Maintenance"),
        F::new("reason", Unit::Prose, |problem, _| problem.reason().into())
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
        F::new("draining", Unit::Hostlist, |problem, _| Value::hosts(&problem.draining))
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

    fn identity(&self) -> Option<String> {
        Some(format!("{} {}", self.state.label(), self.reason()))
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().map(ToString::to_string).collect()
    }
}

impl Problem {
    pub fn reason(&self) -> String {
        match &self.cause {
            Cause::Reason(text) => text.to_string(),
            Cause::Reservation(name) => format!("reservation {name}"),
            Cause::Flags(remarks) if remarks.is_empty() => "no reason given".to_owned(),
            Cause::Flags(remarks) => remarks.join(", "),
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

impl Row for Maintenance {
    const KEY: &'static str = "maintenance";

    const COLUMNS: &'static [&'static str] =
        &["name", "starts_in", "start_time", "end_time", "nodes", "partitions"];

    const DISPENSABLE: &'static [&'static str] = &["start_time"];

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
        Field::<Self>::new("nodes", Unit::Hostlist, |work, _| {
            Value::hostlist(work.nodes.to_string())
        })
        .means("Its nodes, as a hostlist")
        .nullable(),
        Field::<Self>::new("node_count", Unit::Count, |work, _| work.nodes.len().into())
            .means("How many they are"),
        Field::<Self>::new("partitions", Unit::List, |work, _| (&work.partitions).into())
            .means("The partitions of which it takes more than half of the nodes")
            .heading("TAKES\nMOST OF"),
        Field::<Self>::new("maint", Unit::Flag, |work, _| work.has_maint_flag.into())
            .means("Whether it has the MAINT flag; if not, it is listed for its size"),
    ];
}

impl Row for ClosedPartition {
    const KEY: &'static str = "closed_partitions";

    const COLUMNS: &'static [&'static str] = &["name", "state", "effect"];

    const FIELDS: &'static [Field<Self>] = &[
        Field::<Self>::new("name", Unit::Name, |row, _| (&row.name).into())
            .means("A partition that is not up")
            .heading("PARTITION"),
        Field::<Self>::new("state", Unit::Word(&["down", "drain", "inactive"]), |row, _| {
            Value::Word(row.state.label(), Tone::Bad)
        })
        .means("Its state"),
        Field::<Self>::new("effect", Unit::Prose, |row, _| match row.state {
            PartitionState::Down => "takes jobs, but starts none".into(),
            PartitionState::Drain => "starts the jobs that it has, but takes no more".into(),
            _ => "neither takes nor starts jobs".into(),
        })
        .means("What that means for jobs")
        .composite("EFFECT"),
    ];

    fn subject(&self) -> Subject {
        Subject::Partition(self.name.to_string())
    }
}

impl Problems {
    fn needs_jobs(&self) -> bool {
        self.layout.uses("empty_by") || self.layout.uses("empty_in")
    }

    /// Chosen fields ask for the first table, and should not cost a read of the queue.
    fn lists_overlaps(&self) -> bool {
        !self.layout.has_chosen_fields()
    }

    fn add_partitions<'a>(&self, report: &mut Report<'a>, subset: &Subset, scope: Scope<'a>) {
        let Some(closed) = closed_partitions(subset, self.filter.judges_nodes()) else {
            report
                .warnings
                .push("partitions' states are unknown: there are no partition records".to_owned());
            return report.add_key(ClosedPartition::KEY, Value::Unknown);
        };
        if !closed.is_empty() {
            report.show(Block::Heading("Partitions that are not up".to_owned()));
            report.show(Block::Table(
                Layout::<ClosedPartition>::usual().table(closed.clone(), scope),
            ));
        }
        report.add_data(Layout::<ClosedPartition>::complete().table(closed, scope));
    }

    fn add_maintenance<'a>(&self, report: &mut Report<'a>, subset: &Subset, scope: Scope<'a>) {
        let Some(coming) = coming_maintenance(subset, self.filter.is_set()) else {
            let cause = why_reservations_are_unknown(scope.cluster);
            report.warnings.push(format!("upcoming maintenance is unknown: {cause}"));
            return report.add_key(Maintenance::KEY, Value::Unknown);
        };
        if coming.is_empty() {
            report.note("No maintenance is coming.");
        } else {
            let title = match coming.iter().all(|maintenance| maintenance.has_maint_flag) {
                true => "Upcoming maintenance",
                false => "Upcoming maintenance, and reservations that take most of a partition",
            };
            report.show(Block::Heading(title.to_owned()));
            report.show(Block::Table(Layout::<Maintenance>::usual().table(coming.clone(), scope)));
        }
        report.add_data(Layout::<Maintenance>::complete().table(coming, scope));
    }
}

impl View for Problems {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: true,
            jobs_of_draining: self.needs_jobs(),
            reservations: true,
            overlaps: self.lists_overlaps(),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.nodes, "node")?;
        let mut report = self.filter.new_report(cluster);
        let scope = self.filter.partitions.scope(cluster);
        let subset = self.filter.select(cluster)?;
        let mut problems = out_of_service(&subset);
        problems.sort_by_cached_key(|problem| (Reverse(problem.state), problem.reason()));
        if self.needs_jobs() && problems.iter().any(|problem| !problem.draining.is_empty()) {
            report
                .warnings
                .extend(jobs_warning(cluster, "when the draining nodes will be empty is"));
        }
        if problems.is_empty() && cluster.nodes.is_loaded() {
            report.note("No node is down, offline or in maintenance.");
            report.add_data(self.layout.table(problems, scope));
        } else {
            report.add_table(self.layout.table(problems, scope));
        }
        self.add_partitions(&mut report, &subset, scope);
        self.add_maintenance(&mut report, &subset, scope);
        if self.lists_overlaps() {
            let chosen = self.filter.is_set().then(|| subset.nodes.iter().map(|node| &*node.name));
            let chosen: Option<HashSet<&str>> = chosen.map(Iterator::collect);
            overlaps::add(&mut report, scope, |name| {
                chosen.as_ref().is_none_or(|it| it.contains(name))
            });
        }
        Ok(report)
    }
}
