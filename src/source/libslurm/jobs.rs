//! `job_info_msg_t` to [`Job`]s.

use std::{
    ffi::c_int,
    sync::{Mutex, PoisonError},
};

use slurm_sys::{self as sys, Record, Reply, Slurm, job_info_msg_t, slurm_job_info_t};

use super::{
    request::{free_later, send, show_flags},
    values::{ByCode, Strings, finite, hostlist, memory, minutes, text, time},
};
use crate::{
    error::Result,
    model::{
        ExitStatus, Interner, Job, JobFiles, JobId, JobScope, JobState, Needs, ResourceRecord,
        Resources, Sharing, Submission, Text, time::Limit,
    },
    process::diagnostics::timed,
    source::job_memory,
};

type RawJob<'r> = Record<'r, slurm_job_info_t>;

pub fn load(slurm: Slurm, scope: JobScope, needs: &Needs) -> Result<Vec<Job>> {
    let flags = show_flags(slurm, needs.all || scope.takes_in_hidden());
    let unknown_job = slurm.constants().ESLURM_INVALID_JOB_ID;
    if let JobScope::Only(number) = scope {
        let reply = send("jobs", || unless(unknown_job, slurm.load_job(number, flags)))?;
        return reply.map_or(Ok(Vec::new()), |reply| copy(slurm, &reply, needs));
    }
    let reply = match scope {
        JobScope::Listed if !needs.nodes => return list(slurm, flags, needs),
        JobScope::User(uid) => send("jobs", || slurm.load_user_jobs(uid, flags))?,
        _ => send("jobs", || slurm.load_jobs(0, flags))?,
    };
    let jobs = copy(slurm, &reply, needs);
    free_later(reply);
    jobs
}

/// Keeps its reply, so that for `--watch` the controller need only say that nothing has changed,
/// as it does for `squeue --iterate`. A view that judges what is free always reads afresh.
fn list(slurm: Slurm, flags: u16, needs: &Needs) -> Result<Vec<Job>> {
    static LATEST: Mutex<Option<(u16, Reply<job_info_msg_t>)>> = Mutex::new(None);
    let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = latest.take().filter(|&(kept_flags, _)| kept_flags == flags).map(|(_, reply)| reply);
    let since = kept.as_ref().map_or(0, |reply| reply.record().last_update());
    let unchanged = slurm.constants().SLURM_NO_CHANGE_IN_DATA;
    let newer = send("jobs", || unless(unchanged, slurm.load_jobs(since, flags)))?;
    let reply = newer.or(kept).ok_or(sys::Error::EmptyReply)?;
    copy(slurm, &latest.insert((flags, reply)).1, needs)
}

