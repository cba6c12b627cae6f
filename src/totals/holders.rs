//! What each user, account, QOS or partition holds, and what it waits for.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::Timestamp;

use super::{consumption::Consumption, job_count::JobCount};
use crate::model::{Cluster, Job, JobState, Resources, Text, gpu::UNTYPED, natural};

/// The type in a request for GPUs that names none.
pub const ANY_TYPE: &str = "any";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum HolderKind {
    User,
    Account,
    Qos,
    Partition,
}

#[derive(Default)]
pub struct HolderTotals {
    /// `None` for jobs that have no account, or no QOS.
    pub name: Option<Text>,
    pub running: Amounts,
    pub queued: Amounts,
    pub blocked: JobCount,
    /// With `--since`.
    pub past: Option<Consumption>,
}

/// The sum over some jobs. An amount is `None` if it is unknown for any of them.
pub struct Amounts {
    pub jobs: JobCount,
    pub cpus: Option<u64>,
    pub mem_mib: Option<u64>,
    /// By type, in natural order.
    pub gpus: Option<Vec<(Text, u64)>>,
}

impl Default for Amounts {
    fn default() -> Self {
        Self { jobs: JobCount::default(), cpus: Some(0), mem_mib: Some(0), gpus: Some(Vec::new()) }
    }
}

/// Those with the most GPUs come first, and then those with the most CPUs. A queued job counts
/// under each partition that it lists. Only the GPUs whose type `counts` are added.
/// With a `window`, the runs since then are added up too, and their hours set the order.
pub fn by_holder(
    jobs: &[&Job],
    kind: HolderKind,
    window: Option<(&Cluster, Timestamp)>,
    counts: impl Fn(&str) -> bool,
) -> Vec<HolderTotals> {
    let mut by_name: HashMap<Option<&str>, HolderTotals> = HashMap::default();
    let has_ended = |job: &Job| matches!(job.state, JobState::Completing | JobState::Finished);
    for job in jobs.iter().filter(|job| !has_ended(job) || (window.is_some() && job.has_started()))
    {
        let names = match kind {
            HolderKind::User => vec![Some(&*job.user)],
            HolderKind::Account => vec![job.account.as_deref()],
            HolderKind::Qos => vec![job.qos.as_deref()],
            HolderKind::Partition => job.partitions.iter().map(Some).collect(),
        };
        for name in names {
            let blank = || HolderTotals { name: name.map(Text::from), ..HolderTotals::default() };
            let totals = by_name.entry(name).or_insert_with(blank);
            match job.state {
                JobState::Blocked => totals.blocked += JobCount::of(job),
                JobState::Queued => totals.queued.add(job, &counts),
                _ if has_ended(job) => {}
                _ => totals.running.add(job, &counts),
            }
            if let Some((cluster, since)) = window {
                let counted = |gpus: Vec<(Text, u64)>| {
                    gpus.iter()
                        .filter(|(kind, _)| counts(kind))
                        .fold(0, |sum, (_, count)| count.saturating_add(sum))
                };
                totals.past.get_or_insert_default().add(
                    cluster,
                    job,
                    since,
                    gpus_by_type(job).map(counted),
                );
            }
        }
    }
    let mut holders: Vec<HolderTotals> = by_name.into_values().collect();
    holders.sort_by(|a, b| {
        let names = [a, b].map(|holder| holder.name.as_deref().unwrap_or_default());
        a.size().cmp(&b.size()).then_with(|| natural::compare(names[0], names[1]))
    });
    holders
}

impl HolderTotals {
    fn size(&self) -> impl Ord {
        let seconds = |hours: Option<f64>| hours.map(|hours| (hours * 3600.0) as u64);
        let past = self.past.as_ref().map(|past| [past.gpu_hours, past.cpu_hours].map(seconds));
        Reverse((
            past,
            [&self.running, &self.queued].map(|amounts| (amounts.gpu_count(), amounts.cpus)),
        ))
    }
}

impl Amounts {
    pub fn gpu_count(&self) -> Option<u64> {
        Some(self.gpus.as_ref()?.iter().fold(0, |sum, (_, count)| count.saturating_add(sum)))
    }

    fn add(&mut self, job: &Job, counts: impl Fn(&str) -> bool) {
        let Resources { cpus, mem_mib, .. } = *resources(job);
        let add = |sum: Option<u64>, each: Option<u64>| {
            Some(sum?.saturating_add(each?.saturating_mul(job.count()?)))
        };
        // A suspended job gives up its CPUs, but keeps its memory and GPUs.
        if job.state != JobState::Suspended {
            self.jobs += JobCount::of(job);
            self.cpus = add(self.cpus, cpus);
        }
        self.mem_mib = add(self.mem_mib, mem_mib);
        self.gpus = self.gpus.take().and_then(|mut sums| {
            for (kind, each) in gpus_by_type(job)?.into_iter().filter(|(kind, _)| counts(kind)) {
                let place = sums.binary_search_by(|(other, _)| natural::compare(other, &kind));
                let place = place.unwrap_or_else(|place| {
                    sums.insert(place, (kind, 0));
                    place
                });
                sums[place].1 = add(Some(sums[place].1), Some(each))?;
            }
            Some(sums)
        });
    }
}

/// What a job holds once it has started, and until then what each of its tasks asks for.
fn resources(job: &Job) -> &Resources {
    job.allocated.as_ref().unwrap_or(&job.requested)
}

/// The GPUs in [`resources`]; `None` if the record does not tell.
pub fn gpus_by_type(job: &Job) -> Option<Vec<(Text, u64)>> {
    let unnamed = if job.allocated.is_some() { UNTYPED } else { ANY_TYPE };
    let gpus = resources(job).gpus.as_ref()?.iter();
    Some(
        gpus.map(|(kind, count)| (kind.clone().unwrap_or_else(|| unnamed.into()), *count))
            .collect(),
    )
}
