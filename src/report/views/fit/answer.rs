//! The verdict on one partition, as a row.

use crate::{
    model::{Cluster, PreemptMode, Text, hostlist, time::Limit},
    report::{
        fields::{
            self, Field, Row, Scope, Unit,
            value::{Tone, Value},
        },
        wording::{
            amounts::counted,
            obstacles::{ObstacleRow, Wording},
            waits as words,
        },
    },
    scheduler::{Judgement, Opening, TimeBound, Verdict},
    totals::{job_count::JobCount, waits::WaitTotals},
};

pub struct Answer {
    pub partition: Text,
    /// sbatch would use it if the job named no partition.
    pub is_default: bool,
    pub judgement: Judgement,
    obstacles: Vec<ObstacleRow>,
    /// The names of the opening's nodes.
    nodes: Vec<Text>,
    /// What `detail` says besides the verdict's own causes.
    pub remarks: Vec<String>,
    /// Those of like jobs, with `--since`.
    pub waits: Option<WaitTotals>,
}

type F = Field<Answer>;

impl Row for Answer {
    const KEY: &'static str = "fit";

    const COLUMNS: &'static [&'static str] =
        &["partition", "verdict", "when", "nodes", "queued", "detail"];

    const FIELDS: &'static [F] = &[
        F::new("partition", Unit::Name, |row, _| (&row.partition).into())
            .means("The partition's name"),
        F::new("verdict", Unit::Word(&["now", "maybe", "later", "never"]), |row, _| {
            row.judgement.verdict.into()
        })
        .means("Whether the job can start: now, maybe, later or never"),
        F::new("nodes", Unit::Count, |row, _| {
            row.opening().map(|opening| opening.nodes.len()).into()
        })
        .means("How many nodes could take some of the job now")
        .nullable(),
        F::new("nodelist", Unit::Hostlist, |row, _| Value::hosts(&row.nodes))
            .means("Those nodes, as a hostlist")
            .nullable(),
        F::new("max_time", Unit::Seconds, |row, _| {
            row.opening().map(|opening| opening.max_time).into()
        })
        .means("The longest walltime that fits now; null if unlimited")
        .heading("MAX\nTIME")
        .nullable(),
        F::new("limited_by", Unit::Text, |row, scope| row.limited_by(scope.cluster).into())
            .means("The reservation, planned job or limit that sets max_time")
            .heading("LIMITED\nBY")
            .nullable(),
        F::new("needs_boot", Unit::Flag, |row, _| {
            row.opening().is_some_and(|opening| opening.needs_boot).into()
        })
        .means("It fits only with nodes that must first boot")
        .heading("NEEDS\nBOOT"),
        F::new("estimated_start", Unit::Time, |row, _| row.judgement.estimated_start.into())
            .means("For later: when time limits and the queue leave enough")
            .heading("ESTIMATED\nSTART")
            .nullable(),
        F::new("reason", Unit::Prose, |row, _| row.reason().into())
            .means("What is in doubt, is short, or rules the job out")
            .nullable(),
        F::new("queued", Unit::Count, |row, scope| row.queued(scope.cluster))
            .means("Waiting jobs that are ahead of it for the same nodes")
            .nullable(),
        F::new("when", Unit::Name, |row, scope| row.when(scope))
            .means("max_time, or the wait until estimated_start")
            .composite("WHEN")
            .sorts_as(&["max_time", "estimated_start"]),
        F::new("detail", Unit::Prose, |row, scope| row.detail(scope.cluster))
            .means("reason, preemption, needs_boot, limited_by and nodelist")
            .composite("DETAIL"),
        F::new("obstacles", Unit::Rows(ObstacleRow::KEY), |row, scope| {
            fields::nested(&row.obstacles, scope)
        })
        .means("Everything in the job's way"),
        F::new("account", Unit::Text, |row, _| row.judgement.account.as_ref().into())
            .means("The account that it would run under")
            .nullable(),
        F::new("qos", Unit::Text, |row, _| row.judgement.qos.as_ref().into())
            .means("The QOS that it would run under")
            .nullable(),
        F::new("preempts", Unit::Count, |row, _| row.preempts().into())
            .means("How many jobs it would preempt to start"),
        F::new("preemptable", Unit::Flag, |row, _| row.judgement.if_preempted.is_some().into())
            .means("Whether another job could preempt it"),
        F::new("start_is_bound", Unit::Flag, |row, _| row.judgement.start_is_bound.into())
            .means("estimated_start is only the earliest that it can be")
            .heading("START IS\nBOUND"),
        F::new("default", Unit::Flag, |row, _| row.is_default.into())
            .means("Whether sbatch would use it without -p"),
        F::new("confirmed", Unit::Flag, |row, _| row.judgement.confirmed.into())
            .means("Whether sbatch --test-only agrees; null if it was not asked")
            .nullable(),
        F::new("wait_median", Unit::Seconds, |row, _| words::seconds(row.waits, |it| it.median))
            .means("With --since: the time within which half of like jobs started")
            .nullable(),
        F::new("wait_p90", Unit::Seconds, |row, _| words::seconds(row.waits, |it| it.p90))
            .means("The same for nine in ten; null if too many still wait")
            .nullable(),
        F::new("wait_jobs", Unit::Count, |row, _| row.waits.map(|waits| waits.jobs).into())
            .means("How many jobs those are from")
            .heading("OF\nJOBS")
            .nullable(),
    ];

    fn merit(&self) -> Vec<Value<'static>> {
        let (verdict, opening) = (self.judgement.verdict, self.opening());
        let is_plain =
            opening.is_none_or(|opening| !opening.needs_boot && opening.preempts.is_empty());
        let is = [Verdict::Now, Verdict::Maybe, Verdict::Later].map(|other| verdict == other);
        let flags = is.into_iter().chain([is_plain]).map(Value::Flag);
        // Counts come largest first.
        let wait = self.likely_wait().map(|seconds| u64::MAX - seconds);
        flags.chain([wait.into(), self.judgement.estimated_start.into()]).collect()
    }

    fn hosts(&self) -> Vec<String> {
        self.nodes.iter().map(ToString::to_string).collect()
    }

    fn is_listed(&self) -> bool {
        self.judgement.verdict == Verdict::Now
    }
}

