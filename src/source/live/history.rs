//! What a live read adds to the controller's records: past runs, and for a job's card, what it uses
//! now and the end of its log. None of these can fail the read, since the controller has answered.

use super::Live;
use crate::{
    error::{Error, Result},
    model::{
        Cluster, History, HistoryQuery, Job, JobState, Needs, Outcome, Records, Since, WhoseRules,
    },
    process::diagnostics::timed,
    source::{job_log, sacct::sstat, users, wait::Wait},
};

/// How far back a user's latest job is looked for.
const LATEST_WITHIN: u64 = 7 * 86_400;

/// Each costs a request to every node of a job, or the opening of a file.
const MAX_MEASURED_JOBS: usize = 8;

/// A job that slurmdbd heard of this lately may have come after the controller's answer.
const NEW_JOB_SECONDS: i64 = 60;

impl Live {
    /// Asks slurmdbd, unless all the jobs that are named are still in the queue.
    pub(super) fn add_history(&mut self, cluster: &mut Cluster, query: &HistoryQuery, wait: &Wait) {
        let mut query = query.clone();
        if query.since.is_none() {
            query.ids.retain(|id| {
                !cluster.jobs.iter().any(|job| job.has_id(id) && job.state != JobState::Finished)
            });
        }
        if query.since.is_some() || !query.ids.is_empty() {
            cluster.history = self.history(cluster, &query, wait);
            join(cluster);
        }
    }

    fn history(
        &mut self,
        cluster: &mut Cluster,
        query: &HistoryQuery,
        wait: &Wait,
    ) -> Records<History> {
        if cluster.settings().lacks_database {
            return Records::Absent;
        }
        // slurmdbd puts names into its SQL as they are. The view filters the runs again.
        let is_plain = |name: &String| !name.contains(['\'', '"', '\\']);
        let accounts = query.accounts.iter().all(is_plain).then(|| query.accounts.clone());
        let query = HistoryQuery { accounts: accounts.unwrap_or_default(), ..query.clone() };
        match self.reader.history(&query, cluster, wait) {
            Ok(runs) => Records::Loaded(History {
                runs,
                since: query.since.map(|it| it.start(cluster.now)),
            }),
            Err(error) => {
                cluster.warnings.push(format!("past runs are unknown: {}", explain(&error)));
                Records::Absent
            }
        }
    }

    /// Reads the named jobs first, and the rest of the cluster only if the scheduler has something
    /// to say of them: why one waits, or whether it would start with the size that is advised.
    pub(super) fn read_for_cards(
        &mut self,
        needs: &Needs,
        query: &HistoryQuery,
        wait: &Wait,
    ) -> Result<Cluster> {
        let mut query = query.clone();
        if query.ids.is_empty() {
            let own = self.own_jobs(wait)?;
            let Some(id) = own.latest_id(|job| job.uid == Some(users::own_uid())) else {
                return Ok(own);
            };
            query.ids.push(id);
        }
        let mut cluster = self.read_first(&Needs::of_jobs(&query.ids), wait)?;
        let needs =
            Needs { rules: Some(WhoseRules::JobOwners(query.ids.clone())), ..needs.clone() };
        // The controller comes first, as a slow slurmdbd may use up the time.
        let waits = cluster.jobs_named(&query.ids).any(|job| job.state.is_pending());
        if waits {
            self.widen(&mut cluster, &needs, Records::NotAsked, wait);
        }
        let history = self.history(&mut cluster, &query, wait);
        cluster.history = history.clone();
        join(&mut cluster);
        let has_advice =
            |id: &String| cluster.named(id).iter().any(|job| job.next_time(&cluster).is_ok());
        if !waits && query.ids.iter().any(has_advice) {
            self.widen(&mut cluster, &needs, history, wait);
        }
        if !cluster.is_remote {
            add_present_use(&mut cluster, &query.ids, wait);
            add_logs(&mut cluster, &query.ids);
        }
        Ok(cluster)
    }

    /// Replaces a read of a few jobs with one of all that the scheduler needs.
    fn widen(
        &mut self,
        narrow: &mut Cluster,
        needs: &Needs,
        history: Records<History>,
        wait: &Wait,
    ) {
        let whole = self.read_first(needs, wait).and_then(|first| {
            let mut cluster = Cluster { history, ..first };
            join(&mut cluster);
            self.read_second(cluster, needs, wait)
        });
        match whole {
            Ok(whole) => *narrow = whole,
            Err(error) => narrow.warnings.push(format!("the queue is unknown: {error}")),
        }
    }

