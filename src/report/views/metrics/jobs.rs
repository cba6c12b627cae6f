//! The series of jobs.

use super::series::{MetricSet, bytes};
use crate::{
    model::{Cluster, Job},
    report::fields::value::word_as_key,
    totals::{
        holders::{self, HolderKind},
        partitions::PartitionTotals,
        queue,
        subset::{Subset, is_among},
    },
};

pub fn by_partition(set: &mut MetricSet, partitions: &[PartitionTotals], cluster: &Cluster) {
    let Some(jobs) = cluster.all_jobs() else { return };
    let oldest = queue::oldest_queued(jobs);
    for PartitionTotals { name, running, queued, blocked, .. } in partitions {
        let partition = [("partition", &**name)];
        let states = [("running", running), ("queued", queued), ("blocked", blocked)];
        set.gauge("jobs", "Jobs by partition and state; a pending job is in each that it lists")
            .add_states(&partition, states.map(|(state, count)| (state, count.known())));
        let since = oldest.get(&**name).copied().unwrap_or(Some(cluster.now));
        set.gauge("longest_wait_seconds", "The time since the oldest queued job was submitted")
            .raise_to(
                &partition,
                since.map(|since| cluster.now.duration_since(since).as_secs() as f64),
            );
    }
}

pub fn by_reason(set: &mut MetricSet, subset: &Subset) {
    let mut gauge = set.gauge("jobs_pending", "Pending jobs by Slurm's reason");
    for ((reason, state), count) in queue::pending_by_reason(subset).unwrap_or_default() {
        gauge.add(&[("reason", reason), ("state", &word_as_key(state.label()))], count.known());
    }
}

/// `noun` names the label, and starts the name of each metric.
pub fn by_holder(set: &mut MetricSet, subset: &Subset, kind: HolderKind, noun: &'static str) {
    let jobs = subset.cluster.all_jobs().unwrap_or_default().iter();
    let jobs: Vec<&Job> = jobs.filter(|job| subset.has_any_partition(&job.partitions)).collect();
    let name = |metric| format!("{noun}_{metric}");
    for totals in holders::by_holder(&jobs, kind, None, |kind| is_among(kind, subset.gpu_types)) {
        let holder = (noun, totals.name.as_deref().unwrap_or_default());
        let parts = [("running", &totals.running), ("queued", &totals.queued)];
        let counts = parts.map(|(state, amounts)| (state, amounts.jobs.known()));
        set.gauge(&name("jobs"), "Jobs by state")
            .add_states(&[holder], counts.into_iter().chain([("blocked", totals.blocked.known())]));
        for (state, amounts) in parts {
            let state = ("state", state);
            set.gauge(&name("cpus"), "CPUs that running jobs hold, or queued jobs ask for")
                .add(&[holder, state], amounts.cpus);
            set.gauge(
                &name("memory_bytes"),
                "Memory that running jobs hold, or queued jobs ask for",
            )
            .add(&[holder, state], amounts.mem_mib.map(bytes));
            let mut gpus =
                set.gauge(&name("gpus"), "GPUs that running jobs hold, or queued jobs ask for");
            for (kind, count) in amounts.gpus.iter().flatten() {
                gpus.add(&[holder, ("type", kind), state], *count);
            }
        }
    }
}
