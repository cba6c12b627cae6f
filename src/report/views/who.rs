//! `cinfo who`: who holds the CPUs and GPUs, and who waits for them.

use crate::{
    error::Result,
    model::{Cluster, JobScope, JobState, Needs},
    report::{
        Report, View,
        fields::{Field, Row, Unit, layout::Layout, value::Value},
        filters::jobs::JobFilter,
        wording::glossary,
    },
    totals::{
        consumption::Consumption,
        holders::{Amounts, HolderKind, HolderTotals, by_holder},
        subset::is_among,
    },
};

pub struct Who {
    pub filter: JobFilter,
    pub layout: Layout<HolderTotals>,
    pub kind: HolderKind,
}

type F = Field<HolderTotals>;

impl Row for HolderTotals {
    const KEY: &'static str = "who";

    const COLUMNS: &'static [&'static str] = &[
        "name",
        "jobs_running",
        "cpus_running",
        "mem_running_gb",
        "gpus_running",
        "jobs_queued",
        "cpus_queued",
        "mem_queued_gb",
        "gpus_queued",
        "jobs_blocked",
    ];

    const DISPENSABLE: &'static [&'static str] = &["jobs_blocked", "mem_queued_gb"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |row, _| row.name.as_ref().into())
            .means("The user, account, QOS or partition")
            .heading("WHO")
            .aliases(&["who"])
            .nullable(),
        F::new("jobs_running", Unit::Count, |row, _| row.running.jobs.into())
            .means("Running jobs")
            .heading("JOBS\nrun")
            .aliases(&["running"]),
        F::new("cpus_running", Unit::Count, |row, _| Value::or_unknown(row.running.cpus))
            .means("The CPUs that they hold")
            .heading("CPUS\nheld")
            .aliases(&["cpus"])
            .nullable(),
        F::new("mem_running_mib", Unit::Mib, |row, _| Value::or_unknown(row.running.mem_mib))
            .means("The memory that they hold")
            .nullable(),
        F::new("mem_running_gb", Unit::Gb, |row, _| gigabytes(&row.running))
            .means("The same in GB, rounded up")
            .aliases(&["memory"])
            .composite("GB\nheld"),
        F::new("gpus_running", Unit::CountByType, |row, _| gpus(&row.running))
            .means("The GPUs that they hold, by type")
            .heading("GPUS\nheld")
            .aliases(&["gpus"])
            .nullable(),
        F::new("jobs_queued", Unit::Count, |row, _| row.queued.jobs.into())
            .means("Queued jobs")
            .heading("JOBS\nqueued")
            .aliases(&["queued"])
            .nullable(),
        F::new("cpus_queued", Unit::Count, |row, _| Value::or_unknown(row.queued.cpus))
            .means("The CPUs that they ask for")
            .heading("CPUS\nqueued")
            .nullable(),
        F::new("mem_queued_mib", Unit::Mib, |row, _| Value::or_unknown(row.queued.mem_mib))
            .means("The memory that they ask for")
            .nullable(),
        F::new("mem_queued_gb", Unit::Gb, |row, _| gigabytes(&row.queued))
            .means("The same in GB, rounded up")
            .composite("GB\nqueued"),
        F::new("gpus_queued", Unit::CountByType, |row, _| gpus(&row.queued))
            .means("The GPUs that they ask for, by type or as any")
            .heading("GPUS\nqueued")
            .nullable(),
        F::new("jobs_blocked", Unit::Count, |row, _| row.blocked.into())
            .means("Blocked jobs, whose requests are not added up")
            .heading("JOBS\nblocked")
            .aliases(&["blocked"])
            .nullable(),
        F::new("jobs", Unit::Count, |row, _| past(row, |past| Some(past.jobs)))
            .means("With --since: the jobs that ran in that time")
            .nullable(),
        F::new("failures", Unit::Count, |row, _| past(row, |past| Some(past.failures)))
            .means("Those that failed, timed out, ran out of memory or lost a node")
            .heading("FAILED")
            .nullable(),
        F::new("cpu_hours", Unit::Hours, |row, _| {
            past(row, |past| past.cpu_hours.map(Value::Number))
        })
        .means("The CPUs that they held, times the hours within that time")
        .heading("CPU\nHOURS")
        .nullable(),
        F::new("gpu_hours", Unit::Hours, |row, _| {
            past(row, |past| past.gpu_hours.map(Value::Number))
        })
        .means("The same for GPUs")
        .heading("GPU\nHOURS")
        .nullable(),
        F::new("cpu_efficiency", Unit::Share, |row, _| past(row, |past| past.cpus.efficiency()))
            .means("The share of their CPU hours that measured runs computed")
            .heading("CPU\nUSE")
            .nullable(),
        F::new("mem_efficiency", Unit::Share, |row, _| past(row, |past| past.memory.efficiency()))
            .means("Their peaks, of the memory that they held, weighted by hours")
            .heading("MEM\nUSE")
            .nullable(),
        F::new("cpu_hours_unused", Unit::Hours, |row, _| {
            past(row, |past| past.cpus.unused().map(Value::Number))
        })
        .means("The CPU hours that measured runs held and did not use")
        .heading("UNUSED\nCPU HOURS")
        .nullable(),
    ];
}

fn past<T: Into<Value<'static>>>(
    row: &HolderTotals,
    get: fn(&Consumption) -> Option<T>,
) -> Value<'static> {
    row.past.as_ref().map(|past| Value::or_unknown(get(past))).into()
}

fn gigabytes(amounts: &Amounts) -> Value<'static> {
    Value::or_unknown(amounts.mem_mib.map(|mib| mib.div_ceil(1024)))
}

fn gpus(amounts: &Amounts) -> Value<'static> {
    Value::or_unknown(amounts.gpus.as_deref().map(Value::count_by_type))
}

impl Who {
    pub fn past_layout() -> Layout<HolderTotals> {
        #[rustfmt::skip]
        let names = [
            "name", "jobs", "failures", "cpu_hours", "gpu_hours", "cpu_efficiency",
            "mem_efficiency", "cpu_hours_unused",
        ];
        Layout::of_fields(&names)
    }
}

impl View for Who {
    fn needs(&self) -> Needs {
        let from_steps = ["cpu_efficiency", "mem_efficiency", "cpu_hours_unused"];
        let history = self.filter.history(from_steps.iter().any(|name| self.layout.uses(name)));
        Needs { history, ..self.filter.needs(JobScope::Everywhere) }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let Self { filter, layout, kind } = self;
        filter.partitions.check(cluster)?;
        let mut report = Report { warnings: filter.warnings(cluster), ..Report::default() };
        // Where jobs are private, a user's own total is still whole, but no other is.
        let is_whole = *kind == HolderKind::User || filter.sees_all(cluster);
        let Some(jobs) = filter.select(cluster).filter(|_| is_whole) else {
            report.add_key(HolderTotals::KEY, Value::Unknown);
            return Ok(report);
        };
        report.is_partial = filter.lacks_history(cluster);
        let window = filter
            .since
            .filter(|_| !report.is_partial)
            .map(|since| (cluster, since.start(cluster.now)));
        let mut holders =
            by_holder(&jobs, *kind, window, |gpu_type| is_among(gpu_type, &filter.gpu_types));
        if *kind == HolderKind::Partition {
            holders
                .retain(|row| row.name.as_ref().is_some_and(|name| filter.partitions.admits(name)));
        }
        report
            .footer
            .extend(glossary::of_pending(jobs.iter().any(|job| job.state == JobState::Blocked)));
        report.add_table(layout.table(holders, filter.partitions.scope(cluster)));
        Ok(report)
    }
}
