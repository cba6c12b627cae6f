//! `cinfo partitions`: supply and demand in each partition.

use crate::{
    error::Result,
    model::{
        Cluster, HistoryQuery, JobScope, MemoryLimit, Needs, NodeState, Partition, PartitionState,
        Since,
    },
    report::{
        Report, View,
        fields::{
            Field, Row, Subject, Unit,
            layout::Layout,
            value::{Tone, Value},
        },
        filters::NodeFilter,
        wording::{
            glossary,
            missing::{jobs_warning, refuse_private_partitions},
            waits as words,
        },
    },
    scheduler::{Submitter, advice::entitlements},
    totals::{
        nodes::NodeTotals,
        partitions::PartitionTotals,
        waits::{self, WaitTotals},
    },
};

const OWN_TIME_LIMITS: &str =
    "Some time limits are your QOS's or account's; `cinfo limits` lists your choices.";

pub struct Partitions {
    pub filter: NodeFilter,
    pub layout: Layout<PartitionTotals>,
    pub since: Option<Since>,
}

type F = Field<PartitionTotals>;

impl Row for PartitionTotals {
    const KEY: &'static str = "partitions";

    const COLUMNS: &'static [&'static str] = &[
        "label",
        "state",
        "my_time_limit",
        "nodes",
        "cpus",
        "gpus",
        "mem_per_cpu_gb",
        "jobs_running",
        "jobs_queued",
        "jobs_blocked",
        "usage",
        "restrictions",
    ];

    const DISPENSABLE: &'static [&'static str] =
        &["usage", "mem_per_cpu_gb", "jobs_blocked", "jobs_running"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |row, _| (&row.name).into())
            .means("The partition's name")
            .heading("PARTITION")
            .aliases(&["partition", "PartitionName"]),
        F::new("label", Unit::Name, |row, _| match &row.record {
            Some(record) if record.is_default => format!("{}*", row.name).into(),
            _ => (&row.name).into(),
        })
        .means("The name, with * for the default partition")
        .composite("PARTITION"),
        F::new("state", Unit::Word(&["up", "down", "drain", "inactive"]), |row, _| {
            row.recorded(|record| match record.state {
                PartitionState::Up => Value::Word(record.state.label(), Tone::Good),
                _ => Value::Word(record.state.label(), Tone::Bad),
            })
        })
        .means("Only an Up partition takes and starts jobs")
        .aliases(&["Available"])
        .nullable(),
        F::new("default", Unit::Flag, |row, _| row.recorded(|record| record.is_default))
            .means("Whether jobs that name none go here")
            .nullable(),
        F::new("time_limit", Unit::Seconds, |row, _| row.recorded(|record| record.max_time))
            .means("The longest walltime; null if unlimited")
            .heading("MAX\nTIME")
            .aliases(&["MaxTime", "TimeLimit"])
            .nullable(),
        F::new("time_default", Unit::Seconds, |row, _| row.recorded(|record| record.default_time))
            .means("The walltime of a job that gives none")
            .aliases(&["DefaultTime"])
            .nullable(),
        F::new("nodes_idle", Unit::Count, |row, _| {
            row.free(|nodes| nodes.in_state(NodeState::Idle))
        })
        .means("Nodes in the state Idle")
        .nullable(),
        F::new("nodes_total", Unit::Count, |row, _| row.nodes_total())
            .means("Nodes in any state")
            .aliases(&["TotalNodes"])
            .nullable(),
        F::new("nodes", Unit::Figures, |row, _| {
            Value::pair(row.free(|nodes| nodes.in_state(NodeState::Idle)), row.nodes_total())
        })
        .means("Idle and total nodes")
        .composite("NODES\nidle")
        .sorts_as(&["nodes_idle"]),
        F::new("cpus_free", Unit::Count, |row, _| row.free(|nodes| nodes.cpus_free))
            .means("Free CPUs on usable nodes")
            .nullable(),
        F::new("cpus_alloc", Unit::Count, |row, _| row.counted(|nodes| nodes.cpus_alloc))
            .means("CPUs that jobs of any partition hold")
            .nullable(),
        F::new("cpus_total", Unit::Count, |row, _| row.cpus_total())
            .means("Configured CPUs")
            .aliases(&["TotalCPUs"])
            .nullable(),
        F::new("cpus", Unit::Figures, |row, _| {
            Value::pair(row.free(|nodes| nodes.cpus_free), row.cpus_total())
        })
        .means("Free and total CPUs")
        .composite("CPUS\nfree")
        .sorts_as(&["cpus_free"]),
        F::new("gpus_free", Unit::Count, |row, _| row.counted(|nodes| nodes.gpus.free))
            .means("GPUs known to be available through it")
            .nullable(),
        F::new("gpus_unknown", Unit::Count, |row, _| row.counted(|nodes| nodes.gpus.unknown))
            .means("GPUs whose use the records do not tell")
            .nullable(),
        F::new("gpus_total", Unit::Count, |row, _| row.counted(|nodes| nodes.gpus.total()))
            .means("GPUs of all types")
            .nullable(),
        F::new("gpus", Unit::Figures, |row, _| row.counted(|nodes| Value::free_gpus(&nodes.gpus)))
            .means("Free and total GPUs; +? if some are unknown")
            .composite("GPUS\nfree")
            .sorts_as(&["gpus_free"]),
        F::new("mem_per_cpu_mib", Unit::Mib, |row, _| row.counted(|nodes| nodes.mem_per_cpu_mib))
            .means("The least memory per CPU of its nodes")
            .nullable(),
        F::new("mem_per_cpu_gb", Unit::Figures, |row, _| {
            row.counted(|nodes| {
                nodes
                    .mem_per_cpu_mib
                    .map(|mib| format!("{}.{}", mib / 1024, mib % 1024 * 10 / 1024))
            })
        })
        .means("The same in GB, rounded down to a tenth")
        .composite("GB per\nCPU")
        .sorts_as(&["mem_per_cpu_mib"]),
        F::new("mem_per_cpu_default_mib", Unit::Mib, |row, _| {
            row.recorded(|record| per_cpu(record.default_memory))
        })
        .means("Its own default memory per CPU")
        .aliases(&["DefMemPerCPU"])
        .nullable(),
        F::new("mem_per_cpu_max_mib", Unit::Mib, |row, _| {
            row.recorded(|record| per_cpu(record.max_memory))
        })
        .means("Its own limit on memory per CPU")
        .aliases(&["MaxMemPerCPU"])
        .nullable(),
        F::new("jobs_running", Unit::Count, |row, _| row.running.into())
            .means("Running jobs")
            .heading("RUN")
            .aliases(&["running"])
            .nullable(),
        F::new("jobs_queued", Unit::Count, |row, _| row.queued.into())
            .means("Queued jobs that list it")
            .heading("QUEUED")
            .aliases(&["queued"])
            .nullable(),
        F::new("jobs_blocked", Unit::Count, |row, _| row.blocked.into())
            .means("Blocked jobs that list it")
            .heading("BLOCKED")
            .aliases(&["blocked"])
            .nullable(),
        F::new("usage", Unit::Percent, |row, _| {
            row.counted(|nodes| Value::bar(nodes.cpus_alloc, nodes.cpus))
        })
        .means("The share of CPUs that is allocated, as a bar")
        .composite("CPU USAGE"),
        F::new("restrictions", Unit::Prose, |row, _| row.recorded(restrictions))
            .means("The accounts, QOS and groups that may use it")
            .heading("ONLY FOR")
            .nullable(),
        F::new("preemptable", Unit::Count, |row, _| row.counted(|nodes| nodes.gpus.preemptable))
            .means("GPUs in use that a job here could preempt")
            .aliases(&["gpus_preemptable"])
            .nullable(),
        F::new("wait_median", Unit::Seconds, |row, _| words::seconds(row.waits, |it| it.median))
            .means("With --since: the time within which half of its jobs started")
            .nullable(),
        F::new("wait_p90", Unit::Seconds, |row, _| words::seconds(row.waits, |it| it.p90))
            .means("The same for nine in ten; null if too many still wait")
            .nullable(),
        F::new("wait_jobs", Unit::Count, |row, _| row.waits.map(|waits| waits.jobs).into())
            .means("How many jobs those are from")
            .heading("OF\nJOBS")
            .nullable(),
        F::new("waits", Unit::Figures, |row, _| {
            let both = row.waits.and_then(|waits| waits.median.zip(waits.p90));
            both.map(|(median, p90)| format!("{}/{}", words::figure(median), words::figure(p90)))
                .into()
        })
        .means("The two waits; > where the longest still go on")
        .composite("WAIT\nmedian/90%")
        .sorts_as(&["wait_median", "wait_p90"]),
        F::new("my_time_limit", Unit::Seconds, |row, _| {
            row.recorded(|record| row.own_time_limit.unwrap_or(record.max_time))
        })
        .means("The longest walltime under your default account and QOS")
        .heading("TIME\nLIMIT")
        .nullable(),
    ];

    fn subject(&self) -> Subject {
        Subject::Partition(self.name.to_string())
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().flat_map(|nodes| &nodes.names).map(ToString::to_string).collect()
    }
}

