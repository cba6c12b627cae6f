//! `cinfo jobs`: who runs and who waits.

use crate::{
    error::Result,
    model::{Cluster, Job, JobScope, Needs},
    report::{
        Report, View,
        fields::{Row, layout::Layout, value::Value},
        filters::jobs::JobFilter,
    },
    totals::job_count::JobCount,
};

pub struct Jobs {
    pub filter: JobFilter,
    pub layout: Layout<Job>,
}

impl View for Jobs {
    fn needs(&self) -> Needs {
        self.filter.needs(JobScope::Listed)
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        self.filter.partitions.check(cluster)?;
        let mut report = Report { warnings: self.filter.warnings(cluster), ..Report::default() };
        let Some(jobs) = cluster.jobs.loaded() else {
            report.add_key(Job::KEY, Value::Unknown);
            return Ok(report);
        };

        let mut jobs: Vec<&Job> = jobs.iter().filter(|job| self.filter.admits(job)).collect();
        jobs.sort_by_cached_key(|job| (job.state, job.place_in_order()));
        let totals = self.filter.sees_all(cluster).then(|| totals(&jobs));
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
