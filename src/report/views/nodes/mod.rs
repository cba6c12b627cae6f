//! The default view: the node table, then the summary.

pub mod summary;

use crate::{
    error::Result,
    model::{Cluster, Flags, Needs, Node, NodeState},
    report::{
        Report, View,
        fields::{CLUSTER, layout::Layout},
        filters::NodeFilter,
        wording::{glossary, missing::require},
    },
    totals::states,
};

const POINTER: &str =
    "`cinfo overview` fits this on one screen, and `cinfo -h` shows what else to ask.";

pub struct Nodes {
    pub filter: NodeFilter,
    pub layout: Layout<Node>,
    pub shows_nodes: bool,
    pub shows_summary: bool,
}

impl View for Nodes {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: self.filter.partitions.is_set() || self.layout.needs_partitions(),
            cluster_name: self.layout.uses(CLUSTER),
            only_node: self.filter.only_host(),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.nodes, "node")?;
        let nodes = self.filter.select(cluster)?.nodes;
        let scope = self.filter.partitions.scope(cluster);
        let totals = self.shows_summary.then(|| states::by_state(&nodes));
        let mut report = self.filter.new_report(cluster);
        if self.shows_nodes {
            report.footer.extend(key(&nodes).into_iter().chain([POINTER.to_owned()]));
            report.add_table(self.layout.table(nodes, scope));
        }
        if let Some((states, total)) = totals {
            summary::add(&mut report, states, total, scope);
        }
        Ok(report)
    }
}

fn key(nodes: &[&Node]) -> Option<String> {
    let any = |test: fn(&Node) -> bool| nodes.iter().any(|node| test(node));
    glossary::key([
        (any(|node| node.state() == NodeState::Running), glossary::RUNNING),
        (any(|node| node.state() == NodeState::Busy), glossary::BUSY),
        (any(|node| !node.is_usable()), glossary::UNUSABLE),
        (any(|node| node.status.flags.contains(Flags::PLANNED)), glossary::PLANNED),
    ])
}
