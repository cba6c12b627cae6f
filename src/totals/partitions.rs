//! The nodes and jobs of each partition.

use foldhash::HashMap;

use super::{job_count::JobCount, nodes::NodeTotals, subset::Subset, waits::WaitTotals};
use crate::model::{JobState, Partition, Text, time::Limit};

/// A part is `None` where the input lacks the records for it.
pub struct PartitionTotals {
    pub name: Text,
    pub record: Option<Partition>,
    pub nodes: Option<NodeTotals>,
    pub running: JobCount,
    /// A pending job counts in every partition that it lists.
    pub queued: JobCount,
    pub blocked: JobCount,
    /// The viewer's, where their account and QOS are known.
    pub own_time_limit: Option<Limit>,
    /// With `--since`.
    pub waits: Option<WaitTotals>,
}

/// In natural order.
pub fn by_partition(subset: &Subset) -> Vec<PartitionTotals> {
    let cluster = subset.cluster;
    // A job may also list a partition that is hidden from the viewer.
    let is_visible = |name: &str| {
        !cluster.partitions.is_loaded()
            || cluster.partition(name).is_some()
            || cluster.nodes.iter().any(|node| node.partitions.contains(name))
    };
    let mut names = cluster.partition_names();
    names.retain(|name| subset.has_partition(name) && is_visible(name));
    let positions: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();

    let jobs = cluster.all_jobs();
    let no_jobs = JobCount::zero_if(jobs.is_some());
    let blank = |&name: &&str| PartitionTotals {
        name: name.into(),
        record: cluster.partition(name).cloned(),
        nodes: cluster.nodes.is_loaded().then(NodeTotals::default),
        running: no_jobs,
        queued: no_jobs,
        blocked: no_jobs,
        own_time_limit: None,
        waits: None,
    };
    let mut totals: Vec<PartitionTotals> = names.iter().map(blank).collect();
    for node in &subset.nodes {
        for &position in node.partitions.iter().filter_map(|name| positions.get(name)) {
            totals[position].nodes.get_or_insert_default().add(node, subset, &[names[position]]);
        }
    }
    for job in jobs.into_iter().flatten() {
        for &position in job.partitions.iter().filter_map(|name| positions.get(name)) {
            match job.state {
                JobState::Running => totals[position].running += JobCount::of(job),
                JobState::Queued => totals[position].queued += JobCount::of(job),
                JobState::Blocked => totals[position].blocked += JobCount::of(job),
                JobState::Suspended | JobState::Completing | JobState::Finished => {}
            }
        }
    }
    totals
}
