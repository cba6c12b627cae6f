//! `cinfo job --wait`: polls until a job starts or ends, and then shows its card.

use std::{
    io::Write,
    thread,
    time::{Duration, Instant},
};

use super::view;
use crate::{
    cli::{Show, WaitForJob},
    error::{Error, Exit, Result},
    model::{Cluster, Job, Needs, Outcome},
    process::diagnostics::{self, warn},
    report::{
        View,
        views::job::{
            JobCard,
            progress::{Goal, Progress},
        },
    },
    source::{Reading, Source},
};

/// The pause between two polls is a tenth of the time waited so far, within these bounds. The
/// longest is well under the five minutes for which Slurm keeps a job that has ended.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A controller that is silent for this long is not merely restarting.
const LONGEST_OUTAGE: Duration = Duration::from_secs(30 * 60);

/// To judge whether a job is stuck reads the whole queue, so it is done when Slurm's reason changes
/// and otherwise this seldom.
const JUDGE_EVERY: Duration = Duration::from_secs(15 * 60);

/// How many more times to look for the measurements of a job that has just ended.
const ACCOUNTING_TRIES: usize = 3;

pub fn run(show: Show, request: WaitForJob, out: &mut impl Write) -> Result<Exit> {
    let WaitForJob { mut card, goal } = request;
    diagnostics::set_verbose(show.verbose);
    let mut source = Source::open(show.input.clone())?;
    let first = source.read(&card.needs(), true)?;
    card.fix_ids(&first)?;
    let (exit, mut last) =
        Waiter { card: &card, goal, source: &mut source, started: Instant::now() }.wait(first)?;
    for _ in 0..ACCOUNTING_TRIES {
        if !card.last_runs(&last).any(|job| awaits_accounting(&last, job)) {
            break;
        }
        thread::sleep(SHORTEST_PAUSE);
        last = source.read(&card.needs(), false).unwrap_or(last);
    }
    view::print(&card, &show, Reading::of(vec![last]), out)?;
    Ok(exit)
}

/// slurmdbd hears of a job's steps a moment after the job has ended.
fn awaits_accounting(cluster: &Cluster, job: &Job) -> bool {
    let is_open = job.steps().is_empty() || job.steps().iter().any(|step| step.is_running);
    let is_fresh = job.end_time.is_some_and(|end| cluster.now.duration_since(end).as_secs() < 60);
    cluster.history.is_loaded()
        && job.outcome().is_some()
        && job.has_started()
        && is_fresh
        && is_open
}

struct Waiter<'a> {
    card: &'a JobCard,
    goal: Goal,
    source: &'a mut Source,
    started: Instant,
}

impl Waiter<'_> {
    /// Returns how it went, with the read that shows it. `whole` has all that a card needs.
    fn wait(mut self, mut whole: Cluster) -> Result<(Exit, Cluster)> {
        // Without slurmdbd, the controller may forget a task's failure before the array ends.
        let mut has_failed = false;
        loop {
            if let Some(id) = self.card.ids.iter().find(|id| whole.named(id).is_empty()) {
                return Err(Error::Read(format!(
                    "job {id} has left the queue, and nothing tells how it ended"
                )));
            }
            let judged = self.card.progress(&whole, self.goal);
            match judged {
                Progress::Reached if !has_failed => return Ok((Exit::Done, whole)),
                Progress::Reached | Progress::Missed => return Ok((Exit::JobFailed, whole)),
                Progress::Pending(_) if self.card.is_stuck(&whole) => {
                    return Ok((Exit::JobStuck, whole));
                }
                Progress::Pending(_) | Progress::Running => {}
            }
            let (judged_at, keeps_history) = (Instant::now(), whole.history.is_loaded());
            while judged == Progress::Running || judged_at.elapsed() < JUDGE_EVERY {
                self.pause();
                let queue = self.read(&Needs::of_jobs(&self.card.ids))?;
                let mut outcomes = self.card.last_runs(&queue).filter_map(Job::outcome);
                has_failed |= self.goal == Goal::End
                    && !keeps_history
                    && outcomes.any(|it| it != Outcome::Completed);
                if self.card.progress(&queue, self.goal) != judged {
                    break;
                }
            }
            whole = self.read(&self.card.needs())?;
        }
    }

    fn pause(&self) {
        thread::sleep((self.started.elapsed() / 10).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }

    fn read(&mut self, needs: &Needs) -> Result<Cluster> {
        let (first_try, mut has_warned) = (Instant::now(), false);
        loop {
            match self.source.read(needs, false) {
                Err(error) if first_try.elapsed() < LONGEST_OUTAGE => {
                    if !std::mem::replace(&mut has_warned, true) {
                        let words = error.to_string();
                        warn(format_args!(
                            "still waiting, though {}",
                            words.lines().next().unwrap_or_default()
                        ));
                    }
                    self.pause();
                }
                read => return read,
            }
        }
    }
}
