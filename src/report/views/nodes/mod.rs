//! The default view: the node table, then the summary.

pub mod summary;

use crate::{
    error::Result,
    model::{Cluster, Needs, Node},
    report::{
        Report, View,
        fields::{CLUSTER, layout::Layout},
        filters::NodeFilter,
        wording::missing::require,
    },
    totals::states,
};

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
            report.advice_if_long = Some("`cinfo overview` shows all these nodes on one screen");
            report.add_table(self.layout.table(nodes, scope));
        }
        if let Some((states, total)) = totals {
            summary::add(&mut report, states, total, scope);
        }
        Ok(report)
    }
}
