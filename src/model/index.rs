//! Look-ups, built on first use, and the indexes by which they know nodes and jobs.

use std::{cmp::Reverse, iter, sync::OnceLock};

use foldhash::{HashMap, HashSet};

use super::{Job, JobState, Node, Partition, Reservation, Text, Usage, hostlist::Hostlist};

/// A node's position among its cluster's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeIndex(pub usize);

/// A job's position among its cluster's jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobIndex(pub usize);

#[derive(Debug, Default)]
pub struct Index {
    positions: OnceLock<HashMap<Text, NodeIndex>>,
    partitions: OnceLock<HashMap<Text, usize>>,
    members: OnceLock<HashMap<String, Vec<NodeIndex>>>,
    builds: OnceLock<Vec<usize>>,
    jobs: OnceLock<Vec<Vec<JobIndex>>>,
    shares: OnceLock<HashMap<(u32, NodeIndex), usize>>,
    numbered: OnceLock<Vec<(u32, JobIndex)>>,
    reserved: OnceLock<Vec<Vec<NodeIndex>>>,
    busy_partitions: OnceLock<HashSet<String>>,
    qos: OnceLock<HashMap<String, Vec<Text>>>,
    pub(super) hidden_use: OnceLock<Option<HashMap<u32, Usage>>>,
}

impl Index {
    pub(super) fn position(&self, nodes: &[Node], name: &str) -> Option<NodeIndex> {
        let by_name =
            || nodes.iter().map(|node| node.name.clone()).zip((0..).map(NodeIndex)).collect();
        self.positions.get_or_init(by_name).get(name).copied()
    }

    /// Sorted, and without the names that no node has.
    pub(super) fn positions(&self, nodes: &[Node], list: &Hostlist) -> Vec<NodeIndex> {
        let mut positions = Vec::new();
        list.for_each(|name| positions.extend(self.position(nodes, name)));
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    pub(super) fn partition<'a>(
        &self,
        partitions: &'a [Partition],
        name: &str,
    ) -> Option<&'a Partition> {
        let by_name = || partitions.iter().map(|it| it.name.clone()).zip(0..).collect();
        partitions.get(*self.partitions.get_or_init(by_name).get(name)?)
    }

    pub(super) fn members(&self, nodes: &[Node], partition: &str) -> &[NodeIndex] {
        let by_partition = || {
            let mut members: HashMap<&str, Vec<NodeIndex>> = HashMap::default();
            for (position, node) in nodes.iter().enumerate() {
                for name in node.partitions.iter() {
                    members.entry(name).or_default().push(NodeIndex(position));
                }
            }
            members.into_iter().map(|(name, members)| (name.to_owned(), members)).collect()
        };
        self.members.get_or_init(by_partition).get(partition).map_or(&[], Vec::as_slice)
    }

    /// For each node, a number that it shares with the neighbours that are built like it.
    pub(super) fn builds(&self, nodes: &[Node]) -> &[usize] {
        self.builds.get_or_init(|| {
            let runs = nodes.chunk_by(Node::is_built_like).enumerate();
            runs.flat_map(|(number, run)| iter::repeat_n(number, run.len())).collect()
        })
    }

    /// For each node, the jobs that hold some of it.
    pub(super) fn jobs(&self, nodes: &[Node], jobs: &[Job]) -> &[Vec<JobIndex>] {
        self.jobs.get_or_init(|| {
            let mut by_node = vec![Vec::new(); nodes.len()];
            for (job, record) in jobs.iter().enumerate().filter(|(_, job)| job.state.holds_nodes())
            {
                record.nodes.for_each(|name| {
                    if let Some(node) = self.position(nodes, name) {
                        by_node[node.0].push(JobIndex(job));
                    }
                });
            }
            by_node
        })
    }

    /// The job of this number, and the parts of an array or heterogeneous job that has it.
    pub(super) fn numbered(&self, jobs: &[Job], number: u32) -> &[(u32, JobIndex)] {
        let all = self.numbered.get_or_init(|| {
            let numbers = |(index, job): (usize, &Job)| {
                [job.number, job.place_in_order().0].map(|number| (number, JobIndex(index)))
            };
            let mut all = Vec::from_iter(jobs.iter().enumerate().flat_map(numbers));
            all.sort_unstable();
            all.dedup();
            all
        });
        &all[all.partition_point(|it| it.0 < number)..all.partition_point(|it| it.0 <= number)]
    }

    pub(super) fn has_running_job(&self, jobs: &[Job], partition: &str) -> bool {
        let busy = || {
            let running = jobs.iter().filter(|job| job.state == JobState::Running);
            running.filter_map(|job| job.partitions.iter().next()).map(str::to_owned).collect()
        };
        self.busy_partitions.get_or_init(busy).contains(partition)
    }

    /// The QOS that a partition's jobs have, the commonest first.
    pub fn qos_in(&self, jobs: &[Job], partition: &str) -> &[Text] {
        let by_partition = || {
            let mut counts: HashMap<(&str, &Text), usize> = HashMap::default();
            for (job, qos) in jobs.iter().filter_map(|job| Some((job, job.qos.as_ref()?))) {
                job.partitions.iter().for_each(|name| *counts.entry((name, qos)).or_default() += 1);
            }
            let mut counts = Vec::from_iter(counts);
            counts.sort_unstable_by_key(|&(key, count)| (Reverse(count), key));
            let mut lists: HashMap<String, Vec<Text>> = HashMap::default();
            for ((name, qos), _) in counts {
                lists.entry(name.to_owned()).or_default().push(qos.clone());
            }
            lists
        };
        self.qos.get_or_init(by_partition).get(partition).map_or(&[], Vec::as_slice)
    }

    /// By job number and node, the position among the job's `node_shares`, where those are complete.
    pub fn shares(&self, nodes: &[Node], jobs: &[Job]) -> &HashMap<(u32, NodeIndex), usize> {
        self.shares.get_or_init(|| {
            let mut positions = HashMap::default();
            let is_complete = |job: &&Job| {
                job.node_shares.iter().map(|(list, _)| list.len()).fold(0, u64::saturating_add)
                    == job.nodes.len()
            };
            for job in jobs.iter().filter(is_complete) {
                for (position, (list, _)) in job.node_shares.iter().enumerate() {
                    positions.extend(
                        self.positions(nodes, list)
                            .into_iter()
                            .map(|node| ((job.number, node), position)),
                    );
                }
            }
            positions
        })
    }

    /// For each reservation, its nodes.
    pub(super) fn reserved(
        &self,
        nodes: &[Node],
        reservations: &[Reservation],
    ) -> &[Vec<NodeIndex>] {
        let nodes_of = |reservation: &Reservation| self.positions(nodes, &reservation.nodes);
        self.reserved.get_or_init(|| reservations.iter().map(nodes_of).collect())
    }
}
