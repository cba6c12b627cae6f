//! The one rule for whether a job can have what is unallocated on a node.
//!
//! `fit` and `why` ask it about their job. Every count of free GPUs asks it about the smallest job.

use super::{
    node_load::{Departed, NodeLoad},
    reservation_windows::{Other, Reservations, Unreserved},
};
use crate::{
    model::{Cluster, Flags, Job, NodeState, Partition, Reservation, Sharing, Text},
    scheduler::{
        obstacle::NodeRejection,
        policy::membership::Membership,
        release_rules::Behaviour,
        request::{
            Request,
            resolved::{jobs_per_cpu, sharing},
            submitter::Submitter,
        },
    },
};

/// All that decides which nodes a job may enter, whatever its size.
pub struct NodeAccess<'a> {
    pub uid: Option<u32>,
    /// `None` where the input has no partitions.
    pub partition: Option<&'a Partition>,
    pub sharing: Sharing,
    /// `--exclusive=user` or `ExclusiveUser`, which holds even where the job takes whole nodes.
    pub avoids_other_users: bool,
    pub shares_cpus: bool,
    /// The MCS label that it gives its nodes, if it keeps other labels off them.
    pub mcs_label: Option<Text>,
    pub reservations: Reservations<'a>,
}

impl<'a> NodeAccess<'a> {
    pub fn new(
        cluster: &'a Cluster,
        submitter: &Submitter,
        membership: &Membership,
        request: &Request,
        partition: Option<&'a Partition>,
        reservation: Option<&Reservation>,
    ) -> Self {
        let asked = request.sharing;
        Self {
            uid: submitter.uid,
            partition,
            sharing: partition.map_or(asked, |it| sharing(asked, cluster.settings().selection, it)),
            avoids_other_users: asked == Sharing::SameUser
                || partition.is_some_and(|it| it.exclusive_user),
            shares_cpus: partition.and_then(|it| jobs_per_cpu(asked, it)).is_some(),
            mcs_label: mcs_label(cluster, submitter, membership, request),
            reservations: Reservations::new(cluster, partition, reservation),
        }
    }

    /// What the job may have of the node. `in_the_way` are the reservations that it would run
    /// into, and `is_now` tells a start now from one in the future.
    pub fn admission(
        &self,
        load: &NodeLoad,
        in_the_way: &[&Other],
        is_now: bool,
    ) -> Result<Unreserved, NodeRejection> {
        let (node, flags) = (load.node, load.node.status.flags);
        // A busy node takes jobs until it is idle, and only then reboots or powers down.
        let is_leaving =
            flags.intersects(Flags::REBOOT_REQUESTED | Flags::POWER_DOWN) && node.cpus_alloc == 0;
        if node.state() >= NodeState::Offline || is_leaving || flags.contains(Flags::EXTERNAL) {
            return Err(NodeRejection::OutOfService);
        }
        if is_now && flags.contains(Flags::COMPLETING) {
            return Err(NodeRejection::Completing);
        }
        if self.reservations.is_unexplained(load.position) {
            return Err(NodeRejection::Reserved);
        }
        let unreserved =
            self.reservations.leave(load, in_the_way, self.sharing >= Sharing::Nobody)?;
        // Slurm rules out other users' nodes before it thinks of preempting.
        let users =
            if is_now { &NodeLoad::new(load.cluster, load.position, Departed::None) } else { load };
        if flags.contains(Flags::BLOCKED)
            || !(users.is_empty() || self.suits_users(users))
            || !(load.is_empty() || self.may_join(load))
        {
            return Err(NodeRejection::InUse);
        }
        Ok(unreserved)
    }

    /// Whether the job may share the node with the users of the jobs that stay there.
    fn suits_users(&self, load: &NodeLoad) -> bool {
        let node = load.node;
        let is_own = |job: &Job| self.uid.is_some() && job.uid == self.uid;
        let suits_owner = match node.owner {
            Some(owner) => self.uid == Some(owner),
            None if self.avoids_other_users => {
                load.staying().next().is_some() && load.staying().all(is_own)
            }
            None => true,
        };
        suits_owner && node.mcs_label == self.mcs_label
    }

    /// Whether the job may be on the node together with the jobs that stay there.
    fn may_join(&self, load: &NodeLoad) -> bool {
        (self.sharing < Sharing::Nobody || self.shares_cpus)
            && load.staying().all(|job| self.mixes_with(load.cluster, job))
    }

    /// Slurm keeps jobs that may share CPUs and jobs that may not on different nodes
    /// (`_verify_node_state`).
    fn mixes_with(&self, cluster: &Cluster, job: &Job) -> bool {
        let theirs = cluster.partition_of(job);
        let job_shares = theirs.is_some_and(|theirs| jobs_per_cpu(job.sharing, theirs).is_some());
        let has_several_rows = |theirs: &Partition| {
            theirs.oversubscribe.has_several_rows()
                && self.partition.is_none_or(|ours| ours.name != theirs.name)
        };
        match job.sharing {
            Sharing::NobodyInBlock => false,
            _ if self.shares_cpus => job_shares,
            _ if !job_shares && Behaviour::AsksWhetherJobsShare.holds(cluster.settings()) => true,
            _ => !theirs.is_some_and(has_several_rows),
        }
    }
}

/// The MCS label that a job gives its nodes, if it keeps other labels off them.
fn mcs_label(
    cluster: &Cluster,
    submitter: &Submitter,
    membership: &Membership,
    request: &Request,
) -> Option<Text> {
    let mcs = &cluster.settings().mcs;
    let is_demanded = request.sharing == Sharing::SameLabel;
    let selects =
        mcs.parameters.contains("select") || (is_demanded && !mcs.parameters.contains("noselect"));
    let implied = || match mcs.plugin.as_deref()? {
        _ if !is_demanded && !mcs.parameters.contains("enforced") => None,
        "user" => submitter.name.clone(),
        "account" => membership.account.clone(),
        "group" => {
            let own = submitter.groups.as_ref()?;
            mcs.groups.iter().find(|group| own.iter().any(|name| name == group)).map(Text::from)
        }
        _ => None,
    };
    request
        .mcs_label
        .as_deref()
        .map(Text::from)
        .or_else(implied)
        .filter(|_| selects && mcs.plugin.is_some())
}
