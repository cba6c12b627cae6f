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
            let groups = name.is_some().then(|| viewer.groups.clone());
            return Self { name, uid: Some(viewer.uid), groups };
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
        let uid = recorded.and_then(|user| user.uid).or_else(of_a_job);
        Self { name: Some(name.into()), uid, groups: None }
    }

    pub fn owner_of(cluster: &Cluster, job: &Job) -> Self {
        let viewer = cluster.viewer.as_ref().filter(|viewer| job.uid == Some(viewer.uid));
        let groups = viewer.map(|viewer| viewer.groups.clone());
        Self { name: Some(job.user.clone()), uid: job.uid, groups }
    }

    /// Whether it is root or SlurmUser.
    pub fn is_admin(&self, cluster: &Cluster) -> Option<bool> {
        self.uid.map(|uid| uid == 0 || cluster.settings().slurm_user == Some(uid))
    }

    pub fn owns(&self, job: &Job) -> bool {
        self.uid.is_some() && self.uid == job.uid
    }
}
