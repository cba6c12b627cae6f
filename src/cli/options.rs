//! The options that every view takes: where to read, and how to print.

use std::{env, path::PathBuf, time::Duration};

use clap::{
    ColorChoice,
    builder::{FalseyValueParser, NonEmptyStringValueParser},
};
use jiff::{Span, SpanRelativeTo, Timestamp, tz::TimeZone};

use super::show::Show;
use crate::{
    error::{Error, Result},
    model::{Since, natural, time},
    process::{
        input,
        stdout::{self, StyleChoice},
    },
    render::Format,
    report::{
        View,
        fields::{Row, layout::Layout},
    },
    source::{Backend, Input, LiveOptions, SavedOptions},
};

/// More frequent reads would burden the controller.
const MIN_WATCH: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct CommonArgs {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct OutputArgs {
    /// Show these fields, or add them with +FIELD (see `cinfo fields`)
    #[arg(short = 'o', long, value_name = "FIELDS", value_delimiter = ',', conflicts_with_all = ["names", "hostlist"])]
    fields: Vec<String>,

    /// Sort by fields; nodes also by cpu, memory or gpu (most free first)
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    sort: Vec<String>,

    /// Reverse the order
    #[arg(short, long)]
    reverse: bool,

    #[command(flatten)]
    format: FormatArgs,

    /// Print only the names, one a line
    #[arg(long, group = "format")]
    names: bool,

    /// Print the nodes as one hostlist; exit 3 if there are none
    #[arg(long, group = "format")]
    hostlist: bool,

    /// Redraw every 10 seconds, or as given (2 or more)
    #[arg(
        long,
        value_name = "SECONDS",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "10",
        value_parser = watch_interval,
        conflicts_with_all = ["names", "hostlist", "csv"]
    )]
    watch: Option<Duration>,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// Print JSON
    #[arg(long, group = "format")]
    json: bool,

    /// Print CSV
    #[arg(long, group = "format")]
    csv: bool,

    /// Print the rows alone, without headings or summary
    #[arg(long, alias = "noheader")]
    no_header: bool,

    /// Use colour: auto, always or never
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        hide_default_value = true,
        hide_possible_values = true
    )]
    color: ColorChoice,

    /// Lay out as for a terminal this wide, even in a pipe
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(20..))]
    width: Option<u16>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Source")]
pub struct SourceArgs {
    /// Include hidden and group-restricted partitions
    #[arg(short, long)]
    pub all: bool,

    /// Show these clusters, or all, as sinfo does
    #[arg(short = 'M', long, alias = "cluster", value_name = "NAMES", value_delimiter = ',', conflicts_with = "saved", value_parser = NonEmptyStringValueParser::new())]
    clusters: Vec<String>,

    /// Read a snapshot, or scontrol's or sacct's text; - is stdin (repeatable)
    #[arg(long, value_name = "FILE", group = "saved")]
    from: Vec<PathBuf>,

    /// Show a built-in example cluster
    #[arg(long, group = "saved")]
    demo: bool,

    /// When the saved output was taken, as 2026-03-10T09:00:00
    #[arg(long, value_name = "TIME", requires = "saved", value_parser = moment)]
    now: Option<Timestamp>,

    /// How old a snapshot, or that of CINFO_SNAPSHOT, may be
    #[arg(long, value_name = "AGE", default_value = "5m", value_parser = age)]
    max_age: Duration,

    /// Read the cluster through: auto, libslurm or scontrol
    #[arg(
        long,
        value_name = "NAME",
        default_value = "auto",
        hide_default_value = true,
        hide_possible_values = true
    )]
    backend: Backend,

    /// Give up on the cluster after this long
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,

    /// Give libslurm all of slurm.conf (or set CINFO_FULL_CONFIG=1)
    #[arg(long, env = "CINFO_FULL_CONFIG", hide_env = true, value_parser = FalseyValueParser::new())]
    full_config: bool,

    /// Say which source is used, and how long each phase takes
    #[arg(short, long)]
    pub verbose: bool,
}

impl SourceArgs {
    fn is_live(&self) -> bool {
        self.from.is_empty() && !self.demo
    }

    pub fn input(self) -> Input {
        if self.is_live() {
            let Self { backend, timeout, full_config, clusters, .. } = self;
            let clusters = natural::distinct(clusters);
            Input::Live(LiveOptions { backend, timeout, full_config, clusters })
        } else {
            Input::Saved(SavedOptions { files: self.from, now: self.now, max_age: self.max_age })
        }
    }

