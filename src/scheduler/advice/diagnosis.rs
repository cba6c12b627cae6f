//! For a job in the queue: what holds it, who could change that, and how.

use super::alternatives::{Adviser, Alternative, Change};
use crate::{
    model::JobIndex,
    model::{JobState, Measure, Partition, QuotaScope},
    scheduler::{
        judge::Scheduler,
        obstacle::{Cause, Effect, Obstacle},
        request::{Gate, Request, submitter::Submitter},
        verdict::{Judgement, Verdict},
    },
};

/// How far a chain of dependencies is followed, and through how many jobs at each step.
const MAX_DEPTH: usize = 3;
const MAX_PARENTS: usize = 4;
const MAX_FIXES: usize = 3;

pub struct Diagnosis<'a> {
    pub request: Request,
    /// The one of its partitions in which it comes closest to a start.
    pub partition: &'a Partition,
    pub judgement: Judgement,
    /// `None` if it will start by itself.
    pub actor: Option<Actor>,
    /// Each with the verdict that the job would then have.
    pub fixes: Vec<(Alternative<'a>, Verdict)>,
}

/// Who must act. An admin's part outweighs the owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    Owner,
    Admin,
}

/// `None` if none of the job's partitions has a record.
pub fn diagnose<'a>(scheduler: &'a Scheduler<'a>, job: JobIndex) -> Option<Diagnosis<'a>> {
    let mut diagnosis = examine(scheduler, job, MAX_DEPTH)?;
    let (cluster, judgement) = (scheduler.cluster, &mut diagnosis.judgement);
    let has_priority = judgement.obstacles.iter().any(|obstacle| obstacle.cause == Cause::Priority);
    if cluster.job(job).state == JobState::Queued
        && !judgement.jobs_ahead.is_empty()
        && !has_priority
    {
        judgement.obstacles.push(Obstacle::temporary(
            Cause::Priority,
            judgement.jobs_ahead.clone(),
            None,
        ));
    }
    if judgement.verdict > Verdict::Maybe {
        diagnosis.fixes =
            fixes(scheduler, &Submitter::owner_of(cluster, cluster.job(job)), &diagnosis);
    }
    Some(diagnosis)
}

fn examine<'a>(scheduler: &'a Scheduler<'a>, job: JobIndex, depth: usize) -> Option<Diagnosis<'a>> {
    let cluster = scheduler.cluster;
    let (record, request) = (cluster.job(job), Request::of_pending(cluster, job));
    let owner = Submitter::owner_of(cluster, record);
    let partitions = cluster.partitions_of(record);
    let judged =
        partitions.map(|partition| (partition, scheduler.judge(&owner, &request, partition)));
    let (partition, mut judgement) = judged.min_by_key(|(_, judgement)| judgement.rank())?;

    let mut actor = None;
    for obstacle in &mut judgement.obstacles {
        let needed = match &obstacle.cause {
            Cause::Gate(Gate::Dependency {
                has_failed: false, is_one_of_several: false, ..
            }) if depth > 0 => {
                let pending =
                    obstacle.jobs.iter().filter(|&&parent| cluster.job(parent).state.is_pending());
                pending
                    .take(MAX_PARENTS)
                    .filter_map(|&parent| examine(scheduler, parent, depth - 1)?.actor)
                    .max()
            }
            _ => actor_for(obstacle),
        };
        if needed.is_some() {
            obstacle.effect = Effect::Permanent;
        }
        actor = actor.max(needed);
    }
    Some(Diagnosis { request, partition, judgement, actor, fixes: Vec::new() })
}

fn actor_for(obstacle: &Obstacle) -> Option<Actor> {
    match &obstacle.cause {
        Cause::Resources(shortage) if shortage.needs_repair => Some(Actor::Admin),
        _ if obstacle.effect != Effect::Permanent => None,
        Cause::Gate(Gate::Held { by_admin: true }) | Cause::PartitionState(_) => Some(Actor::Admin),
        Cause::Quota(breach) => {
            let is_budget = breach.scope == QuotaScope::Group
                && matches!(breach.measure, Measure::TresMinutes(_) | Measure::WallMinutes);
            let is_shut = breach.limit == 0
                || (is_budget && breach.used.is_some_and(|used| used >= breach.limit));
            Some(if is_shut { Actor::Admin } else { Actor::Owner })
        }
        _ => Some(Actor::Owner),
    }
}

/// Changes that start the job now. For a stuck job with none, those that let it start some day.
fn fixes<'a>(
    scheduler: &'a Scheduler<'a>,
    owner: &Submitter,
    diagnosis: &Diagnosis<'a>,
) -> Vec<(Alternative<'a>, Verdict)> {
    let Diagnosis { request, partition, actor, .. } = diagnosis;
    // Only an admin may release an admin's hold, and a dependency that can be met is there for a reason.
    let may_open = |gate: &Gate| {
        !matches!(gate, Gate::Held { by_admin: true } | Gate::Dependency { has_failed: false, .. })
    };
    let opened: Vec<Change> =
        request.gates.iter().filter(|gate| may_open(gate)).cloned().map(Change::Open).collect();
    let is_whole = opened.len() == request.gates.len();
    let keeps_a_dependency =
        request.gates.iter().any(|gate| matches!(gate, Gate::Dependency { has_failed: false, .. }));
    // scontrol can only drop all of a job's dependencies at once.
    if keeps_a_dependency
        && opened.iter().any(|change| matches!(change, Change::Open(Gate::Dependency { .. })))
    {
        return Vec::new();
    }

    let unblocked = request.changed(&opened);
    let goals = [(Verdict::Now, is_whole), (Verdict::Later, actor.is_some())];
    let found = goals.into_iter().filter(|&(_, is_wanted)| is_wanted).map(|(goal, _)| {
        let adviser = Adviser { scheduler, submitter: owner, request: &unblocked, goal };
        let unchanged = |partition| Alternative { partition, changes: Vec::new() };
        let is_listed =
            |other: &Partition| request.partitions.iter().any(|name| **name == *other.name);
        let needs_repair = diagnosis
            .judgement
            .obstacles
            .iter()
            .any(|it| matches!(&it.cause, Cause::Resources(nodes) if nodes.needs_repair));
        let alternatives = if goal == Verdict::Later && needs_repair {
            Vec::new()
        } else if adviser.works(&[], partition) {
            Vec::from_iter((!opened.is_empty()).then(|| unchanged(*partition)))
        } else {
            let mut others = scheduler
                .cluster
                .partitions
                .iter()
                .filter(|other| !other.is_hidden && !is_listed(other));
            let elsewhere = others.find(|other| adviser.works(&[], other));
            adviser.alternatives(&[partition]).into_iter().chain(elsewhere.map(unchanged)).collect()
        };
        let complete = alternatives.into_iter().take(MAX_FIXES).map(|mut alternative| {
            alternative.changes.extend(opened.iter().cloned());
            (alternative, goal)
        });
        complete.collect::<Vec<_>>()
    });
    found.into_iter().find(|fixes| !fixes.is_empty()).unwrap_or_default()
}
