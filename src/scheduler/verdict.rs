//! The scheduler's answer about one job in one partition.

use jiff::Timestamp;

use super::obstacle::{Effect, Obstacle};
use crate::model::{Cluster, Job, JobIndex, NodeIndex, PreemptMode, Text, time::Limit};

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
    /// Whether this estimate is better than Slurm's, which ignores the jobs that it has no plan for.
    pub fn corrects(&self, cluster: &Cluster, slurms_estimate: Timestamp) -> bool {
        let lacks_plan = |job: &Job| job.planned_nodes.len() == 0 || job.count() != Some(1);
        self.estimated_start > Some(slurms_estimate)
            && self.jobs_ahead.iter().any(|&job| lacks_plan(cluster.job(job)))
    }

    /// Lower is better.
    pub fn rank(&self) -> impl Ord + use<> {
        let (needs_boot, preempts) = (self.opening.as_ref())
            .map_or((false, false), |opening| (opening.needs_boot, !opening.preempts.is_empty()));
        (self.verdict, needs_boot, preempts, self.estimated_start.unwrap_or(Timestamp::MAX))
    }
}
