//! `cinfo why`: why a job waits, and what to change.

mod details;
pub mod explanation;
pub mod fix;
mod groups;
pub mod priority;
mod prose;
mod reasons;

use foldhash::HashSet;

use self::explanation::{Explanation, Outlook};
use crate::{
    error::{Error, Result},
    model::JobIndex,
    model::{Cluster, HistoryQuery, Job, Needs, Records, WhoseRules, natural},
    report::{
        Report, View,
        fields::{Scope, layout::Layout},
        page::{Block, Paragraph},
        wording::{
            assumptions,
            missing::{require, unknown_jobs},
        },
    },
    scheduler::{Request, Scheduler, Submitter, advice::diagnosis::Diagnoser},
};

/// How many groups of jobs the page explains, besides the jobs that are named one by one.
const MAX_GROUPS: usize = 5;

pub struct Why {
    /// With none, the viewer's pending jobs.
    pub ids: Vec<String>,
    /// Whose pending jobs, if not the viewer's.
    pub user: Option<String>,
    pub layout: Layout<Explanation>,
}

impl View for Why {
    fn needs(&self) -> Needs {
        Needs {
            // The job may be in a hidden partition, or behind one that is.
            all: true,
            rules: Some(match &self.user {
                Some(name) => WhoseRules::JobsOf(name.clone()),
                None => WhoseRules::JobOwners(self.ids.clone()),
            }),
            history: (!self.ids.is_empty()).then(|| HistoryQuery {
                ids: self.ids.clone(),
                with_steps: true,
                ..HistoryQuery::default()
            }),
            ..Needs::of_scheduler()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.jobs, "job")?;
        let mut report = Report::default();
        let jobs = self.jobs(cluster, &mut report)?;
        let scheduler = Scheduler::new(cluster);
        let diagnoser = Diagnoser::new(&scheduler);
        // The tasks of a large array would otherwise take a block each.
        let ids: HashSet<&str> = self.ids.iter().map(String::as_str).collect();
        let (named, others): (Vec<_>, Vec<_>) =
            jobs.into_iter().partition(|&job| ids.contains(&*cluster.job(job).to_string()));
        let mut explanations =
            Vec::from_iter(named.iter().map(|&job| Explanation::of(&diagnoser, job)));
        explanations.extend(groups::explain(&diagnoser, others, !ids.is_empty()));
        let caveats = natural::distinct(explanations.iter().flat_map(|row| caveats(cluster, row)));

        let scope = Scope { cluster, partitions: &[] };
        if self.layout.is_custom() {
            report.add_table(self.layout.table(explanations, scope));
        } else {
            let examined = explanations.iter().take_while(|row| row.is_examined).count();
            let (shown, rest) = explanations.split_at(examined.min(named.len() + MAX_GROUPS));
            report
                .page
                .extend(shown.iter().map(|row| Block::Prose(prose::paragraphs(cluster, row))));
            match (prose::count_of(cluster, rest), &self.user) {
                (Some(count), _) => report.note(count),
                (None, _) if !shown.is_empty() => {}
                (None, Some(name)) => report.note(format!("{name} has no pending jobs.")),
                (None, None) => report.note("You have no pending jobs."),
            }
            report.add_data(self.layout.table(explanations, scope));
        }
        if !caveats.is_empty() {
            report.show(Block::Prose(caveats.into_iter().map(Paragraph::Caveat).collect()));
        }
        Ok(report)
    }
}