impl PartitionTotals {
    fn recorded<'a, T: Into<Value<'a>>>(&'a self, get: impl Fn(&'a Partition) -> T) -> Value<'a> {
        Value::or_unknown(self.record.as_ref().map(get))
    }

    fn counted<'a, T: Into<Value<'a>>>(&'a self, get: impl Fn(&'a NodeTotals) -> T) -> Value<'a> {
        Value::or_unknown(self.nodes.as_ref().map(get))
    }

    fn free(&self, get: fn(&NodeTotals) -> u64) -> Value<'_> {
        let is_up = self.record.as_ref().is_none_or(|record| record.state == PartitionState::Up);
        self.counted(|nodes| Value::free(get(nodes), is_up))
    }

    fn nodes_total(&self) -> Value<'_> {
        match &self.nodes {
            Some(nodes) => nodes.names.len().into(),
            None => self.recorded(|record| Value::or_unknown(record.total_nodes)),
        }
    }

    fn cpus_total(&self) -> Value<'_> {
        match &self.nodes {
            Some(nodes) => nodes.cpus.into(),
            None => self.recorded(|record| Value::or_unknown(record.total_cpus)),
        }
    }
}

fn per_cpu(limit: Option<MemoryLimit>) -> Option<u64> {
    match limit? {
        MemoryLimit::PerCpu(mib) => Some(mib),
        MemoryLimit::PerNode(_) => None,
    }
}

