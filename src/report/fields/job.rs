//! The fields of a job.

use std::collections::BTreeMap;

use super::{
    Field, Row, Scope, Subject, Unit,
    advice::Advice,
    value::{Tone, Value},
};
use crate::{
    model::{Bound, ExitStatus, Job, JobState, JobUse, Resources, sizing, time::Limit},
    totals::{holders::gpus_by_type, job_count::JobCount},
};

const STATE: Unit =
    Unit::Word(&["running", "suspended", "completing", "queued", "blocked", "finished"]);

const OUTCOME: Unit = Unit::Word(&[
    "completed",
    "failed",
    "timeout",
    "out_of_memory",
    "cancelled",
    "node_failure",
    "preempted",
]);

/// The fields that need a run's steps, which are most of what slurmdbd sends.
pub const FROM_STEPS: [&str; 9] = [
    "status",
    "outcome",
    "cpu_time",
    "cpu_efficiency",
    "mem_peak_mib",
    "mem_peak_bound",
    "mem_efficiency",
    "gpu_peak",
    "advice",
];

type F = Field<Job>;

impl Row for Job {
    const KEY: &'static str = "jobs";

    const COLUMNS: &'static [&'static str] = &[
        "id",
        "user",
        "partitions",
        "status",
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
            .heading("START")
            .aliases(&["StartTime"])
            .nullable(),
        F::new("end_time", Unit::Time, |job, scope| {
            scope.cluster.end_of(job).or(job.deadline()).into()
        })
        .means("When it ended, or when its limit or its reservation will end it")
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
            .heading("NODE\nCOUNT")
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
            both(job, |resources| resources.mem_mib.map(gigabytes))
        })
        .means("GB asked for and given, rounded up, or <1")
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
        F::new("outcome", OUTCOME, |job, _| job.outcome().into())
            .means("How it ended; null until then, and for a run that was requeued")
            .nullable(),
        F::new("status", Unit::Name, |job, _| {
            let (word, tone) = status(job);
            Value::Word(word, tone)
        })
        .means("Its outcome, or until it has one, its state")
        .composite("STATE"),
        F::new("exit_code", Unit::Count, |job, _| match job.exit {
            Some(ExitStatus::Code(code)) => code.into(),
            _ => Value::Empty,
        })
        .means("What its script returned; null if a signal ended it")
        .heading("EXIT")
        .aliases(&["ExitCode"])
        .nullable(),
        F::new("signal", Unit::Count, |job, _| match job.exit {
            Some(ExitStatus::Signal(signal)) => signal.into(),
            _ => Value::Empty,
        })
        .means("The signal that ended its script")
        .nullable(),
        F::new("cancelled_by", Unit::Text, |job, _| {
            job.run.as_ref().and_then(|run| run.cancelled_by.as_ref()).into()
        })
        .means("Who cancelled it")
        .nullable(),
        F::new("failed_node", Unit::Name, |job, _| {
            job.run.as_ref().and_then(|run| run.failed_node.as_ref()).into()
        })
        .means("The node whose failure ended it, from Slurm 23.02")
        .nullable(),
        F::new("waited", Unit::Seconds, |job, scope| {
            scope.cluster.use_of(job).waited().map(Limit::Seconds).into()
        })
        .means("From when it was eligible until it started, or until now")
        .nullable(),
        F::new("elapsed", Unit::Seconds, |job, scope| {
            used(job, scope, |used| used.elapsed().map(Limit::Seconds))
        })
        .means("How long it has run")
        .nullable(),
        F::new("cpu_time", Unit::Seconds, |job, scope| {
            used(job, scope, |used| {
                Some(Limit::Seconds(used.cpu_millis()?.value.saturating_add(500) / 1000))
            })
        })
        .means("The time that it computed, over all its CPUs")
        .heading("CPU\nTIME")
        .aliases(&["TotalCPU"])
        .nullable(),
        F::new("cpu_efficiency", Unit::Share, |job, scope| {
            used(job, scope, JobUse::cpu_efficiency)
        })
        .means("That, of the time for which it held its CPUs")
        .heading("CPU\nUSE")
        .nullable(),
        F::new("mem_peak_mib", Unit::Mib, |job, scope| {
            used(job, scope, |used| Some(used.memory_peak_mib()?.value))
        })
        .means("The most memory that it had at one time, over all nodes")
        .nullable(),
        F::new("mem_peak_bound", Unit::Word(&["exact", "at_most", "at_least"]), |job, scope| {
            let word = |used: JobUse| {
                Some(match used.memory_peak_mib()?.bound {
                    Bound::Exact => "exact",
                    Bound::AtMost => "at most",
                    Bound::AtLeast => "at least",
                })
            };
            used(job, scope, |used| Some(Value::Word(word(used)?, Tone::Plain)))
        })
        .means("Whether that is a sum of peaks, or misses some of the run")
        .nullable(),
        F::new("mem_efficiency", Unit::Share, |job, scope| {
            used(job, scope, JobUse::memory_efficiency)
        })
        .means("The peak, of the memory that it held")
        .heading("MEM\nUSE")
        .nullable(),
        F::new("gpu_peak", Unit::Share, |job, scope| {
            match job.allocated.as_ref().and_then(Resources::gpu_count) {
                Some(0) => Value::Empty,
                _ => used(job, scope, JobUse::gpu_peak),
            }
        })
        .means("How busy its GPUs were at their busiest")
        .heading("GPU\nPEAK")
        .nullable(),
        F::new("stdout", Unit::Prose, |job, _| job.stdout().into()).means("Its log").nullable(),
        F::new("stderr", Unit::Prose, |job, _| job.stderr().into())
            .means("Where its errors go, which may be the same file")
            .nullable(),
        F::new("workdir", Unit::Prose, |job, _| job.files.workdir.as_ref().into())
            .means("The folder that it runs in")
            .nullable(),
        F::new("advice", Unit::Rows(Advice::KEY), |job, scope| {
            Advice::nested(sizing::next_time(&[scope.cluster.use_of(job)]).ok())
        })
        .means("What to ask for next time; `cinfo job` always has it")
        .composite("NEXT TIME"),
    ];

    /// The id of a pending array changes as its tasks start.
    fn identity(&self) -> Option<String> {
        Some(self.number.to_string())
    }

    fn subject(&self) -> Subject {
        Subject::Job(self.own_id())
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes.names()
    }
}

