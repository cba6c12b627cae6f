//! From a request to a verdict: tries each way that the job could run, and keeps the best.

use super::{
    estimate::estimate,
    obstacle::{Cause, Doubt, Effect, Obstacle, QuotaLevel},
    placement::{candidate::Candidate, charge::Charge, shared::RecentSurveys, survey::Survey},
    policy::plugin_qos,
    queue::Queue,
    release_rules::Behaviour,
    request::{Request, submitter::Submitter},
    rules::{Case, RULES, slurms_test, submit_plugin},
    verdict::{Judgement, Opening, TimeBound, Verdict},
};
use crate::model::{Cluster, NodeIndex, Partition, Reservation, ReservationFlags, TestReply};

pub struct Scheduler<'a> {
    pub cluster: &'a Cluster,
    queue: Queue<'a>,
    surveys: RecentSurveys,
}

impl<'a> Scheduler<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, queue: Queue::new(cluster), surveys: RecentSurveys::default() }
    }

    pub fn judge(
        &self,
        submitter: &Submitter,
        request: &Request,
        partition: &Partition,
    ) -> Judgement {
        self.judge_with(submitter, request, partition, None)
    }

    /// The same, with what Slurm's own test has said of the job.
    pub fn judge_with(
        &self,
        submitter: &Submitter,
        request: &Request,
        partition: &Partition,
        reply: Option<&TestReply>,
    ) -> Judgement {
        let candidates = self.candidates(submitter, request, partition);
        let judgements =
            candidates.iter().map(|candidate| self.judge_candidate(candidate, partition, reply));
        judgements
            .min_by_key(Judgement::rank)
            .expect("a job has at least one QOS and reservation to try")
    }

    /// Whether the job reaches the `goal`, without the cost of explaining why not. `Now` takes no
    /// obstacle and no boot; `Maybe` also takes doubts that Slurm's own test can settle; `Later`
    /// takes all but permanent obstacles.
    pub fn reaches(
        &self,
        goal: Verdict,
        submitter: &Submitter,
        request: &Request,
        partition: &Partition,
    ) -> bool {
        let is_tolerated = |obstacle: Obstacle| match goal {
            Verdict::Now => false,
            Verdict::Maybe => obstacle.question().is_some(),
            Verdict::Later | Verdict::Never => obstacle.effect < Effect::Permanent,
        };
        self.candidates(submitter, request, partition).iter().any(|candidate| {
            let case = self.case(candidate);
            let is_ready = |opening| !case.placement.needs_boot(opening);
            (goal > Verdict::Maybe || case.placement.available().is_some_and(is_ready))
                && RULES.iter().flat_map(|rule| rule(&case)).all(is_tolerated)
        })
    }

    pub(super) fn case<'c>(&'c self, candidate: &'c Candidate) -> Case<'c> {
        Case::sharing(candidate, &self.queue, &self.surveys)
    }

    pub(super) fn candidates<'c>(
        &'c self,
        submitter: &'c Submitter,
        request: &'c Request,
        partition: &'c Partition,
    ) -> Vec<Candidate<'c>> {
        let cluster = self.cluster;
        let partition =
            request.pending_job.map_or_else(|| self.alternate_of(partition), |_| partition);
        let by_plugin = plugin_qos::possible(cluster, submitter, request, partition);
        let joined = request.qos.join(",");
        let qos: Vec<Option<&str>> = match request.qos.as_slice() {
            _ if !by_plugin.is_empty() => vec![Some(&by_plugin[0])],
            [] => vec![None],
            _ if !Behaviour::TakesQosLists.holds(cluster.settings()) => vec![Some(&joined)],
            names => names.iter().map(|name| Some(name.as_str())).collect(),
        };
        let is_named = |reservation: &&Reservation| {
            request.reservations.iter().any(|name| **name == *reservation.name)
        };
        let named: Vec<_> = cluster.reservations.iter().filter(is_named).map(Some).collect();

        let mut candidates = Vec::new();
        for qos in qos {
            let candidate = |reservation| {
                Candidate::new(cluster, submitter, request, partition, qos, reservation)
            };
            if named.is_empty() {
                let plain = candidate(None);
                // Such a reservation takes in a job that will end before it does.
                let attracts = |other: &&Reservation| {
                    other.flags.contains(ReservationFlags::MAGNETIC)
                        && other.is_active(cluster.now)
                        && (other.flags.contains(ReservationFlags::FLEX)
                            || plain.job.time.after(cluster.now) <= other.end)
                };
                let magnetic: Vec<_> =
                    cluster.reservations.iter().filter(attracts).map(Some).map(candidate).collect();
                candidates.extend([plain].into_iter().chain(magnetic));
            }
            candidates.extend(named.iter().copied().map(candidate));
        }
        candidates
    }

    /// The partition that takes the new jobs of this one.
    fn alternate_of<'c>(&'c self, partition: &'c Partition) -> &'c Partition {
        let cluster = self.cluster;
        let chain = std::iter::successors(Some(partition), |last| {
            cluster.partition(last.alternate.as_deref()?)
        });
        let takes_jobs = |next: &&Partition| next.state.takes_jobs();
        chain.take(cluster.partitions.iter().count()).find(takes_jobs).unwrap_or(partition)
    }

    fn judge_candidate(
        &self,
        candidate: &Candidate,
        asked: &Partition,
        reply: Option<&TestReply>,
    ) -> Judgement {
        let judgement = self.judge_at_rank(candidate, asked, reply);
        if judgement.verdict != Verdict::Later || !self.queue.leaves_place_open(candidate) {
            return judgement;
        }
        // The jobs that hold it up may turn out to be behind it.
        let at_best =
            Candidate { rank: candidate.best_rank, ..candidate.in_partition(candidate.partition) };
        let mut hopeful = self.judge_at_rank(&at_best, asked, reply);
        if hopeful.verdict > Verdict::Maybe {
            return judgement;
        }
        hopeful.verdict = Verdict::Maybe;
        hopeful
            .obstacles
            .push(Obstacle::doubt(Doubt::UnknownRank { least: candidate.rank.priority }));
        Judgement { jobs_ahead: judgement.jobs_ahead, ..hopeful }
    }

    fn judge_at_rank(
        &self,
        candidate: &Candidate,
        asked: &Partition,
        reply: Option<&TestReply>,
    ) -> Judgement {
        let case = self.case(candidate);
        let mut obstacles: Vec<Obstacle> = RULES.iter().flat_map(|rule| rule(&case)).collect();
        submit_plugin::allow_for(&case, &mut obstacles);
        let shown = reply.and_then(|reply| slurms_test::apply(&case, reply, &mut obstacles));
        let is_against =
            |it: &Obstacle| it.question().is_some() || matches!(it.cause, Cause::Test(_));
        let verdict = Verdict::of(&obstacles);
        let opening =
            shown.as_ref().or(case.placement.available()).filter(|_| verdict <= Verdict::Maybe);
        let nodes: Vec<NodeIndex> =
            opening.unwrap_or(case.placement.when_empty()).nodes().collect();
        let estimate = (verdict == Verdict::Later).then(|| estimate(&case, &obstacles)).flatten();
        Judgement {
            verdict,
            confirmed: reply.map(|_| !obstacles.iter().any(is_against)),
            alternate: Some(candidate.partition.name.clone()).filter(|name| *name != asked.name),
            account: candidate.membership.account.clone(),
            qos: candidate.membership.qos_name.clone(),
            opening: opening.map(|opening| describe(&case, opening)),
            estimated_start: estimate.map(|estimate| estimate.start),
            start_is_bound: estimate.is_some_and(|estimate| estimate.is_bound),
            if_preempted: candidate
                .preemptor()
                .own_fate(&nodes)
                .filter(|_| verdict < Verdict::Never),
            jobs_ahead: self.queue.rivals_of(candidate).iter().map(|rival| rival.job).collect(),
            obstacles,
        }
    }
}

fn describe(case: &Case, opening: &Survey) -> Opening {
    let (candidate, placement) = (case.candidate, &case.placement);
    let charge = Charge { candidate, allocation: placement.allocation(opening) };
    let by_limits = candidate.quotas.iter().map(|quota| {
        let bound = match &quota.level {
            QuotaLevel::Qos(name) | QuotaLevel::PartitionQos(name) => TimeBound::Qos(name.clone()),
            QuotaLevel::User(name) | QuotaLevel::Account(name) => TimeBound::Account(name.clone()),
        };
        (charge.longest(quota), Some(bound))
    });
    let bounds = [placement.longest(opening)].into_iter().chain(by_limits);
    let (max_time, limited_by) =
        bounds.min_by_key(|bound| bound.0).expect("the nodes give one bound");
    Opening {
        nodes: placement.nodes_it_may_get(opening),
        max_time,
        limited_by,
        needs_boot: placement.needs_boot(opening),
        preempts: placement.victims().to_vec(),
    }
}
