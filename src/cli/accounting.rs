//! The arguments of `cinfo why` and `cinfo limits`.

use super::{
    filters::{job_id, known_uid},
    options::CommonArgs,
    show::Show,
};
use crate::{
    error::Result,
    report::views::{
        limits::{Limits, Whose},
        why::Why,
    },
    source::users,
};

#[derive(clap::Args)]
pub struct WhyArgs {
    /// These jobs: 7, a task 7_3 or a component 7+1; with none, your pending jobs
    #[arg(value_name = "JOB", value_delimiter = ',', value_parser = job_id)]
    ids: Vec<String>,

    /// This user's pending jobs
    #[arg(short, long, value_name = "USER", conflicts_with = "ids")]
    user: Option<String>,

    #[command(flatten)]
    common: CommonArgs,
}

impl WhyArgs {
    pub fn resolve(self) -> Result<Show> {
        if let Some(name) = self.user.as_deref().filter(|_| self.common.is_live()) {
            known_uid(name)?;
        }
        let user = self.user.map(|user| user_name(user, &self.common));
        let view = Why { ids: self.ids, user, layout: self.common.layout()? };
        self.common.show(view)
    }
}

#[derive(clap::Args)]
pub struct LimitsArgs {
    /// This account's and its members', where Slurm shows them
    #[arg(short = 'A', long, value_name = "NAME", conflicts_with = "user")]
    account: Option<String>,

    /// This user's, where Slurm shows them
    #[arg(short, long, value_name = "USER")]
    user: Option<String>,

    #[command(flatten)]
    common: CommonArgs,
}

impl LimitsArgs {
    pub fn resolve(self) -> Result<Show> {
        let user = self.user.map(|user| user_name(user, &self.common));
        let whose =
            user.map(Whose::User).or(self.account.map(Whose::Account)).unwrap_or(Whose::Viewer);
        let view = Limits { whose, layout: self.common.layout()? };
        self.common.show(view)
    }
}

/// Accounting knows users by name. Saved text may be from a machine with other ids.
pub fn user_name(user: String, common: &CommonArgs) -> String {
    let uid = user.parse().ok().filter(|_| common.is_live());
    uid.and_then(users::name_of).unwrap_or(user)
}
