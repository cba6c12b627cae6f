//! Whether some choice among a set of nodes holds a whole job.

use std::{cmp::Reverse, collections::BTreeMap};

use super::shape::Shape;

/// The most of a job that one node can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    pub gpus: u64,
    pub tasks: u64,
}

/// Nodes, counted by what they offer: thousands of them make only a few different offers.
pub struct Pool<'a> {
    shape: &'a Shape<'a>,
    required: BTreeMap<Offer, u64>,
    optional: BTreeMap<Offer, u64>,
}

/// What a pool cannot supply, with as much of it as it can.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    Required,
    Nodes(u64),
    Gpus(u64),
    Tasks(u64),
}

impl<'a> Pool<'a> {
    pub fn new(shape: &'a Shape, offers: impl IntoIterator<Item = (usize, Offer)>) -> Self {
        let mut pool = Self { shape, required: BTreeMap::new(), optional: BTreeMap::new() };
        offers.into_iter().for_each(|(node, offer)| *pool.count(node, offer) += 1);
        pool
    }

    pub fn replace(&mut self, node: usize, old: Option<Offer>, new: Option<Offer>) {
        if let Some(old) = old {
            *self.count(node, old) -= 1;
        }
        if let Some(new) = new {
            *self.count(node, new) += 1;
        }
    }

    pub fn shortfall(&self) -> Option<Shortfall> {
        let shape = self.shape;
        let required: u64 = self.required.values().sum();
        let nodes = required + self.optional.values().sum::<u64>();
        if required < shape.required.len() as u64 {
            return Some(Shortfall::Required);
        }
        if nodes < shape.min_nodes {
            return Some(Shortfall::Nodes(nodes));
        }
        let room = shape.max_nodes.saturating_sub(required);
        let by_gpus = self.total(self.optional.iter().rev(), room);
        if by_gpus.gpus < shape.gpus {
            return Some(Shortfall::Gpus(by_gpus.gpus));
        }
        if by_gpus.tasks >= shape.tasks {
            return None;
        }
        let mut offers: Vec<_> = self.optional.iter().collect();
        offers.sort_by_key(|(offer, _)| Reverse((offer.tasks, offer.gpus)));
        match self.total(offers, room) {
            by_tasks if by_tasks.gpus < shape.gpus => Some(Shortfall::Tasks(by_gpus.tasks)),
            by_tasks => (by_tasks.tasks < shape.tasks).then_some(Shortfall::Tasks(by_tasks.tasks)),
        }
    }

    pub fn holds_job(&self) -> bool {
        self.shortfall().is_none()
    }

    fn count(&mut self, node: usize, offer: Offer) -> &mut u64 {
        let is_required = self.shape.required.binary_search(&node).is_ok();
        let counts = if is_required { &mut self.required } else { &mut self.optional };
        counts.entry(offer).or_default()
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
        let required = self.required.iter().map(|(offer, &nodes)| (offer, nodes));
        required.chain(taken).fold(Offer::default(), |sum, (offer, nodes)| Offer {
            gpus: sum.gpus.saturating_add(offer.gpus.saturating_mul(nodes)),
            tasks: sum.tasks.saturating_add(offer.tasks.saturating_mul(nodes)),
        })
    }
}
