//! Why one job waits, or several that the same thing holds, as a row.

use jiff::Timestamp;

use super::{
    details,
    fix::Fix,
    priority::{self, PriorityPart},
    reasons::{self, Course, Meaning},
};
use crate::{
    model::{Cluster, Job, JobIndex, JobState, Text, time::Limit},
    report::{
        fields::{
            self, Field, Row, Unit,
            value::{Tone, Value},
        },
        wording::obstacles::{ObstacleRow, Wording},
    },
    scheduler::{
        Obstacle, Submitter, Verdict,
        advice::{
            diagnosis::{Actor, Diagnoser, Diagnosis},
            remedies,
        },
    },
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outlook {
    Waiting,
    Stuck,
    #[default]
    Unknown,
    NotPending,
}

#[derive(Default)]
pub struct Explanation {
    /// The positions of the jobs among the cluster's. The first stands for them all.
    pub jobs: Vec<JobIndex>,
    /// False for jobs that are only counted, as there were too many to examine.
    pub is_examined: bool,
    pub outlook: Outlook,
    /// For a stuck job, who can change that.
    pub actor: Option<Actor>,
    /// Where it comes closest to a start.
    pub partition: Option<Text>,
    pub obstacles: Vec<Obstacle>,
    pub obstacle_rows: Vec<ObstacleRow>,
    pub position: Option<u64>,
    /// Of the jobs ahead of it, the one with the highest priority.
    pub head: Option<JobIndex>,
    pub priority_parts: Vec<PriorityPart>,
    pub estimated_start: Option<Timestamp>,
    pub start_is_bound: bool,
    /// Nothing is in its way, so it awaits only the next scheduling pass.
    pub is_due: bool,
    pub fixes: Vec<Fix>,
    pub meaning: Option<Meaning>,
    /// The model finds nothing that bears out Slurm's reason.
    pub disagrees: bool,
}

type F = Field<Explanation>;

impl Row for Explanation {
    const KEY: &'static str = "why";

    const COLUMNS: &'static [&'static str] =
        &["id", "outlook", "slurm_reason", "estimated_start", "obstacles"];

    const FIELDS: &'static [F] = &[
        F::new("id", Unit::Id, |row, scope| row.job(scope.cluster).to_string().into())
            .means("The job, or the first of several that the same thing holds")
            .heading("JOB"),
        F::new("outlook", Unit::Word(&["waiting", "stuck", "unknown", "not_pending"]), |row, _| {
            let (word, tone) = row.outlook.label();
            Value::Word(word, tone)
        })
        .means("waiting starts by itself; stuck needs someone to act"),
        F::new("slurm_reason", Unit::Text, |row, scope| {
            row.job(scope.cluster).reason.as_ref().into()
        })
        .means("Slurm's own reason")
        .nullable(),
        F::new("obstacles", Unit::Rows(ObstacleRow::KEY), |row, scope| {
            fields::nested(&row.obstacle_rows, scope)
        })
        .means("Everything in the job's way"),
        F::new("position", Unit::Count, |row, _| row.position.into())
            .means("Its place among the jobs that want the same nodes")
            .nullable(),
        F::new("estimated_start", Unit::Time, |row, _| row.estimated_start.into())
            .means("Slurm's estimate, or cinfo's where that misses jobs ahead")
            .nullable(),
        F::new("start_is_bound", Unit::Flag, |row, _| row.start_is_bound.into())
            .means("estimated_start is only the earliest that it can be"),
        F::new("fixes", Unit::Rows(Fix::KEY), |row, scope| fields::nested(&row.fixes, scope))
            .means("Commands that the scheduler model has checked"),
        F::new("ids", Unit::List, |row, scope| {
            Value::list(row.jobs.iter().map(|&job| scope.cluster.job(job).to_string()))
        })
        .means("All the jobs that the row stands for"),
        F::new("state", Unit::Name, |row, scope| (&row.job(scope.cluster).slurm_state).into())
            .means("Slurm's own state"),
        F::new("partition", Unit::Name, |row, _| row.partition.as_ref().into())
            .means("The one of its partitions that the obstacles are in")
            .nullable(),
        F::new("actor", Unit::Word(&["owner", "admin"]), |row, _| match row.actor {
            Some(Actor::Owner) => Value::Word("owner", Tone::Plain),
            Some(Actor::Admin) => Value::Word("admin", Tone::Plain),
            None => Value::Empty,
        })
        .means("Who must act for a stuck job")
        .nullable(),
        F::new("slurm_meaning", Unit::Text, |row, _| {
            row.meaning.as_ref().map(|meaning| meaning.words.as_str()).into()
        })
        .means("Slurm's reason in plain words")
        .nullable(),
        F::new("disagrees", Unit::Flag, |row, _| row.disagrees.into())
            .means("No obstacle bears out Slurm's reason"),
        F::new("user", Unit::Name, |row, scope| (&row.job(scope.cluster).user).into())
            .means("The job's owner"),
        F::new("request", Unit::Text, |row, scope| details::request(row.job(scope.cluster)).into())
            .means("What the job asks for, in words"),
        F::new("waited", Unit::Seconds, |row, scope| row.waited(scope.cluster).into())
            .means("The time since a pending job was submitted")
            .nullable(),
        F::new("examined", Unit::Flag, |row, _| row.is_examined.into())
            .means("False for jobs that are only counted; name one to have it explained"),
        F::new("head_job", Unit::Id, |row, scope| {
            row.head.map(|job| scope.cluster.job(job).to_string()).into()
        })
        .means("Of the jobs ahead of it, the one with the highest priority")
        .nullable(),
        F::new("priority_parts", Unit::Rows(PriorityPart::KEY), |row, scope| {
            fields::nested(&row.priority_parts, scope)
        })
        .means("What its priority is made of"),
    ];
}

