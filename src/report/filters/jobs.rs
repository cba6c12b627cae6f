//! Which jobs a view is about.

use super::{HostSet, PartitionFilter, typos};
use crate::{
    model::{Cluster, Job, JobScope, JobState, Needs, Text, gpu::UNTYPED},
    report::wording::missing::why_jobs_are_unknown,
    totals::{holders::gpus_by_type, subset::is_among},
};

/// A job must pass every part that is set.
#[derive(Default)]
pub struct JobFilter {
    pub ids: Vec<String>,
    pub users: Vec<User>,
    pub accounts: Vec<String>,
    pub qos: Vec<String>,
    pub gpu_types: Vec<String>,
    pub partitions: PartitionFilter,
    pub hosts: Option<HostSet>,
    pub states: Vec<JobStateTest>,
}

pub struct User {
    pub name: String,
    pub uid: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum JobStateTest {
    Among(&'static [JobState]),
    /// One of Slurm's own states, which are finer.
    Slurm(&'static str),
}

impl JobFilter {
    /// `scope` is the jobs to ask for, unless one user's are enough.
    pub fn needs(&self, scope: JobScope) -> Needs {
        // Like `squeue -j`, an id finds its job in a hidden partition too.
        let scope = if self.ids.is_empty() { scope } else { JobScope::Everywhere };
        Needs {
            jobs: Some(self.only_uid().map_or(scope, JobScope::User)),
            only_job: self.only_number(),
            partitions: self.partitions.is_set(),
            ..Needs::default()
        }
    }

    /// The number in the one id, unless another part needs all the jobs to notice a mistyped name.
    fn only_number(&self) -> Option<u32> {
        let lists = [&self.accounts, &self.qos, &self.gpu_types, &self.partitions.0];
        let [id] = self.ids.as_slice() else { return None };
        let is_alone = self.users.is_empty() && lists.iter().all(|list| list.is_empty());
        id.split(['_', '+']).next().filter(|_| is_alone)?.parse().ok()
    }

    pub fn admits(&self, job: &Job) -> bool {
        let owns =
            |user: &User| *job.user == *user.name || (user.uid.is_some() && user.uid == job.uid);
        let passes = |test: &JobStateTest| match *test {
            JobStateTest::Among(states) => states.contains(&job.state),
            JobStateTest::Slurm(state) => *job.slurm_state == *state,
        };
        let has_state = match self.states.as_slice() {
            [] => job.state != JobState::Finished || !self.ids.is_empty(),
            tests => tests.iter().any(passes),
        };
        let has_gpu_type =
            || gpus_by_type(job).iter().flatten().any(|(kind, _)| is_among(kind, &self.gpu_types));
        has_state
            && (self.ids.is_empty() || self.ids.iter().any(|id| job.has_id(id)))
            && (self.users.is_empty() || self.users.iter().any(owns))
            && is_among(job.account.as_deref().unwrap_or_default(), &self.accounts)
            && is_among(job.qos.as_deref().unwrap_or_default(), &self.qos)
            && (self.gpu_types.is_empty() || has_gpu_type())
            && self.partitions.admits_any(&job.partitions)
            && self.hosts.as_ref().is_none_or(|hosts| hosts.meets(&job.nodes))
    }

    /// Whether the cluster shows every job that could pass.
    pub fn sees_all(&self, cluster: &Cluster) -> bool {
        cluster.all_jobs().is_some() || cluster.is_author(self.only_uid())
    }

    /// Why jobs that the user expects may be missing.
    pub fn warnings(&self, cluster: &Cluster) -> Vec<String> {
        if !self.sees_all(cluster) {
            return vec![why_jobs_are_unknown(cluster).to_owned()];
        }
        let jobs = || cluster.jobs.iter();
        let gpu_types = || jobs().filter_map(gpus_by_type).flatten().map(|(kind, _)| kind);
        let mut warnings = Vec::from_iter(self.ids.iter().filter_map(|id| typos::job(id, cluster)));
        warnings.extend(typos::among("no job has the GPU type", &self.gpu_types, gpu_types));
        warnings.extend(typos::among("no job has the account", &self.accounts, || {
            jobs().filter_map(|job| job.account.clone())
        }));
        warnings.extend(typos::among("no job has the QOS", &self.qos, || {
            jobs().filter_map(|job| job.qos.clone())
        }));
        // Only `scontrol -d` prints the types that a job was given.
        let lacks_type = |job: &Job| {
            let is_untyped =
                |gpus: Vec<(Text, u64)>| gpus.iter().any(|(kind, _)| **kind == *UNTYPED);
            job.state.holds_nodes() && gpus_by_type(job).is_none_or(is_untyped)
        };
        if !is_among(UNTYPED, &self.gpu_types) && jobs().any(lacks_type) {
            warnings.push("jobs whose record names no type for their GPUs are left out".to_owned());
        }
        warnings
    }

    fn only_uid(&self) -> Option<u32> {
        match self.users.as_slice() {
            [user] => user.uid,
            _ => None,
        }
    }
}
