//! `slurmdb_job_rec_t` to [`Job`]s.

use std::ffi::{CStr, CString};

use foldhash::HashMap;
use jiff::Timestamp;
use slurm_sys::{
    self as sys, Database, JobCondition, Record, Slurm, slurmdb_job_rec_t, slurmdb_step_rec_t,
};

use super::{
    request::free_later,
    values::{ByCode, Strings, finite, hostlist, minutes, text, time},
};
use crate::{
    model::{ExitStatus, HistoryQuery, Interner, Job, JobFiles, JobId, Run, Step, Text, task_list},
    process::diagnostics::timed,
    source::past_run::{PastRun, Readings},
};

/// The TRES that have the same id at every site (`tres_types_t`), of those that cinfo reads.
const FIXED_TRES: [(u32, &str); 5] =
    [(1, "cpu"), (2, "mem"), (3, "energy"), (4, "node"), (5, "billing")];

/// A site's own TRES have ids from here on (`TRES_OFFSET`).
const FIRST_SITE_TRES: u32 = 1000;

pub fn load(
    slurm: Slurm,
    query: &HistoryQuery,
    cluster: &str,
    now: Timestamp,
) -> Result<Vec<Job>, sys::Error> {
    // An argument cannot hold a NUL.
    let c_string = |text: String| CString::new(text).unwrap_or_default();
    let c_strings = |list: &[String]| Vec::from_iter(list.iter().cloned().map(c_string));
    let condition = JobCondition {
        cluster: &c_string(cluster.to_owned()),
        ids: &c_strings(&query.ids),
        uids: &Vec::from_iter(query.uids.iter().map(u32::to_string).map(c_string)),
        accounts: &c_strings(&query.accounts),
        since: query.since.map_or(0, |since| since.start(now).as_second()),
        with_steps: query.with_steps,
    };
    let mut database = timed("connect to slurmdbd", || slurm.connect_to_database())?;
    let reply = timed("load past runs", || database.jobs(&condition))?;
    let records = reply.records()?;
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let mut copier = timed("load names", || Copier::new(slurm, &mut database, &records))?;
    let mut runs = Vec::with_capacity(records.len());
    timed("copy past runs", || {
        records.into_iter().try_for_each(|raw| copier.run(raw).map(|run| runs.push(run.into())))
    })?;
    free_later(reply);
    Ok(runs)
}

/// Such as `cpu` and `gres/gpu:a100`, by the ids that slurmdbd's records use.
pub fn tres_names(database: &mut Database) -> Result<HashMap<u32, String>, sys::Error> {
    let name = |tres: Record<sys::slurmdb_tres_rec_t>| {
        let parts = [tres.kind(), tres.name()].into_iter().filter_map(text);
        (tres.id(), parts.collect::<Vec<_>>().join("/"))
    };
    Ok(database.tres()?.records()?.into_iter().map(name).collect())
}

struct Copier {
    slurm: Slurm,
    tres_names: HashMap<u32, String>,
    qos_names: HashMap<u32, Text>,
    named_tres: HashMap<Box<[u8]>, Option<Text>>,
    strings: Strings,
    step_ids: Interner,
    states: ByCode<Text>,
}

impl Copier {
    fn new(
        slurm: Slurm,
        database: &mut Database,
        records: &[Record<slurmdb_job_rec_t>],
    ) -> Result<Self, sys::Error> {
        let mut tres_names = HashMap::from_iter(FIXED_TRES.map(|(id, name)| (id, name.to_owned())));
        let has_site_tres = |raw: &Record<slurmdb_job_rec_t>| {
            let mut all = counts(raw.tres_req_str()).chain(counts(raw.tres_alloc_str()));
            all.any(|(id, _)| id >= FIRST_SITE_TRES)
        };
        if records.iter().any(has_site_tres) {
            tres_names = self::tres_names(database)?;
        }
        let qos = database.qos()?;
        let qos_names =
            qos.records()?.into_iter().filter_map(|qos| Some((qos.id(), text(qos.name())?.into())));
        Ok(Self {
            slurm,
            tres_names,
            qos_names: qos_names.collect(),
            named_tres: HashMap::default(),
            strings: Strings::default(),
            step_ids: Interner::default(),
            states: ByCode::new(),
        })
    }

    fn state(&mut self, code: u32) -> Result<Text, sys::Error> {
        self.states.get(code, || self.slurm.job_state(code).map(Text::from))
    }