impl Outlook {
    pub fn label(self) -> (&'static str, Tone) {
        match self {
            Self::Waiting => ("waiting", Tone::Active),
            Self::Stuck => ("stuck", Tone::Bad),
            Self::Unknown => ("unknown", Tone::Warning),
            Self::NotPending => ("not pending", Tone::Good),
        }
    }
}

impl Explanation {
    /// One job, pending or not.
    pub fn of(diagnoser: &Diagnoser, job: JobIndex) -> Self {
        let cluster = diagnoser.scheduler.cluster;
        if !cluster.job(job).state.is_pending() {
            return Self::not_pending(vec![job]);
        }
        let diagnosis = diagnoser.diagnose(job);
        let mut row = Self::pending(cluster, vec![job], &diagnosis);
        row.add_fixes(diagnoser, &diagnosis, &[job]);
        row
    }

    pub fn not_pending(jobs: Vec<JobIndex>) -> Self {
        Self { jobs, is_examined: true, outlook: Outlook::NotPending, ..Self::default() }
    }

    pub fn unexamined(jobs: Vec<JobIndex>) -> Self {
        Self { jobs, ..Self::default() }
    }

    /// Without the fixes, which cost far more. `diagnosis` is that of the first job.
    pub fn pending(cluster: &Cluster, jobs: Vec<JobIndex>, diagnosis: &Diagnosis) -> Self {
        let Diagnosis { obstacles, place, actor, .. } = diagnosis;
        let job = cluster.job(jobs[0]);
        let (partition, judgement) =
            place.as_ref().map(|(it, judgement)| (&it.name, judgement)).unzip();
        let wording = Wording {
            cluster,
            partition: partition.map_or("", |name| name),
            owner: called(cluster, job),
        };
        let row = |obstacle| {
            let mut row = ObstacleRow::new(&wording, obstacle);
            row.detail
                .extend(details::of_nodes(cluster, job, obstacle).map(|it| format!(" ({it})")));
            row
        };
        let obstacle_rows = Vec::from_iter(obstacles.iter().map(row));

        let is_queued = job.state == JobState::Queued;
        let slurms_estimate = job.start_time.filter(|&start| is_queued && start >= cluster.now);
        let is_planned = slurms_estimate.is_some() && job.planned_nodes.len() > 0;
        let meaning = reasons::of(job, is_planned);
        let (kinds, course) =
            meaning.as_ref().map_or((&[][..], None), |it| (it.kinds, Some(it.course)));
        let is_borne_out =
            obstacle_rows.iter().any(|row| kinds.contains(&row.kind) || row.kind == "component");
        let is_unconfirmed = !kinds.is_empty() && !is_borne_out;
        let disagrees =
            is_unconfirmed && place.is_some() && could_see(cluster, kinds, &obstacle_rows);
        let verdict = judgement.map(|judgement| judgement.verdict);
        let (outlook, actor) = match (*actor, course) {
            // Slurm has found it a start, so the model has missed something.
            (Some(_), _) if is_planned && verdict == Some(Verdict::Never) => {
                (Outlook::Unknown, None)
            }
            (Some(actor), _) => (Outlook::Stuck, Some(actor)),
            (None, Some(Course::Stuck(actor))) if is_unconfirmed && !disagrees => {
                (Outlook::Stuck, Some(actor))
            }
            (None, Some(Course::Turn)) => (Outlook::Waiting, None),
            (None, Some(Course::Either)) if is_borne_out || is_planned => (Outlook::Waiting, None),
            (None, _) => (Outlook::Unknown, None),
        };

        let is_waiting = outlook == Outlook::Waiting;
        let slurms_estimate = slurms_estimate
            .filter(|&start| !judgement.is_some_and(|it| it.corrects(cluster, start)));
        let own_estimate = judgement.and_then(|judgement| judgement.estimated_start);
        let ahead = judgement.filter(|_| is_queued && cluster.all_jobs().is_some()).map(|it| {
            it.jobs_ahead.iter().map(|&job| cluster.job(job).count().unwrap_or(1)).sum::<u64>()
        });
        let rivals = judgement.into_iter().flat_map(|it| it.jobs_ahead.iter().copied());
        // `max_by_key` takes the last of equals.
        let head = rivals.rev().max_by_key(|&job| cluster.job(job).priority);
        Self {
            priority_parts: priority::parts(
                cluster,
                job,
                head.map(|it| cluster.job(it)),
                partition,
            ),
            head,
            is_examined: true,
            outlook,
            actor,
            partition: partition.cloned(),
            position: ahead.map(|ahead| ahead + 1),
            estimated_start: slurms_estimate.or(own_estimate).filter(|_| is_waiting),
            start_is_bound: is_waiting
                && slurms_estimate.is_none()
                && judgement.is_some_and(|judgement| judgement.start_is_bound),
            is_due: is_waiting && verdict == Some(Verdict::Now),
            fixes: Vec::new(),
            obstacles: obstacles.clone(),
            jobs,
            obstacle_rows,
            meaning,
            disagrees,
        }
    }

