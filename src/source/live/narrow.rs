//! Asks about one job or one user first, as the answer often shows that the queue is not needed.

use super::Live;
use crate::{
    error::Result,
    model::{Cluster, Job, JobScope, Needs, WhoseRules},
    source::{users, wait::Wait},
};

impl Live {
    /// `None` if the view needs all that it asks for.
    pub(super) fn read_narrowly(&mut self, needs: &Needs, wait: &Wait) -> Result<Option<Cluster>> {
        match (needs.only_job, &needs.rules) {
            (Some(number), _) => self.read_one_job(number, needs, wait),
            (None, Some(whose)) => self.read_if_none_waits(whose, needs, wait),
            (None, None) => Ok(None),
        }
    }

    /// If there is no such job, all are needed, to suggest the id that was meant.
    fn read_one_job(&mut self, number: u32, needs: &Needs, wait: &Wait) -> Result<Option<Cluster>> {
        let narrow = Needs { jobs: Some(JobScope::Only(number)), all: true, ..needs.clone() };
        let cluster = self.read_rounds(&narrow, wait)?;
        // A failure of slurmdbd is not worth waiting for twice.
        Ok((cluster.runs().next().is_some() || !cluster.warnings.is_empty()).then_some(cluster))
    }

    fn read_if_none_waits(
        &mut self,
        whose: &WhoseRules,
        needs: &Needs,
        wait: &Wait,
    ) -> Result<Option<Cluster>> {
        let narrow = match whose {
            WhoseRules::JobOwners(ids) if ids.is_empty() => Some(Needs::of_user(users::own_uid())),
            WhoseRules::JobOwners(ids) => Job::only_number(ids).map(|_| Needs::of_jobs(ids)),
            // Only the controller's settings tell a user who has no jobs from one whose are private.
            WhoseRules::JobsOf(name) => {
                users::uid_of(name).map(|uid| Needs { policy: true, ..Needs::of_user(uid) })
            }
            WhoseRules::Viewer | WhoseRules::Everyone | WhoseRules::User(_) => None,
        };
        let Some(narrow) = narrow else { return Ok(None) };
        let mut cluster = self.read_first(&narrow, wait)?;
        // The nodes of a job that is being configured tell what it waits for.
        let waits = |job: &Job| job.state.is_pending() || &*job.slurm_state == "CONFIGURING";
        if cluster.jobs.iter().any(waits) || (narrow.policy && cluster.jobs_are_private()) {
            return Ok(None);
        }
        if let Some(query) = &needs.history {
            self.add_history(&mut cluster, query, wait);
        }
        Ok(Some(cluster))
    }
}
