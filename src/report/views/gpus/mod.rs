//! `cinfo gpus` and `-strudel`: where every GPU of each type is.

pub mod mine;

use jiff::Timestamp;

use self::mine::Mine;
use crate::{
    error::Result,
    model::{Cluster, JobState, Needs, WhoseRules, time::Limit},
    report::{
        Report, View,
        fields::{Field, Row, Scope, Subject, Unit, layout::Layout, value::Value},
        filters::NodeFilter,
        page::Block,
        wording::{
            glossary,
            missing::{jobs_warning, require},
        },
    },
    scheduler::GpuCounts,
    totals::{
        gpu_holds::{self, Stranded},
        gpus::{self, GpuTotals},
    },
};

/// The keys, beside the rows, for requests that name no type.
pub const QUEUED_UNTYPED: &str = "queued_untyped";
pub const BLOCKED_UNTYPED: &str = "blocked_untyped";

/// The page names no more nodes with stranded GPUs than this.
const MOST_STRANDED_SHOWN: usize = 10;

pub struct Gpus {
    pub filter: NodeFilter,
    pub layout: Layout<GpuTotals>,
    /// With `--me`.
    pub mine: Option<Mine>,
}

impl Gpus {
    pub fn usual() -> Self {
        Self { filter: NodeFilter::default(), layout: Layout::usual(), mine: None }
    }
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
        "blocked",
        "next_free",
        "usage",
    ];

    const DISPENSABLE: &'static [&'static str] = &["usage", "total", "most_free"];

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
        F::new("next_free_time", Unit::Time, |row, _| end_time(row.next_free))
            .means("When time limits will have freed one more")
            .nullable(),
        F::new("next_free", Unit::Figures, |row, scope| time_until(row.next_free, scope))
            .means("The time until then")
            .composite("NEXT\nFREE IN")
            .sorts_as(&["next_free_time"]),
        F::new("blocked", Unit::Count, |row, _| Value::or_unknown(row.blocked))
            .means("Asked for, by type, by blocked jobs")
            .nullable(),
        F::new("mine", Unit::Count, |row, _| Value::or_unknown(row.mine))
            .means("With --me: the most that one job of yours could start on now")
            .nullable(),
        F::new("mine_command", Unit::Name, |row, _| row.mine_command.as_deref().into())
            .means("The sbatch command of that job")
            .heading("COMMAND")
            .nullable(),
    ];

    fn subject(&self) -> Subject {
        Subject::GpuType(self.kind.to_string())
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes_with_free.iter().map(ToString::to_string).collect()
    }
}

/// `None` is unknown, and [`Timestamp::MAX`] is never.
fn end_time(end: Option<Timestamp>) -> Value<'static> {
    Value::or_unknown(end.map(|end| (end < Timestamp::MAX).then_some(end)))
}

fn time_until(end: Option<Timestamp>, scope: Scope) -> Value<'static> {
    match end_time(end) {
        Value::Time(end) => Limit::between(scope.cluster.now, end).roughly().into(),
        other => other,
    }
}

type S = Field<Stranded>;

impl Row for Stranded {
    const KEY: &'static str = "stranded";

