//! The times for which nodes are promised to waiting jobs.

use jiff::Timestamp;

use crate::{
    model::{JobIndex, NodeIndex},
    scheduler::policy::priority::QueueRank,
};

#[derive(Clone, Copy, Debug)]
pub struct Booking {
    pub job: JobIndex,
    pub rank: QueueRank,
    pub start: Timestamp,
    pub end: Timestamp,
    /// What it takes of the node.
    pub amount: Amount,
    pub hold: Hold,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub cpus: u64,
    pub mem_mib: u64,
    pub gpus: u64,
}

/// Backfill keeps whole nodes for a waiting job, however small that is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    /// A plan in backfill's table.
    WholeNode,
    /// Once the job has started, others may join it.
    WholeNodeUntilStart,
    /// The job starts too late for backfill to keep anything for it yet.
    None,
}

/// By node.
#[derive(Default)]
pub struct Bookings(Vec<Vec<Booking>>);

impl Bookings {
    pub fn on(&self, node: NodeIndex) -> &[Booking] {
        self.0.get(node.0).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, node: NodeIndex, booking: Booking) {
        if self.0.len() <= node.0 {
            self.0.resize_with(node.0 + 1, Vec::new);
        }
        self.0[node.0].push(booking);
    }
}

impl Booking {
    /// Whether it keeps the whole node from a job that would `start` then.
    pub fn takes_whole_node(&self, start: Timestamp) -> bool {
        self.hold == Hold::WholeNode
            || (self.hold == Hold::WholeNodeUntilStart && start < self.start)
    }
}

/// The most of each resource that `bookings` take at any one time from `start` on.
pub fn peak(bookings: &[&Booking], start: Timestamp) -> Amount {
    let at = |moment: Timestamp| {
        let running =
            bookings.iter().filter(|booking| (booking.start..booking.end).contains(&moment));
        running.fold(Amount::default(), |sum, booking| {
            sum.combine(booking.amount, u64::saturating_add)
        })
    };
    let moments = bookings.iter().map(|booking| booking.start.max(start));
    moments.map(at).fold(Amount::default(), |most, amount| most.combine(amount, u64::max))
}

impl Amount {
    fn combine(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            cpus: combine(self.cpus, other.cpus),
            mem_mib: combine(self.mem_mib, other.mem_mib),
            gpus: combine(self.gpus, other.gpus),
        }
    }
}
