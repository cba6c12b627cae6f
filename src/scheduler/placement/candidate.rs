//! One way that a job could run: in one partition, under one QOS, and in at most one reservation.

use std::cmp::Reverse;

use super::availability::NodeAccess;
use crate::{
    model::JobIndex,
    model::{Cluster, Config, Measure, Partition, QosFlags, Reservation, time::Limit},
    scheduler::{
        policy::{
            membership::Membership,
            preemption::Preemptor,
            priority::{NewJob, QueueRank},
            quotas::{self, AppliedQuota},
        },
        release_rules::Behaviour,
        request::{Request, resolved::ResolvedRequest, shape::Shape, submitter::Submitter},
    },
};

pub struct Candidate<'a> {
    pub cluster: &'a Cluster,
    pub config: &'a Config,
    pub submitter: &'a Submitter,
    pub request: &'a Request,
    pub partition: &'a Partition,
    pub reservation: Option<&'a Reservation>,
    pub membership: Membership<'a>,
    pub quotas: Vec<AppliedQuota<'a>>,
    /// The walltime that the job asks for, or is given. `--time-min` lets it start with less.
    pub full_time: Limit,
    /// Neither the job, its partition nor a limit names a walltime, so it has the partition's most.
    pub lacks_time: bool,
    pub job: ResolvedRequest,
    pub access: NodeAccess<'a>,
    /// The lowest that it can have, and the highest. Those of a job in the queue are the same.
    pub rank: QueueRank,
    pub best_rank: QueueRank,
}

impl<'a> Candidate<'a> {
    pub fn new(
        cluster: &'a Cluster,
        submitter: &'a Submitter,
        request: &'a Request,
        partition: &'a Partition,
        qos: Option<&str>,
        reservation: Option<&'a Reservation>,
    ) -> Self {
        let config = cluster.settings();
        let first = first_partition(cluster, request, partition);
        let mut membership =
            Membership::new(cluster, submitter, Some(first), request.account.as_deref(), qos);
        membership.partition_qos = (cluster.accounting.loaded())
            .and_then(|accounting| accounting.qos(partition.partition_qos.as_deref()?));
        let quotas = quotas::applicable(cluster, submitter, &membership);

        let max_wall = quotas.iter().find(|quota| *quota.measure == Measure::WallMinutes);
        let max_wall = max_wall.map(|quota| Limit::Seconds(quota.limit.saturating_mul(60)));
        let named_time = request.time.or(first.default_time).or(max_wall);
        let full_time = named_time.unwrap_or(partition.max_time);
        let time =
            request.time_min.filter(|_| config.backfill.is_on).unwrap_or(full_time).min(full_time);
        let job = ResolvedRequest::new(cluster, request, partition, membership.qos, time);

        let access =
            NodeAccess::new(cluster, submitter, &membership, request, Some(partition), reservation);
        // A held job has no priority, and would come back with that of a new one.
        let pending =
            request.pending_job.map(|job| cluster.job(job)).filter(|job| job.priority != Some(0));
        let (rank, best_rank) = match pending.map(|job| QueueRank::of_job(job, partition)) {
            Some(rank) => (rank, rank),
            None => {
                let (membership, has_reservation) = (&membership, reservation.is_some());
                let (job, time) = (&job, full_time);
                NewJob {
                    cluster,
                    partition,
                    submitter,
                    membership,
                    request,
                    job,
                    time,
                    has_reservation,
                }
                .ranks()
                .into_inner()
            }
        };
        Self {
            cluster,
            config,
            submitter,
            request,
            partition,
            reservation,
            membership,
            quotas,
            full_time,
            lacks_time: named_time.is_none(),
            job,
            access,
            rank,
            best_rank,
        }
    }

    /// The same job in another of its partitions.
    pub fn in_partition(&self, partition: &'a Partition) -> Self {
        let qos = self.membership.qos_name.as_deref();
        Self::new(self.cluster, self.submitter, self.request, partition, qos, self.reservation)
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        behaviour.holds(self.config)
    }

    /// Whether sbatch has yet to accept it.
    pub fn is_new(&self) -> bool {
        self.request.pending_job.is_none()
    }

    pub fn shape(&self) -> Result<Shape, Vec<String>> {
        Shape::of(self.request, &self.job, self.partition)
    }

    pub fn qos_has(&self, flag: QosFlags) -> bool {
        self.membership.qos.is_some_and(|qos| qos.has(flag))
    }

    /// Whether sbatch holds it against its limits, and not only the scheduler.
    pub fn is_denied_on_limit(&self) -> bool {
        let Membership { qos, partition_qos, .. } = self.membership;
        let of_list = self
            .request
            .listed_partitions(self.cluster)
            .map(|other| self.cluster.accounting.loaded()?.qos(other.partition_qos.as_deref()?));
        let mut all = [qos, partition_qos].into_iter().chain(of_list).flatten();
        all.any(|qos| qos.has(QosFlags::DenyOnLimit))
    }

    /// The partition's limit, unless the job's QOS lifts it.
    pub fn max_time(&self) -> Limit {
        if self.qos_has(QosFlags::PartitionTimeLimit) {
            Limit::Unlimited
        } else {
            self.partition.max_time
        }
    }

    /// A limit on nodes narrows the job's own range.
    pub fn most_nodes(&self) -> u64 {
        let limits = self.quotas.iter().filter(|quota| quota.is_on("node"));
        limits.map(|quota| quota.limit).fold(self.job.max_nodes, u64::min)
    }

    pub fn preemptor(&self) -> Preemptor<'a> {
        Preemptor { cluster: self.cluster, partition: self.partition, qos: self.membership.qos }
    }

    /// Whether a waiting job of this rank is tried before this one.
    pub fn is_behind(&self, job: JobIndex, rank: QueueRank) -> bool {
        let is_itself = self.request.pending_job == Some(job) && self.rank != QueueRank::LAST;
        let by_qos = self.preemptor().is_tried_after(self.cluster.job(job));
        !is_itself && by_qos.unwrap_or(rank > self.rank)
    }
}

/// The first of a list of partitions gives the job its defaults, unless it takes no jobs.
pub fn first_partition<'a>(
    cluster: &'a Cluster,
    request: &Request,
    only: &'a Partition,
) -> &'a Partition {
    let listed = || request.listed_partitions(cluster);
    let takes_jobs = |it: &&Partition| it.state.takes_jobs();
    let is_reordered = !listed().all(|it| takes_jobs(&it))
        && Behaviour::SortsShortenedPartitionLists.holds(cluster.settings());
    let first = match is_reordered {
        true => listed().filter(takes_jobs).min_by_key(|it| Reverse(it.priority_tier)),
        false => listed().find(takes_jobs),
    };
    first.filter(|_| request.partitions.len() > 1).unwrap_or(only)
}
