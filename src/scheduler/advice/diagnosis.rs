//! For a job in the queue: what holds it, and who could change that.

use std::{cell::OnceCell, mem::take};

use super::{alternatives::Change, blockers::Blockers};
use crate::{
    model::{Cluster, JobId, JobIndex, JobState, Partition, QuotaScope},
    scheduler::{
        judge::Scheduler,
        obstacle::{Cause, Effect, Obstacle},
        request::{Gate, Hold, Request, submitter::Submitter},
        rules::gates,
        verdict::{Judgement, Verdict},
    },
};

pub struct Diagnosis<'a> {
    pub owner: Submitter,
    pub request: Request,
    pub obstacles: Vec<Obstacle>,
    /// The one of its partitions in which it comes closest to a start. `None` if the input lacks
    /// the nodes or its partitions, so that only its own record could be looked at.
    pub place: Option<(&'a Partition, Judgement)>,
    /// `None` if it will start by itself.
    pub actor: Option<Actor>,
    /// What frees it from nodes that are out of service, if its own lists of nodes tie it to them.
    pub untying: Vec<Change>,
}

/// Who must act. An admin's part outweighs the owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Actor {
    Owner,
    Admin,
}

/// Diagnoses any number of one cluster's jobs.
pub struct Diagnoser<'a> {
    pub scheduler: &'a Scheduler<'a>,
    blockers: OnceCell<Blockers>,
}

impl<'a> Diagnoser<'a> {
    pub fn new(scheduler: &'a Scheduler<'a>) -> Self {
        Self { scheduler, blockers: OnceCell::new() }
    }