    const COLUMNS: &'static [&'static str] =
        &["node", "type", "gpus", "out_of", "left", "users", "jobs"];

    const FIELDS: &'static [S] = &[
        S::new("node", Unit::Name, |row, _| (&row.node).into())
            .means("A node that has unallocated GPUs, but no CPU or no memory"),
        S::new("type", Unit::GpuType, |row, _| (&row.kind).into()).means("The GPU type"),
        S::new("gpus", Unit::Count, |row, _| row.gpus.into()).means("How many are stranded"),
        S::new("out_of", Unit::List, |row, _| {
            let lacks = [("cpus", row.lacks_cpus), ("memory", row.lacks_memory)];
            Value::list(lacks.into_iter().filter_map(|(resource, lacks)| lacks.then_some(resource)))
        })
        .means("What has run out: cpus, memory or both")
        .heading("OUT OF"),
        S::new("jobs", Unit::List, |row, _| {
            Value::or_unknown(
                row.jobs.as_ref().map(|jobs| Value::list(jobs.ids.iter().map(String::as_str))),
            )
        })
        .means("The node's jobs, with the one that holds the most of that first")
        .nullable(),
        S::new("users", Unit::List, |row, _| {
            Value::or_unknown(row.jobs.as_ref().map(|jobs| &jobs.users))
        })
        .means("Their owners")
        .nullable(),
        S::new("end_time", Unit::Time, |row, _| {
            end_time(row.jobs.as_ref().map(|jobs| jobs.first_end))
        })
        .means("When the first of them reaches its time limit")
        .nullable(),
        S::new("left", Unit::Figures, |row, scope| {
            time_until(row.jobs.as_ref().map(|jobs| jobs.first_end), scope)
        })
        .means("The time until then")
        .composite("FOR"),
    ];
}

fn add_stranded<'a>(report: &mut Report<'a>, stranded: Vec<Stranded>, scope: Scope<'a>) {
    let (shown, rest) = stranded.split_at(stranded.len().min(MOST_STRANDED_SHOWN));
    if !shown.is_empty() {
        report.show(Block::Heading("Stranded GPUs, and the jobs in their way".to_owned()));
        report.show(Block::Table(Layout::<Stranded>::usual().table(shown.to_vec(), scope)));
    }
    if !rest.is_empty() {
        let gpus: u64 = rest.iter().map(|row| row.gpus).sum();
        report.note(format!("Stranded on other nodes: {gpus}. --json names them all."));
    }
    report.add_data(Layout::<Stranded>::complete().table(stranded, scope));
}

impl View for Gpus {
    fn needs(&self) -> Needs {
        let counted = Needs { reservations: false, policy: false, ..Needs::of_scheduler() };
        let judged = Needs { rules: Some(WhoseRules::Viewer), ..Needs::of_scheduler() };
        Needs { preemption: true, ..if self.mine.is_some() { judged } else { counted } }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.nodes, "node")?;
        let mut report = self.filter.new_report(cluster);
        let subset = self.filter.select(cluster)?;
        report.warnings.extend(jobs_warning(cluster, "queued GPUs are"));
        let scope = self.filter.partitions.scope(cluster);
        let mut types = gpus::by_type(&subset);
        let commands =
            self.mine.as_ref().map(|mine| mine.fill_in(&mut types, &subset)).transpose()?;
        let untyped =
            [JobState::Queued, JobState::Blocked].map(|it| gpus::untyped_demand(&subset, it));
        let has_blocked =
            types.iter().map(|row| row.blocked).chain([untyped[1]]).any(|it| it > Some(0));
        let has_stranded = types.iter().any(|row| row.counts.stranded > 0);
        report.footer.extend(glossary::key([
            (has_stranded, glossary::STRANDED),
            (has_blocked, glossary::QUEUED),
            (has_blocked, glossary::BLOCKED),
        ]));
        let preemptable = types.iter().filter(|row| row.counts.preemptable > 0);
        let preemptable: Vec<String> =
            preemptable.map(|row| format!("{} {}", row.counts.preemptable, row.kind)).collect();
        report.add_table(self.layout.table(types, scope));
        report.add_key(QUEUED_UNTYPED, Value::or_unknown(untyped[0]));
        report.add_key(BLOCKED_UNTYPED, Value::or_unknown(untyped[1]));
        let queued = untyped[0].map_or("?".to_owned(), |count| count.to_string());
        let blocked =
            untyped[1].filter(|&count| count > 0).map(|count| format!(", and {count} blocked"));
        report.note(format!(
            "Also queued, for any type of GPU: {queued}{}",
            blocked.unwrap_or_default()
        ));
        report.page.extend(commands);
        add_stranded(&mut report, gpu_holds::stranded(&subset), scope);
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
        require(&cluster.nodes, "node")?;
        let mut report = self.filter.new_report(cluster);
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
