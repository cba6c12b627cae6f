//! From a request to a [`Cluster`].

pub mod age;
mod bounds;
mod child;
mod clusters;
mod job_log;
mod job_memory;
#[cfg(libslurm)]
mod libslurm;
mod live;
mod node_partitions;
mod options;
mod past_run;
mod paste;
mod sacct;
mod saved;
mod saved_text;
pub mod sbatch_test;
mod scontrol;
mod second_round;
mod shared;
pub mod snapshot;
pub mod users;
mod wait;

use self::snapshot::Snapshot;
pub use self::{
    live::backends,
    options::{Backend, Input, LiveOptions, Reading, SavedOptions},
    saved::DEMO_USER,
};
use crate::{
    error::Result,
    model::{Cluster, Needs, Since, natural},
    process::{diagnostics::trace, memory},
};

pub enum Source {
    Live(live::Live),
    Shared(shared::Shared),
    /// Several live clusters.
    Clusters(LiveOptions),
    Saved(SavedOptions),
}

impl Source {
    /// Call this before starting any thread: libslurm needs changes to the environment.
    pub fn open(input: Input) -> Result<Self> {
        match input {
            Input::Live(options) if options.clusters.len() > 1 || options.wants_all_clusters() => {
                Ok(Self::Clusters(options))
            }
            Input::Live(options) => live::Live::open(&options).map(Self::Live),
            Input::Shared(options, file) => shared::Shared::open(&options, file).map(Self::Shared),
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
    pub fn read_all(&mut self, needs: &Needs, announce: bool) -> Result<Reading> {
        let mut reading = match self {
            Self::Live(live) => Reading::of(vec![live.read(needs, announce)?]),
            Self::Shared(shared) => Reading::of(vec![shared.read(needs, announce)?]),
            Self::Clusters(options) => clusters::read(options, needs, announce)?,
            Self::Saved(options) => saved::read(options, needs)?,
        };
        for nodes in reading.clusters.iter_mut().filter_map(|cluster| cluster.nodes.loaded_mut()) {
            nodes.sort_unstable_by(|a, b| natural::compare(&a.name, &b.name));
        }
        Ok(reading)
    }

    /// The same, for what cannot span clusters.
    pub fn read(&mut self, needs: &Needs, announce: bool) -> Result<Cluster> {
        self.read_all(needs, announce)?.only()
    }

    /// Gives back the memory of earlier reads. A watch calls it in its pauses.
    pub fn rest(&self) {
        #[cfg(libslurm)]
        libslurm::free_spent_replies();
        memory::return_free_pages();
    }

    /// It holds past runs only with `since`.
    pub fn snapshot(&mut self, since: Option<Since>) -> Result<Snapshot> {
        match self {
            Self::Live(live) | Self::Shared(shared::Shared { live, .. }) => live.snapshot(since),
            Self::Clusters(_) => Reading::of(Vec::new()).only(),
            Self::Saved(options) => saved::snapshot(options, since),
        }
    }
}