    pub fn diagnose(&self, job: JobIndex) -> Diagnosis<'a> {
        let mut diagnosis = self.examine(job);
        self.follow_dependencies(&mut diagnosis);
        self.follow_components(job, &mut diagnosis);
        let Diagnosis { obstacles, place, .. } = &mut diagnosis;
        if let Some((_, Judgement { jobs_ahead, .. })) = place
            && self.cluster().job(job).state == JobState::Queued
            && !jobs_ahead.is_empty()
            && obstacles.iter().all(|obstacle| obstacle.cause != Cause::Priority)
        {
            obstacles.push(Obstacle::temporary(Cause::Priority, jobs_ahead.clone(), None));
        }
        diagnosis
    }

    /// Of the jobs that this one depends on, however indirectly, the likeliest never to start.
    pub fn blocker_of(&self, job: JobIndex) -> Option<JobIndex> {
        self.cluster().job(job).dependency.as_ref()?;
        self.blockers().above(job)
    }

    fn cluster(&self) -> &'a Cluster {
        self.scheduler.cluster
    }

    fn blockers(&self) -> &Blockers {
        self.blockers.get_or_init(|| Blockers::new(self.cluster()))
    }

    /// The job's own obstacles.
    fn examine(&self, job: JobIndex) -> Diagnosis<'a> {
        let cluster = self.cluster();
        let owner = Submitter::owner_of(cluster, cluster.job(job));
        let request = Request::of_pending(cluster, job);
        let partitions =
            cluster.partitions_of(cluster.job(job)).filter(|_| cluster.nodes.is_loaded());
        let judged = partitions.map(|it| (it, self.scheduler.judge(&owner, &request, it)));
        let mut place = judged.min_by_key(|(_, judgement)| judgement.rank());
        let mut obstacles = match &mut place {
            Some((_, judgement)) => take(&mut judgement.obstacles),
            None => gates::obstacles(cluster, &request),
        };
        let untying = match &place {
            Some((partition, _)) if obstacles.iter().any(needs_repair) => {
                self.untying(&owner, &request, partition)
            }
            _ => Vec::new(),
        };
        let mut actor = None;
        for obstacle in &mut obstacles {
            let is_tied = needs_repair(obstacle) && !untying.is_empty();
            if let Some(needed) = if is_tied { Some(Actor::Owner) } else { actor_for(obstacle) } {
                (obstacle.effect, actor) = (Effect::Permanent, actor.max(Some(needed)));
            }
        }
        Diagnosis { owner, request, obstacles, place, actor, untying }
    }

    fn untying(&self, owner: &Submitter, request: &Request, partition: &Partition) -> Vec<Change> {
        let lists =
            [(&request.nodelist, Change::DropNodelist), (&request.exclude, Change::DropExclude)];
        let all = Vec::from_iter(lists.into_iter().filter(|it| it.0.len() > 0).map(|it| it.1));
        let helps = |changes: &&[Change]| {
            let judgement = self.scheduler.judge(owner, &request.changed(changes), partition);
            !judgement.obstacles.iter().any(needs_repair)
        };
        let both = (all.len() > 1).then_some(&all[..]);
        all.chunks(1).chain(both).find(helps).unwrap_or_default().to_vec()
    }

    /// A job that waits for a stuck one is stuck too. Only the likeliest of them is examined.
    fn follow_dependencies(&self, diagnosis: &mut Diagnosis) {
        let awaits_all = |obstacle: &&mut Obstacle| {
            matches!(
                obstacle.cause,
                Cause::Gate(Gate::Dependency { has_failed: false, is_one_of_several: false, .. })
            )
        };
        let blocked = diagnosis
            .obstacles
            .iter_mut()
            .filter(awaits_all)
            .filter_map(|obstacle| Some((self.blockers().among(&obstacle.jobs)?, obstacle)));
        if let Some((blocker, obstacle)) = blocked.max_by_key(|&(blocker, _)| blocker)
            && let Some(actor) = self.examine(blocker.job).actor
        {
            obstacle.effect = Effect::Permanent;
            diagnosis.actor = diagnosis.actor.max(Some(actor));
        }
    }

    /// The components of a heterogeneous job start together, so each waits for all the others.
    fn follow_components(&self, job: JobIndex, diagnosis: &mut Diagnosis) {
        let cluster = self.cluster();
        let JobId::Heterogeneous { leader, .. } = cluster.job(job).id else { return };
        let is_other = |&other: &JobIndex| other != job && cluster.job(other).state.is_pending();
        for component in cluster.jobs_numbered(leader).filter(is_other) {
            let mut other = self.examine(component);
            self.follow_dependencies(&mut other);
            let Some(effect) = other.obstacles.iter().map(|it| it.effect).max() else { continue };
            let theirs = other.place.as_ref().map(|(_, judgement)| judgement);
            let clears = theirs.and_then(|judgement| judgement.estimated_start);
            diagnosis.actor = diagnosis.actor.max(other.actor);
            let cause = Cause::OtherComponent;
            diagnosis.obstacles.push(Obstacle { cause, effect, jobs: vec![component], clears });
            let Some((_, own)) = &mut diagnosis.place else { continue };
            if effect > Effect::Uncertain {
                let own_start =
                    (own.verdict <= Verdict::Maybe).then_some(cluster.now).or(own.estimated_start);
                own.estimated_start = own_start.zip(clears).map(|(own, theirs)| own.max(theirs));
                own.start_is_bound |= theirs.is_some_and(|judgement| judgement.start_is_bound);
            }
            own.verdict = Verdict::of(&diagnosis.obstacles);
        }
    }
}

pub fn needs_repair(obstacle: &Obstacle) -> bool {
    matches!(&obstacle.cause, Cause::Resources(shortage) if shortage.needs_repair)
}

fn actor_for(obstacle: &Obstacle) -> Option<Actor> {
    match &obstacle.cause {
        _ if needs_repair(obstacle) => Some(Actor::Admin),
        _ if obstacle.effect != Effect::Permanent => None,
        Cause::Gate(Gate::Held(Hold::Admin)) | Cause::PartitionState(_) => Some(Actor::Admin),
        Cause::Quota(breach) => {
            let is_budget = breach.scope == QuotaScope::Group && breach.measure.is_cumulative();
            let is_shut = breach.limit == 0
                || (is_budget && breach.used.is_some_and(|used| used >= breach.limit));
            Some(if is_shut { Actor::Admin } else { Actor::Owner })
        }
        _ => Some(Actor::Owner),
    }
}
