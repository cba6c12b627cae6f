//! When a job that has to wait will start, if every job runs to its time limit.

use jiff::Timestamp;

use super::{
    obstacle::{BackfillLimit, Cause, Effect, Obstacle},
    rules::Case,
};
use crate::model::{JobIndex, time::Limit};

#[derive(Clone, Copy)]
pub struct Estimate {
    pub start: Timestamp,
    /// Only this much is known: it does not start sooner.
    pub is_bound: bool,
}

/// The first time at which every temporary obstacle has cleared and the nodes have room.
pub fn estimate(case: &Case, obstacles: &[Obstacle]) -> Option<Estimate> {
    let Case { candidate, placement, queue, .. } = case;
    let now = candidate.cluster.now;
    let temporary = || obstacles.iter().filter(|obstacle| obstacle.effect == Effect::Temporary);
    let earliest = temporary().try_fold(now, |latest, it| Some(latest.max(clears(case, it)?)))?;
    let wait_at_limit = temporary().filter_map(|obstacle| match &obstacle.cause {
        Cause::Quota(breach) => queue.wait_at_limit(candidate, breach),
        _ => None,
    });
    let wait_at_limit = wait_at_limit.max();
    let earliest = earliest.max(wait_at_limit.map_or(now, |wait| wait.after(now)));
    let is_out_of_reach = temporary().any(|it| matches!(it.cause, Cause::BeyondBackfill { .. }));
    let is_bound = is_out_of_reach || wait_at_limit.is_some();
    if earliest > now && !placement.victims().is_empty() {
        return Some(Estimate { start: earliest, is_bound });
    }

    let rivals = Vec::from_iter(queue.rivals_of(candidate).iter().map(|rival| rival.job));
    if let Some(start) = lasting_plan(case, &rivals).filter(|&start| start > earliest) {
        return Some(Estimate { start, is_bound: false });
    }

    let schedule = queue.schedule();
    let mut start = placement.first_start(&schedule.bookings, earliest)?;
    if start == now {
        // Backfill keeps more than the jobs ahead will use, and that is what holds this one.
        start = placement.first_start_by_plan()?;
    }
    let unscheduled = Vec::from_iter(rivals.into_iter().filter(|&job| !schedule.covers(job)));
    if !unscheduled.is_empty() && (is_out_of_reach || !fits_gaps_between(case, &unscheduled)) {
        let wait = queue.backlog().wait(candidate, placement.when_empty().nodes());
        start = start.max(wait.after(now));
    }
    let is_bound = is_bound || !unscheduled.is_empty();
    (now < start && start < Timestamp::MAX).then_some(Estimate { start, is_bound })
}

/// The start that backfill has planned for the job, unless a job ahead that has no plan yet could
/// take its place.
fn lasting_plan(case: &Case, rivals: &[JobIndex]) -> Option<Timestamp> {
    let cluster = case.candidate.cluster;
    let own = cluster.job(case.candidate.request.pending_job?);
    let unplanned = rivals.iter().copied().filter(|&job| !cluster.job(job).is_wholly_planned());
    let is_safe =
        own.planned_nodes.len() > 0 && fits_gaps_between(case, &Vec::from_iter(unplanned));
    own.start_time.filter(|_| is_safe)
}

/// The obstacles of the queue clear as the jobs ahead start, which no rule works out.
fn clears(case: &Case, obstacle: &Obstacle) -> Option<Timestamp> {
    let now = case.candidate.cluster.now;
    let start_of = |job: JobIndex| case.queue.schedule().start_of(job);
    let after_rivals = || {
        let rivals = case.queue.rivals_of(case.candidate);
        rivals.iter().filter_map(|rival| start_of(rival.job)).max().unwrap_or(now)
    };
    match obstacle.cause {
        Cause::Priority => Some(after_rivals()),
        Cause::BeyondBackfill { limit, most, .. } => {
            let mut starts = Vec::from_iter(obstacle.jobs.iter().filter_map(|&job| start_of(job)));
            starts.sort_unstable();
            let too_many = match limit {
                BackfillLimit::Table => 0,
                _ => obstacle.jobs.len().saturating_sub(most as usize),
            };
            let in_reach = starts.get(too_many).or(starts.last()).copied().unwrap_or(now);
            // Once no job is ahead for its nodes, the main scheduler starts it.
            Some(in_reach.min(after_rivals()))
        }
        _ => obstacle.clears,
    }
}

/// Backfill may start a job that is shorter than all of those ahead long before they are done.
fn fits_gaps_between(case: &Case, ahead: &[JobIndex]) -> bool {
    let candidate = case.candidate;
    let time = |job: JobIndex| candidate.cluster.job(job).time_limit.unwrap_or(Limit::Unlimited);
    candidate.config.backfill.is_on && ahead.iter().all(|&job| candidate.job.time < time(job))
}
