//! Whom a snapshot answers, when the user who reads it is not the one who took it.

use super::whole::Snapshot;
use crate::{
    model::{AccessList, Cluster, Needs, Partition, Viewer, WhoseRules},
    process::printable::excerpt,
    source::users,
};

impl Snapshot {
    /// Makes whoever runs cinfo the viewer, if they are a user of the snapshot's cluster. If not,
    /// its author stays the viewer, and a view whose answer is personal says so.
    pub fn address_to_reader(&mut self, needs: &Needs) {
        let Some(author) = self.cluster.viewer.clone() else { return };
        let mut reader = users::viewer(true);
        if reader.name.is_some() && reader.name == author.name {
            return;
        }
        // A host that has the author under the same id is taken to share the cluster's users.
        if author.name.is_some() && users::name_of(author.uid) == author.name {
            let unlisted = self.cluster.partitions.iter().filter(|it| !is_listed(it, &reader));
            self.unlisted_partitions = unlisted.map(|it| it.name.clone()).collect();
        } else if let Some(uid) = uid_of_namesake(&self.cluster, &reader) {
            (reader.uid, reader.groups) = (uid, Vec::new());
        } else {
            self.cluster.warnings.extend(is_personal(needs).then(|| {
                let name = author.name.as_deref().map_or(author.uid.to_string(), excerpt);
                format!(
                    "this is the answer for {name}, who took the snapshot; it does not know you"
                )
            }));
            return;
        }
        self.cluster.viewer = Some(Viewer { author: Some(Box::new(author)), ..reader });
    }
}

/// Whether the controller would list it to `reader` without `--all` (`_build_visible_parts`).
fn is_listed(partition: &Partition, reader: &Viewer) -> bool {
    let is_member = partition.groups == AccessList::Everyone
        || reader.groups.iter().any(|group| partition.groups.admits(group));
    reader.uid == 0 || (is_member && !partition.is_hidden)
}

/// The id that the cluster has for a user of the reader's name. Every machine has a root of its own.
fn uid_of_namesake(cluster: &Cluster, reader: &Viewer) -> Option<u32> {
    let name = reader.name.as_deref().filter(|_| reader.uid != 0)?;
    let recorded = cluster.accounting.loaded().and_then(|accounting| accounting.user(name)?.uid);
    recorded.or_else(|| cluster.jobs.iter().find(|job| *job.user == *name)?.uid)
}

fn is_personal(needs: &Needs) -> bool {
    match &needs.rules {
        Some(WhoseRules::Viewer) => true,
        Some(WhoseRules::JobOwners(ids)) => ids.is_empty(),
        _ => false,
    }
}
