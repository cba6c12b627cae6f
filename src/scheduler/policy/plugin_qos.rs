//! A submit plugin may choose a job's QOS, and Slurm's own test does not say which it chose.

use super::membership::Membership;
use crate::{
    model::{Cluster, Partition, Text},
    scheduler::request::{Request, submitter::Submitter},
};

/// The QOS that a new job may end up with, the likeliest first: the one that it asks for, and those
/// that the partition's other jobs have. Empty where the job keeps its own.
pub fn possible(
    cluster: &Cluster,
    submitter: &Submitter,
    request: &Request,
    partition: &Partition,
) -> Vec<Text> {
    if !request.meets_submit_plugin(cluster) || request.qos.len() > 1 {
        return Vec::new();
    }
    let usual =
        Membership::new(cluster, submitter, Some(partition), request.account.as_deref(), None);
    let held = usual.allowed_qos(cluster).unwrap_or_default();
    let own = request.qos.first().map(String::as_str).or(usual.qos_name.as_deref());
    let is_own = |name: &Text| own.is_some_and(|own| own.eq_ignore_ascii_case(name));
    let seen = cluster.qos_of_jobs_in(&partition.name);
    let place = |name: &Text| seen.iter().position(|other| other == name);

    let mut possible: Vec<Text> =
        held.iter().filter(|name| is_own(name) || place(name).is_some()).cloned().collect();
    if possible.is_empty() {
        possible = held;
    }
    // A default that no job there has is what the plugin replaces.
    let is_likely =
        |name: &Text| is_own(name) && (place(name).is_some() || !request.qos.is_empty());
    possible.sort_by_key(|name| (!is_likely(name), place(name).unwrap_or(usize::MAX)));
    possible
}
