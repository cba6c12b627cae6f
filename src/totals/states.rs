//! Nodes, CPUs and GPUs in each state.

use foldhash::HashSet;

use crate::model::{Node, NodeState, Text, natural};

#[derive(Clone)]
pub struct StateTotals {
    /// `None` is all states together.
    pub state: Option<NodeState>,
    pub nodes: u64,
    pub cpus: u64,
    /// Every type that any of the nodes has, in natural order.
    pub gpus: Vec<(Text, u64)>,
}

/// The states that occur, in the order of [`NodeState::ALL`], and their total.
pub fn by_state(nodes: &[&Node]) -> (Vec<StateTotals>, StateTotals) {
    let kinds: HashSet<&Text> =
        nodes.iter().flat_map(|node| node.gpus.iter().map(|gpu| &gpu.kind)).collect();
    let gpus = natural::distinct(kinds).into_iter().map(|kind| (kind.clone(), 0)).collect();
    let mut total = StateTotals { state: None, nodes: 0, cpus: 0, gpus };
    let mut states =
        Vec::from(NodeState::ALL.map(|state| StateTotals { state: Some(state), ..total.clone() }));
    for node in nodes {
        states[node.state() as usize].add(node);
        total.add(node);
    }
    states.retain(|totals| totals.nodes > 0);
    (states, total)
}

impl StateTotals {
    fn add(&mut self, node: &Node) {
        self.nodes += 1;
        self.cpus += u64::from(node.cpus_total);
        for gpu in node.gpus.iter() {
            if let Some((_, count)) = self.gpus.iter_mut().find(|(kind, _)| *kind == gpu.kind) {
                *count += u64::from(gpu.total);
            }
        }
    }
}
