//! Why one job waits, or several that are alike, as a row.

use jiff::Timestamp;

use super::{
    fix::Fix,
    reasons::{self, Course, Meaning},
};
use crate::{
    model::JobIndex,
    model::{Cluster, Job, JobState, Text},
    report::{
        fields::{
            self, Field, Row, Unit,
            value::{Tone, Value},
        },
        wording::obstacles::{ObstacleRow, Wording},
    },
    scheduler::{
        Obstacle, Verdict,
        advice::diagnosis::{Actor, Diagnosis},
    },
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    pub outlook: Outlook,
    /// For a stuck job, who can change that.
    pub actor: Option<Actor>,
    /// Where it comes closest to a start.
    pub partition: Option<Text>,
    pub obstacles: Vec<Obstacle>,
    pub obstacle_rows: Vec<ObstacleRow>,
    pub position: Option<u64>,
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
            .means("The job, or the first of several that are alike")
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
    pub fn not_pending(jobs: Vec<JobIndex>) -> Self {
        Self { jobs, outlook: Outlook::NotPending, ..Self::default() }
    }

    /// With no diagnosis, as for a job whose partition has no record, Slurm's reason is all there is.
    pub fn pending(
        cluster: &Cluster,
        jobs: Vec<JobIndex>,
        owner: &str,
        diagnosis: Option<Diagnosis>,
    ) -> Self {
        let records: Vec<&Job> = jobs.iter().map(|&job| cluster.job(job)).collect();
        let job = records[0];
        let meaning = reasons::meaning(job.reason.as_deref().unwrap_or("None"));
        let Some(Diagnosis { request, partition, judgement, actor, fixes }) = diagnosis else {
            return Self { jobs, meaning, ..Self::default() };
        };
        let wording = Wording { cluster, partition: &partition.name, owner };
        let obstacle_rows: Vec<_> = judgement
            .obstacles
            .iter()
            .map(|obstacle| ObstacleRow::new(&wording, obstacle))
            .collect();
        let is_borne_out = |meaning: &Meaning| {
            meaning.kinds.is_empty()
                || obstacle_rows.iter().any(|row| meaning.kinds.contains(&row.kind))
        };
        let disagrees = meaning.as_ref().is_some_and(|meaning| !is_borne_out(meaning));
        let course = meaning.as_ref().map(|meaning| meaning.course);
        let is_queued = job.state == JobState::Queued;
        let slurms_estimate = job.start_time.filter(|&start| is_queued && start >= cluster.now);
        let is_explained =
            !disagrees && meaning.as_ref().is_some_and(|meaning| !meaning.kinds.is_empty());
        let outlook = match (actor, course) {
            // Slurm has found it a start, so the model has missed something.
            (Some(_), _)
                if slurms_estimate.is_some()
                    && job.planned_nodes.len() > 0
                    && judgement.verdict == Verdict::Never =>
            {
                Outlook::Unknown
            }
            (Some(_), _) => Outlook::Stuck,
            (None, Some(Course::Turn)) => Outlook::Waiting,
            (None, Some(Course::Either)) if is_explained => Outlook::Waiting,
            (None, _) => Outlook::Unknown,
        };
        let is_waiting = outlook == Outlook::Waiting;
        let slurms_estimate = slurms_estimate.filter(|&start| !judgement.corrects(cluster, start));
        let ahead = judgement.jobs_ahead.iter().map(|&job| cluster.job(job).count().unwrap_or(1));
        Self {
            outlook,
            actor: actor.filter(|_| outlook == Outlook::Stuck),
            partition: Some(partition.name.clone()),
            position: (is_queued && cluster.all_jobs().is_some()).then(|| ahead.sum::<u64>() + 1),
            estimated_start: slurms_estimate.or(judgement.estimated_start).filter(|_| is_waiting),
            start_is_bound: is_waiting && slurms_estimate.is_none() && judgement.start_is_bound,
            is_due: is_waiting && judgement.verdict == Verdict::Now,
            fixes: fixes
                .iter()
                .map(|(alternative, starts)| {
                    Fix::new(cluster, &records, &request, alternative, *starts)
                })
                .collect(),
            obstacles: judgement.obstacles,
            jobs,
            obstacle_rows,
            meaning,
            disagrees,
        }
    }

    pub fn job<'a>(&self, cluster: &'a Cluster) -> &'a Job {
        cluster.job(self.jobs[0])
    }
}