    /// Only a view reads `CINFO_SNAPSHOT`, and only if no option names a source.
    fn input_for_view(self) -> Input {
        let (file, max_age) =
            (env::var_os("CINFO_SNAPSHOT").filter(|it| !it.is_empty()), self.max_age);
        match (self.input(), file) {
            (Input::Live(live), Some(file))
                if live.clusters.is_empty() && live.backend == Backend::Auto =>
            {
                Input::Shared(live, SavedOptions { files: vec![file.into()], now: None, max_age })
            }
            (input, _) => input,
        }
    }
}

impl FormatArgs {
    pub fn style(&self) -> StyleChoice {
        StyleChoice { colour: self.color, width: self.width.map(usize::from) }
    }

    pub fn format(&self) -> Format {
        match self {
            Self { json: true, .. } => Format::Json,
            Self { csv: true, .. } => Format::Csv { header: !self.no_header },
            Self { no_header: true, .. } => Format::BareTable,
            _ => Format::Table,
        }
    }
}

impl CommonArgs {
    pub fn format(&self) -> Format {
        match &self.output {
            OutputArgs { names: true, .. } => Format::Names,
            OutputArgs { hostlist: true, .. } => Format::Hostlist,
            output => output.format.format(),
        }
    }

    /// Whether all but the main table would go unprinted, and so need not be read or worked out.
    pub fn prints_one_table(&self) -> bool {
        !matches!(self.format(), Format::Table | Format::Json)
    }

    pub fn timeout(&self) -> Duration {
        self.source.timeout
    }

    /// Reads the clusters of this comma list, unless `-M` names others.
    pub fn default_to_clusters(&mut self, names: &str) {
        if self.source.clusters.is_empty() {
            let names = names.split(',').filter(|name| !name.is_empty());
            self.source.clusters.extend(names.map(String::from));
        }
    }

    pub fn is_watching(&self) -> bool {
        self.output.watch.is_some()
    }

    pub fn is_live(&self) -> bool {
        self.source.is_live()
    }

    pub fn is_demo(&self) -> bool {
        self.source.demo
    }

    /// Whether it prints a page, once, for a terminal or as if for one.
    pub fn is_page_on_terminal(&self) -> bool {
        self.format() == Format::Table
            && !self.is_watching()
            && stdout::style(self.output.format.style()).width.is_some()
    }

    pub fn layout<R: Row>(&self) -> Result<Layout<R>> {
        self.layout_or(None)
    }

    /// People get the columns of `other`, if there is one.
    pub fn layout_or<R: Row>(&self, other: Option<Layout<R>>) -> Result<Layout<R>> {
        self.customise(match self.format() {
            Format::Json | Format::Csv { .. } => Layout::complete(),
            _ => other.unwrap_or_else(Layout::usual),
        })
    }

    pub fn customise<R: Row>(&self, layout: Layout<R>) -> Result<Layout<R>> {
        layout.choose(&self.output.fields)?.sorted(&self.output.sort, self.output.reverse)
    }

    pub fn show(self, view: impl View + 'static) -> Result<Show> {
        let format = self.format();
        let Self { output, source } = self;
        if output.watch.is_some() && source.from.iter().any(|path| input::is_stdin(path)) {
            return Err(Error::Usage(
                "--watch cannot read standard input again; give --from a file".to_owned(),
            ));
        }
        Ok(Show {
            view: Box::new(view),
            all: source.all,
            format,
            style: output.format.style(),
            watch: output.watch,
            verbose: source.verbose,
            input: source.input_for_view(),
        })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let is_sane =
        |duration: &Duration| !duration.is_zero() && duration.as_secs() <= u32::MAX.into();
    duration.filter(is_sane).ok_or("expected a number of seconds above 0")
}

fn age(text: &str) -> Result<Duration, &'static str> {
    let with_unit = || {
        let span: Span = text.parse().ok()?;
        span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    seconds(text).ok().or_else(with_unit).ok_or("expected a length of time such as 90s, 5m or 2h")
}

/// A bare number is refused, as nobody could tell its unit.
pub fn since(text: &str) -> Result<Since, &'static str> {
    let today = text.eq_ignore_ascii_case("today").then_some(Since::Today);
    let ago = || age(text).ok().filter(|_| seconds(text).is_err());
    today
        .or_else(|| Some(Since::SecondsAgo(ago()?.as_secs())))
        .or_else(|| moment(text).ok().map(Since::Time))
        .ok_or("expected a length such as 7d, 2h or 30m, today, or a date such as 2026-03-01")
}

fn watch_interval(text: &str) -> Result<Duration, &'static str> {
    Some(seconds(text)?)
        .filter(|&interval| interval >= MIN_WATCH)
        .ok_or("the least is 2, to spare the controller")
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let time = text.parse().ok().or_else(|| time::parse_local(text, &TimeZone::system()));
    time.ok_or("expected a local time such as 2026-03-10T09:00:00, or one with Z or an offset")
}
