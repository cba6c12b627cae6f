//! Backfill's table of plans (`node_space`): whole nodes, in steps of `bf_resolution`.

use std::ops::Range;

use foldhash::HashSet;
use jiff::Timestamp;

use crate::{
    model::{Cluster, NodeIndex, NodeState, Partition, time::Limit},
    scheduler::release_rules::Behaviour,
};

/// Times are in seconds since 1970.
pub struct Table<'a> {
    cluster: &'a Cluster,
    resolution: i64,
    /// The end of `bf_window`.
    end: i64,
    /// Where one slot ends and the next begins.
    edges: HashSet<i64>,
    /// By node, in order.
    plans: Vec<Vec<Range<i64>>>,
    /// By node, the longest job that fits between its plans; `None` for one that is out of service.
    longest_gap: Vec<Option<Limit>>,
}

impl<'a> Table<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let backfill = cluster.settings().backfill;
        let resolution =
            backfill.tuning.unwrap_or_default().resolution_seconds.clamp(1, 3600) as i64;
        let end = backfill.window().after(cluster.now).as_second();
        let in_service = cluster.nodes.iter().map(|node| node.state() < NodeState::Offline);
        let longest_gap: Vec<_> = in_service.map(|is| is.then_some(Limit::Unlimited)).collect();
        Self {
            cluster,
            resolution,
            end: end / resolution * resolution,
            edges: HashSet::default(),
            plans: vec![Vec::new(); longest_gap.len()],
            longest_gap,
        }
    }

    pub fn slots(&self) -> u64 {
        self.edges.len() as u64 + 1
    }

    /// Whether enough nodes are unplanned for that long. If not, backfill passes over the job
    /// without counting it. It does not yet ask whether jobs are running there.
    pub fn has_room(&self, partition: &Partition, nodes: u32, time: Limit) -> bool {
        let members = self.cluster.members(&partition.name).iter();
        let mut unplanned = members.filter(|node| self.longest_gap[node.0] >= Some(time));
        unplanned.nth(nodes.saturating_sub(1) as usize).is_some()
    }

    /// Enters a plan (`_add_reservation`), and returns the time that no other job may overlap.
    pub fn add(&mut self, nodes: &[NodeIndex], run: Range<Timestamp>) -> Range<Timestamp> {
        let step = self.resolution;
        let rounds_up = Behaviour::RoundsPlansUp.holds(self.cluster.settings());
        let start = run.start.as_second() / step * step;
        let end = (run.end.as_second() + if rounds_up { step - 1 } else { 0 }) / step * step;
        let end = end.max(start + step);
        self.edges.extend([start, end].into_iter().filter(|&edge| edge < self.end));
        for node in nodes {
            let plans = &mut self.plans[node.0];
            plans.insert(plans.partition_point(|plan| plan.start < start), start..end);
            self.longest_gap[node.0] = self.longest_gap[node.0].map(|_| self.gap_on(*node));
        }
        // A job that ends at the very second at which a plan begins is in its way too.
        let moment = |second| Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
        moment(start - 1)..moment(end)
    }

    fn gap_on(&self, node: NodeIndex) -> Limit {
        let (mut free_from, mut longest) = (self.cluster.now.as_second(), 0);
        for plan in &self.plans[node.0] {
            longest = longest.max(plan.start - free_from - 1);
            free_from = free_from.max(plan.end);
        }
        // The table knows nothing past its end, so any job fits there.
        if free_from < self.end { Limit::Unlimited } else { Limit::Seconds(longest.unsigned_abs()) }
    }
}
