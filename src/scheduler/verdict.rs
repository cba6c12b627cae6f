//! The scheduler's answer about one job in one partition.

use jiff::Timestamp;

use super::obstacle::{Cause, Effect, Obstacle, TestObjection};
use crate::model::{Cluster, JobIndex, NodeIndex, PreemptMode, Text, time::Limit};

/// The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Now,
    Maybe,
    Later,
    Never,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub obstacles: Vec<Obstacle>,
    /// Whether Slurm's own test bears the model out; `None` if it was not asked.
    pub confirmed: Option<bool>,
    /// The partition that takes the job in place of the one asked for.
    pub alternate: Option<Text>,
    /// What the job would run under: as asked, or else the defaults.
    pub account: Option<Text>,
    pub qos: Option<Text>,
    /// Where the job fits now, if nothing surely stops it.
    pub opening: Option<Opening>,
    pub estimated_start: Option<Timestamp>,
    /// It starts no sooner than `estimated_start`; how much later is unknown.
    pub start_is_bound: bool,
    /// What would become of the job if another preempted it, where one can.
    pub if_preempted: Option<PreemptMode>,
    /// The waiting jobs that are tried first and want the same nodes.
    pub jobs_ahead: Vec<JobIndex>,
}

#[derive(Clone, Debug)]
pub struct Opening {
    /// Every node that could take some of the job.
    pub nodes: Vec<NodeIndex>,
    pub max_time: Limit,
    /// What cuts `max_time` below the partition's limit.
    pub limited_by: Option<TimeBound>,
    pub needs_boot: bool,
    /// The jobs that would be preempted.
    pub preempts: Vec<JobIndex>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TimeBound {
    OwnReservation,
    Maintenance(Text),
    Reservation(Text),
    /// A waiting job that the nodes are kept for.
    Job(JobIndex),
    Qos(Text),
    Account(Text),
}

impl Verdict {
    pub fn of(obstacles: &[Obstacle]) -> Self {
        match obstacles.iter().map(|obstacle| obstacle.effect).max() {
            None => Self::Now,
            Some(Effect::Uncertain) => Self::Maybe,
            Some(Effect::Temporary) => Self::Later,
            Some(Effect::Permanent) => Self::Never,
        }
    }
}

impl Judgement {
    /// Whether it is in doubt for a reason that Slurm's own test may settle, one way or the other.
    pub fn awaits_test(&self) -> bool {
        let is_open =
            |it: &Obstacle| it.question().is_some() || matches!(it.cause, Cause::Hardware(_));
        self.verdict == Verdict::Maybe
            && self.confirmed.is_none()
            && self.obstacles.iter().any(is_open)
    }

    /// Whether Slurm's own test has refused the job.
    pub fn is_refused(&self) -> bool {
        self.obstacles.iter().any(|it| matches!(it.cause, Cause::Test(TestObjection::Refused(_))))
    }

    /// Whether the site sends the job to another partition.
    pub fn is_moved(&self) -> bool {
        self.obstacles.iter().any(|it| matches!(it.cause, Cause::Test(TestObjection::Moved(_))))
    }

    /// For a job that a submit plugin may send elsewhere, or change, before any rule sees it.
    pub fn doubt_refusals(&mut self) {
        let permanent = self.obstacles.iter_mut().filter(|it| it.effect == Effect::Permanent);
        permanent.for_each(|obstacle| obstacle.effect = Effect::Uncertain);
        self.verdict = Verdict::of(&self.obstacles);
    }

    /// Whether this estimate is better than Slurm's, which ignores the jobs that it has no plan for.
    pub fn corrects(&self, cluster: &Cluster, slurms_estimate: Timestamp) -> bool {
        self.estimated_start > Some(slurms_estimate)
            && self.jobs_ahead.iter().any(|&job| !cluster.job(job).is_wholly_planned())
    }

    /// Lower is better.
    pub fn rank(&self) -> impl Ord + use<> {
        let (needs_boot, preempts) = (self.opening.as_ref())
            .map_or((false, false), |opening| (opening.needs_boot, !opening.preempts.is_empty()));
        (
            self.verdict,
            self.opening.is_none(),
            needs_boot,
            preempts,
            self.estimated_start.unwrap_or(Timestamp::MAX),
        )
    }
}
