//! Whether some choice among a set of nodes holds a whole job, and which choice.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use crate::{
    model::NodeIndex,
    scheduler::{obstacle::Shortfall, request::resolved::ResolvedRequest},
};

/// The most of a job that one node can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    /// Of those that the job wants in all.
    pub gpus: u64,
    pub tasks: u64,
}

/// Nodes, counted by what they offer: thousands of them make only a few different offers.
pub struct OfferTally<'a> {
    job: &'a ResolvedRequest,
    required: BTreeMap<NodeIndex, Offer>,
    optional: BTreeMap<Offer, u64>,
}

impl<'a> OfferTally<'a> {
    pub fn new(
        job: &'a ResolvedRequest,
        offers: impl IntoIterator<Item = (NodeIndex, Offer)>,
    ) -> Self {
        let mut tally = Self { job, required: BTreeMap::new(), optional: BTreeMap::new() };
        offers.into_iter().for_each(|(node, offer)| tally.replace(node, None, Some(offer)));
        tally
    }

    /// As [`Self::new`], but quicker where neighbouring nodes make equal offers.
    pub fn of_runs(job: &'a ResolvedRequest, offers: &[(NodeIndex, Offer)]) -> Self {
        if !job.required.is_empty() {
            return Self::new(job, offers.iter().copied());
        }
        let mut tally = Self::new(job, []);
        for run in offers.chunk_by(|one, next| one.1 == next.1) {
            *tally.optional.entry(run[0].1).or_default() += run.len() as u64;
        }
        tally
    }

    pub fn replace(&mut self, node: NodeIndex, old: Option<Offer>, new: Option<Offer>) {
        if self.job.required.binary_search(&node).is_ok() {
            self.required.remove(&node);
            return self.required.extend(new.map(|offer| (node, offer)));
        }
        if let Some(old) = old {
            *self.optional.entry(old).or_default() -= 1;
        }
        if let Some(new) = new {
            *self.optional.entry(new).or_default() += 1;
        }
    }

    pub fn holds_job(&self) -> bool {
        self.shortfall().is_none()
    }

    pub fn shortfall(&self) -> Option<Shortfall> {
        let job = self.job;
        if let Some(&node) = job.required.iter().find(|node| !self.required.contains_key(node)) {
            return Some(Shortfall::Required { node, rejection: None });
        }
        let required = self.required.len() as u64;
        let nodes = required + self.optional.values().sum::<u64>();
        if nodes < job.min_nodes {
            return Some(Shortfall::Nodes { found: nodes, wanted: job.min_nodes });
        }
        let room = job.max_nodes.saturating_sub(required);
        let by_gpus = self.total(self.optional.iter().rev(), room);
        if by_gpus.gpus < job.total_gpus() {
            return Some(Shortfall::Gpus { found: by_gpus.gpus, wanted: job.total_gpus() });
        }
        if by_gpus.tasks >= job.tasks {
            return None;
        }
        let mut offers: Vec<_> = self.optional.iter().collect();
        offers.sort_by_key(|(offer, _)| Reverse((offer.tasks, offer.gpus)));
        let by_tasks = self.total(offers, room);
        let found = if by_tasks.gpus < job.total_gpus() { by_gpus.tasks } else { by_tasks.tasks };
        (found < job.tasks).then_some(Shortfall::Tasks { found, wanted: job.tasks })
    }

    /// The sum of the required nodes and the first `room` of `others`.
    fn total<'o>(
        &'o self,
        others: impl IntoIterator<Item = (&'o Offer, &'o u64)>,
        mut room: u64,
    ) -> Offer {
        let taken = others.into_iter().map(|(offer, &nodes)| {
            let nodes = nodes.min(room);
            room -= nodes;
            (offer, nodes)
        });
        let required = self.required.values().map(|offer| (offer, 1));
        required.chain(taken).fold(Offer::default(), |sum, (offer, nodes)| Offer {
            gpus: sum.gpus.saturating_add(offer.gpus.saturating_mul(nodes)),
            tasks: sum.tasks.saturating_add(offer.tasks.saturating_mul(nodes)),
        })
    }
}

/// The fewest nodes that hold the job: the required ones, then the largest offers. Among equal
/// offers Slurm takes the lightest node.
pub fn choose<Weight: Ord>(
    job: &ResolvedRequest,
    offers: &[(NodeIndex, Offer)],
    weight: impl Fn(NodeIndex) -> Weight,
) -> Vec<NodeIndex> {
    take_in_order(job, offers, |node, offer| (Reverse(offer), weight(node))).0
}

/// The nodes that the job gets if Slurm comes upon the smallest offers first; `None` if it would
/// run out of nodes.
pub fn choose_smallest(
    job: &ResolvedRequest,
    offers: &[(NodeIndex, Offer)],
) -> Option<Vec<NodeIndex>> {
    let (chosen, is_enough) = take_in_order(job, offers, |_, offer| offer);
    is_enough.then_some(chosen)
}

/// The nodes that the job gets if Slurm comes upon them in the order of `key`.
pub fn choose_by<Key: Ord>(
    job: &ResolvedRequest,
    offers: &[(NodeIndex, Offer)],
    key: impl Fn(NodeIndex) -> Key,
) -> Option<Vec<NodeIndex>> {
    let (chosen, is_enough) = take_in_order(job, offers, |node, offer| (key(node), Reverse(offer)));
    is_enough.then_some(chosen)
}

/// The nodes that the job gets if Slurm begins with `first`, and makes up the rest from `others`.
pub fn choose_from(
    job: &ResolvedRequest,
    first: &[(NodeIndex, Offer)],
    others: &[(NodeIndex, Offer)],
) -> Option<Vec<NodeIndex>> {
    let preferred: BTreeSet<NodeIndex> = first.iter().map(|&(node, _)| node).collect();
    let others = others.iter().filter(|(node, _)| !preferred.contains(node));
    let offers = Vec::from_iter(first.iter().chain(others).copied());
    choose_by(job, &offers, |node| !preferred.contains(&node))
}

/// Also tells whether they hold the job.
fn take_in_order<Key: Ord>(
    job: &ResolvedRequest,
    offers: &[(NodeIndex, Offer)],
    key: impl Fn(NodeIndex, Offer) -> Key,
) -> (Vec<NodeIndex>, bool) {
    let is_optional = |node| job.required.binary_search(&node).is_err();
    let mut offers = offers.to_vec();
    offers.sort_by_key(|&(node, offer)| (is_optional(node), key(node, offer)));
    let mut tally = OfferTally::new(job, []);
    let mut chosen = Vec::new();
    for (node, offer) in offers {
        if tally.holds_job() || chosen.len() as u64 == job.max_nodes {
            break;
        }
        tally.replace(node, None, Some(offer));
        chosen.push(node);
    }
    (chosen, tally.holds_job())
}
