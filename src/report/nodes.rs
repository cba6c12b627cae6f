//! The default view: the node table, then the summary.

use super::{Report, View, filter::NodeFilter, layout::Layout, summary};
use crate::{
    error::Result,
    model::{Cluster, Needs, Node},
};

pub struct Nodes {
    pub filter: NodeFilter,
    pub layout: Layout<Node>,
    pub shows_nodes: bool,
    pub shows_summary: bool,
}

impl View for Nodes {
    fn needs(&self) -> Needs {
        let partitions = self.filter.partitions.is_set() || self.layout.needs_partitions();
        Needs { nodes: true, partitions, ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let nodes = self.filter.select(cluster)?;
        let scope = self.filter.partitions.scope(cluster);
        let summary =
            self.shows_summary.then(|| summary::section(&nodes, self.layout.format, scope));
        let nodes = self.shows_nodes.then(|| self.layout.section(nodes, scope));
        Ok(Report { sections: nodes.into_iter().chain(summary).collect(), ..Report::default() })
    }
}