    /// `alike` are those of its jobs that ask for the same as the first.
    pub fn add_fixes(&mut self, diagnoser: &Diagnoser, diagnosis: &Diagnosis, alike: &[JobIndex]) {
        let scheduler = diagnoser.scheduler;
        let fix =
            |remedy| Fix::new(scheduler.cluster, &self.jobs, alike, &diagnosis.request, &remedy);
        self.fixes = remedies::of(scheduler, diagnosis).into_iter().map(fix).collect();
    }

    pub fn job<'a>(&self, cluster: &'a Cluster) -> &'a Job {
        cluster.job(self.jobs[0])
    }

    pub fn waited(&self, cluster: &Cluster) -> Option<Limit> {
        let job = self.job(cluster);
        let submitted = job.submit_time.filter(|_| job.state.is_pending())?;
        Some(Limit::between(submitted, cluster.now))
    }
}

/// What to call the job's owner: "you", or a name.
pub fn called<'a>(cluster: &Cluster, job: &'a Job) -> &'a str {
    if Submitter::viewer(cluster).owns(job) { "you" } else { &job.user }
}

/// Whether the input has the records in which an obstacle of these `kinds` would show.
fn could_see(cluster: &Cluster, kinds: &[&str], found: &[ObstacleRow]) -> bool {
    let needs = |kind| kinds.contains(&kind);
    let needs_accounts = ["qos_limit", "association_limit", "account"].into_iter().any(needs);
    found.iter().all(|row| row.kind != "hidden")
        && (!needs_accounts || (cluster.accounting.is_loaded() && cluster.config.is_loaded()))
        && (!needs("reservation") || cluster.reservations.is_loaded())
}
