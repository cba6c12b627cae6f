//! A job's place in the queue.

use std::{cmp::Reverse, ops::RangeInclusive};

use super::{fair_share, membership::Membership};
use crate::{
    model::{Cluster, Job, JobState, Node, Partition, gres, time::Limit, tres},
    scheduler::request::{Gres, Memory, Request, resolved::ResolvedRequest, submitter::Submitter},
};

/// The greater is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueueRank {
    has_reservation: bool,
    pub tier: u32,
    pub priority: u32,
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
}

/// A job that has no priority yet, with all that decides the one that it will get.
pub struct NewJob<'a> {
    pub cluster: &'a Cluster,
    pub partition: &'a Partition,
    pub submitter: &'a Submitter,
    pub membership: &'a Membership<'a>,
    pub request: &'a Request,
    pub job: &'a ResolvedRequest,
    pub time: Limit,
    pub has_reservation: bool,
}

/// The least and the most that a factor can be.
type Factor = RangeInclusive<f64>;

impl NewJob<'_> {
    /// The lowest and the highest rank that it can get.
    pub fn ranks(&self) -> RangeInclusive<QueueRank> {
        let rank = |priority| QueueRank {
            has_reservation: self.has_reservation,
            tier: self.partition.priority_tier,
            priority,
            submitted: Reverse(u32::MAX),
        };
        let (least, most) =
            if self.cluster.settings().weighs_priority { self.priority() } else { (0, 0) };
        rank(least)..=rank(most)
    }

    /// The sum of `_get_priority_internal`, at an age of 0.
    fn priority(&self) -> (u32, u32) {
        let Self { cluster, partition, membership, .. } = self;
        let config = cluster.settings();
        let weights = &config.priority_weights;
        let all_qos = cluster.accounting.loaded().into_iter().flat_map(|it| &it.qos);
        let of_qos = membership.qos.map_or(0, |qos| qos.priority);
        let of_partitions = cluster.partitions.iter().map(|other| other.priority_job_factor);
        let factors = [
            (weights.fair_share, fair_share::factor(config, &membership.ancestry)),
            (weights.association, self.association()),
            (
                weights.qos,
                exactly(self.scaled(of_qos, all_qos.map(|qos| qos.priority), "NO_NORMAL_QOS")),
            ),
            (
                weights.partition,
                exactly(self.scaled(
                    partition.priority_job_factor,
                    of_partitions,
                    "NO_NORMAL_PART",
                )),
            ),
            (weights.job_size, exactly(if weights.job_size > 0 { self.size() } else { 0.0 })),
        ];
        let by_tres =
            tres::weights(weights.tres.as_str()).map(|(name, weight)| (weight, self.tres(&name)));
        let all =
            factors.map(|(weight, factor)| (f64::from(weight), factor)).into_iter().chain(by_tres);
        let nice = -f64::from(self.request.nice);
        let (least, most) = all.fold((nice, nice), |(least, most), (weight, factor)| {
            (least + weight * factor.start(), most + weight * factor.end())
        });
        let least = (least as u32).max(1);
        let most = if weights.has_site_factor { u32::MAX } else { (most as u32).max(1) };
        (least, self.own_jobs_priority(least..=most).unwrap_or(most))
    }

    /// What is unknown of its priority is the same for the user's like jobs, and they are older.
    fn own_jobs_priority(&self, possible: RangeInclusive<u32>) -> Option<u32> {
        let Self { cluster, partition, submitter, membership, .. } = self;
        let is_alike = |job: &&Job| {
            job.state == JobState::Queued
                && submitter.owns(job)
                && job.partitions.contains(&partition.name)
                && (membership.account.is_none() || job.account == membership.account)
                && (membership.qos_name.is_none() || job.qos == membership.qos_name)
        };
        let priorities = cluster.jobs.iter().filter(is_alike).filter_map(|job| job.priority);
        priorities.filter(|priority| possible.contains(priority)).min()
    }

    /// As a share of the highest of `all`, unless the site sets `flag`.
    fn scaled(&self, own: u32, all: impl Iterator<Item = u32>, flag: &str) -> f64 {
        let is_raw = self.cluster.settings().priority_flags.contains(flag);
        f64::from(own) / f64::from(if is_raw { 1 } else { all.max().unwrap_or(1).max(1) })
    }

    /// It is scaled by the highest of any association, and Slurm shows only the user's own.
    fn association(&self) -> Factor {
        const FLAG: &str = "NO_NORMAL_ASSOC";
        let Some(own) = self.membership.association() else { return 0.0..=1.0 };
        let seen = self.membership.accounting.into_iter().flat_map(|it| &it.associations);
        let most = self.scaled(own.priority, seen.map(|other| other.priority), FLAG);
        if self.cluster.settings().priority_flags.contains(FLAG) {
            exactly(most)
        } else {
            0.0..=most
        }
    }

    /// As in `set_priority_factors`.
    fn size(&self) -> f64 {
        let config = self.cluster.settings();
        let all = self.cluster.nodes.iter();
        let (all_nodes, all_cpus) = all.fold((0.0, 0.0), |(nodes, cpus), node| {
            (nodes + 1.0, cpus + f64::from(node.cpus_effective))
        });
        let of_nodes = self.job.min_nodes as f64 / f64::max(all_nodes, 1.0);
        let of_cpus = self.cpus() as f64 / f64::max(all_cpus, 1.0);
        let size = match self.time {
            _ if !config.priority_flags.contains("SMALL_RELATIVE_TO_TIME") => {
                f64::midpoint(of_nodes, of_cpus)
            }
            Limit::Seconds(seconds) => of_nodes.max(of_cpus) / (seconds / 60).max(1) as f64,
            Limit::Unlimited => 0.0,
        };
        (if config.priority_weights.favors_small { 1.0 - size } else { size }).clamp(0.0, 1.0)
    }

    /// What it asks for, as a share of the partition's (`_get_tres_factors`).
    fn tres(&self, name: &str) -> Factor {
        let Self { cluster, partition, .. } = self;
        let is_raw = cluster.settings().priority_flags.contains("NO_NORMAL_TRES");
        let Some(asked) = self.asked(name) else {
            return 0.0..=if is_raw { f64::from(u32::MAX) } else { 1.0 };
        };
        let nodes = cluster.members(&partition.name).iter().map(|&node| cluster.node(node));
        let total = if is_raw || asked == 0 {
            1
        } else {
            nodes.map(|node| amount_on(node, name)).fold(0, u64::saturating_add)
        };
        exactly(if total == 0 { 0.0 } else { asked as f64 / total as f64 })
    }

    /// Before any nodes are chosen, so nothing is rounded up to cores. `None` is unknown.
    fn asked(&self, name: &str) -> Option<u64> {
        let Self { request, job, .. } = self;
        match name.split_once('/').unwrap_or((name, "")) {
            ("cpu", _) => Some(self.cpus()),
            ("node", _) => Some(job.min_nodes),
            ("mem", _) => Some(
                match job.limited_memory.filter(|_| request.memory.is_none()).or(job.memory)? {
                    Memory::PerNode(mib) => mib.saturating_mul(job.min_nodes),
                    Memory::PerCpu(mib) => mib.saturating_mul(self.cpus()),
                    Memory::PerGpu(mib) => mib.saturating_mul(self.asked("gres/gpu")?),
                },
            ),
            ("gres", wanted) => {
                let count =
                    |gres: &Gres, times: u64| match names(wanted, &gres.name, gres.kind.as_deref())
                    {
                        true => gres.count.saturating_mul(times),
                        false => 0,
                    };
                let per_node = request.gres_per_node().map(|gres| count(gres, job.min_nodes));
                let per_task = request
                    .gres_per_task
                    .iter()
                    .map(|gres| count(gres, job.tasks_on(job.min_nodes)));
                per_node
                    .chain(per_task)
                    .chain(job.gpus.iter().map(|gpus| count(gpus, 1)))
                    .max()
                    .or(Some(0))
            }
            ("license", _) if request.licenses.is_empty() => Some(0),
            _ => None,
        }
    }

    fn cpus(&self) -> u64 {
        let job = self.job;
        let of_tasks = job.tasks_on(job.min_nodes).saturating_mul(job.cpus_per_task);
        of_tasks.max(job.min_nodes.saturating_mul(job.min_cpus_per_node))
    }
}

fn exactly(factor: f64) -> Factor {
    factor..=factor
}

fn amount_on(node: &Node, tres: &str) -> u64 {
    match tres.split_once('/').unwrap_or((tres, "")) {
        ("cpu", _) => node.cpus_effective.into(),
        ("mem", _) => node.mem_total_mib,
        ("gres", wanted) => {
            let all = gres::entries(node.gres.as_deref().unwrap_or_default());
            all.filter(|it| names(wanted, it.name, it.kind))
                .map(|it| it.count)
                .fold(0, u64::saturating_add)
        }
        _ => 1,
    }
}

/// Whether a TRES such as `gpu` or `gpu:a100` takes in this GRES.
fn names(tres: &str, name: &str, kind: Option<&str>) -> bool {
    match tres.split_once(':') {
        Some((wanted, typed)) => {
            wanted == name && kind.is_some_and(|it| it.eq_ignore_ascii_case(typed))
        }
        None => tres == name,
    }
}
