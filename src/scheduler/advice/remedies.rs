//! What the owner of a pending job can do about it.

use super::{
    alternatives::{Adviser, Alternative, Change},
    diagnosis::{Diagnosis, needs_repair},
};
use crate::{
    model::Partition,
    scheduler::{
        judge::Scheduler,
        obstacle::{Cause, Effect},
        request::{Gate, Hold},
        verdict::Verdict,
    },
};

const MAX_UPDATES: usize = 3;

pub enum Remedy<'a> {
    /// The job waits for what can no longer happen.
    Cancel,
    Update(Update<'a>),
}

pub struct Update<'a> {
    pub changes: Vec<Change>,
    /// A partition that the job does not list.
    pub moves_to: Option<&'a Partition>,
    /// `Now`, `Maybe` or `Later`.
    pub starts: Verdict,
    pub can_be_preempted: bool,
}

/// Changes that start the job now. For a stuck job with none, those that let it start some day.
pub fn of<'a>(scheduler: &'a Scheduler<'a>, diagnosis: &Diagnosis<'a>) -> Vec<Remedy<'a>> {
    let has_failed_dependency = diagnosis.obstacles.iter().any(|obstacle| {
        obstacle.effect == Effect::Permanent
            && matches!(obstacle.cause, Cause::Gate(Gate::Dependency { has_failed: true, .. }))
    });
    let updates = updates(scheduler, diagnosis).into_iter().map(Remedy::Update);
    has_failed_dependency.then_some(Remedy::Cancel).into_iter().chain(updates).collect()
}

fn updates<'a>(scheduler: &'a Scheduler<'a>, diagnosis: &Diagnosis<'a>) -> Vec<Update<'a>> {
    let Diagnosis { owner, request, obstacles, place, actor, untying } = diagnosis;
    // Only an admin may release an admin's hold, and a dependency that can be met is there for a reason.
    let is_dependency = |gate: &&Gate| matches!(gate, Gate::Dependency { .. });
    let (opened, kept): (Vec<&Gate>, Vec<&Gate>) = request.gates.iter().partition(|gate| {
        !matches!(gate, Gate::Held(Hold::Admin) | Gate::Dependency { has_failed: false, .. })
    });
    // scontrol can only drop all of a job's dependencies at once.
    if kept.iter().any(is_dependency) && opened.iter().any(is_dependency) {
        return Vec::new();
    }
    let opening = opened.into_iter().cloned().map(Change::Open);
    let always = Vec::from_iter(opening.chain(untying.iter().cloned()));
    let Some((partition, judgement)) = place else {
        let is_stuck_at_gate = actor.is_some() && !always.is_empty();
        let update = Update {
            changes: always,
            moves_to: None,
            starts: Verdict::Later,
            can_be_preempted: false,
        };
        return Vec::from_iter(is_stuck_at_gate.then_some(update));
    };

    let freed = request.changed(&always);
    let is_listed = |other: &Partition| request.partitions.iter().any(|name| **name == *other.name);
    let search = |goal| {
        let adviser = Adviser { scheduler, submitter: owner, request: &freed, goal };
        let unchanged = |partition| Alternative { partition, changes: Vec::new() };
        let alternatives = if adviser.works(&[], partition) {
            Vec::from_iter((!always.is_empty()).then(|| unchanged(*partition)))
        } else {
            let mut others = scheduler.cluster.partitions.iter();
            let elsewhere =
                others.find(|it| !it.is_hidden && !is_listed(it) && adviser.works(&[], it));
            adviser.alternatives(&[partition]).into_iter().chain(elsewhere.map(unchanged)).collect()
        };
        let update = |alternative: Alternative<'a>| {
            let moves_to = Some(alternative.partition).filter(|partition| !is_listed(partition));
            let changes = [&alternative.changes[..], &always].concat();
            // A site's plugin sees each update (`job_submit_g_modify`), and may refuse or alter it.
            let is_release =
                moves_to.is_none() && changes == [Change::Open(Gate::Held(Hold::Owner))];
            let is_sure = goal == Verdict::Maybe
                && (is_release || scheduler.cluster.settings().submit_plugins().next().is_none())
                && Adviser { goal: Verdict::Now, ..adviser }
                    .works(&alternative.changes, alternative.partition);
            Update {
                can_be_preempted: alternative.is_preemptible(scheduler, owner, &freed),
                moves_to,
                changes,
                starts: if is_sure { Verdict::Now } else { goal },
            }
        };
        Vec::from_iter(alternatives.into_iter().take(MAX_UPDATES).map(update))
    };
    let awaits_component = obstacles.iter().any(|obstacle| obstacle.cause == Cause::OtherComponent);
    let awaits_repair = obstacles.iter().any(needs_repair) && untying.is_empty();
    let goals = [
        (
            Verdict::Maybe,
            judgement.verdict > Verdict::Maybe && kept.is_empty() && !awaits_component,
        ),
        (Verdict::Later, actor.is_some() && !awaits_repair),
    ];
    let wanted = goals.into_iter().filter(|&(_, is_wanted)| is_wanted);
    wanted.map(|(goal, _)| search(goal)).find(|found| !found.is_empty()).unwrap_or_default()
}
