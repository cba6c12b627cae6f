//! All that one user can see of a cluster. A view gets from it what a live read would have given.

use std::mem::take;

use crate::{
    model::{Cluster, Index, JobScope, Needs, Records, Text, Users, WhoseRules},
    source::second_round,
};

pub struct Snapshot {
    pub cluster: Cluster,
    /// Those that the controller shows this user only with `--all`.
    pub unlisted_partitions: Vec<Text>,
    /// The users whose associations were asked for, if not all.
    pub accounting_users: Option<Vec<String>>,
}

impl Snapshot {
    /// The first round of a live read, and all of a saved one.
    pub fn needs() -> Needs {
        Needs { licenses: true, all: true, ..Needs::of_scheduler() }
    }

    /// The second round: the partitions that are shown without `--all`, and the rules of every
    /// user whom the controller shows.
    pub fn further_needs(first: &Cluster) -> Needs {
        let own_rules = Needs { rules: Some(WhoseRules::Viewer), ..Self::needs() };
        let mut further = second_round::needs(&own_rules, first).unwrap_or_default();
        further.accounting = further.accounting.map(|_| Users::All);
        let has_queue = first.jobs.iter().any(|job| job.state.is_pending());
        let priority_factors = first.settings().weighs_priority && has_queue;
        Needs { partitions: true, priority_factors, ..further }
    }

    /// For a cluster from which no view needs anything left out.
    pub fn of(cluster: Cluster) -> Self {
        Self { cluster, unlisted_partitions: Vec::new(), accounting_users: None }
    }

    /// What a live read with these needs would have returned.
    pub fn select(mut self, needs: &Needs) -> Cluster {
        let mut cluster = self.take(needs);
        if !needs.all {
            leave_out_partitions(&mut cluster, &self.unlisted_partitions, needs);
        }
        let mut further = second_round::needs(needs, &cluster).unwrap_or_default();
        // Saved text does not say who is asking, and gives a view all the rules that it has.
        if cluster.viewer.is_none() && needs.may_need_accounting() {
            cluster.accounting.fill(take(&mut self.cluster.accounting));
            further.accounting = None;
            further.licenses = true;
        }
        second_round::absorb(&mut cluster, &further, self.take(&further));
        cluster
    }

    fn take(&mut self, needs: &Needs) -> Cluster {
        fn part<T>(records: &mut Records<T>, is_asked: bool) -> Records<T> {
            if is_asked { take(records) } else { Records::NotAsked }
        }
        let whole = &mut self.cluster;
        let has_only_history = needs.jobs.is_some() && !whole.jobs.is_loaded();
        let mut cluster = Cluster {
            name: whole.name.take(),
            viewer: whole.viewer.take(),
            warnings: take(&mut whole.warnings),
            config: take(&mut whole.config),
            nodes: part(&mut whole.nodes, needs.nodes),
            partitions: part(&mut whole.partitions, needs.partitions),
            jobs: part(&mut whole.jobs, needs.jobs.is_some()),
            reservations: part(&mut whole.reservations, needs.reservations),
            licenses: part(&mut whole.licenses, needs.licenses),
            priority_factors: part(&mut whole.priority_factors, needs.priority_factors),
            accounting: part(&mut whole.accounting, needs.accounting.is_some()),
            history: part(&mut whole.history, needs.history.is_some() || has_only_history),
            own_jobs: Records::NotAsked,
            index: Index::default(),
            is_remote: false,
            origin: whole.origin,
            now: whole.now,
        };
        if let Some(accounting) = cluster.accounting.loaded_mut()
            && let Some(Users::Named(names)) = &needs.accounting
        {
            accounting.retain_users(names);
        }
        cluster
    }
}

/// Does what the controller does for a read without `--all`.
pub fn leave_out_partitions(cluster: &mut Cluster, unlisted: &[Text], needs: &Needs) {
    if unlisted.is_empty() {
        return;
    }
    let unlisted: foldhash::HashSet<&str> = unlisted.iter().map(|name| &**name).collect();
    let is_shown = |name: &&str| !unlisted.contains(name);
    if let Some(partitions) = cluster.partitions.loaded_mut() {
        partitions.retain(|partition| is_shown(&&*partition.name));
    }
    if let Some(nodes) = cluster.nodes.loaded_mut() {
        nodes.retain_mut(|node| {
            if node.partitions.iter().all(|name| is_shown(&name)) {
                return true;
            }
            node.partitions = node.partitions.iter().filter(is_shown).collect();
            !node.partitions.is_empty()
        });
    }
    if let Some(jobs) = cluster.jobs.loaded_mut()
        && !needs.jobs.is_some_and(JobScope::takes_in_hidden)
    {
        jobs.retain(|job| {
            job.partitions.is_empty() || job.partitions.iter().any(|name| is_shown(&name))
        });
    }
}
