//! The fields of a job.

use super::{Field, Row, Scope, Subject, Unit, value::Value};
use crate::{
    model::{Job, JobState, Resources, time::Limit},
    totals::holders::gpus_by_type,
};

const STATE: Unit =
    Unit::Word(&["running", "suspended", "completing", "queued", "blocked", "finished"]);

type F = Field<Job>;

impl Row for Job {
    const KEY: &'static str = "jobs";

    const COLUMNS: &'static [&'static str] = &[
        "id",
        "user",
        "partitions",
        "state",
        "when",
        "node_count",
        "cpus",
        "memory",
        "gpus",
        "where",
        "name",
    ];

    const DISPENSABLE: &'static [&'static str] = &["name", "node_count", "memory"];

    const FIELDS: &'static [F] = &[
        F::new("id", Unit::Id, |job, _| job.to_string().into())
            .means("As squeue writes it: 7, 7_3, 7_[4-9] or 7+1")
            .heading("JOB")
            .aliases(&["JobId", "job"]),
        F::new("tasks", Unit::Count, |job, _| Value::or_unknown(job.count()))
            .means("1, or the pending tasks of an array")
            .nullable(),
        F::new("name", Unit::Text, |job, _| (&job.name).into())
            .means("The job's name")
            .aliases(&["JobName"]),
        F::new("user", Unit::Text, |job, _| (&job.user).into())
            .means("Its owner")
            .aliases(&["UserName"]),
        F::new("account", Unit::Text, |job, _| job.account.as_ref().into())
            .means("Its account")
            .nullable(),
        F::new("qos", Unit::Text, |job, _| job.qos.as_ref().into())
            .means("Its quality of service")
            .nullable(),
        F::new("partitions", Unit::List, |job, _| (&job.partitions).into())
            .means("Where it runs, or all that it may run in")
            .heading("PARTITION")
            .aliases(&["partition"]),
        F::new("state", STATE, |job, _| job.state.into())
            .means("Its state, with pending as queued or blocked"),
        F::new("slurm_state", Unit::Name, |job, _| (&job.slurm_state).into())
            .means("Slurm's own state")
            .aliases(&["JobState"]),
        F::new("reason", Unit::Prose, |job, _| job.reason.as_ref().into())
            .means("Why it waits, as scontrol writes it")
            .nullable(),
        F::new("submit_time", Unit::Time, |job, _| job.submit_time.into())
            .means("When it was submitted")
            .aliases(&["SubmitTime"])
            .nullable(),
        F::new("start_time", Unit::Time, |job, _| job.start_time.into())
            .means("When it started, or Slurm expects it to")
            .aliases(&["StartTime"])
            .nullable(),
        F::new("end_time", Unit::Time, |job, scope| {
            scope.cluster.end_of(job).or(job.deadline()).into()
        })
        .means("When its limit or its reservation ends it, once it has started")
        .aliases(&["EndTime"])
        .nullable(),
        F::new("time_limit", Unit::Seconds, |job, _| job.time_limit.into())
            .means("Its walltime; null if unlimited or unset")
            .aliases(&["TimeLimit"])
            .nullable(),
        F::new("time_left", Unit::Seconds, |job, scope| time_left(job, scope).into())
            .means("What is left of a running job's walltime, or of its reservation")
            .aliases(&["TimeLeft"])
            .nullable(),
        F::new("when", Unit::Figures, when)
            .means("Time left, or \"in\" the time to its expected start")
            .composite("LEFT /\nSTART")
            .sorts_as(&["time_left", "start_time"]),
        F::new("node_count", Unit::Count, |job, _| job.node_count.into())
            .means("Nodes allocated, or the fewest asked for")
            .heading("N")
            .aliases(&["NumNodes"]),
        F::new("nodes", Unit::Hostlist, |job, _| nodes(job))
            .means("Its nodes, as a hostlist")
            .aliases(&["NodeList"])
            .nullable(),
        F::new("where", Unit::Prose, |job, _| match job.state.is_pending() {
            true => job.reason.as_ref().into(),
            false => nodes(job),
        })
        .means("Its nodes, or why it waits")
        .composite("NODES /\nREASON"),
        F::new("cpus_requested", Unit::Count, |job, _| Value::or_unknown(job.requested.cpus))
            .means("CPUs asked for")
            .nullable(),
        F::new("cpus_alloc", Unit::Count, |job, _| allocated(job, |given| given.cpus))
            .means("CPUs given")
            .nullable(),
        F::new("cpus", Unit::Figures, |job, _| both(job, |resources| resources.cpus))
            .means("CPUs asked for and given")
            .composite("CPUS\nreq/got")
            .sorts_as(&["cpus_requested", "cpus_alloc"]),
        F::new("mem_requested_mib", Unit::Mib, |job, _| Value::or_unknown(job.requested.mem_mib))
            .means("Memory asked for, over all nodes")
            .nullable(),
        F::new("mem_alloc_mib", Unit::Mib, |job, _| allocated(job, |given| given.mem_mib))
            .means("Memory given, over all nodes")
            .nullable(),
        F::new("memory", Unit::Figures, |job, _| {
            both(job, |resources| Some(resources.mem_mib?.div_ceil(1024)))
        })
        .means("GB asked for and given, rounded up")
        .composite("GB\nreq/got")
        .sorts_as(&["mem_requested_mib", "mem_alloc_mib"]),
        F::new("gpus_requested", Unit::Count, |job, _| {
            Value::or_unknown(job.requested.gpu_count())
        })
        .means("GPUs asked for")
        .nullable(),
        F::new("gpus_alloc", Unit::Count, |job, _| allocated(job, Resources::gpu_count))
            .means("GPUs given")
            .nullable(),
        F::new("gpus", Unit::Figures, |job, _| {
            let has_none = |resources: &Resources| resources.gpu_count() == Some(0);
            match has_none(&job.requested) && job.allocated.as_ref().is_none_or(has_none) {
                true => Value::Empty,
                false => both(job, Resources::gpu_count),
            }
        })
        .means("GPUs asked for and given")
        .composite("GPUS\nreq/got")
        .sorts_as(&["gpus_requested", "gpus_alloc"]),
        F::new("gpu_types", Unit::CountByType, |job, _| {
            Value::or_unknown(gpus_by_type(job).as_deref().map(Value::count_by_type))
        })
        .means("Its GPUs by type: those given, or else those asked for")
        .heading("GPU\nTYPES")
        .aliases(&["gpu_type"])
        .nullable(),
        F::new("priority", Unit::Count, |job, _| Value::or_unknown(job.priority))
            .means("Its priority; 0 is held")
            .nullable(),
        F::new("dependency", Unit::Prose, |job, _| job.dependency.as_ref().into())
            .means("The jobs that it still waits for, as Slurm writes them")
            .nullable(),
    ];

    /// The id of a pending array changes as its tasks start.
    fn identity(&self) -> Option<String> {
        Some(self.number.to_string())
    }

    fn subject(&self) -> Subject {
        match self.state.is_pending() {
            true => Subject::PendingJob(self.to_string()),
            false => Subject::Nodes(self.hosts()),
        }
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes.names()
    }
}

fn nodes(job: &Job) -> Value<'_> {
    Value::hostlist(job.nodes.to_string())
}

fn time_left(job: &Job, scope: Scope) -> Option<Limit> {
    let until = |end| Limit::between(scope.cluster.now, end);
    let left = scope
        .cluster
        .end_of(job)
        .map(until)
        .or(job.time_limit.filter(|&limit| limit == Limit::Unlimited));
    left.filter(|_| job.state == JobState::Running)
}

fn when<'a>(job: &'a Job, scope: Scope<'a>) -> Value<'a> {
    match job.start_time {
        Some(start) if job.state.is_pending() => {
            format!("in {}", Limit::between(scope.cluster.now, start).roughly()).into()
        }
        _ => time_left(job, scope).map(Limit::roughly).into(),
    }
}

/// Empty until the job has started.
fn allocated(job: &Job, amount: fn(&Resources) -> Option<u64>) -> Value<'_> {
    job.allocated.as_ref().map(|given| Value::or_unknown(amount(given))).into()
}

fn both(job: &Job, amount: fn(&Resources) -> Option<u64>) -> Value<'_> {
    Value::pair(Value::or_unknown(amount(&job.requested)), allocated(job, amount))
}
