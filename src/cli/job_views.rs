//! The arguments of the views of jobs.

use super::{
    filters::{JobFilterArgs, job_id},
    options::CommonArgs,
    show::Show,
    states,
};
use crate::{
    error::Result,
    report::{
        filters::jobs::{JobFilter, JobStateTest},
        views::{jobs::Jobs, who::Who},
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

    #[command(flatten)]
    filter: JobFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl JobsArgs {
    pub fn resolve(self) -> Result<Show> {
        let filter = self.filter.resolve(self.common.is_live())?;
        let filter = JobFilter { ids: self.ids, states: self.state, ..filter };
        let view = Jobs { filter, layout: self.common.layout()? };
        self.common.show(view)
    }
}

#[derive(clap::Args)]
pub struct WhoArgs {
    /// Add up the jobs of each
    #[arg(long, value_name = "WHAT", default_value = "user")]
    by: HolderKind,

    #[command(flatten)]
    filter: JobFilterArgs,

    #[command(flatten)]
    common: CommonArgs,
}

impl WhoArgs {
    pub fn resolve(self) -> Result<Show> {
        let filter = self.filter.resolve(self.common.is_live())?;
        let view = Who { filter, layout: self.common.layout()?, kind: self.by };
        self.common.show(view)
    }
}
