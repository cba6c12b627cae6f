//! `cinfo who`: who holds the CPUs and GPUs, and who waits for them.

use crate::{
    error::Result,
    model::{Cluster, JobScope, Needs},
    report::{
        Report, View,
        fields::{Field, Row, Unit, layout::Layout, value::Value},
        filters::jobs::JobFilter,
    },
    totals::{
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
    ];
}

fn gigabytes(amounts: &Amounts) -> Value<'static> {
    Value::or_unknown(amounts.mem_mib.map(|mib| mib.div_ceil(1024)))
}

fn gpus(amounts: &Amounts) -> Value<'static> {
    Value::or_unknown(amounts.gpus.as_deref().map(Value::count_by_type))
}

impl View for Who {
    fn needs(&self) -> Needs {
        self.filter.needs(JobScope::Everywhere)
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
        let mut holders = by_holder(&jobs, *kind, |gpu_type| is_among(gpu_type, &filter.gpu_types));
        if *kind == HolderKind::Partition {
            holders
                .retain(|row| row.name.as_ref().is_some_and(|name| filter.partitions.admits(name)));
        }
        report.add_table(layout.table(holders, filter.partitions.scope(cluster)));
        Ok(report)
    }
}
