//! The arguments of `cinfo fit`, which are sbatch's.

pub mod program;
pub mod respell;
mod script;
mod settings;
mod table;
mod values;

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use self::{
    program::Program,
    script::Script,
    settings::{Given, Setting, Settings},
    table::{OPTIONS, Role, SbatchOption, Takes},
};
use super::{
    accounting::user_name,
    options::{CommonArgs, since},
    show::Show,
};
use crate::{
    error::{Error, Result},
    model::{Since, natural},
    process::{input, printable::excerpt},
    report::{
        filters::PartitionFilter,
        views::fit::{
            Fit,
            command_line::{CommandLine, REPLACED_IN_PLAIN_JOB},
            tester::Tester,
        },
    },
    scheduler::Request,
    source::{sbatch_test, users},
};

/// Of sbatch's options, cinfo has its own meaning for these letters and these names.
const OWN_LETTERS: [char; 2] = ['a', 'o'];
const OWN_NAMES: [&str; 2] = ["clusters", "verbose"];

#[derive(clap::Args)]
#[command(infer_long_args = true)]
pub struct FitArgs {
    /// A batch script (- is standard input), or a whole sbatch, salloc or srun line
    #[arg(value_hint = ValueHint::FilePath)]
    script: Option<PathBuf>,

    /// The script's own arguments, which only suggestions use
    #[arg(value_name = "ARG", hide = true)]
    arguments: Vec<String>,

    /// The first word of a pasted line
    #[arg(long, hide = true, default_value = "sbatch", value_parser = |word: &str| Program::named(word).ok_or("no such program"))]
    program: Program,

    /// A word of a pasted line that only suggestions use
    #[arg(long, hide = true)]
    as_typed: Vec<String>,

    /// Ask `sbatch --test-only` about the best answer, even where cinfo is sure
    #[arg(long, conflicts_with_all = ["watch", "saved", "clusters"])]
    confirm: bool,

    /// Never ask `sbatch --test-only`, which uses up a job id
    #[arg(long, overrides_with = "confirm")]
    no_confirm: bool,

    /// Say what like jobs waited in this time: 7d, 2h, today or a date
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,

    #[command(flatten)]
    job: JobArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl FitArgs {
    pub fn resolve(self) -> Result<Show> {
        let Self {
            script: path,
            arguments,
            program,
            as_typed,
            confirm,
            no_confirm,
            since,
            job,
            mut common,
        } = self;
        let JobArgs(mut given) = job;
        let is_batch = program == Program::Sbatch;
        // srun's components each have a command, so its colon may come late.
        let has_colon = path.as_deref() == Some(Path::new(":"))
            || (program == Program::Srun && arguments.iter().any(|word| word == ":"));
        if has_colon {
            return Err(Error::Usage(script::HETEROGENEOUS.to_owned()));
        }
        let Script { text, settings, unknown, mut warnings } =
            path.as_deref().filter(|_| is_batch).map(script::read).transpose()?.unwrap_or_default();
        if let Some(option) = arguments.iter().find(|word| is_batch && word.starts_with('-')) {
            warnings.push(format!(
                "'{}' is not an option of sbatch, so it is left to the script",
                excerpt(option)
            ));
        }
        let is_respelt = respell_times(&mut given);
        let typed = CommandLine {
            program: program.name(),
            // Slurm takes --uid only from root.
            options: (given.iter())
                .filter(|setting| setting.option.long != "uid" || users::own_uid() == 0)
                .map(|setting| (setting.option.long, setting.value.clone()))
                .collect(),
            rest: (as_typed.into_iter().chain(path.as_deref().map(as_argument)))
                .chain(arguments)
                .collect(),
            is_respelt,
        };
        // Saved text may be of another cluster than the one that the variables are set for.
        let (variables, unknown_variables) = match common.is_live() {
            true if is_batch => {
                (settings::from_environment(program), settings::unknown_variables())
            }
            true => (settings::from_environment(program), Vec::new()),
            false => Default::default(),
        };
        // srun, which tests for salloc, does not read salloc's variables.
        let as_option = |it: &Setting| Some(format!("--{}={}", it.option.long, it.value.as_ref()?));
        let of_salloc = variables.iter().filter(|_| program == Program::Salloc);
        let first_options: Vec<String> = of_salloc.filter_map(as_option).collect();
        let has_fixed_shape = (settings.iter().chain(&variables))
            .any(|it| REPLACED_IN_PLAIN_JOB.contains(&it.option.long));
        let mut settings = Settings::new(settings.into_iter().chain(variables).chain(given))?;
        // The job is judged where sbatch would send it.
        if common.is_live()
            && let Some(clusters) = settings.take("clusters")
        {
            common.default_to_clusters(&clusters);
        }
        let mut request = settings.request()?;
        request
            .not_understood
            .extend(natural::distinct(unknown.into_iter().chain(unknown_variables)));

        let partitions = PartitionFilter(request.partitions.clone());
        // sbatch takes a hidden partition by name.
        let names_partitions = partitions.is_set();
        let (script, timeout) = (path.filter(|_| is_batch).map(|_| text), common.timeout());
        let test = move |options| {
            let options = [first_options.clone(), options].concat();
            sbatch_test::run(program.tester(), options, script.as_deref(), timeout)
        };
        let user = settings.value_of("uid").map(|user| user_name(user.to_owned(), &common));
        let is_another_user = user.is_some() && user != users::name_of(users::own_uid());
        if confirm && is_another_user && users::own_uid() != 0 {
            return Err(Error::Usage("only root can --confirm another user's job".to_owned()));
        }
        let can_test =
            common.is_live() && !no_confirm && (!is_another_user || users::own_uid() == 0);
        let view = Fit {
            request,
            typed,
            user,
            partitions,
            layout: common.layout()?,
            suggests: !common.prints_one_table(),
            tester: (can_test && !common.is_watching())
                .then(|| Tester::new(Box::new(test), confirm)),
            folds: common.is_page_on_terminal() && !names_partitions,
            has_fixed_shape,
            since,
            variables: settings.variables().map(|name| program.variable(name)).collect(),
            warnings,
        };
        let show = common.show(view)?;
        Ok(Show { all: show.all || names_partitions, ..show })
    }
}

/// The job that sbatch's variables describe by themselves. It is judged where sbatch would send it.
pub fn usual_request(common: &mut CommonArgs) -> Result<Request> {
    let mut settings = Settings::new(settings::from_environment(Program::Sbatch))?;
    settings.take("clusters").inspect(|clusters| common.default_to_clusters(clusters));
    settings.request()
}

/// Gives times such as `4h` the spelling that Slurm takes. Returns whether there were any.
fn respell_times(given: &mut [Setting]) -> bool {
    let times = given.iter_mut().filter(|it| matches!(it.option.long, "time" | "time-min"));
    let respelt = times.filter_map(|it| Some((values::respelt_time(it.value.as_ref()?)?, it)));
    respelt.map(|(time, setting)| setting.value = Some(time)).count() > 0
}

/// The script's name as sbatch would take it.
fn as_argument(script: &Path) -> String {
    match script.to_string_lossy() {
        _ if input::is_stdin(script) => "/dev/stdin".to_owned(),
        name if name.starts_with('-') => format!("./{name}"),
        name => name.into_owned(),
    }
}

/// sbatch's options on the command line, in the order given.
struct JobArgs(Vec<Setting>);

fn offered() -> impl Iterator<Item = &'static SbatchOption> {
    OPTIONS.iter().filter(|option| !OWN_NAMES.contains(&option.long))
}

