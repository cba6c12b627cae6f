//! The verdict on one partition, as a row.

use std::cmp::Reverse;

use jiff::Timestamp;

use crate::{
    model::{Text, hostlist, time::Limit},
    report::{
        field::{Field, Row, Scope, Unit},
        value::{Tone, Value},
    },
    totals::job_count::JobCount,
};

/// The best comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Now,
    Maybe,
    Later,
    #[default]
    Never,
}

#[derive(Default)]
pub struct Answer {
    pub partition: Text,
    pub is_default: bool,
    pub verdict: Verdict,
    /// Where the job fits, if it does.
    pub opening: Option<Opening>,
    pub estimated_start: Option<Timestamp>,
    pub reason: Option<String>,
    pub queued: Option<JobCount>,
}

pub struct Opening {
    /// Every node that could take some of the job.
    pub nodes: Vec<Text>,
    pub max_time: Limit,
    /// What cuts `max_time` below the partition's limit.
    pub limited_by: Option<String>,
    pub needs_boot: bool,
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
            row.verdict.into()
        })
        .means("Whether the job can start: now, maybe, later or never"),
        F::new("nodes", Unit::Count, |row, _| {
            row.opening.as_ref().map(|opening| opening.nodes.len()).into()
        })
        .means("How many nodes could take some of the job now")
        .nullable(),
        F::new("nodelist", Unit::Text, |row, _| row.opening.as_ref().map(Opening::hostlist).into())
            .means("Those nodes, as a hostlist")
            .nullable(),
        F::new("max_time", Unit::Seconds, |row, _| {
            row.opening.as_ref().map(|opening| opening.max_time).into()
        })
        .means("The longest walltime that fits now; null if unlimited")
        .heading("MAX\nTIME")
        .nullable(),
        F::new("limited_by", Unit::Text, |row, _| {
            row.opening.as_ref().and_then(|opening| opening.limited_by.as_deref()).into()
        })
        .means("The reservation or planned job that sets max_time")
        .heading("LIMITED\nBY")
        .nullable(),
        F::new("needs_boot", Unit::Flag, |row, _| row.needs_boot().into())
            .means("It fits only with nodes that must first boot")
            .heading("NEEDS\nBOOT"),
        F::new("estimated_start", Unit::Time, |row, _| row.estimated_start.into())
            .means("For later: when running jobs' limits free enough")
            .heading("ESTIMATED\nSTART")
            .nullable(),
        F::new("reason", Unit::Text, |row, _| row.reason.as_deref().into())
            .means("What is in doubt, is short, or rules the job out")
            .nullable(),
        F::new("queued", Unit::Count, |row, _| Value::or_unknown(row.queued))
            .means("Jobs already queued in the partition")
            .nullable(),
        F::new("when", Unit::Name, |row, scope| row.when(scope))
            .means("max_time, or the wait until estimated_start")
            .composite("WHEN")
            .sorts_as(&["max_time", "estimated_start"]),
        F::new("detail", Unit::Text, |row, _| row.detail().into())
            .means("reason, needs_boot, limited_by and nodelist")
            .composite("DETAIL"),
    ];

    fn is_listed(&self) -> bool {
        self.verdict == Verdict::Now
    }

    fn hosts(&self) -> Vec<String> {
        self.opening.iter().flat_map(|opening| &opening.nodes).map(ToString::to_string).collect()
    }
}

impl Answer {
    /// Lower is better.
    pub fn rank(&self) -> impl Ord + use<> {
        let start = self.estimated_start.unwrap_or(Timestamp::MAX);
        let nodes = self.opening.as_ref().map(|opening| opening.nodes.len());
        (self.verdict, self.needs_boot(), start, !self.is_default, Reverse(nodes))
    }

    fn needs_boot(&self) -> bool {
        self.opening.as_ref().is_some_and(|opening| opening.needs_boot)
    }

    fn when(&self, scope: Scope) -> Value<'_> {
        match (&self.opening, self.estimated_start) {
            (Some(Opening { max_time: Limit::Unlimited, .. }), _) => "no limit".into(),
            (Some(opening), _) => format!("for {}", opening.max_time.roughly()).into(),
            (None, Some(start)) => {
                format!("in ~{}", Limit::between(scope.cluster.now, start).roughly()).into()
            }
            (None, None) if self.verdict == Verdict::Never => Value::Empty,
            (None, None) => Value::Unknown,
        }
    }

    /// The hostlist is last, as it is what a narrow terminal can best spare.
    fn detail(&self) -> String {
        let opening = self.opening.as_ref();
        let parts = [
            self.reason.clone(),
            self.needs_boot().then(|| "needs a boot".to_owned()),
            opening.and_then(|opening| Some(format!("until {}", opening.limited_by.as_ref()?))),
            opening.map(Opening::hostlist),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

impl Opening {
    fn hostlist(&self) -> String {
        hostlist::compress(self.nodes.iter().map(|name| &**name))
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
