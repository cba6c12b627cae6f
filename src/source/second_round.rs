//! What is worth asking for only once the first records show that it matters.

use std::mem::take;

use foldhash::HashSet;

use crate::model::{
    Cluster, Job, JobScope, Needs, Node, NodeState, OverSubscribe, PreemptType, Users, WhoseRules,
    natural,
};

pub fn needs(needs: &Needs, first: &Cluster) -> Option<Needs> {
    let config = first.settings();
    let viewer = || Vec::from_iter(first.viewer.as_ref().and_then(|viewer| viewer.name.clone()));
    let (mut further, mut users) = (Needs::default(), Vec::new());
    match &needs.rules {
        Some(WhoseRules::Viewer) => users = viewer(),
        Some(WhoseRules::User(name)) => users = vec![name.clone()],
        Some(whose @ (WhoseRules::JobOwners(_) | WhoseRules::JobsOf(_))) => {
            let mut jobs: Vec<&Job> = match whose {
                WhoseRules::JobOwners(ids) => first.jobs_named(ids).collect(),
                _ => first.jobs.iter().filter(|job| whose.names(&job.user)).collect(),
            };
            let is_judged = |job: &&&Job| job.state.is_pending() || needs.is_for_cards;
            users =
                natural::distinct(jobs.iter().filter(is_judged).map(|job| job.user.to_string()));
            jobs.retain(|job| job.state.is_pending());
            further.licenses = jobs.iter().any(|job| job.licenses.is_some());
            further.priority_factors = config.weighs_priority && !jobs.is_empty();
        }
        None if (needs.preemption && config.preempt_type == PreemptType::Qos)
            || (needs.own_limits && config.enforces_limits) =>
        {
            users = viewer();
        }
        Some(WhoseRules::Everyone) | None => {}
    }
    if !config.enforces_accounts && config.preempt_type != PreemptType::Qos {
        users.clear();
    }
    // A job ends with its reservation.
    further.reservations =
        first.jobs.iter().any(|job| job.reservation.is_some() && job.state.holds_nodes());
    if may_be_operator(needs, first) {
        users = natural::distinct(users.into_iter().chain(viewer()));
    }
    further.accounting = (!users.is_empty()).then_some(Users::Named(users));
    if needs.rules == Some(WhoseRules::Everyone) && config.enforces_accounts {
        further.accounting = Some(Users::All);
    }
    further.hidden_accounts = further.accounting.is_some()
        && needs.rules.is_some()
        && config.enforces_limits
        && config.private_usage
        && !first.is_unrestricted();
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
        .then_some(JobScope::OnNodes);
    }
    if needs.jobs.is_none() && jobs_matter(needs, first) {
        further.jobs = Some(JobScope::OnNodes);
    }
    if let Some(viewer) = first.viewer.as_ref().filter(|_| needs.own_jobs && needs.jobs.is_none()) {
        further.only_job_states = further.jobs.is_none();
        further.all = needs.all || further.only_job_states;
        further.jobs =
            Some(further.jobs.map_or(JobScope::User(viewer.uid), |_| JobScope::Everywhere));
    }
    further.reservations &= !needs.reservations;
    (further != Needs::default()).then_some(further)
}

/// Adds the `second` records, which were read for `further`.
pub fn absorb(first: &mut Cluster, further: &Needs, mut second: Cluster) {
    // One user's jobs must not pass for all that are on the nodes.
    if let Some(JobScope::User(_)) = further.jobs {
        second.own_jobs = take(&mut second.jobs);
    }
    // Reading the jobs may show that they are private, though this host's settings deny it.
    if let Some(config) = first.config.loaded_mut() {
        config.private_jobs |= second.settings().private_jobs;
    }
    first.absorb(second);
}

/// Reading the queue holds the controller's lock on jobs, and on a busy cluster takes ten times as
/// long as reading the nodes.
fn jobs_matter(needs: &Needs, first: &Cluster) -> bool {
    let named = HashSet::from_iter(&needs.jobs_of_nodes);
    let is_named =
        |node: &Node| !named.is_empty() && named.contains(&node.name.to_ascii_lowercase());
    let is_draining = |node: &Node| node.state().is_out_of_service() && node.cpus_alloc > 0;
    (needs.overlaps && first.reservations.iter().any(|it| it.will_take_nodes(first.now)))
        || (needs.jobs_of_draining && first.nodes.iter().any(is_draining))
        || first.nodes.iter().any(|node| is_named(node) && !first.shows_empty(node))
}

/// Whether records that seem private may all be there, which only the viewer's `AdminLevel` tells.
fn may_be_operator(needs: &Needs, first: &Cluster) -> bool {
    let wants_all_jobs = needs.may_need_jobs()
        || needs.jobs.is_some_and(|scope| !matches!(scope, JobScope::User(_)));
    let is_hidden = (wants_all_jobs && first.jobs_are_private())
        || (needs.reservations && first.reservations_are_private())
        || (needs.rules.is_some() && first.settings().private_usage);
    is_hidden && !first.settings().lacks_database
}
