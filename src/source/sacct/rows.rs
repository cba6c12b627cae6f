//! From the rows of sacct's table to runs, each with its steps.

use foldhash::HashMap;
use jiff::{Timestamp, tz::TimeZone};

use super::columns::{Row, kib, millis};
use crate::{
    model::{
        ExitStatus, Interner, Job, JobFiles, JobId, Run, Step, Text,
        hostlist::Hostlist,
        time::{self, Limit},
        tres,
    },
    process::printable::excerpt,
    source::past_run::{PastRun, Readings},
};

/// No controller has as many nodes.
const MAX_JOB_NODES: u64 = 200_000;

pub struct Runs {
    runs: Vec<Job>,
    /// The id that the steps of the last run bear, unless that run was left out.
    open_id: Option<String>,
    /// The number and the submission of each run, as two files may hold the same one.
    places: HashMap<(JobId, u32, Option<Timestamp>), usize>,
    open_place: usize,
    zone: TimeZone,
    strings: Interner,
    /// Looks up whoever cancelled a job.
    name_of: fn(u32) -> Option<String>,
}

impl Runs {
    /// `zone` is that of the times in the text.
    pub fn new(zone: TimeZone, name_of: fn(u32) -> Option<String>) -> Self {
        let (runs, places, strings) = Default::default();
        Self { runs, open_id: None, places, open_place: 0, zone, strings, name_of }
    }

    pub fn finish(self) -> Vec<Job> {
        self.runs
    }

    /// A job's row comes before those of its steps.
    pub(super) fn add(&mut self, row: &Row) -> Result<(), String> {
        let id = if row.id.is_empty() { row.raw_id } else { row.id };
        if let Some((job, _)) = id.split_once('.') {
            if self.open_id.as_deref() != Some(job) {
                return Err(format!("step {} does not follow its job", excerpt(id)));
            }
            let step = self.step(row);
            self.runs[self.open_place].run.get_or_insert_default().steps.push(step);
            return Ok(());
        }
        self.open_id = None;
        let mut job = Job::from(self.past_run(id, row)?);
        // No other column tells of GPUs.
        job.requested.gpus.take_if(|_| row.tres_requested.is_empty());
        if let Some(held) = job.allocated.as_mut().filter(|_| row.tres_allocated.is_empty()) {
            held.gpus = None;
        }
        let key = (job.id.clone(), job.number, job.submit_time.or(job.start_time));
        self.open_place = *self.places.entry(key).or_insert(self.runs.len());
        match self.runs.get_mut(self.open_place) {
            Some(earlier) => *earlier = job,
            None => self.runs.push(job),
        }
        self.open_id = Some(id.to_owned());
        Ok(())
    }

    fn text(&mut self, value: &str) -> Option<Text> {
        (!value.is_empty()).then(|| self.strings.share(value))
    }

    /// `SLURM_TIME_FORMAT=%s` gives seconds since 1970.
    fn time(&self, value: &str) -> Option<Timestamp> {
        match value.parse() {
            Ok(seconds) => Timestamp::from_second(seconds).ok(),
            Err(_) => time::parse_local(value, &self.zone),
        }
    }

    fn past_run(&mut self, id: &str, row: &Row) -> Result<PastRun, String> {
        let (parent, id) = job_id(id).ok_or_else(|| format!("'{}' is no job id", excerpt(id)))?;
        let (state, canceller) = row.state.split_once(" by ").unwrap_or((row.state, ""));
        if state.is_empty() {
            return Err("it has no State".to_owned());
        }
        let is_odd =
            |time: &&str| !matches!(*time, "" | "Unknown" | "None") && self.time(time).is_none();
        if let Some(time) = [row.submit, row.start, row.end].into_iter().find(is_odd) {
            return Err(format!("'{}' is no time; unset SLURM_TIME_FORMAT", excerpt(time)));
        }
        let nodes: Hostlist = match row.nodes {
            "None assigned" => Hostlist::default(),
            list => list.parse().map_err(|error| format!("its NodeList is not valid: {error}"))?,
        };
        if nodes.len() > MAX_JOB_NODES {
            return Err(format!("its NodeList is past the limit of {MAX_JOB_NODES} nodes"));
        }
        let uid = row.uid.parse().ok();
        let cancelled_by = match canceller.parse() {
            Ok(canceller) if Some(canceller) == uid => self.text(row.user),
            Ok(0) => self.text("root"),
            Ok(other) => self.text(&(self.name_of)(other).unwrap_or_else(|| other.to_string())),
            Err(_) => None,
        };
        let time_limit = match row.time_limit.parse::<u64>() {
            Ok(0) => None,
            _ => Limit::parse(row.time_limit),
        };
        let has_cpus = !matches!(row.cpus, "" | "0");
        let asked_nodes =
            if row.nodes_requested.is_empty() { row.node_count } else { row.nodes_requested };
        let tres_requested = match row.tres_requested {
            "" => self.text(&tres_of(row.cpus_requested, row.memory_requested, asked_nodes)),
            tres => self.text(tres),
        };
        let tres_allocated = match row.tres_allocated {
            "" if has_cpus && row.nodes != "None assigned" && row.start != "None" => {
                self.text(&tres_of(row.cpus, row.memory_requested, row.node_count))
            }
            tres => self.text(tres),
        };
        Ok(PastRun {
            number: row.raw_id.parse().unwrap_or(parent),
            id,
            name: self.strings.share(row.name),
            user: self.strings.share(if row.user.is_empty() { row.uid } else { row.user }),
            uid,
            account: self.text(row.account),
            qos: self.text(row.qos),
            partitions: self.text(row.partition),
            reservation: self.text(row.reservation),
            priority: row.priority.parse().ok(),
            slurm_state: self.strings.share(state),
            exit: ExitStatus::parse(row.exit),
            submit_time: self.time(row.submit),
            eligible_time: self.time(if row.eligible.is_empty() {
                row.submit
            } else {
                row.eligible
            }),
            start_time: self.time(row.start),
            end_time: self.time(row.end),
            time_limit,
            nodes,
            tres_requested,
            tres_allocated,
            files: JobFiles {
                workdir: self.text(row.workdir),
                stdout: self.text(row.stdout),
                stderr: self.text(row.stderr),
            },
            run: Run {
                elapsed: millis(row.elapsed).map(|millis| millis / 1000),
                cancelled_by,
                failed_node: self.text(row.failed_node),
                features: self.text(row.features),
                cpu_millis: cpu_millis(row).filter(|&millis| millis > 0),
                ..Run::default()
            },
        })
    }