/// A run with no outcome was requeued or resized, or its end never reached slurmdbd.
pub fn status(job: &Job) -> (&'static str, Tone) {
    match (job.outcome(), job.state, &*job.slurm_state) {
        (Some(outcome), ..) => (outcome.label(), Value::from(outcome).tone()),
        (None, JobState::Finished, "REQUEUED") => ("Requeued", Tone::Faint),
        (None, JobState::Finished, "RESIZING") => ("Resized", Tone::Faint),
        (None, JobState::Finished, _) => ("Lost", Tone::Warning),
        (None, state, _) => (state.label(), Value::from(state).tone()),
    }
}

/// In the order of states, and then of outcomes.
pub fn count_by_status(jobs: &[&Job]) -> Vec<(&'static str, JobCount)> {
    let mut counts: BTreeMap<_, JobCount> = BTreeMap::new();
    for job in jobs {
        let outcome = job.outcome();
        *counts.entry((job.state, outcome.is_none(), outcome, status(job).0)).or_default() +=
            JobCount::of(job);
    }
    counts.into_iter().map(|((.., word), count)| (word, count)).collect()
}

/// Empty until the job has started, and then unknown if it was not measured.
fn used<'a, T: Into<Value<'a>>>(
    job: &'a Job,
    scope: Scope,
    figure: impl Fn(JobUse<'a>) -> Option<T>,
) -> Value<'a> {
    job.has_started().then(|| Value::or_unknown(figure(scope.cluster.use_of(job)))).into()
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
fn allocated<'a, T: Into<Value<'a>>>(job: &Job, amount: fn(&Resources) -> Option<T>) -> Value<'a> {
    job.allocated.as_ref().map(|given| Value::or_unknown(amount(given))).into()
}

fn gigabytes(mib: u64) -> Value<'static> {
    if (1..1024).contains(&mib) { "<1".into() } else { mib.div_ceil(1024).into() }
}

fn both<'a, T: Into<Value<'a>>>(job: &Job, amount: fn(&Resources) -> Option<T>) -> Value<'a> {
    Value::pair(Value::or_unknown(amount(&job.requested)), allocated(job, amount))
}
