//! `cinfo node`: every field of some nodes, and their jobs.

use foldhash::HashMap;

use super::{
    Report, Section, View,
    field::{Row, Scope},
    filter::HostSet,
    layout::{Format, Layout},
    value::Value,
};
use crate::{
    error::{Error, Result},
    model::{Cluster, Job, JobScope, Needs, Node, hostlist},
};

const JOB_COLUMNS: [&str; 8] = ["id", "user", "state", "when", "cpus", "memory", "gpus", "name"];

pub struct NodeDetail {
    pub hosts: HostSet,
    pub layout: Layout<Node>,
}

impl NodeDetail {
    fn lists_jobs(&self) -> bool {
        matches!(self.layout.format, Format::Table | Format::Json)
    }

    fn add_cards<'a>(
        &self,
        report: &mut Report<'a>,
        nodes: &[&'a Node],
        jobs: &[&'a Job],
        scope: Scope<'a>,
    ) {
        let mut jobs_on: HashMap<&str, Vec<&Job>> =
            nodes.iter().map(|node| (&*node.name, Vec::new())).collect();
        for &job in jobs {
            job.nodes
                .for_each(|name| jobs_on.get_mut(name).into_iter().for_each(|jobs| jobs.push(job)));
        }
        let job_layout = Layout::<Job>::of_fields(Format::Table, &JOB_COLUMNS);
        for node in self.layout.order(nodes, scope).into_iter().map(|row| nodes[row]) {
            report.add(Section::Card(self.layout.table(vec![node], scope)));
            let jobs = jobs_on.remove(&*node.name).unwrap_or_default();
            if !jobs.is_empty() {
                report.add(Section::Heading(format!(
                    "Jobs on {}, with their totals over all nodes",
                    node.name
                )));
                report.add(Section::Rows(Job::KEY, job_layout.table(jobs, scope)));
            } else if scope.cluster.all_jobs().is_some() {
                report.add(Section::Note(format!("No jobs on {}.", node.name)));
            } else {
                report.add(Section::Note(format!("Jobs on {}: unknown.", node.name)));
            }
        }
    }
}

impl View for NodeDetail {
    fn needs(&self) -> Needs {
        let jobs = self.lists_jobs().then_some(JobScope::Everywhere);
        Needs { nodes: true, partitions: true, jobs, ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let nodes: Vec<&Node> =
            cluster.nodes.iter().filter(|node| self.hosts.contains(&node.name)).collect();
        let missing = self.hosts.missing_from(&nodes);
        if !missing.is_empty() {
            let missing = hostlist::compress(missing.iter().map(String::as_str));
            let advice = "`cinfo --names` lists the nodes; those of hidden partitions need --all.";
            return Err(Error::unknown("node", &missing, [], advice));
        }

        let scope = Scope { cluster, partitions: &[] };
        let mut report = Report::default();
        if self.lists_jobs() {
            report.all_jobs(cluster, "the nodes' jobs are");
        }
        let is_here = |job: &&Job| job.state.holds_nodes() && self.hosts.meets(&job.nodes);
        let jobs: Vec<&Job> = cluster.jobs.iter().filter(is_here).collect();
        if self.layout.format == Format::Table {
            self.add_cards(&mut report, &nodes, &jobs, scope);
        } else {
            report.add(self.layout.section(nodes, scope));
            report.add(match cluster.all_jobs() {
                Some(_) => {
                    Section::Rows(Job::KEY, Layout::<Job>::new(Format::Json).table(jobs, scope))
                }
                None => Section::Key(Job::KEY, Value::Unknown),
            });
        }
        Ok(report)
    }
}
