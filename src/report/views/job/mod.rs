//! `cinfo job`: what a job is doing, what became of it, and what to ask for next time.

pub mod array;
mod facts;
mod headline;
mod next_time;
pub mod progress;

use std::cell::LazyCell;

use self::array::ArrayTotals;
use super::why::{self, Why};
use crate::{
    error::{Error, Result},
    model::{Cluster, HistoryQuery, Job, NamedJob, Needs},
    report::{
        Report, View,
        fields::{Scope, layout::Layout, table::Table, value::Tone},
        page::{Block, Paragraph},
        wording::missing::unknown_jobs,
    },
    scheduler::{Scheduler, Submitter},
};

pub const KEY: &str = "job";
pub const EARLIER_RUNS: &str = "earlier_runs";

/// The rows of a terminal that the end of a log may take, and their width.
const LOG_ROWS: usize = 5;
const LOG_WIDTH: usize = 78;

pub struct JobCard {
    /// With none, the viewer's latest job.
    pub ids: Vec<String>,
    pub layout: Layout<Job>,
}

impl JobCard {
    /// The fields that programs get.
    pub fn complete_layout() -> Layout<Job> {
        Layout::complete().with("advice")
    }

    fn why(ids: Vec<String>) -> Why {
        Why { ids, user: None, layout: Layout::complete() }
    }

    fn ids(&self, cluster: &Cluster) -> Result<Vec<String>> {
        if !self.ids.is_empty() {
            return Ok(self.ids.clone());
        }
        let viewer = Submitter::viewer(cluster);
        if viewer.uid.is_none() {
            return Err(Error::Usage("the input does not say who is asking; give a job id".into()));
        }
        let none = "you have no job in the queue, and none from the last week\n  \
                    `cinfo jobs --since 90d` looks further back.";
        Ok(vec![cluster.latest_id(|job| viewer.owns(job)).ok_or(Error::NoMatch(none.into()))?])
    }
}

impl View for JobCard {
    fn needs(&self) -> Needs {
        let ids = self.ids.clone();
        let history =
            Some(HistoryQuery { ids: ids.clone(), with_steps: true, ..HistoryQuery::default() });
        Needs { history, is_for_cards: true, ..Self::why(ids).needs() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let (mut report, mut named, mut unknown) = (Report::default(), Vec::new(), Vec::new());
        for id in self.ids(cluster)? {
            match cluster.named(&id) {
                found if found.is_empty() => unknown.push(id),
                found => named.extend(found),
            }
        }
        if !unknown.is_empty() {
            let error = unknown_jobs(cluster, &unknown);
            if named.is_empty() {
                return Err(error);
            }
            report.warnings.push(error.to_string());
            report.found_nothing = true;
        }

        let scope = Scope { cluster, partitions: &[] };
        let rows: Vec<&Job> = named.iter().flat_map(|job| job.tasks.iter().copied()).collect();
        let table = Table { key: KEY, ..self.layout.table(rows, scope) };
        if self.layout.is_custom() {
            report.add_table(table);
        } else {
            report.add_data(table);
            let scheduler = LazyCell::new(|| Scheduler::new(cluster));
            for job in &named {
                report.page.extend(card(cluster, job, &|| &*scheduler));
            }
        }
        let earlier: Vec<&Job> = named.iter().flat_map(|job| job.earlier.iter().copied()).collect();
        report.add_data(Table { key: EARLIER_RUNS, ..self.layout.table(earlier, scope) });
        let arrays = named.iter().filter(|job| job.only().is_none());
        let arrays: Vec<_> = arrays.map(|array| ArrayTotals::new(cluster, array)).collect();
        report.add_data(Layout::<ArrayTotals>::complete().table(arrays, scope));
        Ok(report)
    }
}

fn card<'a, 's>(
    cluster: &'a Cluster,
    named: &NamedJob<'a>,
    scheduler: &dyn Fn() -> &'s Scheduler<'s>,
) -> Vec<Block<'a>> {
    let pending = named.tasks.iter().find(|job| job.state.is_pending());
    let mut why = pending.map(|job| why::explain(cluster, job)).unwrap_or_default();
    let (headline, facts) = match named.only() {
        Some(job) if job.state.is_pending() && !why.is_empty() => {
            (vec![why.remove(0)], facts::of_job(cluster, job, &named.earlier))
        }
        Some(job) => (headline::of(cluster, job), facts::of_job(cluster, job, &named.earlier)),
        None => {
            let totals = ArrayTotals::new(cluster, named);
            why.truncate(2);
            (vec![totals.headline(named)], array::facts(cluster, named, &totals))
        }
    };
    let log = named.tasks.iter().find_map(|job| log(job, named.only().is_none()));
    let prose = [why, log.unwrap_or_default(), next_time::paragraphs(cluster, named, scheduler)];
    let prose = prose.into_iter().filter(|paragraphs| !paragraphs.is_empty()).map(Block::Prose);
    [Block::Prose(headline), Block::Facts(facts)].into_iter().chain(prose).collect()
}

/// As many of the last lines as fit, and always the last.
fn log(job: &Job, names_task: bool) -> Option<Vec<Paragraph>> {
    let (path, lines) = job.run.as_ref()?.log.as_ref()?;
    let mut room = LOG_ROWS;
    let mut shown = Vec::new();
    for line in lines.iter().rev() {
        let line: String = line.chars().take(3 * LOG_WIDTH).collect();
        let Some(left) = room.checked_sub(line.chars().count().div_ceil(LOG_WIDTH)) else { break };
        room = left;
        shown.push(Paragraph::Command(line));
    }
    let whose = if names_task { format!("The log of {job}") } else { "Its log".to_owned() };
    shown.push(Paragraph::Title(format!("{whose}, {path}, ends:"), Tone::Strong));
    shown.reverse();
    Some(shown)
}
