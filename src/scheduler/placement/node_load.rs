//! What jobs hold of a node: now, or once some of them have left.

use jiff::{SignedDuration, Timestamp};

use crate::{
    model::{Cluster, Job, Node, PreemptMode, Resources},
    model::{JobIndex, NodeIndex},
    scheduler::policy::preemption,
};

/// How long a job that is ending, or is over its limit, is expected to linger.
const CLEAN_UP: SignedDuration = SignedDuration::from_mins(1);

/// The jobs that are taken to have left.
#[derive(Clone, Copy)]
pub enum Departed<'a> {
    None,
    EndedBy(Timestamp),
    /// Sorted.
    Preempted(&'a [JobIndex]),
    All,
}

#[derive(Clone, Copy)]
pub struct NodeLoad<'a> {
    pub cluster: &'a Cluster,
    pub position: NodeIndex,
    pub node: &'a Node,
    departed: Departed<'a>,
}

impl<'a> NodeLoad<'a> {
    pub fn new(cluster: &'a Cluster, position: NodeIndex, departed: Departed<'a>) -> Self {
        let load = Self { cluster, position, node: cluster.node(position), departed };
        if matches!(departed, Departed::None | Departed::All) {
            return load;
        }
        // Shares of jobs are estimates, so the node's own figures decide wherever they can.
        let gone = load.jobs(true).filter(|job| !load.is_suspended(job)).count();
        match cluster.jobs_on(position).len() {
            _ if load.jobs(true).next().is_none() => Self { departed: Departed::None, ..load },
            all if gone == all => Self { departed: Departed::All, ..load },
            _ => load,
        }
    }

    pub fn is_empty(&self) -> bool {
        let node = self.node;
        // A suspended job may hold nothing but its GPUs.
        let is_unused = node.cpus_alloc == 0 && node.mem_alloc_mib == 0;
        matches!(self.departed, Departed::All)
            || (is_unused && node.gpus_used().is_none_or(|used| used == 0))
    }

    pub fn staying(&self) -> impl Iterator<Item = &'a Job> {
        self.jobs(false)
    }

    pub fn cpus(&self) -> u64 {
        self.remaining(self.node.cpus_alloc.into(), |held| held.cpus, |_| true)
    }

    /// What remains of an amount that is in use `now`, and that a suspended job keeps.
    pub fn kept(&self, now: u64, amount: impl Fn(&Resources) -> Option<u64>) -> u64 {
        self.remaining(now, amount, |job| !self.is_suspended(job))
    }

    /// What a job holds here: as the source tells it, or else its mean for a node.
    pub fn share(&self, job: &Job, amount: impl Fn(&Resources) -> Option<u64>) -> u64 {
        let mean = || amount(job.allocated.as_ref()?)?.checked_div(job.nodes.len());
        self.cluster.share_on(job, self.position).map_or_else(mean, &amount).unwrap_or(0)
    }

    /// What jobs of one node hold is exact. Those of several have the rest of what is in use, which
    /// tells the share of one that is alone in that, however it is spread.
    fn remaining(
        &self,
        now: u64,
        amount: impl Fn(&Resources) -> Option<u64>,
        gives_back: impl Fn(&Job) -> bool,
    ) -> u64 {
        let sums = |jobs: &mut dyn Iterator<Item = &Job>| {
            jobs.fold((0_u64, 0_u64), |(local, spread), job| match self.share(job, &amount) {
                held if job.nodes.len() > 1 => (local, spread.saturating_add(held)),
                held => (local.saturating_add(held), spread),
            })
        };
        let (freed, freed_of_spread) = match self.departed {
            Departed::None => return now,
            Departed::All => return 0,
            _ => sums(&mut self.jobs(true).filter(|job| gives_back(job))),
        };
        if freed_of_spread == 0 {
            return now.saturating_sub(freed);
        }
        let (local, spread) = sums(&mut self.jobs(true).chain(self.staying()));
        let rest = u128::from(now.saturating_sub(local));
        let of_rest = (rest * u128::from(freed_of_spread) / u128::from(spread)) as u64;
        now.saturating_sub(freed).saturating_sub(of_rest)
    }

    fn jobs(&self, have_left: bool) -> impl Iterator<Item = &'a Job> + use<'a> {
        let Self { cluster, position, departed, .. } = *self;
        let has_left = move |job: JobIndex| match departed {
            Departed::None => false,
            Departed::EndedBy(moment) => {
                departure(cluster, cluster.job(job)).is_some_and(|end| end <= moment)
            }
            Departed::Preempted(jobs) => jobs.binary_search(&job).is_ok(),
            Departed::All => true,
        };
        let jobs = cluster.jobs_on(position).iter().copied();
        jobs.filter(move |&job| has_left(job) == have_left).map(|job| cluster.job(job))
    }

    fn is_suspended(&self, job: &Job) -> bool {
        matches!(self.departed, Departed::Preempted(_))
            && preemption::mode_of(self.cluster, job) == PreemptMode::Suspend
    }
}

/// When a job that holds nodes will have left them; `None` if no limit will end it.
pub fn departure(cluster: &Cluster, job: &Job) -> Option<Timestamp> {
    cluster.end_of(job).map(|end| end.max(soon(cluster)))
}

/// The earliest that anything which is not free now can be.
pub fn soon(cluster: &Cluster) -> Timestamp {
    // Slurm's own times are whole seconds.
    let now = Timestamp::from_second(cluster.now.as_second());
    now.and_then(|now| now.checked_add(CLEAN_UP)).unwrap_or(Timestamp::MAX)
}
