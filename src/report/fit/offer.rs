//! What one node offers a job, given its state and who else has a claim on it.

use jiff::Timestamp;

use super::{
    pool::Offer,
    request::{Gres, Sharing},
    room::{Lack, Room, threads_per_core},
    site::{Claim, Holder},
    trial::Trial,
};
use crate::model::{Flags, Job, Node, NodeState, time::Limit};

impl<'a> Trial<'a> {
    /// With the node up, empty and promised to nobody else.
    pub(super) fn offer_at_best(&self, position: usize) -> Result<Offer, Lack> {
        let Self { site, request, shape, .. } = self;
        let node = self.node(position);
        let is_among = |nodes: &[usize]| nodes.binary_search(&position).is_ok();
        if is_among(&site.excluded) || !(shape.allowed.is_empty() || is_among(shape.allowed)) {
            return Err(Lack::Excluded);
        }
        if request
            .constraint
            .as_ref()
            .is_some_and(|wanted| !wanted.matches(&node.available_features))
        {
            return Err(Lack::Features);
        }
        let cpus_allowed = self.cpus_within_reservation(position)?;
        Room { site, node, left: None, cpus_allowed, cpus_capped: self.cpu_cap(node) }
            .offer(request, shape)
    }

    /// To a job that runs for `time` from `start`, and that the node suits at best.
    pub(super) fn offer_at(
        &self,
        position: usize,
        start: Timestamp,
        time: Limit,
    ) -> Result<Offer, Lack> {
        let Self { site, request, partition, shape } = self;
        let (cluster, node) = (site.cluster, self.node(position));
        let is_now = start == cluster.now;
        let is_set_aside = matches!(node.state(), NodeState::Reserved | NodeState::Maintenance);
        let flags = node.status.flags;
        if !(node.is_usable() || is_set_aside)
            || flags.intersects(Flags::REBOOT_REQUESTED | Flags::POWER_DOWN)
        {
            return Err(Lack::OutOfService);
        }
        if is_now && flags.contains(Flags::COMPLETING) {
            return Err(Lack::Completing);
        }
        // The reservation is private, or missing from saved text.
        let explains = |claim: &Claim| {
            !matches!(claim.holder, Holder::Job(_))
                && (claim.start..claim.end).contains(&cluster.now)
        };
        if is_set_aside && !site.claims(position).iter().any(explains) {
            return Err(Lack::Reserved);
        }

        let tenants = if is_now { &[] } else { site.tenants(position) };
        let left = &tenants[..tenants.partition_point(|tenant| tenant.leaves <= start)];
        let staying = || site.jobs(&site.tenants(position)[left.len()..]).collect();
        let room = Room {
            site,
            node,
            left: (left.is_empty() || left.len() < tenants.len()).then_some(left),
            cpus_allowed: self.cpus_unclaimed(position, start, time)?,
            cpus_capped: self.cpus_under_cap(node, staying),
        };
        if flags.contains(Flags::BLOCKED) || !(room.is_empty() || self.may_join(node, staying)) {
            return Err(Lack::InUse);
        }
        let offer = room.offer(request, shape)?;
        // The rule that every view shares knows nothing of who may use a reservation.
        let wants_gpus = request.all_gres().any(Gres::is_gpu);
        if is_now && wants_gpus && !is_set_aside && !cluster.offers_gpus(node, &[&partition.name]) {
            return Err(Lack::Gres);
        }
        Ok(offer)
    }

    /// Whether the job may share the node with the jobs that are `staying` on it.
    fn may_join(&self, node: &Node, staying: impl Fn() -> Vec<&'a Job>) -> bool {
        let cluster = self.site.cluster;
        let is_own =
            |job: &&Job| cluster.viewer.as_ref().is_some_and(|viewer| job.uid == Some(viewer.uid));
        let are_own = |jobs: Vec<&Job>| !jobs.is_empty() && jobs.iter().all(is_own);
        !cluster.is_owned_by_another(node)
            && node.mcs_label.is_none()
            && (self.shape.sharing != Sharing::SameUser
                || node.owner.is_some()
                || are_own(staying()))
    }

    /// The most CPUs that the partition's jobs may have on the node, together.
    fn cpu_cap(&self, node: &Node) -> u64 {
        let on_sockets = |each: u32| each.saturating_mul(node.sockets.unwrap_or(1));
        let caps =
            [self.partition.max_cpus_per_node, self.partition.max_cpus_per_socket.map(on_sockets)];
        caps.into_iter().flatten().min().map_or(u64::MAX, u64::from)
    }

    fn cpus_under_cap(&self, node: &Node, staying: impl Fn() -> Vec<&'a Job>) -> u64 {
        let (cap, in_use) = (self.cpu_cap(node), u64::from(node.cpus_alloc));
        if cap >= node.cpus_effective.into() {
            return u64::MAX;
        }
        if self.site.cluster.all_jobs().is_none() {
            return cap.saturating_sub(in_use);
        }
        // A job's record gives only its total, of which each of its other nodes has at least one.
        let at_most = |job: &Job| {
            let total = job.allocated.as_ref().and_then(|held| held.cpus);
            total.map_or(in_use, |total| total.saturating_sub(job.nodes.len() - 1))
        };
        let fellows =
            staying().into_iter().filter(|job| job.partitions.contains(&self.partition.name));
        cap.saturating_sub(fellows.map(at_most).fold(0, u64::saturating_add).min(in_use))
    }

    /// How many of the node's CPUs the job's own reservation, if any, confines it to.
    fn cpus_within_reservation(&self, position: usize) -> Result<u64, Lack> {
        let node = self.node(position);
        let all = node.cpus_effective.into();
        // One without nodes holds licences, and leaves the job free to run anywhere.
        if self.site.reservation.is_none_or(|own| own.is_flexible || own.nodes.len() == 0) {
            return Ok(all);
        }
        let own = self.site.claims(position).iter().find(|claim| claim.is_own());
        let cores = own.ok_or(Lack::OutsideReservation)?.cores;
        Ok(cores.map_or(all, |cores| all.min(u64::from(cores) * threads_per_core(node))))
    }

    /// How many of the node's CPUs nobody else is promised for `time` from `start`.
    fn cpus_unclaimed(&self, position: usize, start: Timestamp, time: Limit) -> Result<u64, Lack> {
        let (node, own) = (self.node(position), self.site.reservation);
        if own.is_some_and(|own| !own.is_flexible && !own.is_active(start)) {
            return Err(Lack::OutsideReservation);
        }
        let mut cpus = u64::from(node.cpus_effective);
        let claims = self.site.claims(position).iter();
        for claim in
            claims.filter(|claim| start < claim.end && Limit::between(start, claim.start) < time)
        {
            match (claim.holder, claim.cores) {
                (Holder::OwnReservation, _) => {}
                (Holder::Job(_), _) => return Err(Lack::Planned),
                // Maintenance overrides every other reservation.
                _ if own.is_some_and(|own| own.is_maintenance) => {}
                (Holder::Reservation(other), Some(cores))
                    if self.shape.sharing != Sharing::Nobody
                        && !(other.holds_gres && self.request.all_gres().next().is_some()) =>
                {
                    cpus = cpus.saturating_sub(u64::from(cores) * threads_per_core(node));
                }
                (Holder::Reservation(_), _) => return Err(Lack::Reserved),
            }
        }
        Ok(cpus.min(self.cpus_within_reservation(position)?))
    }
}
