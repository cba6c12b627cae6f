//! Which jobs a job may take the place of.

use foldhash::HashSet;

use crate::model::{Cluster, Job, JobState, NodeIndex, Partition, PreemptMode, PreemptType, Qos};

/// A job that may want to preempt, by what decides that.
#[derive(Clone, Copy)]
pub struct Preemptor<'a> {
    pub cluster: &'a Cluster,
    pub partition: &'a Partition,
    pub qos: Option<&'a Qos>,
}

impl<'a> Preemptor<'a> {
    /// A waiting job, in each of its partitions.
    fn of_waiting(cluster: &'a Cluster, job: &'a Job) -> impl Iterator<Item = Self> {
        let qos = qos_of(cluster, job);
        cluster.partitions_of(job).map(move |partition| Self { cluster, partition, qos })
    }

    /// Whether some job on its partition's nodes gives way to it.
    fn has_victims(&self) -> bool {
        let Self { cluster, partition, .. } = self;
        let mut jobs = cluster.members(&partition.name).iter().flat_map(|&it| cluster.jobs_on(it));
        cluster.settings().preempt_type != PreemptType::None
            && jobs.any(|&job| self.may_preempt(cluster.job(job)))
    }

    /// Whether it may preempt `job` now (`slurm_find_preemptable_jobs`).
    pub fn may_preempt(&self, job: &Job) -> bool {
        let is_exempt = job.preemptable_time.is_some_and(|time| time > self.cluster.now);
        job.state == JobState::Running
            && !is_exempt
            && self.outranks(job)
            && mode_of(self.cluster, job) != PreemptMode::Off
    }

    /// Whether `job` is of a partition or a QOS that gives way to its own.
    pub fn outranks(&self, job: &Job) -> bool {
        match self.cluster.settings().preempt_type {
            PreemptType::None => false,
            PreemptType::PartitionPriority => self
                .cluster
                .partition_of(job)
                .is_some_and(|theirs| theirs.priority_tier < self.partition.priority_tier),
            PreemptType::Qos => (self.qos.zip(job.qos.as_deref()))
                .is_some_and(|(own, theirs)| own.preempts.contains(theirs)),
        }
    }

    /// Of two waiting jobs, one whose QOS preempts the other's is tried first, whatever their ranks.
    /// Preempting by partition goes by tier, which a rank has already.
    pub fn is_tried_after(&self, job: &Job) -> Option<bool> {
        if self.cluster.settings().preempt_type != PreemptType::Qos {
            return None;
        }
        if self.outranks(job) {
            return Some(false);
        }
        qos_of(self.cluster, job)?.preempts.contains(&self.qos?.name).then_some(true)
    }

    /// What would become of its own job, if a job of some other partition or QOS can preempt it.
    pub fn own_fate(&self, nodes: &[NodeIndex]) -> Option<PreemptMode> {
        let Self { cluster, partition, qos } = *self;
        let is_outranked = match cluster.settings().preempt_type {
            PreemptType::None => false,
            PreemptType::PartitionPriority => cluster.partitions.iter().any(|other| {
                let members = cluster.members(&other.name);
                other.priority_tier > partition.priority_tier
                    && nodes.iter().any(|node| members.binary_search(node).is_ok())
            }),
            PreemptType::Qos => {
                let name = &qos?.name;
                cluster.accounting.loaded()?.qos.iter().any(|other| other.preempts.contains(name))
            }
        };
        Some(mode(cluster, Some(partition), qos))
            .filter(|&mode| is_outranked && mode != PreemptMode::Off)
    }
}

/// Whether some running job gives way to one of the `waiting` jobs.
pub fn any_has_victims<'a>(cluster: &'a Cluster, waiting: impl Iterator<Item = &'a Job>) -> bool {
    // Jobs of one partition and QOS have the same victims, and a search reads every node.
    let mut searched = HashSet::default();
    waiting
        .flat_map(|job| Preemptor::of_waiting(cluster, job))
        .filter(|it| searched.insert((&it.partition.name, it.qos.map(|qos| &qos.name))))
        .any(|it| it.has_victims())
}

/// What preempting `job` does to it.
pub fn mode_of(cluster: &Cluster, job: &Job) -> PreemptMode {
    mode(cluster, cluster.partition_of(job), qos_of(cluster, job))
}

fn qos_of<'a>(cluster: &'a Cluster, job: &Job) -> Option<&'a Qos> {
    cluster.accounting.loaded()?.qos(job.qos.as_deref()?)
}

fn mode(cluster: &Cluster, partition: Option<&Partition>, qos: Option<&Qos>) -> PreemptMode {
    let config = cluster.settings();
    let own = match config.preempt_type {
        PreemptType::None => Some(PreemptMode::Off),
        PreemptType::PartitionPriority => partition.and_then(|partition| partition.preempt_mode),
        // For a QOS, Slurm stores "off" and "as the cluster" alike.
        PreemptType::Qos => {
            qos.and_then(|qos| qos.preempt_mode).filter(|&mode| mode != PreemptMode::Off)
        }
    };
    own.unwrap_or(config.preempt_mode)
}
