//! `cinfo jobs`: who runs and who waits.

use super::{
    Report, View,
    field::Row,
    filter::{HostSet, PartitionFilter},
    layout::Layout,
    missing::why_jobs_are_unknown,
    value::Value,
};
use crate::{
    error::Result,
    model::{Cluster, Job, JobScope, JobState, Needs},
    totals::job_count::JobCount,
};

pub struct Jobs {
    pub filter: JobFilter,
    pub layout: Layout<Job>,
}

/// A job must pass every part that is set.
pub struct JobFilter {
    pub ids: Vec<String>,
    pub users: Vec<User>,
    pub partitions: PartitionFilter,
    pub hosts: Option<HostSet>,
    pub states: Vec<JobState>,
}

pub struct User {
    pub name: String,
    pub uid: Option<u32>,
}

impl JobFilter {
    fn admits(&self, job: &Job) -> bool {
        let owns =
            |user: &User| *job.user == *user.name || (user.uid.is_some() && user.uid == job.uid);
        let has_state = match self.states.as_slice() {
            [] => job.state != JobState::Finished || !self.ids.is_empty(),
            states => states.contains(&job.state),
        };
        has_state
            && (self.ids.is_empty() || self.ids.iter().any(|id| job.has_id(id)))
            && (self.users.is_empty() || self.users.iter().any(owns))
            && self.partitions.admits_any(&job.partitions)
            && self.hosts.as_ref().is_none_or(|hosts| hosts.meets(&job.nodes))
    }

    fn only_uid(&self) -> Option<u32> {
        match self.users.as_slice() {
            [user] => user.uid,
            _ => None,
        }
    }
}

impl View for Jobs {
    fn needs(&self) -> Needs {
        let jobs = self.filter.only_uid().map_or(JobScope::Listed, JobScope::User);
        Needs { jobs: Some(jobs), partitions: self.filter.partitions.is_set(), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        self.filter.partitions.check(cluster)?;
        let mut report = Report::default();
        let viewer_uid = cluster.viewer.as_ref().map(|viewer| viewer.uid);
        let is_whole = cluster.all_jobs().is_some()
            || (viewer_uid.is_some() && viewer_uid == self.filter.only_uid());
        if !is_whole {
            report.warnings.push(why_jobs_are_unknown(cluster).to_owned());
        }
        let Some(jobs) = cluster.jobs.loaded() else {
            report.add_key(Job::KEY, Value::Unknown);
            return Ok(report);
        };

        let mut jobs: Vec<&Job> = jobs.iter().filter(|job| self.filter.admits(job)).collect();
        jobs.sort_by_cached_key(|job| (job.state, job.place_in_order()));
        let totals = is_whole.then(|| totals(&jobs));
        report.add_table(self.layout.table(jobs, self.filter.partitions.scope(cluster)));
        totals.into_iter().for_each(|totals| report.note(totals));
        Ok(report)
    }
}

/// Such as "14 running, 1006 queued". `jobs` are in order of state.
fn totals(jobs: &[&Job]) -> String {
    let totals = jobs.chunk_by(|a, b| a.state == b.state).map(|alike| {
        let count: JobCount = alike.iter().copied().map(JobCount::of).sum();
        let count = count.known().map_or("?".to_owned(), |count| count.to_string());
        format!("{count} {}", alike[0].state.label().to_lowercase())
    });
    match totals.collect::<Vec<_>>().as_slice() {
        [] => "No jobs.".to_owned(),
        totals => totals.join(", "),
    }
}
