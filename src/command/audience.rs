//! `metrics` and `html` are read by others, so they name only what Slurm shows an ordinary user,
//! whoever runs them.

use foldhash::HashMap;

use crate::{
    error::{Error, Result},
    model::{AccessList, Cluster, Index, Needs, Partition, Text},
    source::snapshot::leave_out_partitions,
};

/// The controller lists hidden and group-restricted partitions to root, SlurmUser and operators
/// even without `--all` (`pack_all_part`). Those that are `named` stay.
pub fn hide_partitions(cluster: &mut Cluster, named: &[String], needs: &Needs) -> Result<()> {
    refuse_if(
        cluster.settings().private_partitions && cluster.partitions.is_loaded(),
        "partitions",
    )?;
    let sees_every_group = cluster.is_unrestricted();
    let is_hidden = |partition: &&Partition| {
        let is_restricted = sees_every_group && partition.groups != AccessList::Everyone;
        (partition.is_hidden || is_restricted)
            && !named.iter().any(|name| **name == *partition.name)
    };
    let hidden = cluster.partitions.iter().filter(is_hidden).map(|it| it.name.clone());
    let hidden = Vec::from_iter(hidden);
    leave_out_partitions(cluster, &hidden, needs);
    cluster.index = Index::default();
    Ok(())
}

/// For a document that is made of the nodes' names.
pub fn refuse_private_nodes(cluster: &Cluster) -> Result<()> {
    refuse_if(cluster.settings().private_nodes, "nodes")
}

fn refuse_if(are_private: bool, records: &str) -> Result<()> {
    let refusal = || format!("{records} are private here (PrivateData); --all publishes them");
    if are_private { Err(Error::Usage(refusal())) } else { Ok(()) }
}

/// Calls private reservations `private-1` and so on. Slurm names one after its first user.
pub fn number_private_reservations(cluster: &mut Cluster) {
    if !cluster.settings().private_reservations {
        return;
    }
    let mut numbers: HashMap<Text, usize> = HashMap::default();
    let mut rename = |name: &mut Text| {
        let next = numbers.len() + 1;
        *name = format!("private-{}", numbers.entry(name.clone()).or_insert(next)).into();
    };
    cluster.reservations.loaded_mut().into_iter().flatten().for_each(|it| rename(&mut it.name));
    let of_nodes = cluster.nodes.loaded_mut().into_iter().flatten().map(|it| &mut it.reservation);
    let of_jobs = cluster.jobs.loaded_mut().into_iter().flatten().map(|it| &mut it.reservation);
    of_nodes.chain(of_jobs).flatten().for_each(rename);
}
