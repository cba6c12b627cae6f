//! `partition_info_msg_t` to [`Partition`]s, through Slurm's own words.

use foldhash::HashMap;
use slurm_sys::Slurm;

use super::request::{send, show_flags, unreadable};
use crate::{
    error::Result,
    model::{NameList, Partition, Text, hostlist::Hostlist},
    source::scontrol::printed,
};

/// Each node's partitions, by its name. The indexes that Slurm also sends would not do: a
/// reconfiguration between the two replies can renumber the nodes.
pub type Membership = HashMap<Text, NameList>;

/// Each partition with its nodes.
pub fn load(slurm: Slurm, all: bool) -> Result<Vec<(Partition, Hostlist)>> {
    let reply = send("partitions", || slurm.load_partitions(show_flags(slurm, all)))?;
    let parse = |text: Vec<u8>| {
        printed::partition(&String::from_utf8_lossy(&text))
            .map_err(|problem| unreadable("a partition", problem))
    };
    reply.record().partition_array().map(|raw| parse(raw.describe()?)).collect()
}

pub fn membership(partitions: &[(Partition, Hostlist)]) -> Membership {
    let largest = partitions.iter().map(|(_, nodes)| nodes.len()).max().unwrap_or(0);
    let mut membership = Membership::default();
    membership.reserve(largest as usize);
    for (partition, nodes) in partitions {
        // Nodes that are in the same partitions share one list.
        let alone = NameList::from(Some(partition.name.clone()));
        let mut extended: HashMap<NameList, NameList> = HashMap::default();
        nodes.for_each(|name| match membership.get_mut(name) {
            Some(list) => {
                let extend = |list: &NameList| match list.contains(&partition.name) {
                    true => list.clone(),
                    false => list.iter().chain([&*partition.name]).collect(),
                };
                *list = extended.entry(std::mem::take(list)).or_insert_with_key(extend).clone();
            }
            None => _ = membership.insert(name.into(), alone.clone()),
        });
    }
    membership
}

/// The same for one node.
pub fn membership_of(node: &str, partitions: &[(Partition, Hostlist)]) -> Membership {
    let own = partitions.iter().filter(|(_, nodes)| nodes.contains(node));
    Membership::from_iter([(node.into(), own.map(|(partition, _)| &*partition.name).collect())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_in_each_partition_that_names_it_once() {
        let partition = |name: &str, nodes: &str| {
            let text = format!(
                "PartitionName={name} MaxTime=UNLIMITED Nodes={nodes} State=UP TotalCPUs=0 TotalNodes=0"
            );
            printed::partition(&text).unwrap()
        };
        let lists = [("a", "n[01-03]"), ("b", "n[03-04],n03"), ("empty", "(null)"), ("c", "n03")];
        let partitions = lists.map(|(name, nodes)| partition(name, nodes));
        let membership = membership(&partitions);
        for node in ["n01", "n03", "n04", "n3", "n003", "n05", "n", "n01x", "n+1"] {
            let listed = membership.get(node).cloned().unwrap_or_default();
            assert_eq!(membership_of(node, &partitions)[node], listed, "{node}");
        }
        let of = |node: &str| membership.get(node).map(NameList::as_str);
        let found = ["n01", "n03", "n04", "n3"].map(of);
        assert_eq!(found, [Some("a"), Some("a,b,c"), Some("b"), None]);
    }
}
