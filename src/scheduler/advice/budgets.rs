//! What is left of a budget, and what a job would spend of it.

use jiff::Timestamp;

use crate::{
    model::{Cluster, Measure, Partition, Text, time::Limit},
    scheduler::{
        obstacle::QuotaLevel,
        placement::{candidate::Candidate, charge::Charge},
        policy::quotas::AppliedQuota,
        queue::Queue,
        request::{Request, submitter::Submitter},
        rules::Case,
    },
};

/// A `GrpTRESMins` or `GrpWall`. Amounts are in minutes, and `None` where use is private.
#[derive(Clone)]
pub struct Budget {
    pub level: QuotaLevel,
    /// The member of an account whose own it is, where several users are shown.
    pub user: Option<Text>,
    /// `None` for walltime.
    pub tres: Option<Text>,
    pub limit: u64,
    pub used: Option<u64>,
    /// What the running jobs will spend if they run to their limits. Slurm keeps none for walltime.
    pub committed: Option<u64>,
    /// What they spend in a minute.
    rate: u64,
    /// What the job in question would spend.
    pub cost: Option<u64>,
}

impl Budget {
    pub fn of(quota: &AppliedQuota) -> Option<Self> {
        let tres = match quota.measure {
            _ if !quota.is_budget() => return None,
            Measure::TresMinutes(name) => Some(name.clone()),
            _ => None,
        };
        let of_running =
            |measure: fn(Text) -> Measure| Some(quota.usage?.of(&measure(tres.clone()?)));
        Some(Self {
            level: quota.level.clone(),
            user: None,
            limit: quota.limit,
            used: quota.used(),
            committed: of_running(Measure::TresRunMinutes),
            rate: of_running(Measure::Tres).unwrap_or(0),
            cost: None,
            tres,
        })
    }

    pub fn left(&self) -> Option<u64> {
        Some(self.limit.saturating_sub(self.used?))
    }

    /// When it is spent at the present rate, if the running jobs have the time to spend it.
    pub fn runs_out(&self, now: Timestamp) -> Option<Timestamp> {
        let left = self.left().filter(|&left| self.committed > Some(left))?;
        Some(Limit::Seconds(left.saturating_mul(60).checked_div(self.rate)?).after(now))
    }
}

/// The budgets that a job would spend some of, each with its cost.
pub fn spent_by(
    cluster: &Cluster,
    submitter: &Submitter,
    request: &Request,
    partition: &Partition,
    qos: Option<&str>,
) -> Vec<Budget> {
    let candidate = &Candidate::new(cluster, submitter, request, partition, qos, None);
    if !candidate.quotas.iter().any(AppliedQuota::is_budget) {
        return Vec::new();
    }
    let queue = Queue::new(cluster);
    let placement = Case::new(candidate, &queue).placement;
    let allocation = placement.allocation(placement.available().unwrap_or(placement.when_empty()));
    let charge = Charge { candidate, allocation };
    let priced = |quota| Some(Budget { cost: charge.cost(quota), ..Budget::of(quota)? });
    candidate.quotas.iter().filter_map(priced).filter(|budget| budget.cost != Some(0)).collect()
}