impl Why {
    /// The pending jobs of `-u`'s user, or of the viewer.
    fn pending_jobs<'a>(&self, cluster: &'a Cluster) -> Result<Vec<(JobIndex, &'a Job)>> {
        let user = match &self.user {
            Some(name) => Submitter::named(cluster, name),
            None => Submitter::viewer(cluster),
        };
        if user.uid.is_none() && self.user.is_none() {
            let message = "the input does not say who is asking; give a job id, or -u USER";
            return Err(Error::Usage(message.to_owned()));
        }
        if cluster.jobs_are_private() && !cluster.is_author(user.uid) {
            return Err(Error::Read(match &self.user {
                Some(name) => format!("jobs are private here, so only {name} or an operator can ask"),
                None => "jobs are private here, so another user's snapshot lacks yours; leave out --from".to_owned(),
            }));
        }
        let is_theirs = |job: &Job| user.owns(job) || self.user.as_deref() == Some(&job.user);
        Ok(cluster
            .indexed_jobs()
            .filter(|(_, job)| job.state.is_pending() && is_theirs(job))
            .collect())
    }

    /// The jobs to explain, in order.
    fn jobs(&self, cluster: &Cluster, report: &mut Report) -> Result<Vec<JobIndex>> {
        let mut jobs = match self.ids.is_empty() {
            true => self.pending_jobs(cluster)?,
            false => self.named_jobs(cluster, report)?,
        };
        jobs.sort_by_key(|&(index, job)| (job.place_in_order(), index));
        jobs.dedup_by_key(|&mut (index, _)| index);
        Ok(jobs.into_iter().map(|(index, _)| index).collect())
    }

    fn named_jobs<'a>(
        &self,
        cluster: &'a Cluster,
        report: &mut Report,
    ) -> Result<Vec<(JobIndex, &'a Job)>> {
        let named = self.ids.iter().flat_map(|id| cluster.jobs_with_id(id));
        let mut jobs = Vec::from_iter(named.map(|job| (job, cluster.job(job))));
        let mut unknown = self.ids.clone();
        unknown.retain(|id| cluster.jobs_with_id(id).next().is_none());
        let past = unknown.iter().flat_map(|id| cluster.named(id)).flat_map(|named| named.tasks);
        let past: HashSet<*const Job> = past.map(std::ptr::from_ref).collect();
        jobs.extend(
            cluster.indexed_past_runs().filter(|&(_, run)| past.contains(&std::ptr::from_ref(run))),
        );
        unknown.retain(|id| !jobs.iter().any(|(_, job)| job.has_id(id)));
        if !unknown.is_empty() {
            let error = unknown_jobs(cluster, &unknown);
            if jobs.is_empty() {
                return Err(error);
            }
            report.warnings.push(error.to_string());
            report.found_nothing = true;
        }
        Ok(jobs)
    }
}

/// What `why` says of one pending job, less its owner and request. The first paragraph is the title.
pub fn explain(cluster: &Cluster, job: &Job) -> Vec<Paragraph> {
    let Some(index) = pending_index(cluster, job) else { return Vec::new() };
    let row = Explanation::of(&Diagnoser::new(&Scheduler::new(cluster)), index);
    let mut paragraphs = vec![prose::title(cluster, &row)];
    paragraphs.extend(prose::causes_and_fixes(cluster, &row));
    paragraphs.extend(caveats(cluster, &row).into_iter().map(Paragraph::Caveat));
    paragraphs
}

/// Whether the job will not start until someone acts; never, if the records do not tell.
pub fn is_stuck(cluster: &Cluster, job: &Job) -> bool {
    pending_index(cluster, job).is_some_and(|index| {
        let scheduler = Scheduler::new(cluster);
        let diagnosis = Diagnoser::new(&scheduler).diagnose(index);
        Explanation::pending(cluster, vec![index], &diagnosis).outlook == Outlook::Stuck
    })
}

fn pending_index(cluster: &Cluster, job: &Job) -> Option<JobIndex> {
    let is_it = |other: &Job| other.number == job.number && other.state.is_pending();
    cluster.jobs_numbered(job.number).find(|&index| is_it(cluster.job(index)))
}

/// What the row's explanation had to assume.
fn caveats(cluster: &Cluster, row: &Explanation) -> Vec<String> {
    let job = row.job(cluster);
    match row.partition {
        _ if !row.is_examined || row.outlook == Outlook::NotPending => Vec::new(),
        Some(_) => {
            let request = Request::of_pending(cluster, row.jobs[0]);
            assumptions::gaps(cluster, &Submitter::owner_of(cluster, job), &request)
        }
        None if cluster.partitions == Records::Refused => {
            vec!["Partitions are private here (PrivateData), so this goes by the job's own record.".to_owned()]
        }
        None => vec![
            "This goes by the job's own record: nodes, limits and the queue are unknown without the \
             output of `scontrol -d show node` and `scontrol --all show partition`."
                .to_owned(),
        ],
    }
}
