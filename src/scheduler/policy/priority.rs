//! A job's place in the queue.

use std::cmp::Reverse;

use super::membership::Membership;
use crate::model::{Cluster, Job, Partition};

/// The greater is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueRank {
    has_reservation: bool,
    pub tier: u32,
    priority: u32,
    submitted: Reverse<u32>,
}

impl QueueRank {
    /// For a job whose partition is hidden, and so may be of any tier.
    pub const FIRST: Self =
        Self { has_reservation: true, tier: u32::MAX, priority: u32::MAX, submitted: Reverse(0) };
    pub const LAST: Self =
        Self { has_reservation: false, tier: 0, priority: 0, submitted: Reverse(u32::MAX) };

    pub fn of_job(job: &Job, partition: &Partition) -> Self {
        Self {
            has_reservation: job.reservation.is_some(),
            tier: partition.priority_tier,
            priority: job.priority.unwrap_or(u32::MAX),
            submitted: Reverse(job.number),
        }
    }

    /// The lowest that a new job can have. Size, TRES and a site's own factor can only add to it.
    pub fn of_new_job(
        cluster: &Cluster,
        partition: &Partition,
        membership: &Membership,
        has_reservation: bool,
        nice: u32,
    ) -> Self {
        let config = cluster.settings();
        let weights = config.priority_weights;
        let share = |own: u32, highest: Option<u32>, flag| match highest {
            _ if config.priority_flags.contains(flag) => f64::from(own),
            Some(highest @ 1..) => f64::from(own) / f64::from(highest),
            _ => 0.0,
        };
        let all_qos =
            cluster.accounting.loaded().into_iter().flat_map(|accounting| &accounting.qos);
        let highest_qos = all_qos.map(|qos| qos.priority).max();
        let highest_factor = cluster.partitions.iter().map(|other| other.priority_job_factor).max();
        let factors = [
            (
                weights.fair_share,
                membership
                    .association()
                    .and_then(|association| association.fair_share)
                    .unwrap_or(0.0),
            ),
            (
                weights.qos,
                share(membership.qos.map_or(0, |qos| qos.priority), highest_qos, "NO_NORMAL_QOS"),
            ),
            (
                weights.partition,
                share(partition.priority_job_factor, highest_factor, "NO_NORMAL_PART"),
            ),
        ];
        let sum: f64 = factors.iter().map(|&(weight, factor)| f64::from(weight) * factor).sum();
        // scontrol rounds the fair-share factor to two places.
        let priority = (sum - f64::from(weights.fair_share) * 0.005) as u32;
        Self {
            has_reservation,
            tier: partition.priority_tier,
            priority: if config.weighs_priority { priority.saturating_sub(nice) } else { 0 },
            submitted: Reverse(u32::MAX),
        }
    }
}