fn argument(option: &'static SbatchOption) -> Arg {
    let argument = Arg::new(option.long)
        .long(option.long)
        .aliases(option.aliases.iter().copied())
        .short(option.short.filter(|letter| !OWN_LETTERS.contains(letter)))
        .action(ArgAction::Set);
    let argument = match option.takes {
        Takes::Value => argument,
        Takes::MaybeValue => argument.num_args(0..=1).require_equals(true),
        Takes::Nothing => argument.num_args(0),
    };
    match option.role {
        Role::Modelled(_, Some((value_name, help))) => argument
            .value_name(value_name)
            .help(help)
            .help_heading("The job, as for sbatch (whose other options work too)"),
        _ => argument.hide(true),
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
            Some(Setting { option, value, given: Given::OnCommandLine })
        };
        Ok(Self(matches.ids().filter_map(setting).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;

    use clap::FromArgMatches;
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;
    use crate::{cli, testing::seeded};

    type Meaning = (&'static str, Option<String>);

    /// Every way that getopt takes to give this option, with what it means.
    fn spellings(option: &'static SbatchOption) -> Vec<(Vec<String>, Meaning)> {
        let is_unique = |start: &&str| {
            let names = OPTIONS.iter().flat_map(|other| other.aliases.iter().chain([&other.long]));
            names.filter(|name| name.starts_with(start)).count() == 1
        };
        let shortest = (1..option.long.len()).map(|end| &option.long[..end]).find(is_unique);
        let longs = option.aliases.iter().copied().chain([option.long]).chain(shortest);
        let names = longs.map(|name| (format!("--{name}"), "="));
        let names = names.chain(option.short.map(|letter| (format!("-{letter}"), "")));
        let values: &[&str] = match (option.takes, option.long) {
            (Takes::Nothing, _) => &[],
            (_, "array") => &["1-9%2"],
            (_, "output") => &["out-%j.log"],
            _ => &["7", "=x", "-x", "--json", "fit", "a b"],
        };
        let mut all = Vec::new();
        for (name, joint) in names {
            if option.takes != Takes::Value {
                all.push((vec![name.clone()], (option.long, None)));
            }
            for &value in values {
                let meaning = (option.long, Some(value.to_owned()));
                if option.takes == Takes::Value {
                    all.push((vec![name.clone(), value.to_owned()], meaning.clone()));
                }
                all.push((vec![format!("{name}{joint}{value}")], meaning));
            }
        }
        all
    }

    fn line() -> impl Strategy<Value = Vec<(Vec<String>, Meaning)>> {
        vec(select(Vec::from_iter(offered().flat_map(spellings))), 1..40)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_line_that_sbatch_takes_is_read_in_any_order(line in line()) {
            let typed = line.iter().flat_map(|(words, _)| words).map(String::as_str);
            let words = ["cinfo", "fit"].into_iter().chain(typed).chain(["job.sh", "--demo"]);
            let root = cli::command();
            let words = cli::respell::for_clap(&root, words.map(OsString::from));
            let matches = root.try_get_matches_from(words)?;
            let fit = FitArgs::from_arg_matches(matches.subcommand_matches("fit").unwrap())?;

            let read = fit.job.0.into_iter().map(|setting| (setting.option.long, setting.value));
            let meant = line.into_iter().map(|(_, meaning)| meaning);
            let last_of_each = std::collections::BTreeMap::from_iter;
            prop_assert_eq!(last_of_each(Vec::from_iter(read)), last_of_each(Vec::from_iter(meant)));
            prop_assert_eq!((fit.script, fit.common.is_live()), (Some("job.sh".into()), false));
        }
    }
}
