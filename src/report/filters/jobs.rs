//! Which jobs a view is about.

use super::{HostSet, PartitionFilter, typos};
use crate::{
    model::{
        Cluster, HistoryQuery, Job, JobScope, JobState, Needs, Outcome, Since, Text, gpu::UNTYPED,
    },
    report::wording::missing::{history_warnings, why_jobs_are_unknown},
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
    pub names: Vec<String>,
    /// Takes in the runs that ended after this.
    pub since: Option<Since>,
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
    Ended(Outcome),
}

impl JobFilter {
    /// `scope` is the jobs to ask for, unless one user's are enough.
    pub fn needs(&self, scope: JobScope) -> Needs {
        // Like `squeue -j`, an id finds its job in a hidden partition too.
        let scope = if self.ids.is_empty() { scope } else { JobScope::Everywhere };
        Needs {
            jobs: Some(self.only_uid().map_or(scope, JobScope::User)),
            only_job: self.only_number(),
            names_jobs: !self.ids.is_empty() || !self.users.is_empty(),
            partitions: self.partitions.is_set(),
            // slurmdbd hides no partition, so the controller must not either.
            all: self.since.is_some(),
            ..Needs::default()
        }
    }

    /// What to ask of slurmdbd: the window, or the jobs that are named.
    pub fn history(&self, with_steps: bool) -> Option<HistoryQuery> {
        (self.since.is_some() || !self.ids.is_empty()).then(|| HistoryQuery {
            since: self.since,
            ids: self.ids.clone(),
            uids: self.users.iter().filter_map(|user| user.uid).collect(),
            accounts: self.accounts.clone(),
            with_steps,
        })
    }

    pub fn lacks_history(&self, cluster: &Cluster) -> bool {
        self.since.is_some() && !cluster.history.is_loaded()
    }

    /// The jobs and runs that pass; `None` if the cluster has neither.
    pub fn select<'a>(&self, cluster: &'a Cluster) -> Option<Vec<&'a Job>> {
        let start = self.since.map(|since| since.start(cluster.now));
        // Whoever gives sacct's text alone means the runs in it.
        let shows_finished = start.is_some()
            || !self.ids.is_empty()
            || !self.states.is_empty()
            || !cluster.jobs.is_loaded();
        let is_current = |job: &&Job| {
            let last_known = job.end_time.or(job.start_time).or(job.submit_time);
            job.state != JobState::Finished
                || (shows_finished && last_known.is_none_or(|time| Some(time) >= start))
        };
        let passing = cluster.runs().filter(is_current).filter(|job| self.admits(job));
        (cluster.jobs.is_loaded() || cluster.history.is_loaded()).then(|| passing.collect())
    }

    /// The number in the one id, unless another part needs all the jobs to notice a mistyped name.
    fn only_number(&self) -> Option<u32> {
        let lists = [&self.accounts, &self.qos, &self.gpu_types, &self.partitions.0];
        let is_alone = self.users.is_empty() && lists.iter().all(|list| list.is_empty());
        Job::only_number(&self.ids).filter(|_| is_alone)
    }

    fn admits(&self, job: &Job) -> bool {
        let owns =
            |user: &User| *job.user == *user.name || (user.uid.is_some() && user.uid == job.uid);
        let passes = |test: &JobStateTest| match *test {
            JobStateTest::Among(states) => states.contains(&job.state),
            JobStateTest::Slurm(state) => *job.slurm_state == *state,
            JobStateTest::Ended(outcome) => job.outcome() == Some(outcome),
        };
        let has_gpu_type =
            || gpus_by_type(job).iter().flatten().any(|(kind, _)| is_among(kind, &self.gpu_types));
        (self.states.is_empty() || self.states.iter().any(passes))
            && (self.names.is_empty() || self.names.iter().any(|name| matches(name, &job.name)))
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
        let has_only_history = cluster.history.is_loaded() && !cluster.jobs.is_loaded();
        cluster.all_jobs().is_some() || has_only_history || cluster.is_author(self.only_uid())
    }

    /// Why jobs that the user expects may be missing.
    pub fn warnings(&self, cluster: &Cluster) -> Vec<String> {
        let is_for_others = !cluster.is_author(self.only_uid()) && self.sees_all(cluster);
        let mut warnings =
            self.since.map_or(Vec::new(), |since| history_warnings(cluster, since, is_for_others));
        if !self.sees_all(cluster) {
            let own = if cluster.jobs.is_loaded() && self.since.is_some() {
                ", so this holds only your own"
            } else {
                ""
            };
            warnings.push(format!("{}{own}", why_jobs_are_unknown(cluster)));
            return warnings;
        }
        let jobs = || cluster.runs();
        let gpu_types = || jobs().filter_map(gpus_by_type).flatten().map(|(kind, _)| kind);
        warnings.extend(self.ids.iter().filter_map(|id| typos::job(id, cluster)));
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

/// Whether `name` is like `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = others.rsplit_once('*').unwrap_or(("", others));
    let between = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let in_order =
        |rest| middle.split('*').try_fold(rest, |rest: &str, part| Some(rest.split_once(part)?.1));
    between.and_then(in_order).is_some()
}
