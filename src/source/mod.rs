//! From a request to a [`Cluster`].

mod bounds;
mod child;
mod job_memory;
#[cfg(libslurm)]
mod libslurm;
mod live;
mod saved;
mod scontrol;
pub mod test_only;
pub mod users;
mod wait;

use std::{path::PathBuf, time::Duration};

use jiff::Timestamp;

pub use live::{Backend, backends};

use crate::{
    error::Result,
    model::{Cluster, Needs, natural},
    process::diagnostics::trace,
};

/// Where the records come from.
#[derive(Clone, Debug)]
pub enum Input {
    Live(LiveOptions),
    Saved(SavedOptions),
}

#[derive(Clone, Debug)]
pub struct LiveOptions {
    pub backend: Backend,
    pub timeout: Duration,
    /// Give libslurm the configuration as it stands.
    #[cfg_attr(not(libslurm), expect(dead_code))]
    pub full_config: bool,
}

#[derive(Clone, Debug)]
pub struct SavedOptions {
    /// With none, the demo cluster.
    pub files: Vec<PathBuf>,
    pub now: Option<Timestamp>,
}

pub enum Source {
    Live(live::Live),
    Saved(SavedOptions),
}

impl Source {
    /// Call this before starting any thread: libslurm needs changes to the environment.
    pub fn open(input: Input) -> Result<Self> {
        match input {
            Input::Live(options) => live::Live::open(&options).map(Self::Live),
            Input::Saved(options) => {
                let demo = options.files.is_empty();
                trace(if demo {
                    "source: demo, as --demo asks"
                } else {
                    "source: file, as --from asks"
                });
                Ok(Self::Saved(options))
            }
        }
    }

    /// With `announce`, a terminal is told what a slow read is waiting for.
    pub fn read(&mut self, needs: &Needs, announce: bool) -> Result<Cluster> {
        let mut cluster = match self {
            Self::Live(live) => live.read(needs, announce),
            Self::Saved(options) => saved::read(options, needs),
        }?;
        if let Some(nodes) = cluster.nodes.loaded_mut() {
            nodes.sort_unstable_by(|a, b| natural::compare(&a.name, &b.name));
        }
        Ok(cluster)
    }
}
