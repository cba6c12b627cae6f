//! Finds what looks like a record, but is text that a user put in a job.
//!
//! scontrol prints a job's name, command line, comment and paths unchanged, newlines included.
//! After them it always prints keys of its own: `UserId` after the name, `WorkDir` after the
//! command, and for a batch job `StdOut` last. So whatever stands between a job and such a key,
//! while the job still lacks it, is that job's text.

use foldhash::HashMap;
use memchr::memmem;

use super::record::Record;
use crate::source::scontrol::Kind;

const USER_ID: &str = "UserId=";
const WORK_DIR: &str = "WorkDir=";
const STD_OUT: &str = "StdOut=";

/// Where `key` starts a word.
fn places<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = usize> {
    let found = memmem::find_iter(text.as_bytes(), key);
    found.filter(|&at| text[..at].ends_with(char::is_whitespace))
}

fn holds(text: &str, key: &str) -> bool {
    places(text, key).next().is_some()
}

fn is_batch(text: &str) -> bool {
    places(text, "BatchFlag=").next().is_some_and(|at| !text[at..].starts_with("BatchFlag=0"))
}

/// Unwrapping another kind of record would drop a job's keys from it, as strays.
fn text_of<'a>(record: &'a Record) -> &'a str {
    if record.is_job() { &record.text } else { record.raw }
}

/// Whether the record's other keys show that it must have `key`.
fn must_have(record: &Record, key: &str) -> bool {
    let has_command = || holds(&record.text, "Command=");
    record.is_job()
        && (key == USER_ID || (has_command() && (key == WORK_DIR || is_batch(&record.text))))
}

/// For each record, the index of the job whose text it is taken to be.
pub fn owners(records: &[Record]) -> Vec<Option<usize>> {
    let mut owners = vec![None; records.len()];
    // Where each search last stopped. The next resumes there, which keeps the time linear.
    let mut stops: HashMap<&str, [usize; 2]> = HashMap::default();
    let (mut index, mut latest_job) = (0, None);
    while let Some(record) = records.get(index) {
        let mut last = index;
        if record.is_job() {
            latest_job = Some(index);
            let lacks = |key: &&str| !holds(&record.text, key) && must_have(record, key);
            let (mut lacked, mut batch) =
                ([USER_ID, WORK_DIR, STD_OUT].into_iter().find(lacks), None);
            while let Some(key) = lacked
                && let Some(next) = next_with(key, records, last + 1, stops.entry(key).or_default())
            {
                let text = text_of(&records[next]);
                let body = if key == USER_ID { text } else { &record.text };
                let batch = *batch.get_or_insert_with(|| is_batch(body));
                (last, lacked) = (next, still_lacked(text, key, batch));
            }
            owners[index + 1..=last].fill(Some(index));
        } else if let Some(job) = latest_job
            && ["StdIn=", STD_OUT].iter().all(|key| holds(record.raw, key))
        {
            // The job's text imitated its closing keys too, and these are the real ones.
            let unowned =
                owners[job + 1..=index].iter_mut().rev().take_while(|owner| owner.is_none());
            unowned.for_each(|owner| *owner = Some(job));
        }
        index = last + 1;
    }
    claim_records_between_jobs(records, &mut owners);
    owners
}

/// The record, from `start` on, that holds the `key` that an earlier job lacks. That is the first
/// with one more than it needs itself, or else the first with any, if no prompt comes before it.
fn next_with(key: &str, records: &[Record], start: usize, stops: &mut [usize; 2]) -> Option<usize> {
    let count = |at: usize| places(text_of(&records[at]), key).count();
    let follows_prompt = |at: usize| records[at - 1].ends_output();
    let search = |stop: &mut usize, is_found: &dyn Fn(usize) -> bool| {
        let found = (start.max(*stop)..records.len()).find(|&at| is_found(at));
        *stop = found.unwrap_or(records.len());
        found
    };
    search(&mut stops[0], &|at| count(at) > usize::from(must_have(&records[at], key))).or_else(
        || {
            search(&mut stops[1], &|at| count(at) > 0 || follows_prompt(at))
                .filter(|&at| !follows_prompt(at))
        },
    )
}

/// The key that a job lacks next, once the last `found` in `text` is taken as its own.
fn still_lacked(text: &str, found: &str, is_batch: bool) -> Option<&'static str> {
    let rest = &text[places(text, found).last()?..];
    match found {
        STD_OUT => None,
        USER_ID if !holds(rest, "Command=") => None,
        USER_ID if !holds(rest, WORK_DIR) => Some(WORK_DIR),
        _ => (is_batch && !holds(rest, STD_OUT)).then_some(STD_OUT),
    }
}

/// No key follows a job's last path, so an imitation there cannot be found as above. A node or
/// other record between two jobs is taken for one, unless most of its kind are between jobs too.
fn claim_records_between_jobs(records: &[Record], owners: &mut [Option<usize>]) {
    let (mut between, mut since_job, mut job) = (Vec::new(), Vec::new(), None);
    // For each kind, the number of its records that are elsewhere, less those between jobs.
    let mut balance: HashMap<Kind, isize> = HashMap::default();
    for (index, record) in records.iter().enumerate().filter(|&(at, _)| owners[at].is_none()) {
        if record.is_job() {
            between.append(&mut since_job);
            job = record.block.has_free_text.then_some(index);
        } else {
            *balance.entry(record.block.kind).or_default() += 1;
            since_job.extend(job.map(|job| (index, record.block.kind, job)));
        }
        if record.ends_output() {
            since_job.clear();
            job = None;
        }
    }
    between.iter().for_each(|&(_, kind, _)| *balance.entry(kind).or_default() -= 2);
    for (index, _, job) in between.into_iter().filter(|(_, kind, _)| balance[kind] >= 0) {
        owners[index] = Some(job);
    }
}
