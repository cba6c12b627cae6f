//! The records that one job id stands for, among the present jobs and the past runs.

use std::mem::discriminant;

use foldhash::HashMap;

use super::{
    Cluster, Job, JobId, JobState,
    sizing::{self, NoSizing, Sizing},
};

/// Far fewer than `MaxJobId`, at which ids wrap.
const NEARBY_IDS: u32 = 1_000_000;

/// A job, a component of a heterogeneous job, or an array with the tasks that the id covers.
pub struct NamedJob<'a> {
    /// The last run of each, in order of id. There is at least one.
    pub tasks: Vec<&'a Job>,
    /// The runs before it was requeued, oldest first.
    pub earlier: Vec<&'a Job>,
}

impl<'a> NamedJob<'a> {
    /// The one job, unless this is several tasks of an array.
    pub fn only(&self) -> Option<&'a Job> {
        let [job] = self.tasks[..] else { return None };
        (job.count() == Some(1) || job.state.is_pending()).then_some(job)
    }

    pub fn next_time(&self, cluster: &Cluster) -> Result<Sizing, NoSizing> {
        sizing::next_time(&Vec::from_iter(self.tasks.iter().map(|job| cluster.use_of(job))))
    }
}

impl Cluster {
    /// What `id` names; nothing if no record has it.
    pub fn named(&self, id: &str) -> Vec<NamedJob<'_>> {
        let mut runs: Vec<&Job> = self.runs().filter(|job| job.has_id(id)).collect();
        // Ids wrap, so older records may be of unrelated jobs.
        let Some(&newest) = runs.iter().max_by_key(|job| job.submit_time) else {
            return Vec::new();
        };
        runs.retain(|job| {
            job.user == newest.user && discriminant(&job.id) == discriminant(&newest.id)
        });
        runs.sort_by_key(|job| (job.submit_time, job.state != JobState::Finished));

        let (mut last, mut earlier) = (HashMap::default(), Vec::new());
        for job in runs {
            earlier.extend(last.insert(&job.id, job).filter(|before| before.name == job.name));
        }
        let mut tasks: Vec<&Job> = last.into_values().collect();
        tasks.sort_by_key(|job| (job.place_in_order(), job.number));
        let alone =
            |job: &'_ &'_ Job| earlier.iter().copied().filter(|it| it.id == job.id).collect();
        match newest.id {
            JobId::Array { .. } => vec![NamedJob { tasks, earlier }],
            _ => {
                tasks.iter().map(|job| NamedJob { tasks: vec![job], earlier: alone(job) }).collect()
            }
        }
    }

    /// The id of the job, or the whole array, that a user submitted last.
    pub fn latest_id(&self, is_own: impl Fn(&Job) -> bool) -> Option<String> {
        let own = self.runs().filter(|job| is_own(job));
        let newest = own.clone().max_by_key(|job| job.submit_time)?.place_in_order().0;
        // A requeue renews the time of submission, so ids decide, but for those from before a wrap.
        let ids = own.map(|job| job.place_in_order().0);
        Some(ids.filter(|id| id.abs_diff(newest) < NEARBY_IDS).max()?.to_string())
    }
}
