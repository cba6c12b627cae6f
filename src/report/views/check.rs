//! `cinfo check`: whether too many nodes are out of service, for Nagios and Icinga.

use crate::{
    error::{Error, Result},
    model::{Cluster, Needs, Node, NodeState, Origin, PartitionState, hostlist},
    report::{clusters, filters::NodeFilter, wording::missing::require},
    totals::nodes::NodeTotals,
};

/// A list in the summary that is longer than this is left out, as NRPE carries only 1 KB.
const MAX_LIST_BYTES: usize = 240;

pub struct Check {
    pub filter: NodeFilter,
    pub warning: Option<Threshold>,
    pub critical: Option<Threshold>,
}

/// The most nodes that may be out of service.
#[derive(Clone, Copy)]
pub enum Threshold {
    Nodes(u64),
    /// In hundredths of a percent of the nodes that are checked.
    Share(u64),
}

/// In the order of their exit codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Ok,
    Warning,
    Critical,
    Unknown,
}

pub struct Health {
    pub severity: Severity,
    pub summary: String,
    pub readings: Vec<Reading>,
}

/// A count from 0 to `max`, to be graphed.
pub struct Reading {
    pub name: String,
    pub value: u64,
    pub warning: Option<u64>,
    pub critical: Option<u64>,
    pub max: u64,
}

impl Threshold {
    fn nodes(self, total: u64) -> u64 {
        match self {
            Self::Nodes(nodes) => nodes,
            Self::Share(share) => total * share / 10_000,
        }
    }
}

impl Health {
    pub fn unknown(cause: &str) -> Self {
        Self { severity: Severity::Unknown, summary: cause.to_owned(), readings: Vec::new() }
    }

    /// A controller that does not answer is the worst thing that this check can find.
    pub fn unread(error: &Error) -> Self {
        let severity = if error.is_no_answer() { Severity::Critical } else { Severity::Unknown };
        Self { severity, ..Self::unknown(&error.to_string()) }
    }

    pub fn make_critical(&mut self, cause: &str) {
        (self.severity, self.summary) = (Severity::Critical, format!("{cause}; {}", self.summary));
    }
}

impl Reading {
    fn new(name: impl Into<String>, value: u64, max: u64) -> Self {
        Self { name: name.into(), value, warning: None, critical: None, max }
    }

    fn severity(&self) -> Severity {
        let passes = |threshold: Option<u64>| threshold.is_some_and(|most| self.value > most);
        match (passes(self.critical), passes(self.warning)) {
            (true, _) => Severity::Critical,
            (false, true) => Severity::Warning,
            (false, false) => Severity::Ok,
        }
    }
}

impl Check {
    pub fn needs(&self) -> Needs {
        Needs { nodes: true, partitions: true, ..Needs::default() }
    }

    pub fn health(&self, cluster: &Cluster) -> Result<Health> {
        require(&cluster.nodes, "node")?;
        let subset = self.filter.select(cluster)?;
        if subset.nodes.is_empty() {
            // Other plugins take -w for the warning threshold.
            let hint = self.filter.hosts.as_ref().map_or("", |_| "; -w is short for --nodelist");
            return Err(Error::NoMatch(format!("there is no node to check{hint}")));
        }
        let all = NodeTotals::of(&subset.nodes, &subset, subset.partitions);
        let total = all.names.len() as u64;
        let out = subset.nodes.iter().filter(|node| node.state().is_out_of_service());
        let (powering_down, out): (Vec<&Node>, Vec<&Node>) =
            out.partition(|node| node.status.is_only_powering_down());

        let mut findings = vec![describe_nodes(&out, total)];
        if !powering_down.is_empty() {
            findings.push(format!("{} powering down", powering_down.len()));
        }
        let mut readings = vec![Reading {
            warning: self.warning.map(|threshold| threshold.nodes(total)),
            critical: self.critical.map(|threshold| threshold.nodes(total)),
            ..Reading::new("out_of_service", out.len() as u64, total)
        }];
        readings.extend(
            NodeState::ALL.map(|state| {
                Reading::new(state.label().to_lowercase(), all.in_state(state), total)
            }),
        );

        if cluster.partitions.is_loaded() {
            let partitions = self.filter.partition_totals(&subset);
            let records = || partitions.iter().filter_map(|totals| totals.record.as_ref());
            let closed = records().filter(|record| record.state != PartitionState::Up);
            let closed: Vec<String> = closed
                .map(|record| format!("{} ({})", record.name, record.state.label().to_lowercase()))
                .collect();
            findings.extend((!closed.is_empty()).then(|| {
                let count = format!("{} of {} partitions not up", closed.len(), records().count());
                with_list(count, &closed.join(", "))
            }));
            readings.push(Reading {
                warning: Some(0),
                ..Reading::new("partitions_not_up", closed.len() as u64, records().count() as u64)
            });
        } else {
            findings.push("the states of the partitions are unknown".to_owned());
        }

        if cluster.origin == Origin::Snapshot {
            findings.push(format!("from a snapshot taken {} ago", clusters::age(cluster)));
        }

        let severity = readings.iter().map(Reading::severity).max().unwrap_or(Severity::Ok);
        Ok(Health { severity, summary: findings.join("; "), readings })
    }
}

/// Such as "3 of 40 nodes out of service (1 down, 2 offline): c[09-10,14]".
fn describe_nodes(out: &[&Node], total: u64) -> String {
    let count = format!("{} of {total} nodes out of service", out.len());
    if out.is_empty() {
        return count;
    }
    let in_state = |state: NodeState| {
        let nodes = out.iter().filter(|node| node.state() == state).count();
        (nodes > 0).then(|| format!("{nodes} {}", state.label().to_lowercase()))
    };
    let states = Vec::from_iter(NodeState::ALL.into_iter().rev().filter_map(in_state));
    let names = hostlist::compress(out.iter().map(|node| &*node.name));
    with_list(format!("{count} ({})", states.join(", ")), &names)
}

fn with_list(finding: String, list: &str) -> String {
    if list.len() > MAX_LIST_BYTES { finding } else { format!("{finding}: {list}") }
}
