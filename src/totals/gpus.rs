//! GPUs by type: where they are, and how many are queued for.

use foldhash::HashMap;
use jiff::Timestamp;

use super::{gpu_holds::next_release, subset::Subset};
use crate::{
    model::{Job, JobState, Text, natural},
    scheduler::GpuCounts,
};

/// The GPUs of one type.
#[derive(Default)]
pub struct GpuTotals {
    pub kind: Text,
    pub counts: GpuCounts,
    /// The most that are free on one node.
    pub most_free: u64,
    pub nodes_with_free: Vec<Text>,
    /// Asked for by type; `None` if the jobs are not all known.
    pub queued: Option<u64>,
    pub blocked: Option<u64>,
    /// The most that a job of the viewer's could start on now, if that is asked and known.
    pub mine: Option<u64>,
    pub mine_command: Option<String>,
    /// When time limits will have freed one more, or [`Timestamp::MAX`]; `None` if it is unknown.
    pub next_free: Option<Timestamp>,
}

/// In natural order.
pub fn by_type(subset: &Subset) -> Vec<GpuTotals> {
    let mut by_kind: HashMap<&Text, GpuTotals> = HashMap::default();
    for node in subset.nodes.iter().filter(|node| !node.gpus.is_empty()) {
        for (gpu, counts) in subset.gpu_counts(node, subset.partitions) {
            let blank = || GpuTotals {
                kind: gpu.kind.clone(),
                next_free: Some(Timestamp::MAX),
                ..GpuTotals::default()
            };
            let totals = by_kind.entry(&gpu.kind).or_insert_with(blank);
            totals.counts += counts;
            let release = next_release(subset, node, gpu, counts).filter(|_| counts.unknown == 0);
            totals.next_free = match (totals.next_free, release) {
                (Some(earlier), Some(release)) => Some(earlier.min(release)),
                _ => None,
            };
            totals.most_free = totals.most_free.max(counts.free);
            totals.nodes_with_free.extend((counts.free > 0).then(|| node.name.clone()));
        }
    }
    let [queued, blocked] = [JobState::Queued, JobState::Blocked].map(|it| pending(subset, it));
    let mut types: Vec<GpuTotals> = by_kind.into_values().collect();
    for totals in &mut types {
        [totals.queued, totals.blocked] =
            [&queued, &blocked].map(|jobs| demand(jobs.as_ref()?, Some(&totals.kind)));
    }
    types.sort_by(|a, b| natural::compare(&a.kind, &b.kind));
    types
}

/// The GPUs that the jobs in this state ask for without naming a type.
pub fn untyped_demand(subset: &Subset, state: JobState) -> Option<u64> {
    demand(&pending(subset, state)?, None)
}

fn pending<'a>(subset: &Subset<'a>, state: JobState) -> Option<Vec<&'a Job>> {
    let cluster = subset.cluster;
    // The jobs of hidden partitions are loaded too, as they hold GPUs.
    let counts = |name| {
        subset.has_partition(name)
            && (!cluster.partitions.is_loaded() || cluster.partition(name).is_some())
    };
    let is_chosen = |job: &&'a Job| job.state == state && job.partitions.iter().any(counts);
    Some(subset.cluster.all_jobs()?.iter().filter(is_chosen).collect())
}

/// The GPUs that `jobs` ask for by this type, or with `None`, by no type.
fn demand(jobs: &[&Job], kind: Option<&str>) -> Option<u64> {
    let is_kind = |asked: &Option<Text>| match (asked, kind) {
        (Some(asked), Some(kind)) => asked.eq_ignore_ascii_case(kind),
        (asked, kind) => asked.is_none() && kind.is_none(),
    };
    jobs.iter().try_fold(0, |sum: u64, job| {
        match job.requested.gpus.as_ref()?.iter().find(|(asked, _)| is_kind(asked)) {
            Some((_, each)) => Some(sum.saturating_add(each.saturating_mul(job.count()?))),
            None => Some(sum),
        }
    })
}
