//! GPUs by type: where they are, and how many are queued for.

use foldhash::HashMap;

use super::subset::Subset;
use crate::model::{Job, JobState, Node, Text, gpu::Gpu, natural};

/// Each GPU is in exactly one of the five counts.
#[derive(Clone, Copy, Default)]
pub struct GpuCounts {
    pub free: u64,
    pub in_use: u64,
    pub stranded: u64,
    pub unavailable: u64,
    pub unknown: u64,
}

impl GpuCounts {
    pub fn total(&self) -> u64 {
        self.free + self.in_use + self.stranded + self.unavailable + self.unknown
    }

    /// Counts a node's GPUs of one type. `is_offered` says whether a job could start there.
    pub fn add(&mut self, gpu: &Gpu, node: &Node, is_offered: bool) {
        let Some(unallocated) = gpu.unallocated().map(u64::from) else {
            return self.unknown += u64::from(gpu.total);
        };
        self.in_use += u64::from(gpu.total) - unallocated;
        if is_offered {
            self.free += unallocated;
        } else if node.is_exhausted() {
            self.stranded += unallocated;
        } else {
            self.unavailable += unallocated;
        }
    }
}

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
}

/// In natural order.
pub fn by_type(subset: &Subset) -> Vec<GpuTotals> {
    let mut by_kind: HashMap<&Text, GpuTotals> = HashMap::default();
    for node in subset.nodes.iter().filter(|node| !node.gpus.is_empty()) {
        let is_offered = subset.cluster.offers_gpus(node, subset.partitions);
        for gpu in subset.gpus_of(node) {
            let blank = || GpuTotals { kind: gpu.kind.clone(), ..GpuTotals::default() };
            let totals = by_kind.entry(&gpu.kind).or_insert_with(blank);
            let free_before = totals.counts.free;
            totals.counts.add(gpu, node, is_offered);
            let free_here = totals.counts.free - free_before;
            totals.most_free = totals.most_free.max(free_here);
            totals.nodes_with_free.extend((free_here > 0).then(|| node.name.clone()));
        }
    }
    let queue = queue(subset);
    let mut types: Vec<GpuTotals> = by_kind.into_values().collect();
    for totals in &mut types {
        totals.queued = queue.as_ref().and_then(|jobs| demand(jobs, Some(&totals.kind)));
    }
    types.sort_by(|a, b| natural::compare(&a.kind, &b.kind));
    types
}

/// The GPUs that queued jobs ask for without naming a type.
pub fn queued_untyped(subset: &Subset) -> Option<u64> {
    demand(&queue(subset)?, None)
}

fn queue<'a>(subset: &Subset<'a>) -> Option<Vec<&'a Job>> {
    let is_queued =
        |job: &&Job| job.state == JobState::Queued && subset.has_any_partition(&job.partitions);
    Some(subset.cluster.all_jobs()?.iter().filter(is_queued).collect())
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
