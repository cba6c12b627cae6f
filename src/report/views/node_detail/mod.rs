//! `cinfo node`: every field of some nodes, and their jobs.

mod card;

use foldhash::HashMap;

use super::overlaps;
use crate::{
    error::{Error, Result},
    model::{Cluster, Job, Needs, Node, hostlist},
    report::{
        Report, View,
        fields::{Row, Scope, layout::Layout, table::Table, value::Value},
        filters::HostSet,
        page::Block,
        wording::missing::jobs_warning,
    },
};

const JOB_COLUMNS: [&str; 8] = ["id", "user", "state", "when", "cpus", "memory", "gpus", "name"];

pub struct NodeDetail {
    pub hosts: HostSet,
    pub layout: Layout<Node>,
    pub lists_jobs: bool,
}

/// `nodes` are the rows of `table`, in its order.
fn show_cards<'a>(
    report: &mut Report<'a>,
    table: &Table<'a>,
    nodes: &[&'a Node],
    jobs: &[&'a Job],
    is_grouped: bool,
    scope: Scope<'a>,
) {
    let mut jobs_on: HashMap<&str, Vec<&Job>> =
        nodes.iter().map(|node| (&*node.name, Vec::new())).collect();
    for &job in jobs {
        job.nodes
            .for_each(|name| jobs_on.get_mut(name).into_iter().for_each(|jobs| jobs.push(job)));
    }
    let job_layout = Layout::<Job>::of_fields(&JOB_COLUMNS);
    for (row, node) in nodes.iter().enumerate() {
        let name = &node.name;
        let groups = if is_grouped { card::groups(node, scope) } else { Vec::new() };
        report.show(Block::Card { table: table.clone(), row, groups });
        let jobs = jobs_on.remove(&**name).unwrap_or_default();
        if !jobs.is_empty() {
            report
                .show(Block::Heading(format!("Jobs on {name}, with their totals over all nodes")));
            report.show(Block::Table(job_layout.table(jobs, scope)));
        } else if scope.cluster.all_jobs().is_some() || scope.cluster.shows_empty(node) {
            report.note(format!("No jobs on {name}."));
        } else {
            report.note(format!("Jobs on {name}: unknown."));
        }
    }
}

impl View for NodeDetail {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: true,
            jobs_of_nodes: if self.lists_jobs { self.hosts.names() } else { Vec::new() },
            reservations: self.lists_jobs,
            only_node: self.hosts.only(),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let nodes: Vec<&Node> =
            cluster.nodes.iter().filter(|node| self.hosts.contains(&node.name)).collect();
        let missing = self.hosts.missing_from(&nodes);
        if !missing.is_empty() {
            let missing = hostlist::compress(missing.iter().map(String::as_str));
            let advice = "`cinfo --names` lists the nodes; those of hidden partitions need --all.";
            return Err(Error::unknown(
                "node",
                &missing,
                cluster.nodes.iter().map(|node| &*node.name),
                advice,
            ));
        }

        let scope = Scope { cluster, partitions: &[] };
        let mut report = Report::default();
        let are_empty = self.lists_jobs && nodes.iter().all(|node| cluster.shows_empty(node));
        if self.lists_jobs && !are_empty {
            report.warnings.extend(jobs_warning(cluster, "the nodes' jobs are"));
        }
        let is_here = |job: &&Job| job.state.holds_nodes() && self.hosts.meets(&job.nodes);
        let jobs: Vec<&Job> = cluster.jobs.iter().filter(is_here).collect();
        let sorted: Vec<&Node> =
            self.layout.order(&nodes, scope).into_iter().map(|row| nodes[row]).collect();
        let table = self.layout.table(nodes, scope);
        if self.lists_jobs {
            show_cards(
                &mut report,
                &table,
                &sorted,
                &jobs,
                !self.layout.has_chosen_fields(),
                scope,
            );
        }
        report.add_data(table);
        match are_empty || cluster.all_jobs().is_some() {
            true => report.add_data(Layout::<Job>::complete().table(jobs, scope)),
            false => report.add_key(Job::KEY, Value::Unknown),
        }
        if self.lists_jobs {
            overlaps::add(&mut report, scope, |name| !are_empty && self.hosts.contains(name));
        }
        Ok(report)
    }
}
