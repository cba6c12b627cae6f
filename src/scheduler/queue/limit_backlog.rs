//! For how long the jobs that wait at a limit keep it full, by their time limits.

use foldhash::HashSet;

use super::{
    Queue,
    turn::{Standing, Turn, runnable_tasks},
};
use crate::{
    model::{Job, Measure, time::Limit, tres},
    scheduler::{obstacle::QuotaBreach, placement::candidate::Candidate},
};

impl Queue<'_> {
    /// The least wait, if the jobs ahead pack perfectly. `None` if no job is ahead at this limit.
    pub fn wait_at_limit(&self, candidate: &Candidate, breach: &QuotaBreach) -> Option<Limit> {
        let Candidate { cluster, submitter, membership, quotas, .. } = candidate;
        let QuotaBreach { level, scope, measure, asked, limit, .. } = breach;
        let quota = quotas
            .iter()
            .find(|it| (&it.level, &it.scope, it.measure) == (level, scope, measure))?;
        let amount = |turn: &Turn| match (measure, turn.standing) {
            (Measure::RunningJobs, Standing::AtJobLimit) => Some(1),
            // Jobs that share a node count it once.
            (Measure::Tres(name), Standing::AtTresLimit) if &**name != "node" => {
                tres::amount(turn.record.tres.as_deref()?, name)
            }
            _ => None,
        };

        let (mut seen, mut work, mut longest) = (HashSet::default(), 0_u64, 0);
        for turn in &self.turns {
            let Some(amount) = amount(turn).filter(|it| (1..=*limit).contains(it)) else {
                continue;
            };
            let Some(Limit::Seconds(seconds)) = turn.record.time_limit else { continue };
            if candidate.is_behind(turn.job, turn.rank)
                && !breaks_a_limit_alone(turn.record)
                && quota.covers(cluster, submitter, membership, turn.record)
                && seen.insert(turn.job)
            {
                let held = amount.saturating_mul(runnable_tasks(turn.record));
                work = work.saturating_add(held.saturating_mul(seconds));
                longest = longest.max(seconds);
            }
        }
        // The last of them may still run beside the job.
        let beside = limit.saturating_sub(*asked).saturating_mul(longest);
        (work > 0).then(|| Limit::Seconds(work.saturating_sub(beside) / limit))
    }
}

/// Such a job never starts, and so takes no turn.
fn breaks_a_limit_alone(job: &Job) -> bool {
    let reason = job.reason.as_deref().unwrap_or_default();
    ["PerJob", "PerNode", "QOSMin"].iter().any(|words| reason.contains(words))
}

#[cfg(test)]
mod tests {
    use crate::scheduler::{Request, Scheduler, Submitter, testing::site};

    /// A job of two CPUs runs for two more hours, and three of ten hours wait.
    #[test]
    fn an_estimate_allows_for_the_jobs_ahead_at_the_same_limit() {
        for (limit, waiting, hours, is_bound) in [
            ("GrpTRES=cpu=2(2)", "QOS=normal Reason=QOSGrpCpuLimit", 30, true),
            ("GrpJobs=1(1)", "QOS=normal Reason=QOSGrpJobsLimit", 30, true),
            ("GrpJobs=1(1)", "QOS=long Reason=QOSGrpJobsLimit", 2, false),
            ("GrpJobs=1(1)", "QOS=normal Reason=Dependency", 2, false),
            ("GrpJobs=1(1)", "QOS=normal Reason=QOSMaxWallDurationPerJobLimit", 2, false),
        ] {
            let queue = [2, 3, 4]
                .map(|id| format!("pending {id} {waiting} TimeLimit=10:00:00 ReqTRES=cpu=2"));
            let cluster = site(&format!(
                "accounts normal {limit}; running 1 QOS=normal; {}",
                queue.join("; ")
            ));
            let request = Request { cpus_per_task: Some(2), ..Request::default() };
            let (user, main) = (Submitter::named(&cluster, "user1"), cluster.partition("main"));
            let judgement = Scheduler::new(&cluster).judge(&user, &request, main.unwrap());
            let wait = judgement.estimated_start.unwrap().duration_since(cluster.now).as_hours();
            assert_eq!((wait, judgement.start_is_bound), (hours, is_bound), "{limit} {waiting}");
        }
    }
}
