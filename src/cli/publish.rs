//! The arguments of `metrics`, `check` and `html`, each of which has one format of its own.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValue};

use super::{filters::NodeFilterArgs, options::SourceArgs};
use crate::{
    report::views::{
        check::{Check, Threshold},
        metrics::{Detail, Metrics},
        status::{Private, Status},
    },
    source::Input,
    totals::groups::Grouping,
};

/// Warning and critical, for a check that is given neither.
const USUAL_THRESHOLDS: [Threshold; 2] = [Threshold::Share(10_00), Threshold::Share(25_00)];

/// One of these commands with its options resolved, ready to run.
pub struct Publish {
    pub document: Document,
    pub input: Input,
    pub all: bool,
    pub verbose: bool,
    /// With none, standard output.
    pub output: Option<PathBuf>,
}

pub enum Document {
    Metrics(Metrics),
    Check(Check),
    Html(Status),
}

#[derive(clap::Args)]
pub struct MetricsArgs {
    /// Add series for each node, user or account; or name each private reservation
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    per: Vec<Detail>,

    /// Replace this file in one step, as node_exporter's textfile collector needs
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(after_help = "\
With neither threshold: --warning 10% --critical 25%. A partition that is not up is a warning.
A controller that does not answer is critical, and so is saved input past --max-age.
Exit codes: 0 OK, 1 warning, 2 critical, 3 could not check or wrong usage.")]
pub struct CheckArgs {
    /// Warn if more nodes are out of service than this, such as 4 or 5%
    #[arg(long, value_name = "NODES", value_parser = threshold)]
    warning: Option<Threshold>,

    /// Be critical if more are than this
    #[arg(long, value_name = "NODES", value_parser = threshold)]
    critical: Option<Threshold>,

    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
pub struct HtmlArgs {
    /// The page's title, in place of the cluster's name
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    title: Option<String>,

    /// Group the nodes by
    #[arg(long, value_name = "WHAT", default_value = "kind")]
    by: Grouping,

    /// Add what a public page leaves out
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    show: Vec<Private>,

    /// Replace this file in one step, so that no visitor gets half a page
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    filter: NodeFilterArgs,

    #[command(flatten)]
    source: SourceArgs,
}

impl MetricsArgs {
    pub fn resolve(self) -> Publish {
        let metrics = Metrics { filter: self.filter.resolve(), details: self.per };
        Publish::new(Document::Metrics(metrics), self.source, self.output)
    }
}

impl CheckArgs {
    pub fn resolve(self) -> Publish {
        let [warning, critical] = match [self.warning, self.critical] {
            [None, None] => USUAL_THRESHOLDS.map(Some),
            given => given,
        };
        let check = Check { filter: self.filter.resolve(), warning, critical };
        Publish::new(Document::Check(check), self.source, None)
    }
}

impl HtmlArgs {
    pub fn resolve(self) -> Publish {
        let Self { title, by: grouping, show: shown, output, filter, source } = self;
        let status = Status { filter: filter.resolve(), title, grouping, shown };
        Publish::new(Document::Html(status), source, output)
    }
}

impl Publish {
    fn new(document: Document, source: SourceArgs, output: Option<PathBuf>) -> Self {
        Self { document, all: source.all, verbose: source.verbose, input: source.input(), output }
    }
}

fn threshold(text: &str) -> Result<Threshold, &'static str> {
    let threshold = match text.strip_suffix('%') {
        None => text.parse().ok().map(Threshold::Nodes),
        Some(percent) => (percent.parse::<f64>().ok())
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(|percent| Threshold::Share((percent * 100.0).round() as u64)),
    };
    threshold.ok_or("expected a number of nodes, or a share from 0% to 100%")
}

impl clap::ValueEnum for Detail {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Node, Self::User, Self::Account, Self::Reservation]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Node => "node",
            Self::User => "user",
            Self::Account => "account",
            Self::Reservation => "reservation",
        }))
    }
}

impl clap::ValueEnum for Private {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Reasons, Self::Users, Self::Jobs]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Reasons => "reasons",
            Self::Users => "users",
            Self::Jobs => "jobs",
        }))
    }
}