    /// The viewer's jobs in the queue, and any later ones that have left it.
    fn own_jobs(&mut self, wait: &Wait) -> Result<Cluster> {
        let uid = users::own_uid();
        let mut cluster = self.read_first(&Needs::of_user(uid), wait)?;
        let submitted = cluster
            .jobs
            .iter()
            .filter(|job| job.uid == Some(uid))
            .filter_map(|job| job.submit_time);
        let earliest = Since::SecondsAgo(LATEST_WITHIN).start(cluster.now);
        let since = Some(Since::Time(submitted.fold(earliest, Ord::max)));
        self.add_history(
            &mut cluster,
            &HistoryQuery { since, uids: vec![uid], ..HistoryQuery::default() },
            wait,
        );
        Ok(cluster)
    }
}

/// Also closes the records that slurmdbd holds open for jobs that the controller has forgotten,
/// which `sacctmgr show runawayjobs` lists.
fn join(cluster: &mut Cluster) {
    cluster.join_history();
    let (sees_all, own) = (cluster.all_jobs().is_some(), Some(users::own_uid()));
    let (has_jobs, now) = (cluster.jobs.is_loaded(), cluster.now.as_second());
    for run in cluster.history.loaded_mut().into_iter().flat_map(|history| &mut history.runs) {
        let is_old = run.submit_time.is_some_and(|time| time.as_second() < now - NEW_JOB_SECONDS);
        if run.state != JobState::Finished && is_old && has_jobs && (sees_all || run.uid == own) {
            (run.state, run.end_time, run.run) = (JobState::Finished, None, None);
        }
    }
}

fn explain(error: &Error) -> String {
    match error.to_string() {
        _ if matches!(error, Error::Timeout { .. }) => {
            "slurmdbd did not answer in time; try a shorter --since, or a longer --timeout"
                .to_owned()
        }
        words if words.contains("Too wide of a date range") => {
            "this site limits how far back one may ask (MaxQueryTimeRange); try a shorter --since"
                .to_owned()
        }
        words if words.contains("exceeds size limit") => {
            "they are more than slurmdbd can send; try a shorter --since, or name users".to_owned()
        }
        words => format!("slurmdbd cannot be read ({words}); `sacct` would fail too"),
    }
}

/// Slurm tells a job's use only to its owner and to root. An array's card does without.
fn add_present_use(cluster: &mut Cluster, ids: &[String], wait: &Wait) {
    let named = ids.iter().flat_map(|id| cluster.named(id));
    let running =
        named.filter_map(|named| named.only()).filter(|job| job.state == JobState::Running);
    let may_ask = |job: &&Job| [Some(0), job.uid].contains(&Some(users::own_uid()));
    let numbers =
        Vec::from_iter(running.filter(may_ask).map(|job| job.number).take(MAX_MEASURED_JOBS));
    let jobs = cluster.jobs.loaded_mut().into_iter().flatten();
    for job in jobs.filter(|job| numbers.contains(&job.number)) {
        if let Err(error) = timed("sstat", || sstat::measure(job, wait)) {
            let words = error.to_string();
            let why = words.lines().next().unwrap_or_default();
            return cluster.warnings.push(format!("what job {job} uses now is unknown: {why}"));
        }
    }
}

/// Of each job that failed, and of an array's first such task.
fn add_logs(cluster: &mut Cluster, ids: &[String]) {
    let has_failed = |job: &&Job| job.outcome().is_some_and(Outcome::is_failure);
    let named = ids.iter().flat_map(|id| cluster.named(id));
    let failed = named.filter_map(|named| named.tasks.into_iter().find(has_failed));
    let key = |job: &Job| (job.number, job.submit_time);
    let failed = Vec::from_iter(failed.map(key).take(MAX_MEASURED_JOBS));
    let past = cluster.history.loaded_mut().map(|history| &mut history.runs);
    for job in cluster.jobs.loaded_mut().into_iter().chain(past).flatten() {
        if failed.contains(&key(job)) {
            job.run.get_or_insert_default().log = job_log::tail(job);
        }
    }
}
