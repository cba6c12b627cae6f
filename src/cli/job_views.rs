//! The arguments of the views of jobs.

use super::{
    filters::{JobFilterArgs, job_id},
    options::{CommonArgs, since},
    show::Show,
    states,
};
use crate::{
    error::Result,
    model::Since,
    render::Format,
    report::{
        filters::jobs::{JobFilter, JobStateTest},
        views::{
            job::{JobCard, progress::Goal},
            jobs::Jobs,
            who::Who,
        },
    },
    totals::holders::HolderKind,
};

#[derive(clap::Args)]
pub struct JobsArgs {
    /// Only these jobs: 7, a task 7_3 or a component 7+1
    #[arg(value_name = "ID", value_delimiter = ',', value_parser = job_id)]
    ids: Vec<String>,

    /// Only jobs in these states, such as running, queued, blocked, pending, finished or failed
    #[arg(
        long,
        alias = "states",
        value_name = "STATES",
        value_delimiter = ',',
        ignore_case = true,
        hide_possible_values = true,
        value_parser = states::of_jobs(),
        help_heading = "Filters"
    )]
    state: Vec<JobStateTest>,

    /// Only jobs with these names; * stands for any text
    #[arg(
        short = 'n',
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        help_heading = "Filters"
    )]
    name: Vec<String>,

    /// Also past runs: 7d, 2h, today or a date; yours, unless -u or -A is given
    #[arg(long, value_name = "WHEN", value_parser = since, help_heading = "Filters")]
    since: Option<Since>,

    #[command(flatten)]
    filter: JobFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl JobsArgs {
    pub fn resolve(self) -> Result<Show> {
        let Self { ids, state: states, name: names, since, mut filter, common } = self;
        if since.is_some() && ids.is_empty() && common.is_live() {
            filter.default_to_own();
        }
        let filter = JobFilter { ids, states, names, since, ..filter.resolve(&common)? };
        let is_of_one_user = filter.users.len() == 1;
        let past = since.map(|_| Jobs::past_layout(is_of_one_user));
        let layout = common.layout_or(past.or_else(|| is_of_one_user.then(Jobs::own_layout)))?;
        common.show(Jobs { filter, layout })
    }
}

#[derive(clap::Args)]
pub struct JobArgs {
    /// The jobs, such as 7, a task 7_3 or a component 7+1; without any, your latest
    #[arg(value_name = "ID", value_delimiter = ',', value_parser = job_id)]
    ids: Vec<String>,

    /// Wait until it ends, or with =start, until it starts; exit 4 if it fails, 5 if it is stuck
    #[arg(
        long,
        value_name = "start",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "end",
        hide_possible_values = true,
        conflicts_with_all = ["saved", "watch"]
    )]
    wait: Option<Goal>,

    #[command(flatten)]
    common: CommonArgs,
}

pub struct WaitForJob {
    pub card: JobCard,
    pub goal: Goal,
}

impl JobArgs {
    pub fn resolve(self) -> Result<(Show, Option<WaitForJob>)> {
        let Self { ids, wait, common } = self;
        let card = || {
            let layout = common.customise(match common.format() {
                Format::Json | Format::Csv { .. } => JobCard::complete_layout(),
                _ => Jobs::past_layout(false),
            });
            layout.map(|layout| JobCard { ids: ids.clone(), layout })
        };
        let (view, wait) = (card()?, wait.map(|goal| card().map(|card| WaitForJob { card, goal })));
        Ok((common.show(view)?, wait.transpose()?))
    }
}

#[derive(clap::Args)]
pub struct WhoArgs {
    /// Add up the jobs of each
    #[arg(long, value_name = "WHAT", default_value = "user")]
    by: HolderKind,

    /// Add up the hours of this time: 7d, 2h, today or a date
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,

    #[command(flatten)]
    filter: JobFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl WhoArgs {
    pub fn resolve(self) -> Result<Show> {
        let filter = JobFilter { since: self.since, ..self.filter.resolve(&self.common)? };
        let layout = self.common.layout_or(self.since.map(|_| Who::past_layout()))?;
        let view = Who { filter, layout, kind: self.by };
        self.common.show(view)
    }
}