    fn run(&mut self, raw: Record<slurmdb_job_rec_t>) -> Result<PastRun, sys::Error> {
        let slurm_state = self.state(raw.state())?;
        let raw_steps = raw.steps()?;
        let mut steps = Vec::with_capacity(raw_steps.len());
        for step in raw_steps {
            steps.push(self.step(step)?);
        }
        let canceller = finite(raw.requid()).filter(|_| &*slurm_state == "CANCELLED");
        let (tres_requested, tres_allocated) =
            (self.tres(raw.tres_req_str()), self.tres(raw.tres_alloc_str()));
        let strings = &mut self.strings;
        Ok(PastRun {
            number: raw.jobid(),
            id: id(raw),
            name: strings.share(raw.jobname()).unwrap_or_default(),
            user: strings.share(raw.user()).unwrap_or_else(|| strings.user(raw.uid())),
            uid: Some(raw.uid()),
            account: strings.share(raw.account()),
            qos: self.qos_names.get(&raw.qosid()).cloned(),
            partitions: strings.share(raw.partition()),
            reservation: strings.share(raw.resv_name()),
            priority: Some(raw.priority()),
            slurm_state,
            exit: ExitStatus::of_wait_status(raw.exitcode()),
            submit_time: time(raw.submit()),
            eligible_time: time(raw.eligible()),
            start_time: time(raw.start()),
            end_time: time(raw.end()),
            time_limit: minutes(raw.timelimit()).filter(|_| raw.timelimit() > 0),
            nodes: hostlist(raw.nodes().filter(|&list| list != c"None assigned")),
            tres_requested,
            tres_allocated,
            files: JobFiles {
                workdir: strings.share(raw.work_dir()),
                stdout: strings.share(raw.std_out()),
                stderr: strings.share(raw.std_err()),
            },
            run: Run {
                elapsed: finite(raw.elapsed()).map(u64::from),
                cancelled_by: canceller.map(|uid| strings.user(uid)),
                failed_node: strings.share(raw.failed_node()),
                features: strings.share(raw.constraints()),
                steps,
                ..Run::default()
            },
        })
    }

    /// `1=8,2=4096` as `cpu=8,mem=4096M`.
    fn tres(&mut self, ids: Option<&CStr>) -> Option<Text> {
        if let Some(known) = self.named_tres.get(ids?.to_bytes()) {
            return known.clone();
        }
        let named = counts(ids).filter_map(|(id, count)| {
            let name = self.tres_names.get(&id)?;
            Some(format!("{name}={count}{}", if name == "mem" { "M" } else { "" }))
        });
        let named = Some(named.collect::<Vec<_>>().join(",")).filter(|named| !named.is_empty());
        self.named_tres.entry(ids?.to_bytes().into()).or_insert(named.map(Text::from)).clone()
    }

    fn step(&mut self, raw: Record<slurmdb_step_rec_t>) -> Result<Step, sys::Error> {
        let mut readings = Readings::default();
        for (id, count) in counts(raw.tres_usage_in_tot()) {
            match self.tres_names.get(&id).map(String::as_str) {
                Some("cpu") => readings.sampled_cpu_millis = Some(count / 1000 * 1000),
                Some("mem") => readings.memory_kib = Some(count.div_ceil(1024)),
                Some("gres/gpuutil") => readings.gpu_percent = count.try_into().ok(),
                Some("gres/gpumem") => readings.has_gpu_memory = count > 0,
                _ => {}
            }
        }
        let is_memory =
            |(id, _): &(u32, u64)| self.tres_names.get(id).is_some_and(|name| name == "mem");
        readings.task_memory_kib =
            counts(raw.tres_usage_in_max()).find(is_memory).map(|(_, bytes)| bytes.div_ceil(1024));
        readings.cpu_millis = (raw.tot_cpu_sec() < sys::NO_VAL.into())
            .then(|| raw.tot_cpu_sec() * 1000 + raw.tot_cpu_usec() / 1000);
        let (state, mut number) = (self.state(raw.state())?, itoa::Buffer::new());
        Ok(readings.fill(Step {
            id: self.step_ids.share(match raw.step_id() {
                sys::SLURM_BATCH_SCRIPT => "batch",
                sys::SLURM_EXTERN_CONT => "extern",
                sys::SLURM_INTERACTIVE_STEP => "interactive",
                other => number.format(other),
            }),
            name: self.strings.share(raw.stepname()).unwrap_or_default(),
            start: time(raw.start()),
            end: time(raw.end()),
            is_running: matches!(&*state, "RUNNING" | "SUSPENDED"),
            ran_out_of_memory: &*state == "OUT_OF_MEMORY",
            exit: ExitStatus::of_wait_status(raw.exitcode().cast_unsigned()),
            tasks: finite(raw.ntasks()),
            nodes: finite(raw.nnodes()),
            ..Step::default()
        }))
    }
}

/// The ids and counts in `1=8,2=4096`, less those that Slurm marks as not counted.
pub fn counts(tres: Option<&CStr>) -> impl Iterator<Item = (u32, u64)> {
    let pairs = tres.and_then(|tres| tres.to_str().ok()).unwrap_or_default().split(',');
    let pairs = pairs.filter_map(|pair| pair.split_once('='));
    let pairs = pairs.filter_map(|(id, count)| Some((id.parse().ok()?, count.parse().ok()?)));
    pairs.filter(|&(_, count)| count < sys::NO_VAL64)
}

/// As `slurmdb_get_job_id_str` makes it. Tasks that never started are a mask, such as `0x1C`.
fn id(raw: Record<slurmdb_job_rec_t>) -> JobId {
    let (parent, leader) = (raw.array_job_id(), raw.het_job_id());
    if let Some(mask) = text(raw.array_task_str()) {
        let digits =
            mask.trim_start_matches("0x").chars().rev().filter_map(|digit| digit.to_digit(16));
        let bits = digits.flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1));
        let mut tasks =
            task_list((0..).zip(bits).filter_map(|(task, is_set)| is_set.then_some(task)));
        if raw.array_max_tasks() > 0 {
            tasks += &format!("%{}", raw.array_max_tasks());
        }
        return JobId::Array { parent, tasks: tasks.into() };
    }
    match finite(raw.array_task_id()) {
        Some(task) if parent > 0 => JobId::Array { parent, tasks: task.to_string().into() },
        _ if leader > 0 => JobId::Heterogeneous { leader, offset: raw.het_job_offset() },
        _ => JobId::Plain,
    }
}
