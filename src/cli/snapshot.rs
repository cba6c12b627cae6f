//! The arguments of `cinfo snapshot`.

use std::path::PathBuf;

use clap::ValueHint;

use super::options::{SourceArgs, since};
use crate::{
    model::{Needs, Since},
    source::{Input, snapshot},
};

#[derive(clap::Args)]
pub struct SnapshotArgs {
    /// Replace this file, all at once, and keep the old one if the read fails
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    /// Let others read that file, even if it holds what PrivateData hides from them
    #[arg(long, requires = "output")]
    public: bool,

    /// Also store past runs: 7d, 2h, today or a date
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,

    /// Read only what a view needs; this is how -M reads each of several clusters
    #[arg(long, hide = true, value_parser = snapshot::parse_needs)]
    needs: Option<Needs>,

    #[command(flatten)]
    source: SourceArgs,
}

pub struct TakeSnapshot {
    pub input: Input,
    pub output: Option<PathBuf>,
    pub is_public: bool,
    pub since: Option<Since>,
    pub needs: Option<Needs>,
    pub verbose: bool,
}

impl SnapshotArgs {
    pub fn resolve(self) -> TakeSnapshot {
        let Self { output, public: is_public, since, needs, source } = self;
        TakeSnapshot {
            output,
            is_public,
            since,
            needs,
            verbose: source.verbose,
            input: source.input(),
        }
    }
}