    pub(super) fn step(&mut self, row: &Row) -> Step {
        let id = if row.id.is_empty() { row.raw_id } else { row.id };
        let mut step = Step {
            id: self.strings.share(id.split_once('.').map_or(id, |(_, step)| step)),
            name: self.strings.share(row.name),
            start: self.time(row.start),
            end: self.time(row.end),
            is_running: matches!(row.state, "RUNNING" | "SUSPENDED"),
            ran_out_of_memory: row.state == "OUT_OF_MEMORY",
            exit: ExitStatus::parse(row.exit),
            nodes: (row.node_count.parse().ok())
                .or_else(|| tres::count(row.tres_allocated, "node")?.try_into().ok()),
            ..Step::default()
        };
        step.tasks = row.tasks.parse().ok().or((&*step.id == "batch").then_some(1));
        let total = |key| tres::value(row.usage_total, key);
        let of_gpus = |key| total(key).or_else(|| tres::value(row.usage_max, key));
        let times_tasks = |each| kib(each)?.checked_mul(step.tasks?.into());
        let readings = Readings {
            cpu_millis: cpu_millis(row),
            sampled_cpu_millis: total("cpu").and_then(millis),
            memory_kib: (total("mem").and_then(kib))
                .or_else(|| times_tasks(row.mean_rss))
                .or_else(|| times_tasks(row.max_rss)),
            task_memory_kib: kib(row.max_rss).or_else(|| kib(tres::value(row.usage_max, "mem")?)),
            gpu_percent: of_gpus("gres/gpuutil").and_then(|percent| percent.parse().ok()),
            has_gpu_memory: of_gpus("gres/gpumem").and_then(kib).is_some(),
        };
        readings.fill(step)
    }
}

fn cpu_millis(row: &Row) -> Option<u64> {
    millis(row.cpu_time).or_else(|| Some(millis(row.user_time)? + millis(row.system_time)?))
}

/// The number that an id starts with, and what it makes of the rest: `7`, `7_3`, `7_[4-9]` or `7+1`.
fn job_id(text: &str) -> Option<(u32, JobId)> {
    if let Some((parent, tasks)) = text.split_once('_') {
        let (parent, tasks) = (parent.parse().ok()?, tasks.trim_matches(['[', ']']).into());
        return Some((parent, JobId::Array { parent, tasks }));
    }
    let Some((leader, offset)) = text.split_once('+') else {
        return Some((text.parse().ok()?, JobId::Plain));
    };
    let (leader, offset): (u32, u32) = (leader.parse().ok()?, offset.parse().ok()?);
    Some((leader.checked_add(offset)?, JobId::Heterogeneous { leader, offset }))
}

/// TRES from the columns that stand in for them. To 20.11, `ReqMem` ends in `c` or `n`, for each
/// CPU or node.
fn tres_of(cpus: &str, memory: &str, nodes: &str) -> String {
    let times = match memory.chars().last() {
        Some('c') => cpus,
        Some('n') => nodes,
        _ => "1",
    };
    let each = tres::parse_mib(memory.trim_end_matches(['c', 'n'])).filter(|&mib| mib > 0);
    let mib = each.and_then(|mib| mib.checked_mul(times.parse().ok()?));
    let counts = [("cpu", cpus.parse().ok()), ("mem", mib), ("node", nodes.parse().ok())];
    let pairs = counts.iter().filter_map(|&(key, count)| Some(format!("{key}={}", count?)));
    pairs.collect::<Vec<_>>().join(",")
}