/// `None` for the one error that is `expected`.
fn unless<T>(expected: c_int, outcome: Result<T, sys::Error>) -> Result<Option<T>, sys::Error> {
    match outcome {
        Err(sys::Error::Slurm { code, .. }) if code == expected => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn copy(slurm: Slurm, reply: &Reply<job_info_msg_t>, needs: &Needs) -> Result<Vec<Job>> {
    let mut copier = Copier {
        slurm,
        with_submissions: needs.policy,
        strings: Strings::default(),
        default_logs: Interner::default(),
        states: ByCode::new(),
        reasons: ByCode::new(),
    };
    let records = reply.record().job_array();
    let mut jobs = Vec::with_capacity(records.len());
    timed("copy the jobs", || -> Result<()> {
        // Id 0 marks a federation's copy of a job that is listed already.
        for raw in records.filter(|raw| raw.job_id() != 0) {
            if needs.jobs != Some(JobScope::OnNodes) || copier.holds_nodes(raw)? {
                jobs.push(copier.job(raw)?);
            }
        }
        Ok(())
    })?;
    Ok(jobs)
}

struct Copier {
    slurm: Slurm,
    with_submissions: bool,
    strings: Strings,
    default_logs: Interner,
    states: ByCode<Text>,
    reasons: ByCode<Option<Text>>,
}

impl Copier {
    fn job(&mut self, raw: RawJob) -> Result<Job, sys::Error> {
        let slurm_state = self.slurm_state(raw)?;
        let reason = self.reason(raw)?;
        let reservation = self.strings.share(raw.resv_name());
        let state = JobState::of(&slurm_state, reason.as_deref(), reservation.is_some());
        let nodes = hostlist(raw.nodes());
        let node_count = match raw.max_nodes() {
            most if state.is_pending() && most > 0 => raw.num_nodes().min(most),
            _ => raw.num_nodes(),
        };
        let (has_started, sharing) = (state.has_started(&nodes), self.sharing(raw.shared()));
        let string = |string| text(string).unwrap_or_default();
        let allocated_gres = string(raw.gres_total());
        let resources = ResourceRecord {
            has_started,
            is_exclusive: sharing >= Sharing::Nobody,
            requested_tres: &string(raw.tres_req_str()),
            allocated_tres: &string(raw.tres_alloc_str()),
            allocated_gres: Some(&allocated_gres),
            gres_per_job: &string(raw.tres_per_job()),
            gres_per_node: &string(raw.tres_per_node()),
            gres_per_socket: &string(raw.tres_per_socket()),
            gres_per_task: &string(raw.tres_per_task()),
            nodes: node_count.into(),
            sockets_per_node: if_set(raw.sockets_per_node()).unwrap_or(0).into(),
            tasks: finite(raw.num_tasks()).unwrap_or(0).into(),
            tasks_per_gpu: if_set(raw.ntasks_per_tres()).unwrap_or(0).into(),
        };
        let time_limit = minutes(raw.time_limit());
        // Slurm puts the end of a job without a limit a year ahead.
        let is_endless = time_limit == Some(Limit::Unlimited) && state != JobState::Finished;
        let needs_submission = self.with_submissions && state.is_pending();
        let (strings, requested) = (&mut self.strings, resources.requested());
        let submission =
            needs_submission.then(|| Box::new(submission(raw, &requested, node_count, strings)));
        let id = id(raw)?;
        let default_log = (raw.batch_flag() != 0).then(|| id.default_log());
        let stdout = strings
            .share(raw.std_out())
            .or_else(|| default_log.map(|name| self.default_logs.share(name)));
        Ok(Job {
            number: raw.job_id(),
            id,
            // Few jobs share a name, so to look for one would cost more than it saves.
            name: Text::from(string(raw.name())),
            user: strings.user(raw.user_id()),
            uid: Some(raw.user_id()),
            account: strings.share(raw.account()),
            qos: strings.share(raw.qos()),
            partitions: strings.share(raw.partition()).into(),
            state,
            slurm_state,
            reason,
            submit_time: time(raw.submit_time()),
            eligible_time: time(raw.eligible_time()),
            start_time: time(raw.start_time()),
            end_time: time(raw.end_time()).filter(|_| !is_endless),
            time_limit,
            node_count,
            nodes,
            planned_nodes: hostlist(raw.sched_nodes()),
            requested,
            allocated: resources.allocated(),
            tres: strings.share(if has_started {
                raw.tres_alloc_str()
            } else {
                raw.tres_req_str()
            }),
            priority: Some(raw.priority()),
            dependency: strings.share(raw.dependency()),
            licenses: strings.share(raw.licenses()),
            reservation,
            sharing,
            preemptable_time: time(raw.preemptable_time()),
            node_shares: Vec::new(),
            submission,
            exit: ExitStatus::of_wait_status(raw.exit_code())
                .filter(|_| has_started && state == JobState::Finished),
            files: JobFiles {
                workdir: strings.share(raw.work_dir()),
                stdout,
                stderr: strings.share(raw.std_err()),
            },
            run: None,
        })
    }

    fn slurm_state(&mut self, raw: RawJob) -> Result<Text, sys::Error> {
        self.states.get(raw.job_state(), || self.slurm.job_state(raw.job_state()).map(Text::from))
    }

    fn holds_nodes(&mut self, raw: RawJob) -> Result<bool, sys::Error> {
        Ok(JobState::of(&self.slurm_state(raw)?, None, false).holds_nodes())
    }

    fn reason(&mut self, raw: RawJob) -> Result<Option<Text>, sys::Error> {
        if let Some(words) = text(raw.state_desc()) {
            return Ok(Some(words.replace(char::is_whitespace, "_").into()));
        }
        self.reasons.get(raw.state_reason(), || {
            let word = self.slurm.job_reason(raw.state_reason())?;
            Ok((word != "None").then(|| word.replace(char::is_whitespace, "_").into()))
        })
    }

    fn sharing(&self, shared: u16) -> Sharing {
        let constants = self.slurm.constants();
        // In a release without JOB_SHARED_TOPO it is 0, and JOB_SHARED_NONE matches 0 first.
        let meanings = [
            (constants.JOB_SHARED_NONE, Sharing::Nobody),
            (constants.JOB_SHARED_OK, Sharing::Oversubscribe),
            (constants.JOB_SHARED_USER, Sharing::SameUser),
            (constants.JOB_SHARED_MCS, Sharing::SameLabel),
            (constants.JOB_SHARED_TOPO, Sharing::NobodyInBlock),
        ];
        let found = meanings.into_iter().find(|&(value, _)| value == shared);
        found.map_or(Sharing::Anyone, |(_, sharing)| sharing)
    }
}

fn id(raw: RawJob) -> Result<JobId, sys::Error> {
    Ok(match (raw.array_job_id(), raw.het_job_id()) {
        (0, 0) => JobId::Plain,
        (0, leader) => JobId::Heterogeneous { leader, offset: raw.het_job_offset() },
        (parent, _) => JobId::Array { parent, tasks: array_tasks(raw)?.into() },
    })
}

fn array_tasks(raw: RawJob) -> Result<String, sys::Error> {
    Ok(match (text(raw.array_task_str()), raw.array_max_tasks()) {
        (None, _) => raw.array_task_id().to_string(),
        (Some(tasks), _) if !tasks.contains('.') => tasks.into_owned(),
        // libslurm cuts a long list short with dots, but its bitmap is whole.
        (_, 0) => raw.array_bitmap()?,
        (_, throttle) => format!("{}%{throttle}", raw.array_bitmap()?),
    })
}

fn submission(raw: RawJob, requested: &Resources, nodes: u32, strings: &mut Strings) -> Submission {
    let memory = match text(raw.mem_per_tres()) {
        Some(per_tres) if job_memory::per_gpu(&per_tres) == Some(raw.pn_min_memory()) => {
            job_memory::behind_mem_per_tres(&per_tres, requested, nodes)
        }
        _ => memory(raw.pn_min_memory()),
    };
    Submission {
        max_nodes: finite(raw.max_nodes()).filter(|&most| most > 0),
        tasks: finite(raw.num_tasks()).filter(|&tasks| tasks > 0),
        cpus_per_task: if_set(raw.cpus_per_task()),
        tasks_per_node: if_set(raw.ntasks_per_node()),
        tasks_per_socket: if_set(raw.ntasks_per_socket()),
        tasks_per_core: if_set(raw.ntasks_per_core()),
        tasks_per_gpu: if_set(raw.ntasks_per_tres()),
        threads_per_core: if_set(raw.threads_per_core()),
        min_cpus_per_node: if_set(raw.pn_min_cpus()),
        memory,
        tmp_disk_mib: finite(raw.pn_min_tmp_disk()).unwrap_or(0).into(),
        tres_per_job: strings.share(raw.tres_per_job()),
        tres_per_node: strings.share(raw.tres_per_node()),
        tres_per_socket: strings.share(raw.tres_per_socket()),
        tres_per_task: strings.share(raw.tres_per_task()),
        cpus_per_tres: strings.share(raw.cpus_per_tres()),
        mem_per_tres: strings.share(raw.mem_per_tres()),
        features: strings.share(raw.features()),
        required_nodes: hostlist(raw.req_nodes()),
        excluded_nodes: hostlist(raw.exc_nodes()),
        is_contiguous: raw.contiguous() == 1,
        time_min: minutes(raw.time_min()).filter(|_| raw.time_min() > 0),
        eligible_time: time(raw.eligible_time()),
        deadline: time(raw.deadline()),
        mcs_label: strings.share(raw.mcs_label()),
    }
}

/// A count that a job leaves unset is 0, or one of the two sentinels.
fn if_set(count: u16) -> Option<u32> {
    (1..sys::NO_VAL16).contains(&count).then_some(count.into())
}