impl Answer {
    pub fn new(wording: &Wording, is_default: bool, judgement: Judgement) -> Self {
        let nodes = judgement.opening.iter().flat_map(|opening| &opening.nodes);
        Self {
            partition: wording.partition.into(),
            is_default,
            obstacles: judgement
                .obstacles
                .iter()
                .map(|obstacle| ObstacleRow::new(wording, obstacle))
                .collect(),
            nodes: nodes.map(|&node| wording.cluster.node(node).name.clone()).collect(),
            remarks: Vec::from_iter(
                judgement.alternate.as_ref().map(|name| format!("its jobs go to {name}")),
            ),
            judgement,
            waits: None,
        }
    }

    /// What ranks a `later` among the others.
    pub fn likely_wait(&self) -> Option<u64> {
        Some(self.waits?.median.filter(|_| self.judgement.verdict == Verdict::Later)?.value)
    }

    fn opening(&self) -> Option<&Opening> {
        self.judgement.opening.as_ref()
    }

    fn preempts(&self) -> usize {
        self.opening().map_or(0, |opening| opening.preempts.len())
    }

    fn queued(&self, cluster: &Cluster) -> Value<'static> {
        let ahead = self.judgement.jobs_ahead.iter().map(|&job| JobCount::of(cluster.job(job)));
        Value::or_unknown(cluster.all_jobs().map(|_| ahead.sum::<JobCount>()))
    }

    /// The first obstacle that rules the job out, or else all of those that decide its verdict.
    fn reason(&self) -> Option<String> {
        let details = |decides: fn(&ObstacleRow) -> bool| {
            self.obstacles.iter().filter(move |row| decides(row)).map(|row| row.detail.as_str())
        };
        let decisive: Vec<&str> = match self.judgement.verdict {
            Verdict::Now => return None,
            Verdict::Maybe => details(|_| true).collect(),
            Verdict::Later => details(|row| row.is_certain).collect(),
            Verdict::Never => details(|row| row.is_permanent).take(1).collect(),
        };
        Some(decisive.join("; "))
    }

    fn limited_by(&self, cluster: &Cluster) -> Option<String> {
        Some(match self.opening()?.limited_by.as_ref()? {
            TimeBound::OwnReservation => "the reservation ends".to_owned(),
            TimeBound::Maintenance(name) => format!("maintenance {name}"),
            TimeBound::Reservation(name) => format!("reservation {name}"),
            TimeBound::Job(job) => format!("job {}", cluster.job(*job)),
            TimeBound::Qos(name) => format!("QOS {name}"),
            TimeBound::Account(name) => format!("account {name}"),
        })
    }

    fn when(&self, scope: Scope) -> Value<'_> {
        match (self.opening(), self.judgement.estimated_start) {
            (Some(Opening { max_time: Limit::Unlimited, .. }), _) => "no time limit".into(),
            (Some(opening), _) => format!("may run {}", opening.max_time.roughly()).into(),
            (None, Some(start)) => {
                let sign = if self.judgement.start_is_bound { '>' } else { '~' };
                format!("in {sign}{}", Limit::between(scope.cluster.now, start).roughly()).into()
            }
            (None, None) if self.judgement.verdict == Verdict::Never => Value::Empty,
            (None, None) => Value::Unknown,
        }
    }

    /// The hostlist is last, as it is what a narrow terminal can best spare.
    fn detail(&self, cluster: &Cluster) -> Value<'static> {
        let bound = self.opening().and_then(|opening| opening.limited_by.as_ref());
        let is_limit = matches!(bound, Some(TimeBound::Qos(_) | TimeBound::Account(_)));
        let fate = self.judgement.if_preempted.map(|mode| match mode {
            PreemptMode::Suspend => "can be preempted (suspended)",
            PreemptMode::Requeue => "can be preempted (requeued)",
            PreemptMode::Cancel | PreemptMode::Off => "can be preempted (cancelled)",
        });
        let parts = [
            self.reason(),
            (self.preempts() > 0)
                .then(|| format!("preempts {}", counted(self.preempts() as u64, "job"))),
            fate.map(String::from),
            self.opening().filter(|opening| opening.needs_boot).map(|_| "needs a boot".to_owned()),
            self.limited_by(cluster).map(|bound| {
                format!("{} {bound}", if is_limit { "time limit of" } else { "until" })
            }),
        ];
        let list = hostlist::compress(self.nodes.iter().map(|name| &**name));
        let parts = parts
            .into_iter()
            .flatten()
            .chain(self.remarks.clone())
            .chain(self.opening().map(|_| list.clone()));
        let text = parts.collect::<Vec<_>>().join("; ");
        if list.is_empty() {
            text.into()
        } else {
            Value::Hosts { list_start: text.len() - list.len(), text }
        }
    }
}

impl From<Verdict> for Value<'_> {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Now => Self::Word("now", Tone::Good),
            Verdict::Maybe => Self::Word("maybe", Tone::Warning),
            Verdict::Later => Self::Word("later", Tone::Active),
            Verdict::Never => Self::Word("never", Tone::Faint),
        }
    }
}
