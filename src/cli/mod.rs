//! From the arguments as typed to one resolved action.

mod accounting;
mod filters;
mod fit;
mod guesses;
pub mod help;
mod job_views;
mod mistake;
mod node_views;
mod options;
mod publish;
mod respell;
mod show;
mod snapshot;
mod states;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, builder::PossibleValuesParser};
use clap_complete::Shell;

use self::{
    accounting::{LimitsArgs, WhyArgs},
    fit::FitArgs,
    job_views::{JobArgs, JobsArgs, WhoArgs},
    node_views::{
        FilteredArgs, GpusArgs, NodeArgs, NodesArgs, OverviewArgs, PartitionsArgs, ReservationsArgs,
    },
    options::FormatArgs,
    publish::{CheckArgs, HtmlArgs, MetricsArgs},
};
pub use self::{
    job_views::WaitForJob,
    publish::{Document, Publish},
    show::Show,
    snapshot::TakeSnapshot,
};
use crate::{
    error::Result,
    process::stdout::StyleChoice,
    render::Format,
    report::views::{catalog, partition_stats::PartitionStats, problems::Problems},
    source,
};

pub enum Action {
    /// Help or the version.
    Message(clap::Error),
    ShortHelp(String),
    Numbers(StyleChoice),
    /// What is wrong with the arguments.
    Mistake(String),
    /// The same for `check`, which must say so as a Nagios plugin does.
    CheckMistake(String),
    Show(Show),
    Wait(Show, WaitForJob),
    Publish(Publish),
    Snapshot(TakeSnapshot),
    Fields {
        key: String,
        format: Format,
        style: StyleChoice,
    },
    Schema,
    Probe,
    Completions(Shell),
    Man,
}

pub const NOTES: &str = "\
Without a command: the nodes and a summary. More commands: fields schema probe completions man help
These also work with one dash: -no-nodes -no-summary -sort -partition -strudel
Exit codes: 0 done, 1 could not read, 2 wrong usage, 3 nothing matched.";

/// What is free, what is broken and where a job can start on a Slurm cluster
#[derive(clap::Parser)]
#[command(
    name = "cinfo",
    version = format!("{}\nback ends: {}", env!("CARGO_PKG_VERSION"), source::backends()),
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    disable_help_subcommand = true,
    disable_help_flag = true,
    disable_version_flag = true,
    override_usage = "cinfo [COMMAND] [OPTIONS]",
    max_term_width = 100,
    after_help = format!("{NOTES}\n\n{}", help::EXAMPLES)
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    /// Print help
    // clap's long form would take several screens.
    #[arg(short, long, global = true, action = clap::ArgAction::HelpShort, hide = true)]
    help: Option<bool>,

    /// Print version
    #[arg(short = 'V', long, action = clap::ArgAction::Version, display_order = 1000, help_heading = "Output")]
    version: Option<bool>,

    #[command(flatten)]
    nodes: NodesArgs,
}

// Only the chosen command's options are defined, which shortens every start. A doc comment on a
// struct of arguments would then replace the command's summary, so those have plain comments.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// The whole cluster on one screen, by kind of node
    Overview(OverviewArgs),
    /// Every field of some nodes, and their jobs
    Node(NodeArgs),
    /// GPUs by type: free, in use, stranded and queued for
    Gpus(GpusArgs),
    /// Where a job can start now, and for how long
    Fit(FitArgs),
    /// Why a job waits, and what to change
    Why(WhyArgs),
    /// What a job is doing, how it ended, and what to ask for
    Job(JobArgs),
    /// Your accounts, QOS, budgets, limits and fair share
    Limits(LimitsArgs),
    /// Limits, free resources and jobs of each partition
    Partitions(PartitionsArgs),
    /// Jobs and nodes by node type and walltime
    PartitionStats(FilteredArgs),
    /// Jobs, with what they asked for beside what they got
    Jobs(JobsArgs),
    /// Who holds the CPUs and GPUs, and who waits for them
    Who(WhoArgs),
    /// What is set aside, when, and whether you may use it
    Reservations(ReservationsArgs),
    /// Nodes that are out of service, and upcoming maintenance
    Problems(FilteredArgs),
    /// Metrics for Prometheus
    Metrics(MetricsArgs),
    /// A health check for Nagios and Icinga
    Check(CheckArgs),
    /// A status page for a web site
    Html(HtmlArgs),
    /// The nodes and a summary, as without a command
    #[command(hide = true)]
    Nodes(NodesArgs),
    /// All that you can see, as one file for --from
    Snapshot(snapshot::SnapshotArgs),
    /// The fields that -o, --sort, JSON and CSV use
    #[command(hide = true)]
    Fields {
        /// The view, or the JSON key of its rows
        #[arg(default_value = "nodes", value_parser = catalog_keys())]
        view: String,
        #[command(flatten)]
        format: FormatArgs,
    },
    /// Every state, mark and column
    #[command(hide = true)]
    Numbers(FormatArgs),
    /// The JSON Schema of --json
    #[command(hide = true)]
    Schema,
    /// This host's CPU model and speed, for a node's Extra field
    #[command(hide = true)]
    Probe,
    /// A completion script for a shell
    #[command(hide = true)]
    Completions { shell: Shell },
    /// The manual page, as roff
    #[command(hide = true)]
    Man,
}

