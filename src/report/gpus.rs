//! `cinfo gpus` and `-strudel`: where every GPU of each type is.

use super::{
    Report, View,
    field::{Field, Row, Subject, Unit},
    filter::NodeFilter,
    layout::Layout,
    missing::jobs_warning,
    value::Value,
};
use crate::{
    error::Result,
    model::{Cluster, JobScope, Needs},
    scheduler::GpuCounts,
    totals::gpus::{self, GpuTotals},
};

/// The key, beside the rows, for requests that name no type.
pub const QUEUED_UNTYPED: &str = "queued_untyped";

pub struct Gpus {
    pub filter: NodeFilter,
    pub layout: Layout<GpuTotals>,
}

type F = Field<GpuTotals>;

impl Row for GpuTotals {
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
        F::new("type", Unit::GpuType, |row, _| (&row.kind).into())
            .means("The GPU type, or gpu for those without one"),
        F::new("total", Unit::Count, |row, _| row.counts.total().into())
            .means("The sum of the next five"),
        F::new("free", Unit::Count, |row, _| row.counts.free.into())
            .means("Available to a job now")
            .aliases(&["available"]),
        F::new("in_use", Unit::Count, |row, _| row.counts.in_use.into())
            .means("Allocated, or carrying shares")
            .heading("IN\nUSE"),
        F::new("stranded", Unit::Count, |row, _| row.counts.stranded.into())
            .means("Unallocated, on a node out of CPUs or memory"),
        F::new("unavailable", Unit::Count, |row, _| row.counts.unavailable.into())
            .means("Unallocated, and unavailable for another reason"),
        F::new("unknown", Unit::Count, |row, _| row.counts.unknown.into())
            .means("The records do not tell whether they are used"),
        F::new("most_free", Unit::Count, |row, _| row.most_free.into())
            .means("The most that are free on one node")
            .heading("MAX ON\nA NODE"),
        F::new("queued", Unit::Count, |row, _| Value::or_unknown(row.queued))
            .means("Asked for, by type, by queued jobs")
            .nullable(),
        F::new("usage", Unit::Percent, |row, _| match row.counts.unknown {
            0 => Value::bar(row.counts.in_use, row.counts.total()),
            _ => Value::Unknown,
        })
        .means("The share that is in use, as a bar")
        .composite("USAGE"),
        F::new("preemptable", Unit::Count, |row, _| row.counts.preemptable.into())
            .means("Of those in use, the ones that your job could preempt"),
    ];

    fn subject(&self) -> Subject {
        Subject::GpuType(self.kind.to_string())
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes_with_free.iter().map(ToString::to_string).collect()
    }
}

impl View for Gpus {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: true,
            jobs: Some(JobScope::Listed),
            preemption: true,
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let mut report = Report::default();
        let subset = self.filter.select(cluster)?;
        report.warnings.extend(jobs_warning(cluster, "queued GPUs are"));
        let scope = self.filter.partitions.scope(cluster);
        let types = gpus::by_type(&subset);
        let preemptable = types.iter().filter(|row| row.counts.preemptable > 0);
        let preemptable: Vec<String> =
            preemptable.map(|row| format!("{} {}", row.counts.preemptable, row.kind)).collect();
        report.add_table(self.layout.table(types, scope));
        let untyped = gpus::queued_untyped(&subset);
        report.add_key(QUEUED_UNTYPED, Value::or_unknown(untyped));
        let untyped = untyped.map_or("?".to_owned(), |count| count.to_string());
        report.note(format!("Also queued, for any type of GPU: {untyped}"));
        if !preemptable.is_empty() {
            report.note(format!("In use, but preemptable: {}", preemptable.join(", ")));
        }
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
        for GpuTotals { kind, counts, .. } in gpus::by_type(&self.filter.select(cluster)?) {
            let GpuCounts { free, in_use, unknown, .. } = counts;
            if unknown > 0 {
                report.warnings.push(format!(
                    "{unknown} GPUs of type {kind} are in neither count, as their use is unknown; \
                     `scontrol -d show node` tells it"
                ));
            }
            let counts = vec![("available".into(), free.into()), ("in_use".into(), in_use.into())];
            by_kind.push((kind, Value::Object(counts)));
        }
        report.document = Some(Value::Object(by_kind));
        Ok(report)
    }
}
