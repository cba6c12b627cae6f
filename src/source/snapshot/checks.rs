//! What a snapshot's records must satisfy beyond their types, so that no view need check it.

use std::{fmt::Display, hash::Hash};

use foldhash::HashMap;

use crate::{
    model::{Cluster, Records, Status, coverage::Touches, hostlist::Hostlist},
    source::bounds::check_hostlists,
};

/// Completes the records, or says why they cannot be used.
pub fn check(cluster: &mut Cluster) -> Result<(), String> {
    for node in cluster.nodes.loaded_mut().into_iter().flatten() {
        node.status = Status::parse(node.status.raw.clone(), node.cpus_alloc, node.cpus_effective);
        if node.gpus.iter().any(|gpu| gpu.used > Some(gpu.total)) {
            return Err(format!("node {:.60} has more GPUs in use than it has", node.name));
        }
    }
    // Release 0.1.0 stored these as worth only a note.
    for setting in cluster.config.loaded_mut().into_iter().flat_map(|it| &mut it.unmodelled) {
        match &*setting.name {
            "JobSubmitPlugins" | "CliFilterPlugins" => setting.touches = Touches::Submission,
            "topology/tree" => setting.touches = Touches::MultiNodeJobs,
            _ => {}
        }
    }
    keep_each_once(&mut cluster.nodes, "node", |node| node.name.clone())?;
    keep_each_once(&mut cluster.partitions, "partition", |partition| partition.name.clone())?;
    keep_each_once(&mut cluster.reservations, "reservation", |it| it.name.clone())?;
    keep_each_once(&mut cluster.licenses, "licence", |license| license.name.clone())?;
    check_jobs(cluster)
}

pub fn check_jobs(cluster: &mut Cluster) -> Result<(), String> {
    keep_each_once(&mut cluster.jobs, "job", |job| job.number)?;
    let reserved = cluster.reservations.iter().map(|reservation| reservation.nodes.len()).sum();
    check_hostlists(reserved + names_in_jobs(cluster), reserved)
}

/// As in saved text, a record that is repeated exactly counts once, and two that differ are refused.
fn keep_each_once<T: PartialEq, K: Hash + Eq + Display>(
    records: &mut Records<Vec<T>>,
    noun: &str,
    key: impl Fn(&T) -> K,
) -> Result<(), String> {
    let Some(records) = records.loaded_mut() else { return Ok(()) };
    let mut firsts = HashMap::with_capacity_and_hasher(records.len(), Default::default());
    let mut are_first = Vec::with_capacity(records.len());
    for (position, record) in records.iter().enumerate() {
        let first = *firsts.entry(key(record)).or_insert(position);
        if first != position && records[first] != *record {
            return Err(format!("{noun} {:.60} is repeated, with other values", key(record)));
        }
        are_first.push(first == position);
    }
    let mut are_first = are_first.into_iter();
    records.retain(|_| are_first.next() == Some(true));
    Ok(())
}

fn names_in_jobs(cluster: &Cluster) -> u64 {
    let submissions = || cluster.jobs.iter().filter_map(|job| job.submission.as_deref());
    // Thousands of jobs may exclude the same thousands of nodes.
    let excluded =
        submissions().map(|job| (job.excluded_nodes.to_string(), job.excluded_nodes.len()));
    let excluded: HashMap<String, u64> = excluded.collect();
    let lists = cluster.runs().flat_map(|job| [&job.nodes, &job.planned_nodes]);
    let lists = lists.chain(submissions().map(|job| &job.required_nodes));
    lists.map(Hostlist::len).chain(excluded.into_values()).sum()
}
