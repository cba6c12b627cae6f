//! An array as a whole: how far it is, which tasks failed, and how its tasks differ.

use super::facts::{self, Line, amounts, bar, line, memory_size, moment};
use crate::{
    model::{
        Cluster, Job, JobId, JobState, NamedJob, Outcome, Text, sizing::Sizing, task_list,
        time::Limit,
    },
    report::{
        fields::{
            Field, Row, Unit,
            advice::Advice,
            job::count_by_status,
            value::{Tone, Value, word_as_key},
        },
        page::{CardLine, Paragraph},
    },
    totals::{job_count::JobCount, spread::Spread},
};

/// A longer list of tasks is left to JSON.
const MAX_LIST: usize = 200;

pub struct ArrayTotals {
    id: u32,
    /// How many tasks have each status.
    counts: Vec<(&'static str, JobCount)>,
    tasks: JobCount,
    ended: JobCount,
    failed: Vec<u32>,
    /// Of the tasks that completed.
    elapsed: Option<Spread>,
    memory_mib: Option<Spread>,
    next_time: Option<Sizing>,
}

type F = Field<ArrayTotals>;

impl Row for ArrayTotals {
    const KEY: &'static str = "arrays";

    const COLUMNS: &'static [&'static str] = &["id", "tasks", "failed_tasks"];

    const FIELDS: &'static [F] = &[
        F::new("id", Unit::Id, |row, _| row.id.to_string().into()).means("The array's job id"),
        F::new("tasks", Unit::Count, |row, _| row.tasks.into()).means("All its tasks").nullable(),
        F::new("counts", Unit::CountByType, |row, _| {
            let entry = |&(word, count): &(&str, JobCount)| {
                Some((Text::from(word_as_key(word)), count.known()?))
            };
            let counts: Option<Vec<_>> = row.counts.iter().map(entry).collect();
            Value::or_unknown(counts.as_deref().map(Value::count_by_type))
        })
        .means("Its tasks by outcome, or by state until they end")
        .nullable(),
        F::new("failed_tasks", Unit::Prose, |row, _| row.failed_list().into())
            .means("Those that failed, timed out or lost a node, as --array takes them")
            .nullable(),
        F::new("elapsed_median", Unit::Seconds, |row, _| {
            row.elapsed.map(|it| Limit::Seconds(it.median)).into()
        })
        .means("The run time of the middle task, of those that completed")
        .nullable(),
        F::new("elapsed_max", Unit::Seconds, |row, _| {
            row.elapsed.map(|it| Limit::Seconds(it.most)).into()
        })
        .means("That of the longest")
        .nullable(),
        F::new("mem_median_mib", Unit::Mib, |row, _| row.memory_mib.map(|it| it.median).into())
            .means("The peak of the middle task, of those that completed")
            .nullable(),
        F::new("mem_max_mib", Unit::Mib, |row, _| row.memory_mib.map(|it| it.most).into())
            .means("That of the largest")
            .nullable(),
        F::new("advice", Unit::Rows(Advice::KEY), |row, _| Advice::nested(row.next_time))
            .means("What to ask for next time, to suit every task"),
    ];
}

impl ArrayTotals {
    pub fn new(cluster: &Cluster, array: &NamedJob) -> Self {
        let has_ended = |job: &&Job| job.state == JobState::Finished;
        let failed =
            array.tasks.iter().filter(|job| job.outcome().is_some_and(Outcome::is_failure));
        let completed = array.tasks.iter().filter(|job| job.outcome() == Some(Outcome::Completed));
        let completed = completed.map(|job| cluster.use_of(job));
        Self {
            id: array.tasks[0].place_in_order().0,
            counts: count_by_status(&array.tasks),
            tasks: array.tasks.iter().copied().map(JobCount::of).sum(),
            ended: array.tasks.iter().copied().filter(has_ended).map(JobCount::of).sum(),
            failed: failed.filter_map(|job| task_number(job)).collect(),
            elapsed: Spread::of(completed.clone().filter_map(|used| used.elapsed())),
            memory_mib: Spread::of(
                completed.filter_map(|used| Some(used.memory_peak_mib()?.value)),
            ),
            next_time: array.next_time(cluster).ok(),
        }
    }

