//! Where to read, and what a read of any number of clusters returns.

use std::{path::PathBuf, time::Duration};

use jiff::Timestamp;

use crate::{error::Error, model::Cluster};

/// Where the records come from.
#[derive(Clone, Debug)]
pub enum Input {
    Live(LiveOptions),
    /// The local cluster, or where it will do, a snapshot of it.
    Shared(LiveOptions, SavedOptions),
    Saved(SavedOptions),
}

#[derive(Clone, Debug)]
pub struct LiveOptions {
    pub backend: Backend,
    pub timeout: Duration,
    /// Give libslurm the configuration as it stands.
    pub full_config: bool,
    /// The names given to `-M`; with none, the local cluster.
    pub clusters: Vec<String>,
}

impl LiveOptions {
    pub fn wants_all_clusters(&self) -> bool {
        self.clusters.iter().any(|name| name.eq_ignore_ascii_case("all"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Backend {
    Auto,
    Libslurm,
    Scontrol,
}

#[derive(Clone, Debug)]
pub struct SavedOptions {
    /// With none, the demo cluster.
    pub files: Vec<PathBuf>,
    pub now: Option<Timestamp>,
    pub max_age: Duration,
}

pub struct Reading<T = Cluster> {
    pub clusters: Vec<T>,
    /// Each that could not be read, by its own name or its file's.
    pub failures: Vec<(String, Error)>,
}

impl<T> Reading<T> {
    pub fn of(clusters: Vec<T>) -> Self {
        Self { clusters, failures: Vec::new() }
    }

    /// For what cannot span clusters.
    pub fn only(mut self) -> Result<T, Error> {
        match (self.failures.pop(), self.clusters.pop()) {
            (Some((_, failure)), _) => Err(failure),
            (None, Some(cluster)) if self.clusters.is_empty() => Ok(cluster),
            _ => Err(Error::Usage(
                "this takes one cluster at a time; give -M one name, or --from one snapshot"
                    .to_owned(),
            )),
        }
    }
}
