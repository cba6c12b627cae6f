//! How long jobs have really waited.

use foldhash::HashMap;
use jiff::Timestamp;

use super::holders::gpus_by_type;
use crate::{
    model::{Bound, Cluster, Job, JobId, JobState, Measured, gpu::UNTYPED, time::Limit},
    scheduler::Size,
};

/// Fewer like jobs than this tell nothing.
pub const ENOUGH_JOBS: usize = 10;

/// A job that waited less than this found room at once, give or take a few scheduling passes.
const DELAY_SECONDS: u64 = 300;

/// By what factor a like job may differ in size and in time. The second serves where the first
/// leaves too few.
const LIKENESS: [u64; 2] = [2, 4];

/// One job's wait.
#[derive(Clone, Copy)]
pub struct Wait<'a> {
    job: &'a Job,
    seconds: u64,
    /// It still waits, or was cancelled first, so it would have waited longer.
    is_cut_short: bool,
}

#[derive(Clone, Copy, Default)]
pub struct WaitTotals {
    pub jobs: usize,
    /// In seconds.
    pub median: Option<Measured<u64>>,
    pub p90: Option<Measured<u64>>,
    /// Those that started at once are left out.
    pub is_of_delayed: bool,
}

/// The waits that ended after `start` or go on, by partition; `None` without history.
/// An array counts once, by its first task to start, as the others wait for their own kind.
pub fn by_partition(cluster: &Cluster, start: Timestamp) -> Option<HashMap<&str, Vec<Wait<'_>>>> {
    cluster.history.loaded()?;
    let (mut waits, mut arrays) = (Vec::new(), HashMap::default());
    for wait in cluster.runs().filter_map(|job| Wait::of(cluster, job)) {
        let JobId::Array { parent, .. } = wait.job.id else {
            waits.push(wait);
            continue;
        };
        let first = arrays.entry(parent).or_insert(wait);
        let order = |wait: &Wait| (wait.is_cut_short, wait.job.start_time);
        if order(&wait) < order(first) {
            *first = wait;
        }
    }
    let mut by_partition: HashMap<&str, Vec<Wait>> = HashMap::default();
    for wait in waits.into_iter().chain(arrays.into_values()) {
        let job = wait.job;
        let end = if job.has_started() { job.start_time } else { job.end_time };
        if job.state.is_pending() || end >= Some(start) {
            job.partitions.iter().for_each(|name| by_partition.entry(name).or_default().push(wait));
        }
    }
    Some(by_partition)
}

impl<'a> Wait<'a> {
    fn of(cluster: &Cluster, job: &'a Job) -> Option<Self> {
        let seconds = match job.state {
            JobState::Finished if !job.has_started() => Limit::between(
                job.eligible_time.filter(|&time| Some(time) < job.end_time)?,
                job.end_time?,
            )
            .seconds(),
            _ => cluster.use_of(job).waited(),
        };
        Some(Self { job, seconds: seconds?, is_cut_short: !job.has_started() })
    }

    fn is_like(&self, size: &Size, factor: u64) -> bool {
        let is_near =
            |own: u64, other: u64| own.max(other) <= own.min(other).saturating_mul(factor);
        let (job, gpus) = (self.job, gpus_by_type(self.job).unwrap_or_default());
        let has_type =
            |wanted: &str| gpus.iter().any(|(kind, _)| [wanted, UNTYPED].contains(&&**kind));
        let cpus = job.requested.cpus.or(job.allocated.as_ref().and_then(|held| held.cpus));
        let [own_time, time] = [job.time_limit, Some(size.time)]
            .map(|it| it.and_then(Limit::seconds).unwrap_or(u64::MAX));
        is_near(own_time, time)
            && is_near(gpus.iter().fold(0, |sum, (_, count)| count.saturating_add(sum)), size.gpus)
            && size.gpu_type.as_deref().is_none_or(has_type)
            && (size.gpus > 0 || cpus.is_some_and(|cpus| is_near(cpus, size.cpus)))
    }
}

impl WaitTotals {
    /// Kaplan and Meier's estimate, in which a wait that was cut short counts as at least that long.
    pub fn of(mut waits: Vec<Wait>) -> Self {
        waits.sort_unstable_by_key(|wait| (wait.seconds, wait.is_cut_short));
        let until_left = |share: f64| {
            let mut still_waiting = 1.0;
            let reached = (1..=waits.len()).rev().zip(&waits).find(|&(left, wait)| {
                still_waiting *= 1.0 - f64::from(!wait.is_cut_short) / left as f64;
                still_waiting <= share + 1e-9
            });
            Some(match reached {
                Some((_, wait)) => Measured { value: wait.seconds, bound: Bound::Exact },
                None => Measured { value: waits.last()?.seconds, bound: Bound::AtLeast },
            })
        };
        Self {
            jobs: waits.len(),
            median: until_left(0.5),
            p90: until_left(0.1),
            is_of_delayed: false,
        }
    }

    /// Of the jobs like one of this size; with too few, only their count. For a job that `must_wait`,
    /// those that started at once say little, so they count only if too few are left without them.
    pub fn of_like(waits: &[Wait], size: &Size, must_wait: bool) -> Self {
        let mut jobs = 0;
        for is_of_delayed in [must_wait, false] {
            for factor in LIKENESS {
                let counted =
                    waits.iter().filter(|wait| !is_of_delayed || wait.seconds >= DELAY_SECONDS);
                let like =
                    Vec::from_iter(counted.filter(|wait| wait.is_like(size, factor)).copied());
                if like.len() >= ENOUGH_JOBS {
                    return Self { is_of_delayed, ..Self::of(like) };
                }
                jobs = like.len();
            }
        }
        Self { jobs, ..Self::default() }
    }
}
