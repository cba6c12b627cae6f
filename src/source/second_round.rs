//! What is worth asking for only once the first records show that it matters.

use crate::model::{
    Cluster, Job, JobScope, Needs, NodeState, OverSubscribe, PreemptType, WhoseRules, natural,
};

pub fn needs(needs: &Needs, first: &Cluster) -> Option<Needs> {
    let config = first.settings();
    let viewer = || Vec::from_iter(first.viewer.as_ref().and_then(|viewer| viewer.name.clone()));
    let mut further = Needs::default();
    match &needs.rules {
        Some(WhoseRules::Viewer) => further.accounting = viewer(),
        Some(WhoseRules::User(name)) => further.accounting = vec![name.clone()],
        Some(WhoseRules::JobOwners(ids)) => {
            let mut jobs: Vec<&Job> = first.jobs_named(ids).collect();
            jobs.retain(|job| job.state.is_pending());
            further.accounting = natural::distinct(jobs.iter().map(|job| job.user.to_string()));
            further.licenses = jobs.iter().any(|job| job.licenses.is_some());
            further.priority_factors = config.weighs_priority && !jobs.is_empty();
        }
        None if needs.preemption && config.preempt_type == PreemptType::Qos => {
            further.accounting = viewer();
        }
        None => {}
    }
    if !config.enforces_accounts && config.preempt_type != PreemptType::Qos {
        further.accounting.clear();
    }
    // A job ends with its reservation.
    further.reservations =
        first.jobs.iter().any(|job| job.reservation.is_some() && job.state.holds_nodes());
    if needs.counts_free_gpus() {
        // A reservation may hold only some of a node's GPUs, and where a partition shares CPUs,
        // a job of another partition can keep its jobs off a node.
        let gpu_nodes = || first.nodes.iter().filter(|node| !node.gpus.is_empty());
        let mut sharing = first
            .partitions
            .iter()
            .filter(|partition| partition.oversubscribe != OverSubscribe::No);
        let has_rivals = |name: &str| {
            gpu_nodes()
                .any(|node| node.partitions.contains(name) && node.partitions.as_str() != name)
        };
        further.reservations |= gpu_nodes().any(|node| node.state() == NodeState::Reserved);
        further.jobs = (needs.jobs.is_none()
            && sharing.any(|partition| has_rivals(&partition.name)))
        .then_some(JobScope::Everywhere);
    }
    further.reservations &= !needs.reservations;
    (further != Needs::default()).then_some(further)
}
