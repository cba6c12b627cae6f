//! Runs that the controller may have forgotten, which slurmdbd keeps.

use foldhash::{HashMap, HashSet};
use jiff::{Timestamp, tz::TimeZone};

use super::{Job, JobState};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Oldest first. Once it is [joined](Self::join), none of them is among the controller's jobs.
    pub runs: Vec<Job>,
    /// How far back it reaches, where that is known.
    pub since: Option<Timestamp>,
}

/// The runs that a view asks of slurmdbd. A run must meet every part that is set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HistoryQuery {
    /// Without it, only the `ids` that have left the queue are asked for.
    pub since: Option<Since>,
    pub ids: Vec<String>,
    pub uids: Vec<u32>,
    pub accounts: Vec<String>,
    /// Steps tell what was used, and are most of a reply.
    pub with_steps: bool,
}

impl HistoryQuery {
    /// Every run of the window, without its steps.
    pub fn of_waits(since: Since) -> Self {
        Self { since: Some(since), ..Self::default() }
    }

    /// Every run of the window, with its steps.
    pub fn of_all(since: Option<Since>) -> Option<Self> {
        since.map(|_| Self { since, with_steps: true, ..Self::default() })
    }
}

/// The start of a window that ends now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Since {
    SecondsAgo(u64),
    Today,
    Time(Timestamp),
}

impl Since {
    pub fn start(self, now: Timestamp) -> Timestamp {
        let start = match self {
            Self::SecondsAgo(seconds) => {
                Timestamp::from_second(now.as_second().saturating_sub_unsigned(seconds)).ok()
            }
            Self::Today => {
                let zone = TimeZone::system();
                zone.to_timestamp(zone.to_datetime(now).date().into()).ok()
            }
            Self::Time(time) => Some(time),
        };
        // slurmdbd reads 0 as midnight today.
        start.unwrap_or_default().max(Timestamp::constant(1, 0))
    }
}

impl History {
    /// Gives each of the controller's `jobs` what slurmdbd knows of its present run, and drops
    /// that record. A requeued job keeps its number, and gets a new time of submission.
    pub fn join(&mut self, jobs: &mut [Job]) {
        self.runs.sort_by_key(|run| run.submit_time);
        let mut present: HashMap<_, &mut Job> =
            jobs.iter_mut().map(|job| (job.place_in_order(), job)).collect();
        let parents: HashSet<u32> = present.keys().map(|&(parent, _)| parent).collect();
        let mut seen = HashSet::default();
        self.runs.retain_mut(|past| {
            // Ids wrap, so a number alone may be that of an unrelated job.
            let place = past.place_in_order();
            let is_rerun = !seen.insert((place, past.name.clone(), past.user.clone()));
            past.run.get_or_insert_default().is_rerun |= is_rerun;
            let Some(job) = present.get_mut(&place) else {
                // slurmdbd's list of an array's pending tasks lags behind.
                return !(past.state.is_pending() && parents.contains(&place.0));
            };
            let is_same = past.submit_time.is_none_or(|time| job.submit_time == Some(time))
                && (past.id == job.id || past.state == job.state);
            if is_same {
                let mut run = past.run.take().unwrap_or_default();
                // Its figure is of no use while it has yet to hear that the job started or ended.
                run.elapsed = run.elapsed.filter(|_| past.state == job.state);
                job.run = Some(run);
                // Once a job has started, scontrol 22.05 no longer prints what it asked for.
                job.requested.cpus = job.requested.cpus.or(past.requested.cpus);
                job.requested.mem_mib = job.requested.mem_mib.or(past.requested.mem_mib);
            }
            !is_same && past.state == JobState::Finished
        });
    }
}
