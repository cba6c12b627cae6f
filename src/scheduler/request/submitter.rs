//! Whose job it is.

use crate::model::{Cluster, Job, Text};

/// A part is `None` where the input does not tell it.
#[derive(Clone, Debug, Default)]
pub struct Submitter {
    pub name: Option<Text>,
    pub uid: Option<u32>,
    pub groups: Option<Vec<String>>,
}

impl Submitter {
    /// Whoever is asking. Saved text with the accounts of a single user is taken to be that user's.
    pub fn viewer(cluster: &Cluster) -> Self {
        if let Some(viewer) = &cluster.viewer {
            let name = viewer.name.as_deref().map(Text::from);
            return Self {
                name,
                uid: Some(viewer.uid),
                groups: known_groups(cluster, Some(viewer.uid)),
            };
        }
        match cluster.accounting.loaded().map(|accounting| accounting.users.as_slice()) {
            Some([only]) => Self { name: Some(only.name.clone()), uid: only.uid, groups: None },
            _ => Self::default(),
        }
    }

    pub fn named(cluster: &Cluster, name: &str) -> Self {
        let viewer = Self::viewer(cluster);
        if viewer.name.as_deref() == Some(name) {
            return viewer;
        }
        let recorded = cluster.accounting.loaded().and_then(|accounting| accounting.user(name));
        let of_a_job = || cluster.jobs.iter().find(|job| *job.user == *name)?.uid;
        let uid =
            recorded.and_then(|user| user.uid).or_else(of_a_job).or((name == "root").then_some(0));
        Self { name: Some(name.into()), uid, groups: known_groups(cluster, uid) }
    }

    pub fn owner_of(cluster: &Cluster, job: &Job) -> Self {
        Self { name: Some(job.user.clone()), uid: job.uid, groups: known_groups(cluster, job.uid) }
    }

    /// Whether it is root or SlurmUser.
    pub fn is_admin(&self, cluster: &Cluster) -> Option<bool> {
        self.uid.map(|uid| uid == 0 || cluster.settings().slurm_user == Some(uid))
    }

    pub fn owns(&self, job: &Job) -> bool {
        self.uid.is_some() && self.uid == job.uid
    }
}

/// Slurm tells nobody's groups, so only those of the viewer and of a snapshot's author are known.
fn known_groups(cluster: &Cluster, uid: Option<u32>) -> Option<Vec<String>> {
    let mut known = cluster.viewer.iter().chain(cluster.author());
    let user = known.find(|user| Some(user.uid) == uid && !user.groups.is_empty())?;
    Some(user.groups.clone())
}