fn restrictions(record: &Partition) -> Option<String> {
    let parts = [
        record.accounts.describe("accounts"),
        record.qos.describe("QOS"),
        record.groups.describe("groups"),
        record.root_only.then(|| "root".to_owned()),
        record.needs_reservation.then(|| "reservations".to_owned()),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join("; "))
}

impl Partitions {
    pub fn past_layout() -> Layout<PartitionTotals> {
        #[rustfmt::skip]
        let names = [
            "label", "state", "my_time_limit", "nodes", "cpus", "gpus", "jobs_queued", "waits", "wait_jobs",
        ];
        Layout::of_fields(&names).dispensing(&["nodes", "cpus"])
    }

    fn counts_jobs(&self) -> bool {
        ["jobs_running", "jobs_queued", "jobs_blocked"].iter().any(|name| self.layout.uses(name))
    }
}

impl View for Partitions {
    fn needs(&self) -> Needs {
        let preemption = self.layout.uses("preemptable");
        Needs {
            nodes: true,
            partitions: true,
            jobs: (self.counts_jobs() || preemption || self.since.is_some())
                .then_some(JobScope::Listed),
            history: self.since.map(HistoryQuery::of_waits),
            preemption,
            own_limits: self.layout.uses("my_time_limit"),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        refuse_private_partitions(cluster)?;
        let mut report = self.filter.new_report(cluster);
        let subset = self.filter.select(cluster)?;
        if self.needs().jobs.is_some() {
            report.warnings.extend(jobs_warning(cluster, "job counts are"));
        }
        if !cluster.partitions.is_loaded() {
            let advice =
                "states and limits are unknown: add the output of `scontrol show partition`";
            report.warnings.push(advice.to_owned());
        }

        let mut rows = self.filter.partition_totals(&subset);
        if let Some(since) = self.since {
            report.warnings.extend(words::warnings(cluster, since));
            let mut all = waits::by_partition(cluster, since.start(cluster.now));
            report.is_partial = all.is_none();
            for row in &mut rows {
                row.waits = all
                    .as_mut()
                    .map(|all| WaitTotals::of(all.remove(&*row.name).unwrap_or_default()));
            }
        }
        if self.needs().own_limits {
            let limits = entitlements::time_limits(cluster, &Submitter::viewer(cluster));
            rows.iter_mut().for_each(|row| row.own_time_limit = limits.get(&*row.name).copied());
        }
        let differs = |row: &PartitionTotals| {
            row.own_time_limit.zip(row.record.as_ref()).is_some_and(|(own, it)| own != it.max_time)
        };
        report.footer.extend(rows.iter().any(differs).then(|| OWN_TIME_LIMITS.to_owned()));
        let has_blocked = rows.iter().any(|row| row.blocked.known() > Some(0));
        report.footer.extend(glossary::of_pending(has_blocked));
        report.add_table(self.layout.table(rows, self.filter.partitions.scope(cluster)));
        Ok(report)
    }
}
