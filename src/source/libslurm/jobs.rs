//! `job_info_msg_t` to [`Job`]s.

use std::ffi::c_char;

use slurm_sys as sys;

use super::{
    Library,
    message::{Message, show_flags},
    values::{Strings, array, finite, hostlist, minutes, text, time},
};
use crate::error::SlurmError;
use crate::{
    model::{Job, JobId, JobScope, JobState, ResourceRecord, Text, time::Limit},
    process::diagnostics::timed,
};

pub fn load(library: &Library, scope: JobScope, all: bool) -> Result<Vec<Job>, SlurmError> {
    let flags = show_flags(all || scope == JobScope::Everywhere);
    // SAFETY: the calls and their partner; the reply holds `record_count` jobs and their strings.
    unsafe {
        let call = |reply| match scope {
            JobScope::User(uid) => library.slurm_load_job_user(reply, uid, flags),
            JobScope::Listed | JobScope::Everywhere => library.slurm_load_jobs(0, reply, flags),
        };
        let message = Message::load(library, "jobs", call, library.slurm_free_job_info_msg)?;
        let mut strings = Strings::default();
        let records = array(message.job_array, message.record_count);
        let mut jobs = Vec::with_capacity(records.len());
        // Id 0 marks a federation's copy of a job that is listed already.
        let records = records.iter().filter(|raw| raw.job_id != 0);
        timed("copy the jobs", || jobs.extend(records.map(|raw| job(library, raw, &mut strings))));
        message.free_in_background();
        Ok(jobs)
    }
}

/// # Safety
/// `raw` must be part of a reply.
unsafe fn job(library: &Library, raw: &sys::slurm_job_info_t, strings: &mut Strings) -> Job {
    // SAFETY: each pointer in a reply is null or valid, and Slurm's words are static strings.
    unsafe {
        let slurm_state =
            strings.share(library.slurm_job_state_string(raw.job_state)).unwrap_or_default();
        let reason = match text(raw.state_desc) {
            Some(words) => Some(Text::from(words.replace(char::is_whitespace, "_"))),
            None => strings.share(reason_word(library, raw)).filter(|word| &**word != "None"),
        };
        let state = JobState::of(&slurm_state, reason.as_deref());
        let nodes = hostlist(raw.nodes);
        let node_count = match raw.max_nodes {
            most if state.is_pending() && most > 0 => raw.num_nodes.min(most),
            _ => raw.num_nodes,
        };
        let string = |string: *mut c_char| text(string).unwrap_or_default();
        let allocated_gres = string(raw.gres_total);
        let resources = ResourceRecord {
            has_started: state.has_started(&nodes),
            is_exclusive: raw.shared == sys::JOB_SHARED_NONE,
            requested_tres: &string(raw.tres_req_str),
            allocated_tres: &string(raw.tres_alloc_str),
            allocated_gres: Some(&allocated_gres),
            gres_per_job: &string(raw.tres_per_job),
            gres_per_node: &string(raw.tres_per_node),
            gres_per_socket: &string(raw.tres_per_socket),
            gres_per_task: &string(raw.tres_per_task),
            nodes: node_count.into(),
            sockets_per_node: if raw.sockets_per_node < sys::NO_VAL16 {
                raw.sockets_per_node.into()
            } else {
                0
            },
            tasks: finite(raw.num_tasks).unwrap_or(0).into(),
        };
        let time_limit = minutes(raw.time_limit);
        // Slurm puts the end of a job without a limit a year ahead.
        let is_endless = time_limit == Some(Limit::Unlimited) && state != JobState::Finished;
        Job {
            number: raw.job_id,
            id: match (raw.array_job_id, raw.het_job_id) {
                (0, 0) => JobId::Plain,
                (0, leader) => JobId::Heterogeneous { leader, offset: raw.het_job_offset },
                (parent, _) => {
                    let tasks = strings.share(raw.array_task_str);
                    let tasks = tasks.unwrap_or_else(|| raw.array_task_id.to_string().into());
                    JobId::Array { parent, tasks }
                }
            },
            name: strings.share(raw.name).unwrap_or_default(),
            user: strings.user(raw.user_id),
            uid: Some(raw.user_id),
            account: strings.share(raw.account),
            qos: strings.share(raw.qos),
            partitions: strings.share(raw.partition).into(),
            state,
            slurm_state,
            reason,
            submit_time: time(raw.submit_time),
            start_time: time(raw.start_time),
            end_time: time(raw.end_time).filter(|_| !is_endless),
            time_limit,
            node_count,
            nodes,
            planned_nodes: hostlist(raw.sched_nodes),
            priority: Some(raw.priority),
            dependency: strings.share(raw.dependency),
            licenses: strings.share(raw.licenses),
            reservation: strings.share(raw.resv_name),
            sharing: Default::default(),
            preemptable_time: time(raw.preemptable_time),
            tres: None,
            submission: None,
            requested: resources.requested(),
            allocated: resources.allocated(),
        }
    }
}

fn reason_word(library: &Library, raw: &sys::slurm_job_info_t) -> *const c_char {
    #[cfg(slurm_since = "24.05")]
    let word_for = library.slurm_job_state_reason_string;
    #[cfg(not(slurm_since = "24.05"))]
    let word_for = library.slurm_job_reason_string;
    #[cfg_attr(slurm_since = "23.02", expect(clippy::useless_conversion))]
    let reason = u32::from(raw.state_reason);
    // SAFETY: it takes any number, and returns a static string.
    unsafe { word_for(reason) }
}
