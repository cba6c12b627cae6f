//! `cinfo jobs`: who runs, who waits, and with `--since`, who ran.

use crate::{
    error::Result,
    model::{Cluster, Job, JobScope, JobState, Needs},
    report::{
        Report, View,
        fields::{
            Row,
            job::{FROM_STEPS, count_by_status},
            layout::Layout,
            value::Value,
        },
        filters::jobs::JobFilter,
        wording::glossary,
    },
    totals::job_count::JobCount,
};

pub struct Jobs {
    pub filter: JobFilter,
    pub layout: Layout<Job>,
}

impl Jobs {
    /// For one user's jobs, whose names say more than the user's does.
    pub fn own_layout() -> Layout<Job> {
        Layout::usual().dispensing(&["user", "node_count", "memory", "partitions"])
    }

    /// The columns of a list that takes in past runs.
    pub fn past_layout(is_of_one_user: bool) -> Layout<Job> {
        #[rustfmt::skip]
        let mut names = vec![
            "id", "user", "partitions", "status", "start_time", "elapsed", "cpus", "cpu_efficiency",
            "memory", "mem_efficiency", "gpus", "name",
        ];
        names.retain(|&name| name != "user" || !is_of_one_user);
        Layout::of_fields(&names).dispensing(&["partitions", "gpus", "memory", "cpus", "name"])
    }
}

impl View for Jobs {
    fn needs(&self) -> Needs {
        let with_steps =
            FROM_STEPS.iter().any(|name| self.layout.uses(name)) || !self.filter.states.is_empty();
        let history = self.filter.history(with_steps);
        Needs { history, ..self.filter.needs(JobScope::Listed) }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        self.filter.partitions.check(cluster)?;
        let mut report = Report { warnings: self.filter.warnings(cluster), ..Report::default() };
        report.is_partial = self.filter.lacks_history(cluster);
        let Some(mut jobs) = self.filter.select(cluster) else {
            report.add_key(Job::KEY, Value::Unknown);
            return Ok(report);
        };

        // What is newest comes last, beside the prompt.
        let is_later = |job: &Job| (job.state == JobState::Finished) != self.filter.since.is_some();
        jobs.sort_by_cached_key(|job| {
            (is_later(job), job.state, job.place_in_order(), job.submit_time)
        });
        let totals = (self.filter.sees_all(cluster) && !report.is_partial).then(|| totals(&jobs));
        report
            .footer
            .extend(glossary::of_pending(jobs.iter().any(|job| job.state == JobState::Blocked)));
        report.add_table(self.layout.table(jobs, self.filter.partitions.scope(cluster)));
        totals.into_iter().for_each(|totals| report.note(totals));
        Ok(report)
    }
}

/// Such as "14 running, 1006 queued, 2 failed".
pub fn totals(jobs: &[&Job]) -> String {
    let words = |(word, count): (&str, JobCount)| format!("{count} {}", word.to_lowercase());
    match count_by_status(jobs) {
        counts if counts.is_empty() => "No jobs.".to_owned(),
        counts => counts.into_iter().map(words).collect::<Vec<_>>().join(", "),
    }
}
