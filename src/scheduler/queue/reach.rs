//! Whether a scheduler comes to a job at all. The main scheduler does unless a job ahead waits for
//! the same nodes. Backfill does until one of its counters runs out.

use foldhash::HashSet;

use super::{
    caps::{self, Group},
    pass::Findings,
    turn::{Standing, Turn},
};
use crate::{
    model::{JobIndex, NodeIndex, ReservationFlags},
    scheduler::{
        obstacle::{BackfillLimit, Cause, Effect, Obstacle},
        placement::{Placement, candidate::Candidate},
    },
};

/// The queue as one candidate finds it.
pub struct Reach<'a> {
    pub(super) candidate: &'a Candidate<'a>,
    pub(super) turns: &'a [Turn<'a>],
    pub(super) findings: &'a Findings,
}

impl<'a> Reach<'a> {
    /// Whether only backfill can start the job.
    pub fn needs_backfill(&self, placement: &Placement) -> bool {
        let Candidate { cluster, config, partition, reservation, .. } = self.candidate;
        if let Some(depth) = config.backfill.tuning.unwrap_or_default().main_depth
            && self.ahead().filter(|turn| turn.partition.name == partition.name).count() as u64
                >= depth
        {
            return true;
        }
        // A job in a reservation holds up only that reservation, unless it may leave it.
        let applies = |stop: &&Turn| match (&stop.record.reservation, reservation) {
            (Some(theirs), None) => cluster.reservations.iter().any(|it| {
                it.name == *theirs
                    && it.flags.intersects(ReservationFlags::FLEX | ReservationFlags::ANY_NODES)
            }),
            (theirs, own) => theirs.as_ref() == own.map(|own| &own.name),
        };
        let stops = self.findings.stops.iter().map(|&position| &self.turns[position]);
        let (mut partitions, mut nodes) = (HashSet::default(), HashSet::<NodeIndex>::default());
        for stop in stops.filter(|stop| self.is_ahead(stop)).filter(applies) {
            match stop.named_nodes() {
                Some(named) => nodes.extend(cluster.node_positions(named)),
                None if reservation.is_some() || stop.partition.name == partition.name => {
                    return true;
                }
                None => partitions.extend([&*stop.partition.name]),
            }
        }
        let is_open = |node: NodeIndex| {
            !nodes.contains(&node)
                && !cluster.node(node).partitions.iter().any(|name| partitions.contains(name))
        };
        if partitions.is_empty() && nodes.is_empty() {
            return false;
        }
        let survey = placement.available().unwrap_or(placement.when_empty());
        survey.fits() && !placement.surveyor.fits_on(survey, is_open)
    }

    /// The counter that runs out before backfill comes to the job: a sure one, if there is any.
    pub fn backfill_cutoff(&self) -> Option<Obstacle> {
        let Candidate { config, submitter, membership, partition, .. } = self.candidate;
        let backfill = config.backfill;
        let own = Group {
            uid: submitter.uid,
            account: membership.account.as_deref(),
            partition: Some(&partition.name),
        };
        let by_caps =
            caps::in_force(&backfill.tuning.unwrap_or_default()).filter_map(|(cap, most)| {
                // The job's account is one of the user's, though the input may not tell which.
                let is_guess = cap == BackfillLimit::Association && own.account.is_none();
                let by = if is_guess { BackfillLimit::User } else { cap };
                let group = own.under(by)?;
                let fellows =
                    || self.ahead().filter(|turn| Group::of(turn).under(by) == Some(group));
                let effect = spends(fellows().map(|turn| (turn.counted, turn.unsure)), most)?;
                let counts =
                    |turn: &&Turn| turn.counted > 0 || turn.standing != Standing::AtJobLimit;
                Some(cutoff(
                    cap,
                    most,
                    if is_guess { Effect::Uncertain } else { effect },
                    fellows().filter(counts),
                ))
            });

        let in_the_way = || self.ahead().filter(|turn| turn.tried > 0 || turn.is_cut_off);
        let by_depth =
            spends(self.ahead().map(|turn| (turn.tried, turn.unsure)), backfill.max_jobs).map(
                |effect| cutoff(BackfillLimit::Depth, backfill.max_jobs, effect, in_the_way()),
            );
        let overflows = [
            (self.findings.overflow, Effect::Temporary),
            (self.findings.possible_overflow, Effect::Uncertain),
        ];
        let by_table = (overflows.into_iter())
            .find(|(position, _)| position.is_some_and(|it| self.is_ahead(&self.turns[it])))
            .map(|(_, effect)| {
                cutoff(BackfillLimit::Table, backfill.table_slots(), effect, in_the_way())
            });
        by_caps.chain(by_depth).chain(by_table).min_by_key(|it| it.effect != Effect::Temporary)
    }

    /// Under `assoc_limit_stop`, backfill shuts a QOS for a while once a job meets its `Grp` limit.
    pub fn is_behind_limit_of_its_qos(&self) -> bool {
        let Candidate { config, membership, partition, .. } = self.candidate;
        let shares_qos = |turn: &Turn| {
            turn.record.qos == membership.qos_name
                || (partition.partition_qos.is_some()
                    && turn.partition.partition_qos == partition.partition_qos)
        };
        let is_at_group_limit =
            |turn: &Turn| turn.record.reason.as_deref().is_some_and(|it| it.starts_with("QOSGrp"));
        config.backfill.tuning.is_some_and(|tuning| tuning.stops_at_limits)
            && self.ahead().any(|turn| is_at_group_limit(turn) && shares_qos(turn))
    }

    fn ahead(&self) -> impl Iterator<Item = &'a Turn<'a>> {
        self.turns.iter().filter(|turn| self.is_ahead(turn))
    }

    fn is_ahead(&self, turn: &Turn) -> bool {
        self.candidate.is_behind(turn.job, turn.rank)
    }
}

/// Whether pairs of what surely counts, and what may count besides, use up a counter.
fn spends(counts: impl Iterator<Item = (u64, u64)>, most: u64) -> Option<Effect> {
    let (sure, unsure) = counts.fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
    (sure + unsure >= most).then_some(if sure >= most {
        Effect::Temporary
    } else {
        Effect::Uncertain
    })
}

fn cutoff<'a>(
    limit: BackfillLimit,
    most: u64,
    effect: Effect,
    turns: impl Iterator<Item = &'a Turn<'a>>,
) -> Obstacle {
    let (mut ahead, mut seen) = (0, HashSet::default());
    let turns = turns.inspect(|turn| ahead += turn.record.count().unwrap_or(1));
    let jobs: Vec<JobIndex> = turns.map(|turn| turn.job).filter(|&job| seen.insert(job)).collect();
    Obstacle { cause: Cause::BeyondBackfill { limit, most, ahead }, effect, jobs, clears: None }
}
