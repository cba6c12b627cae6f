//! Which partitions each node is in, worked out from the partitions' lists of nodes.
//!
//! Slurm also sends the nodes' positions in each partition, but those cannot be trusted: a
//! reconfiguration between the two replies can renumber the nodes.

use foldhash::HashMap;

use crate::model::{NameList, Partition, Text, hostlist::Hostlist};

/// The names of each node's partitions, by the node's name.
pub type NodePartitions = HashMap<Text, NameList>;

pub fn of(
    partitions: &[(Partition, Hostlist)],
    is_wanted: impl Fn(&str) -> bool,
) -> NodePartitions {
    let mut found = NodePartitions::default();
    found.reserve(partitions.iter().map(|(_, nodes)| nodes.len() as usize).max().unwrap_or(0));
    for (partition, nodes) in partitions {
        // Nodes that are in the same partitions share one list.
        let alone = NameList::from(Some(partition.name.clone()));
        let mut extended: HashMap<NameList, NameList> = HashMap::default();
        nodes.for_each(|name| match found.get_mut(name) {
            Some(list) => {
                let extend = |list: &NameList| match list.contains(&partition.name) {
                    true => list.clone(),
                    false => list.iter().chain([&*partition.name]).collect(),
                };
                *list = extended.entry(std::mem::take(list)).or_insert_with_key(extend).clone();
            }
            None if is_wanted(name) => _ = found.insert(name.into(), alone.clone()),
            None => {}
        });
    }
    found
}

#[cfg(all(test, libslurm))]
mod tests {
    use super::*;
    use crate::source::scontrol::printed;

    #[test]
    fn a_node_is_in_each_partition_that_names_it_once() {
        let partition = |(name, nodes)| {
            let text = format!("PartitionName={name} MaxTime=UNLIMITED Nodes={nodes} State=UP");
            printed::partition(&text).unwrap()
        };
        let lists = [("a", "n[01-03]"), ("b", "n[03-04],n03"), ("empty", "(null)"), ("c", "n03")];
        let found = of(&lists.map(partition), |name| name != "n02");
        let lists =
            ["n01", "n02", "n03", "n04", "n3"].map(|it| found.get(it).map(NameList::as_str));
        assert_eq!(lists, [Some("a"), None, Some("a,b,c"), Some("b"), None]);
    }
}
