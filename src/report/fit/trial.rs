//! One job, tried on the nodes of one partition: empty, as they are, and as they will be.

use std::time::Duration;

use jiff::Timestamp;

use super::{
    pool::{Offer, Pool, Shortfall},
    request::Request,
    room::Lack,
    shape::Shape,
    site::{Claim, Holder, Site},
};
use crate::model::{Flags, Node, Partition, time::Limit};

pub struct Trial<'a> {
    pub site: &'a Site<'a>,
    pub request: &'a Request,
    pub partition: &'a Partition,
    pub shape: Shape<'a>,
}

/// Nodes, parted by whether they can take some of the job.
#[derive(Default)]
pub struct Survey {
    pub offers: Vec<(usize, Offer)>,
    pub lacks: Vec<(usize, Lack)>,
    /// `None` if the job fits.
    pub shortfall: Option<Shortfall>,
}

impl Survey {
    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.offers.iter().map(|&(node, _)| node)
    }
}

impl<'a> Trial<'a> {
    /// The error is the limit that rules the job out.
    pub fn new(
        site: &'a Site,
        request: &'a Request,
        partition: &'a Partition,
    ) -> Result<Self, String> {
        Ok(Self { site, request, partition, shape: Shape::new(site, request, partition)? })
    }

    pub fn node(&self, node: usize) -> &'a Node {
        &self.site.cluster.nodes.as_slice()[node]
    }

    /// The partition with no jobs and every node up.
    pub fn at_best(&self) -> Survey {
        let members = self.site.members(&self.partition.name);
        self.survey(members.iter().copied(), |node| self.offer_at_best(node))
    }

    /// Those of `among` that could take some of the job now, and keep it for `time`.
    pub fn now(&self, among: &Survey, time: Limit) -> Survey {
        self.survey(among.nodes(), |node| self.offer_at(node, self.site.cluster.now, time))
    }

    /// Whether the job fits on those of the surveyed nodes that `is_kept`.
    pub fn fits_on(&self, survey: &Survey, is_kept: impl Fn(usize) -> bool) -> bool {
        Pool::new(&self.shape, survey.offers.iter().copied().filter(|&(node, _)| is_kept(node)))
            .holds_job()
    }

    /// Tells the nodes that Slurm may give a job which `fits`: others only if its own are too few.
    pub fn may_get(&self, fits: &Survey) -> impl Fn(usize) -> bool {
        let is_required = |node| self.shape.required.binary_search(&node).is_ok();
        let needs_others = !self.fits_on(fits, is_required);
        move |node| needs_others || is_required(node)
    }

    /// The longest that a job which `fits` now could ask for, and whose claim ends that time.
    pub fn longest(&self, fits: &Survey) -> (Limit, Option<Holder<'a>>) {
        let now = self.site.cluster.now;
        let ahead = |claim: &&Claim| !claim.is_own() && claim.start > now;
        let claims = fits.nodes().flat_map(|node| self.site.claims(node)).filter(ahead);
        let mut bounds: Vec<_> =
            claims.map(|claim| (Limit::between(now, claim.start), Some(claim.holder))).collect();

        let own = self.site.reservation.filter(|own| !own.is_flexible);
        let own = own.map(|own| (Limit::between(now, own.end), Some(Holder::OwnReservation)));
        let limit = (self.partition.max_time, None);
        let last = own.filter(|own| own.0 < limit.0).unwrap_or(limit);
        bounds.retain(|bound| bound.0 < last.0);
        bounds.sort_by_key(|bound| bound.0);
        bounds.dedup_by_key(|bound| bound.0);
        bounds.push(last);

        // Nothing changes between two bounds, so the answer is one of them.
        let passed = bounds.partition_point(|&(time, _)| self.now(fits, time).shortfall.is_none());
        bounds[passed.saturating_sub(1)]
    }

    /// When jobs' limits and the ends of claims first leave enough of the `capable` nodes.
    pub fn earliest_start(&self, capable: &Survey) -> Option<Timestamp> {
        let (now, time) = (self.site.cluster.now, self.shape.time);
        let mut changes = Vec::new();
        for (slot, node) in capable.nodes().enumerate() {
            let ahead =
                self.changes(node).filter(|&moment| now < moment && moment < Timestamp::MAX);
            changes.extend(ahead.map(|moment| (moment, slot, node)));
        }
        changes.sort_unstable();

        let mut offers: Vec<_> =
            capable.nodes().map(|node| self.offer_at(node, now, time).ok()).collect();
        let current =
            capable.nodes().zip(&offers).filter_map(|(node, &offer)| Some((node, offer?)));
        let mut pool = Pool::new(&self.shape, current);
        changes.chunk_by(|a, b| a.0 == b.0).find_map(|together| {
            let mut has_grown = false;
            for &(moment, slot, node) in together {
                let new = self.offer_at(node, moment, time).ok();
                let old = std::mem::replace(&mut offers[slot], new);
                pool.replace(node, old, new);
                has_grown |= new.is_some() && new != old;
            }
            (has_grown && pool.holds_job()).then_some(together[0].0)
        })
    }

    /// The moments at which the node's offer may change.
    fn changes(&self, node: usize) -> impl Iterator<Item = Timestamp> {
        // A job runs into a claim if it starts less than its own length before it.
        let reach = match self.shape.time {
            Limit::Seconds(seconds) => Duration::from_secs(seconds.saturating_sub(1)),
            Limit::Unlimited => Duration::MAX,
        };
        let edges = move |claim: &Claim| {
            [claim.start.checked_sub(reach).unwrap_or(Timestamp::MIN), claim.end]
        };
        let is_completing = self.node(node).status.flags.contains(Flags::COMPLETING);
        (self.site.claims(node).iter().flat_map(edges))
            .chain(self.site.tenants(node).iter().map(|tenant| tenant.leaves))
            .chain(self.site.reservation.into_iter().flat_map(|own| [own.start, own.end]))
            .chain(is_completing.then(|| self.site.soon()))
    }

    fn survey(
        &self,
        nodes: impl Iterator<Item = usize>,
        offer: impl Fn(usize) -> Result<Offer, Lack>,
    ) -> Survey {
        let mut survey = Survey::default();
        for node in nodes {
            match offer(node) {
                Ok(offer) => survey.offers.push((node, offer)),
                Err(lack) => survey.lacks.push((node, lack)),
            }
        }
        survey.shortfall = Pool::new(&self.shape, survey.offers.iter().copied()).shortfall();
        survey
    }
}
