//! `cinfo gpus` and `-strudel`: where every GPU of each type is.

use foldhash::HashMap;

use super::{
    Report, Section, View,
    field::{Field, Row, Unit},
    filter::NodeFilter,
    layout::Layout,
    value::Value,
};
use crate::{
    error::Result,
    model::{Cluster, Job, JobScope, JobState, Needs, Node, Text, gpu::Gpu, natural},
};

/// The key, beside the rows, for requests that name no type.
pub const QUEUED_UNTYPED: &str = "queued_untyped";

pub struct Gpus {
    pub filter: NodeFilter,
    pub layout: Layout<Supply>,
}

/// The GPUs of one type. Each is in exactly one of the five counts.
#[derive(Default)]
pub struct Supply {
    kind: Text,
    free: u64,
    in_use: u64,
    stranded: u64,
    unavailable: u64,
    unknown: u64,
    most_free: u64,
    queued: Option<u64>,
    nodes_with_free: Vec<Text>,
}

type F = Field<Supply>;

impl Row for Supply {
    const KEY: &'static str = "gpus";

    const COLUMNS: &'static [&'static str] = &[
        "type",
        "total",
        "free",
        "in_use",
        "stranded",
        "unavailable",
        "unknown",
        "most_free",
        "queued",
        "usage",
    ];

    const DISPENSABLE: &'static [&'static str] = &["usage"];

    const FIELDS: &'static [F] = &[
        F::new("type", Unit::Text, |supply, _| (&supply.kind).into())
            .means("The GPU type, or gpu for those without one"),
        F::new("total", Unit::Count, |supply, _| supply.total().into())
            .means("The sum of the next five"),
        F::new("free", Unit::Count, |supply, _| supply.free.into())
            .means("Available to a job now")
            .aliases(&["available"]),
        F::new("in_use", Unit::Count, |supply, _| supply.in_use.into())
            .means("Allocated, or carrying shares")
            .heading("IN\nUSE"),
        F::new("stranded", Unit::Count, |supply, _| supply.stranded.into())
            .means("Unallocated, on a node out of CPUs or memory"),
        F::new("unavailable", Unit::Count, |supply, _| supply.unavailable.into())
            .means("Unallocated, and unavailable for another reason"),
        F::new("unknown", Unit::Count, |supply, _| supply.unknown.into())
            .means("The records do not tell whether they are used"),
        F::new("most_free", Unit::Count, |supply, _| supply.most_free.into())
            .means("The most that are free on one node")
            .heading("MAX ON\nA NODE"),
        F::new("queued", Unit::Count, |supply, _| Value::or_unknown(supply.queued))
            .means("Asked for, by type, by queued jobs")
            .nullable(),
        F::new("usage", Unit::Percent, |supply, _| match supply.unknown {
            0 => Value::bar(supply.in_use, supply.total()),
            _ => Value::Unknown,
        })
        .means("The share that is in use, as a bar")
        .composite("USAGE"),
    ];

    fn hosts(&self) -> Vec<String> {
        self.nodes_with_free.iter().map(ToString::to_string).collect()
    }
}

impl Supply {
    fn total(&self) -> u64 {
        self.free + self.in_use + self.stranded + self.unavailable + self.unknown
    }

    fn add(&mut self, gpu: &Gpu, node: &Node, is_offered: bool) {
        let Some(unallocated) = gpu.unallocated().map(u64::from) else {
            return self.unknown += u64::from(gpu.total);
        };
        self.in_use += u64::from(gpu.total) - unallocated;
        if is_offered {
            self.free += unallocated;
            self.most_free = self.most_free.max(unallocated);
            self.nodes_with_free.extend((unallocated > 0).then(|| node.name.clone()));
        } else if node.is_exhausted() {
            self.stranded += unallocated;
        } else {
            self.unavailable += unallocated;
        }
    }
}

/// One row for each type, in natural order.
fn supplies(cluster: &Cluster, filter: &NodeFilter) -> Result<Vec<Supply>> {
    let mut by_kind: HashMap<&Text, Supply> = HashMap::default();
    for node in filter.select(cluster)?.into_iter().filter(|node| !node.gpus.is_empty()) {
        let is_offered = cluster.offers_gpus(node, &filter.partitions.0);
        for gpu in node.gpus.iter().filter(|gpu| filter.admits_gpu(&gpu.kind)) {
            let blank = || Supply { kind: gpu.kind.clone(), ..Supply::default() };
            by_kind.entry(&gpu.kind).or_insert_with(blank).add(gpu, node, is_offered);
        }
    }
    let mut supplies: Vec<Supply> = by_kind.into_values().collect();
    supplies.sort_by(|a, b| natural::compare(&a.kind, &b.kind));
    Ok(supplies)
}

/// The GPUs of a type (`None`: of any) that `jobs` ask for.
fn demand(jobs: &[&Job], kind: Option<&str>) -> Option<u64> {
    let is_kind = |own: &Option<Text>| match (own, kind) {
        (Some(own), Some(kind)) => own.eq_ignore_ascii_case(kind),
        (own, kind) => own.is_none() && kind.is_none(),
    };
    jobs.iter().try_fold(0, |sum: u64, job| {
        match job.requested.gpus.as_ref()?.iter().find(|(own, _)| is_kind(own)) {
            Some((_, each)) => Some(sum.saturating_add(each.saturating_mul(job.count()?))),
            None => Some(sum),
        }
    })
}

impl View for Gpus {
    fn needs(&self) -> Needs {
        Needs { nodes: true, partitions: true, jobs: Some(JobScope::Listed), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let mut report = Report::default();
        let mut supplies = supplies(cluster, &self.filter)?;
        let is_queued = |job: &&Job| {
            job.state == JobState::Queued && self.filter.partitions.admits_any(&job.partitions)
        };
        let jobs = report.all_jobs(cluster, "queued GPUs are");
        let queue: Option<Vec<&Job>> = jobs.map(|jobs| jobs.iter().filter(is_queued).collect());
        let queued = |kind: Option<&str>| demand(queue.as_ref()?, kind);
        for supply in &mut supplies {
            supply.queued = queued(Some(&supply.kind));
        }

        report.add(self.layout.section(supplies, self.filter.partitions.scope(cluster)));
        let untyped = queued(None);
        report.add(Section::Key(QUEUED_UNTYPED, Value::or_unknown(untyped)));
        let untyped = untyped.map_or("?".to_owned(), |count| count.to_string());
        report.add(Section::Note(format!("Also queued, for any type of GPU: {untyped}")));
        Ok(report)
    }
}

/// The two counts that a desktop portal shows.
pub struct Strudel {
    pub filter: NodeFilter,
}

impl View for Strudel {
    fn needs(&self) -> Needs {
        Needs { nodes: true, partitions: true, ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let mut report = Report::default();
        let mut by_kind = Vec::new();
        for Supply { kind, free, in_use, unknown, .. } in supplies(cluster, &self.filter)? {
            if unknown > 0 {
                report.warnings.push(format!(
                    "{unknown} GPUs of type {kind} are in neither count, as their use is unknown; \
                     `scontrol -d show node` tells it"
                ));
            }
            let counts = vec![("available".into(), free.into()), ("in_use".into(), in_use.into())];
            by_kind.push((kind, Value::Object(counts)));
        }
        report.add(Section::Document(Value::Object(by_kind)));
        Ok(report)
    }
}
