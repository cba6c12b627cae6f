//! Decodes only the parts of a snapshot that a view needs.
//!
//! Merely to pass over a part would take the parser half as long as to decode it. So the text is
//! cut at its keys, which is safe because in a string their quotes would be escaped.

use std::{panic, thread};

use memchr::{memchr, memmem};

use super::{checks, document, records, stored::Stores, whole::Snapshot};
use crate::{
    model::{Cluster, Job, JobScope, Needs, Records},
    source::{second_round, users},
};

const END: &str = ",\"complete\":true}";
const JOB_START: &str = "{\"number\":";
const ON_NODES: [&str; 3] =
    ["\"state\":\"running\"", "\"state\":\"suspended\"", "\"state\":\"completing\""];

/// Fewer jobs are not worth another thread, nor does a login node owe one user more threads.
const JOBS_PER_THREAD: usize = 1000;
const MAX_THREADS: usize = 4;

/// `None` unless `text` is one valid snapshot, just as it was written.
pub fn parse(text: &str, needs: &Needs) -> Option<Snapshot> {
    let line = text.trim_end();
    let mut rest = line.strip_suffix(END).filter(|_| memchr(b'\n', line.as_bytes()).is_none())?;
    // The large parts come last, in this order, and no record before a part has its key.
    let keys = [",\"accounting\":", ",\"jobs\":", ",\"priority_factors\":", ",\"history\":"];
    let [head, accounting, jobs, priority_factors] = keys.map(|key| {
        let before;
        let start = memmem::find(rest.as_bytes(), key.as_bytes());
        (before, rest) = rest.split_at(start.unwrap_or(rest.len()));
        before
    });
    let jobs = jobs.strip_prefix(",\"jobs\":[")?.strip_suffix(']')?;
    let parts = [
        (head, true),
        (accounting, needs.may_need_accounting()),
        (priority_factors, needs.rules.is_some()),
        (rest, needs.history.is_some()),
        (END, true),
    ];
    let kept =
        String::from_iter(parts.into_iter().filter_map(|(part, is_kept)| is_kept.then_some(part)));
    let mut snapshot = document::parse(&kept).ok()?.pop()?;

    let mut records = records_of(jobs)?;
    if needs.jobs.is_none() {
        let marks = marks_of_needed_jobs(needs, &snapshot.cluster);
        let finders = Vec::from_iter(marks.iter().map(memmem::Finder::new));
        records.retain(|record| finders.iter().any(|it| it.find(record.as_bytes()).is_some()));
    }
    snapshot.cluster.jobs = Records::Loaded(decode(&records)?);
    checks::check_jobs(&mut snapshot.cluster).ok()?;
    Some(snapshot)
}

/// The text of each job in a list that has lost its brackets.
fn records_of(list: &str) -> Option<Vec<&str>> {
    let starts = Vec::from_iter(memmem::find_iter(list.as_bytes(), JOB_START));
    let ends = starts.iter().skip(1).map(|start| start - 1).chain([list.len()]);
    let records = starts.iter().zip(ends).map(|(&start, end)| list.get(start..end));
    records.collect::<Option<_>>().filter(|_| list.is_empty() || list.starts_with(JOB_START))
}

/// A job that the second round may ask for has one of these in its text.
fn marks_of_needed_jobs(needs: &Needs, cluster: &Cluster) -> Vec<String> {
    let mut marks = Vec::new();
    let scope = second_round::needs(needs, cluster).and_then(|further| further.jobs);
    if matches!(scope, Some(JobScope::OnNodes | JobScope::Everywhere)) {
        marks.extend(ON_NODES.map(str::to_owned));
    }
    if needs.own_jobs {
        // The viewer will be the reader, their namesake on the cluster, or the author.
        let uids = [Some(users::own_uid()), cluster.viewer.as_ref().map(|author| author.uid)];
        marks.extend(uids.into_iter().flatten().map(|uid| format!("\"uid\":{uid}")));
        let name = users::name_of(users::own_uid());
        marks.extend(name.map(|name| format!("\"user\":{}", serde_json::Value::from(name))));
    }
    marks
}

fn decode(records: &[&str]) -> Option<Vec<Job>> {
    let decode_all = |records: &[&str], room: usize| {
        let mut jobs = Vec::with_capacity(room);
        for record in records {
            jobs.push(serde_json::from_str::<records::Job>(record).ok()?.load());
        }
        Some(jobs)
    };
    let cores = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut shares = records.chunks(records.len().div_ceil(cores).max(JOBS_PER_THREAD));
    let first = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others = Vec::from_iter(shares.map(|share| {
            let work = move || decode_all(share, share.len());
            (thread::Builder::new().spawn_scoped(scope, work), work)
        }));
        let mut jobs = decode_all(first, records.len())?;
        for (thread, work) in others {
            jobs.append(&mut match thread {
                Ok(thread) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?,
                Err(_) => work()?,
            });
        }
        Some(jobs)
    })
}