/// Their rows have the fields of `nodes` and `jobs`.
const SINGULAR_VIEWS: [&str; 2] = ["node", "job"];

fn catalog_keys() -> PossibleValuesParser {
    let value = |entry: catalog::Entry| {
        clap::builder::PossibleValue::new(entry.key)
            .aliases(entry.key.strip_suffix('s').filter(|one| SINGULAR_VIEWS.contains(one)))
    };
    PossibleValuesParser::new(catalog::entries().into_iter().map(value))
}

pub fn command() -> clap::Command {
    Cli::command()
}

pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Action> {
    let command = command();
    let arguments = respell::for_clap(&command, arguments);
    let has_command = arguments.get(1).is_some_and(|word| command.find_subcommand(word).is_some());
    let wants_short_help = !has_command && arguments.iter().any(|word| word == "-h");
    let is_check = arguments.get(1).is_some_and(|word| word == "check");
    let mistake = if is_check { Action::CheckMistake } else { Action::Mistake };
    let matches = command.try_get_matches_from(arguments);
    match matches.and_then(|mut matches| Cli::from_arg_matches_mut(&mut matches)) {
        Ok(cli) => cli.resolve(),
        Err(error) if error.use_stderr() => Ok(mistake(mistake::describe(error))),
        Err(_) if wants_short_help => Ok(Action::ShortHelp(help::short(&Cli::command()))),
        Err(message) => Ok(Action::Message(message)),
    }
}

impl Cli {
    fn resolve(self) -> Result<Action> {
        let show = match self.command {
            None => self.nodes.resolve(),
            Some(Command::Overview(args)) => args.resolve(),
            Some(Command::Nodes(args)) => args.resolve(),
            Some(Command::Node(args)) => args.resolve(),
            Some(Command::Gpus(args)) => args.resolve(),
            Some(Command::Partitions(args)) => args.resolve(),
            Some(Command::PartitionStats(args)) => {
                args.resolve(|filter, layout| PartitionStats { filter, layout })
            }
            Some(Command::Fit(args)) => args.resolve(),
            Some(Command::Who(args)) => args.resolve(),
            Some(Command::Why(args)) => args.resolve(),
            Some(Command::Limits(args)) => args.resolve(),
            Some(Command::Reservations(args)) => args.resolve(),
            Some(Command::Jobs(args)) => args.resolve(),
            Some(Command::Job(args)) => match args.resolve()? {
                (show, Some(wait)) => return Ok(Action::Wait(show, wait)),
                (show, None) => Ok(show),
            },
            Some(Command::Problems(args)) => {
                args.resolve(|filter, layout| Problems { filter, layout })
            }
            Some(Command::Metrics(args)) => return Ok(Action::Publish(args.resolve())),
            Some(Command::Check(args)) => return Ok(Action::Publish(args.resolve())),
            Some(Command::Html(args)) => return Ok(Action::Publish(args.resolve())),
            Some(Command::Fields { view, format }) => {
                let key = if SINGULAR_VIEWS.contains(&&*view) { view + "s" } else { view };
                return Ok(Action::Fields { key, format: format.format(), style: format.style() });
            }
            Some(Command::Snapshot(args)) => return Ok(Action::Snapshot(args.resolve())),
            Some(Command::Numbers(args)) => return Ok(Action::Numbers(args.style())),
            Some(Command::Schema) => return Ok(Action::Schema),
            Some(Command::Probe) => return Ok(Action::Probe),
            Some(Command::Completions { shell }) => return Ok(Action::Completions(shell)),
            Some(Command::Man) => return Ok(Action::Man),
        };
        show.map(Action::Show)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respelling_changes_only_what_it_must() {
        for (typed, expected) in [
            ("-sort cpu -no-summary -partition=a,b", "--sort cpu --no-summary --partition=a,b"),
            ("-pgpu -partitions -sorted", "-pgpu -partitions -sorted"),
            ("--from -sort -- -help", "--from -sort -- -help"),
            ("--demo -p gpus --watch jobs 7", "jobs --demo -p gpus --watch 7"),
            ("-u gpus jobs -sort id", "jobs -u gpus --sort id"),
            ("node gpus", "node gpus"),
            ("--watch 5 gpus", "gpus --watch=5"),
            ("--watch 5 jobs", "jobs --watch 5"),
            ("node --watch g01", "node --watch g01"),
            ("help fit", "fit -h"),
            ("help numbers", "numbers"),
            ("node help", "node help"),
        ] {
            let arguments = ["cinfo"].into_iter().chain(typed.split(' ')).map(OsString::from);
            let respelt = respell::for_clap(&command(), arguments);
            assert_eq!(respelt[1..].join(" ".as_ref()), expected);
        }
    }

    #[test]
    fn the_definitions_are_consistent() {
        command().debug_assert();
    }

    #[test]
    fn building_a_command_keeps_its_summary() {
        let summaries = |root: &clap::Command| -> Vec<_> {
            root.get_subcommands().map(|command| command.get_about().cloned()).collect()
        };
        let mut built = command();
        built.build();
        assert_eq!(summaries(&built), summaries(&command()));
    }
}
