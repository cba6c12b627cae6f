//! The arguments of `cinfo fit`, which are sbatch's.

mod script;
mod settings;
mod table;
mod values;

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use self::{
    script::Script,
    settings::{Origin, Setting, Settings},
    table::{Role, Sbatch, Takes},
};
use super::{options::CommonArgs, show::Show};
use crate::{
    error::Result,
    model::natural,
    process::input,
    report::{
        filter::PartitionFilter,
        fit::{Fit, request::CommandLine},
    },
};

/// Of sbatch's options, cinfo has its own meaning for these letters and this name.
const OWN_LETTERS: [char; 2] = ['a', 'o'];
const OWN_NAME: &str = "verbose";

#[derive(clap::Args)]
#[command(infer_long_args = true)]
pub struct FitArgs {
    /// A batch script, whose #SBATCH lines the options here override; - is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    script: Option<PathBuf>,

    #[command(flatten)]
    job: JobArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl FitArgs {
    pub fn resolve(self) -> Result<Show> {
        let Self { script: path, job: JobArgs(given), common } = self;
        let Script { settings, unknown, warnings } =
            path.as_deref().map(script::read).transpose()?.unwrap_or_default();
        let typed = CommandLine {
            options: given.iter().map(|own| (own.option.long, own.value.clone())).collect(),
            script: path
                .filter(|path| !input::is_stdin(path))
                .map(|path| path.to_string_lossy().into_owned()),
        };
        // Saved text may be of another cluster than the one that the variables are set for.
        let variables = if common.is_live() { settings::from_environment() } else { Vec::new() };
        let settings = Settings::new(settings.into_iter().chain(variables).chain(given))?;
        let variables = settings.variables().collect();
        let mut request = settings.request()?;
        request.not_understood.extend(natural::distinct(unknown));

        let partitions = PartitionFilter(request.partitions.clone());
        // sbatch takes a hidden partition by name.
        let names_partitions = partitions.is_set();
        let view = Fit {
            request,
            typed,
            partitions,
            layout: common.layout()?,
            suggests: !common.prints_one_table(),
            variables,
            warnings,
        };
        let show = common.show(view)?;
        Ok(Show { all: show.all || names_partitions, ..show })
    }
}

/// sbatch's options on the command line, in the order given.
struct JobArgs(Vec<Setting>);

fn offered() -> impl Iterator<Item = Sbatch> {
    table::all().filter(|option| option.long != OWN_NAME)
}

fn argument(option: Sbatch) -> Arg {
    let aliases = table::ALIASES.iter().filter(|(_, usual)| *usual == option.long);
    let argument = Arg::new(option.long)
        .long(option.long)
        .aliases(aliases.map(|&(alias, _)| alias))
        .short(option.short.filter(|letter| !OWN_LETTERS.contains(letter)))
        .action(ArgAction::Set);
    let argument = match option.takes {
        Takes::Value => argument.allow_negative_numbers(true),
        Takes::MaybeValue => argument.num_args(0..=1).require_equals(true),
        Takes::Nothing => argument.num_args(0),
    };
    match option.role {
        Role::Understood(own) => argument
            .value_name(own.value_name)
            .help(own.help)
            .help_heading("The job, as for sbatch"),
        Role::Placement | Role::Irrelevant => argument.hide(true),
    }
}

impl clap::Args for JobArgs {
    fn augment_args(command: Command) -> Command {
        command.args(offered().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for JobArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let setting = |id: &clap::Id| {
            let option = offered().find(|option| id == option.long)?;
            let value = matches.get_one::<String>(option.long).cloned();
            Some(Setting { option, value, origin: Origin::CommandLine })
        };
        Ok(Self(matches.ids().filter_map(setting).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