    fn failed_list(&self) -> Option<String> {
        (!self.failed.is_empty()).then(|| task_list(self.failed.iter().copied()))
    }

    pub fn headline(&self, array: &NamedJob) -> Paragraph {
        let has_ended = array.tasks.iter().all(|job| job.state == JobState::Finished);
        let is_clean = array.tasks.iter().all(|job| job.outcome() == Some(Outcome::Completed));
        let (tasks, failed) = (self.tasks, self.failed.len());
        let (words, tone) = match (has_ended, failed) {
            _ if is_clean => (format!("completed all {tasks} tasks"), Tone::Good),
            (true, 0) => ("has ended, with tasks that did not complete".to_owned(), Tone::Warning),
            (true, _) => {
                (format!("has ended, and {failed} of its {tasks} tasks failed"), Tone::Bad)
            }
            (false, 0) => ("is under way".to_owned(), Tone::Active),
            (false, _) => {
                (format!("is under way, and {failed} of its tasks failed"), Tone::Warning)
            }
        };
        Paragraph::Title(format!("Array {} ({}) {words}.", self.id, array.tasks[0].name), tone)
    }
}

fn task_number(job: &Job) -> Option<u32> {
    let JobId::Array { tasks, .. } = &job.id else { return None };
    tasks.parse().ok()
}

pub fn facts(
    cluster: &Cluster,
    array: &NamedJob,
    totals: &ArrayTotals,
) -> Vec<Vec<CardLine<'static>>> {
    let first = array.tasks[0];
    let each = first.allocated.as_ref().unwrap_or(&first.requested);
    let submitted =
        array.tasks.iter().chain(&array.earlier).filter_map(|job| job.submit_time).min();
    let counts =
        totals.counts.iter().map(|&(word, count)| format!("{count} {}", word.to_lowercase()));
    let rerun = totals.failed_list().map(|list| match list.len() {
        ..=MAX_LIST => format!("--array={list}"),
        _ => "too many to list; --json has them as failed_tasks".to_owned(),
    });
    let about = [
        facts::owner(first),
        line(
            "Each task",
            amounts(each).map(|each| format!("{each}, in {}", first.partitions.as_str())),
        ),
        line("Submitted", submitted.map(|time| moment(time, cluster.now))),
        line("Tasks", counts.collect::<Vec<_>>().join(", ")),
        line("Failed", rerun),
    ];
    let share = totals
        .ended
        .known()
        .zip(totals.tasks.known())
        .map(|(ended, all)| ended as f64 / all as f64);
    let bars = [
        bar("Ended", share, format!("{} of {} tasks", totals.ended, totals.tasks)),
        spread("Time", totals.elapsed, first.time_limit.and_then(Limit::seconds), |seconds| {
            Limit::Seconds(seconds).briefly()
        }),
        spread("Memory", totals.memory_mib, each.mem_mib, memory_size),
    ];
    vec![about.into_iter().flatten().collect(), bars.into_iter().flatten().collect()]
}

/// The bar is that of the task that came nearest to the `limit`.
fn spread(
    label: &'static str,
    spread: Option<Spread>,
    limit: Option<u64>,
    write: fn(u64) -> String,
) -> Line {
    let (Spread { least, median, most, .. }, limit) = (spread?, limit.filter(|&limit| limit > 0));
    let of_limit = limit.map_or(String::new(), |limit| format!(" of {}", write(limit)));
    let words =
        format!("{} to {}{of_limit}; the median is {}", write(least), write(most), write(median));
    bar(label, limit.map(|limit| most as f64 / limit as f64), words)
}
