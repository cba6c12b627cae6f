//! `cinfo why`: why a job waits, and what to change.

pub mod explanation;
pub mod fix;
mod prose;
mod reasons;

use foldhash::{HashMap, HashSet};

use self::explanation::{Explanation, Outlook};
use crate::{
    error::{Error, Result},
    model::JobIndex,
    model::{Cluster, HistoryQuery, Job, JobScope, Needs, Submission, WhoseRules, natural},
    report::{
        Report, View,
        fields::{Scope, layout::Layout},
        page::{Block, Paragraph},
        wording::{
            assumptions,
            missing::{require, require_nodes_and_partitions, unknown_jobs},
        },
    },
    scheduler::{Request, Scheduler, Submitter, advice::diagnosis},
};

pub struct Why {
    /// With none, the viewer's pending jobs.
    pub ids: Vec<String>,
    pub layout: Layout<Explanation>,
}

impl View for Why {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: true,
            jobs: Some(JobScope::Everywhere),
            reservations: true,
            policy: true,
            // The job may be in a hidden partition, or behind one that is.
            all: true,
            rules: Some(WhoseRules::JobOwners(self.ids.clone())),
            history: (!self.ids.is_empty()).then(|| HistoryQuery {
                ids: self.ids.clone(),
                with_steps: true,
                ..HistoryQuery::default()
            }),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require(&cluster.jobs, "job")?;
        let viewer = Submitter::viewer(cluster);
        let mut report = Report::default();
        let groups = self.groups(cluster, &viewer, &mut report)?;
        let is_pending = |group: &Vec<JobIndex>| cluster.job(group[0]).state.is_pending();
        let scheduler = match groups.iter().any(is_pending) {
            true => {
                require_nodes_and_partitions(cluster).map(|()| Some(Scheduler::new(cluster)))?
            }
            false => None,
        };

        let called = |job: &'a Job| if viewer.owns(job) { "you" } else { &*job.user };
        let mut caveats = Vec::new();
        let mut explain = |group: Vec<JobIndex>| {
            let Some(scheduler) = scheduler.as_ref().filter(|_| is_pending(&group)) else {
                return Explanation::not_pending(group);
            };
            let job = cluster.job(group[0]);
            let (owner, request) =
                (Submitter::owner_of(cluster, job), Request::of_pending(cluster, group[0]));
            caveats.extend(assumptions::gaps(cluster, &owner, &request));
            let diagnosis = diagnosis::diagnose(scheduler, group[0]);
            Explanation::pending(cluster, group, called(job), diagnosis)
        };
        let explanations: Vec<Explanation> = groups.into_iter().map(&mut explain).collect();

        let scope = Scope { cluster, partitions: &[] };
        if self.layout.is_custom() {
            report.add_table(self.layout.table(explanations, scope));
        } else {
            let block = |row: &Explanation| {
                Block::Prose(prose::paragraphs(cluster, row, called(row.job(cluster))))
            };
            report.page.extend(explanations.iter().map(block));
            if explanations.is_empty() {
                report.note("You have no pending jobs.");
            }
            report.add_data(self.layout.table(explanations, scope));
        }
        if !caveats.is_empty() {
            report.show(Block::Prose(
                natural::distinct(caveats).into_iter().map(Paragraph::Caveat).collect(),
            ));
        }
        Ok(report)
    }
}

impl Why {
    /// The positions of the jobs to explain. Those in one group are alike.
    fn groups(
        &self,
        cluster: &Cluster,
        viewer: &Submitter,
        report: &mut Report,
    ) -> Result<Vec<Vec<JobIndex>>> {
        let mut jobs: Vec<(JobIndex, &Job)> = cluster.indexed_jobs().collect();
        jobs.sort_by_key(|(_, job)| job.place_in_order());
        if self.ids.is_empty() {
            if viewer.uid.is_none() {
                return Err(Error::Usage(
                    "the input does not say who is asking; give a job id".to_owned(),
                ));
            }
            if cluster.jobs_are_private() && !cluster.is_author(viewer.uid) {
                return Err(Error::Read(
                    "jobs are private here, so another user's snapshot lacks yours; leave out --from"
                        .to_owned(),
                ));
            }
            jobs.retain(|(_, job)| viewer.owns(job) && job.state.is_pending());
            return Ok(gather_alike(jobs));
        }

        jobs.retain(|(_, job)| self.ids.iter().any(|id| job.has_id(id)));
        let mut unknown = self.ids.clone();
        unknown.retain(|id| !jobs.iter().any(|(_, job)| job.has_id(id)));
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
        // The tasks of a large array would otherwise take a block each.
        let (named, of_arrays): (Vec<_>, Vec<_>) =
            jobs.into_iter().partition(|(_, job)| self.ids.contains(&job.to_string()));
        let mut groups: Vec<Vec<JobIndex>> =
            named.into_iter().map(|(position, _)| vec![position]).collect();
        groups.extend(gather_alike(of_arrays));
        Ok(groups)
    }
}

/// Whether the job will not start until someone acts; never, if the records do not tell.
pub fn is_stuck(cluster: &Cluster, job: &Job) -> bool {
    let found = cluster
        .indexed_jobs()
        .find(|(_, other)| other.number == job.number && other.state.is_pending());
    found.filter(|_| require_nodes_and_partitions(cluster).is_ok()).is_some_and(|(position, _)| {
        let scheduler = Scheduler::new(cluster);
        let diagnosis = diagnosis::diagnose(&scheduler, position);
        Explanation::pending(cluster, vec![position], &job.user, diagnosis).outlook
            == Outlook::Stuck
    })
}

/// Jobs are alike if they ask for the same and wait for the same reason.
fn gather_alike(jobs: Vec<(JobIndex, &Job)>) -> Vec<Vec<JobIndex>> {
    let mut groups: Vec<Vec<JobIndex>> = Vec::new();
    let mut firsts: HashMap<_, Vec<(&Job, usize)>> = HashMap::default();
    for (position, job) in jobs {
        let key = (
            &job.slurm_state,
            &job.reason,
            &job.partitions,
            &job.tres,
            &job.account,
            &job.qos,
            job.time_limit,
            &job.dependency,
        );
        let candidates = firsts.entry(key).or_default();
        match candidates.iter().find(|(first, _)| asks_the_same(first, job)) {
            Some(&(_, group)) => groups[group].push(position),
            None => {
                candidates.push((job, groups.len()));
                groups.push(vec![position]);
            }
        }
    }
    groups
}

fn asks_the_same(a: &Job, b: &Job) -> bool {
    // A job is eligible from its submission, unless it has a begin time.
    let request = |job: &Job| {
        let begins = job.reason.as_deref() == Some("BeginTime");
        let submission = job.submission.as_deref().cloned();
        submission.map(|asked| Submission {
            eligible_time: asked.eligible_time.filter(|_| begins),
            ..asked
        })
    };
    (a.uid, &a.reservation, &a.licenses, a.sharing)
        == (b.uid, &b.reservation, &b.licenses, b.sharing)
        && request(a) == request(b)
}
