//! The safe wrapper around libslurm: each reply is copied into the model and freed whole.

mod config;
mod init;
mod jobs;
mod message;
mod nodes;
mod partitions;
mod reservations;
mod short_conf;
mod values;

use std::{
    env,
    sync::{
        Mutex, PoisonError,
        mpsc::{self, Receiver},
    },
    thread::{self, ScopedJoinHandle},
};

use jiff::Timestamp;
use slurm_sys::Slurm;

use super::{live::Reader, wait::Wait};
use crate::{
    error::{Result, SlurmCode},
    model::{Cluster, Needs, Origin, Records},
    process::diagnostics::timed,
};

/// The open library. It is never closed: its plugins keep pointers into it.
struct Library(Slurm);

// SAFETY: it holds function pointers, and the address of a global that only `slurm_init` writes.
unsafe impl Sync for Library {}

impl std::ops::Deref for Library {
    type Target = Slurm;

    fn deref(&self) -> &Slurm {
        &self.0
    }
}

/// What the read in flight is waiting for.
static WAITING_FOR: Mutex<&str> = Mutex::new("");

fn waiting_for() -> std::sync::MutexGuard<'static, &'static str> {
    WAITING_FOR.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Libslurm {
    library: &'static Library,
    full_config: bool,
    /// A read that outlived its time. libslurm's calls cannot be cancelled.
    overdue: Option<Receiver<Result<Cluster>>>,
}

impl Libslurm {
    /// Must be called while the program has one thread.
    pub fn open(full_config: bool) -> Result<Self, String> {
        let slurm = timed("open libslurm", slurm_sys::open).map_err(|error| {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            format!(
                "{cause}\n    This cinfo was built for Slurm {}. If Slurm has been upgraded, \
                 rebuild it: run `cargo clean` first, as cargo may not notice the new headers.",
                slurm_sys::RELEASE
            )
        })?;
        // Without this, libslurm cuts the list of an array's tasks short.
        // SAFETY: no other thread exists to read the environment.
        unsafe { env::set_var("SLURM_BITSTR_LEN", "0") };
        // glibc grows a thread's heap a page at a time, with a system call for each, unless it
        // is told to pad. Pages that are never touched cost nothing.
        #[cfg(target_env = "gnu")]
        // SAFETY: it only sets a number in the allocator.
        unsafe {
            libc::mallopt(libc::M_TOP_PAD, 16 << 20)
        };
        Ok(Self { library: Box::leak(Box::new(Library(slurm))), full_config, overdue: None })
    }

    fn collect(
        &mut self,
        reply: Receiver<Result<Cluster>>,
        wait: &Wait,
    ) -> Result<Result<Cluster>> {
        let outcome = wait.receive(&reply, || waiting_for().to_string());
        self.overdue = outcome.is_err().then_some(reply);
        outcome
    }
}

impl Reader for Libslurm {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        if let Some(overdue) = self.overdue.take() {
            // Its answer is stale, but the controller gets one read at a time.
            let _ = self.collect(overdue, wait)?;
        }
        let (library, full_config) = (self.library, self.full_config);
        let needs = needs.clone();
        let (done, reply) = mpsc::channel();
        thread::spawn(move || {
            *waiting_for() = "libslurm to load its configuration";
            init::once(library, full_config);
            *waiting_for() = "the Slurm controller to answer";
            done.send(load(library, &needs)).ok()
        });
        self.collect(reply, wait)?
    }
}

/// Sends one RPC for each kind of record, all at once. Each opens its own connection, and
/// Slurm's daemons make the same calls from many threads.
fn load(library: &Library, needs: &Needs) -> Result<Cluster> {
    let mut cluster = Cluster::new(Origin::Libslurm, Timestamp::now());
    thread::scope(|scope| {
        let partitions = (needs.nodes || needs.partitions)
            .then(|| scope.spawn(|| partitions::load(library, needs.all)));
        let jobs =
            needs.jobs.map(|which| scope.spawn(move || jobs::load(library, which, needs.all)));
        let reservations = needs.reservations.then(|| scope.spawn(|| reservations::load(library)));
        let config = needs.policy.then(|| scope.spawn(|| config::load(library)));
        let mut slots = if needs.nodes { nodes::load(library, needs.all)? } else { Vec::new() };

        match joined(partitions) {
            Ok(Some(listed)) => {
                partitions::place_nodes(&listed, &mut slots);
                cluster.partitions =
                    Records::Loaded(listed.into_iter().map(|listed| listed.partition).collect());
            }
            Ok(None) => {}
            Err(failure) if failure.code == SlurmCode::AccessDenied => {
                let warning =
                    "partitions are private on this cluster (PrivateData), so they are not shown";
                cluster.partitions = Records::Refused;
                cluster.warnings.push(warning.to_owned());
            }
            Err(failure) => return Err(failure),
        }
        // Unlike `flatten`, this reuses the slots' memory.
        #[expect(clippy::filter_map_identity)]
        let nodes = slots.into_iter().filter_map(|slot| slot);
        cluster.nodes = Records::if_asked(needs.nodes.then(|| nodes.collect()));
        cluster.jobs = Records::if_asked(joined(jobs)?);
        cluster.reservations = Records::if_asked(joined(reservations)?);
        cluster.config = Records::Loaded(joined(config)?.unwrap_or_else(|| config::local(library)));
        Ok(())
    })?;
    Ok(cluster)
}

fn joined<T, E>(thread: Option<ScopedJoinHandle<Result<T, E>>>) -> Result<Option<T>, E> {
    let join = |thread: ScopedJoinHandle<_>| {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    };
    thread.map(join).transpose()
}
