//! The thread that calls libslurm, so that `--timeout` holds: those calls cannot be cancelled.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use crate::error::{Error, Result};

type Task = Box<dyn FnOnce() + Send>;

/// Runs one task at a time. A thread for each would slow every run on a small cluster.
pub struct Worker(Sender<Task>);

impl Worker {
    pub fn start() -> Result<Self> {
        let (tasks, queue) = mpsc::channel::<Task>();
        let run_all = move || queue.into_iter().for_each(|task| task());
        thread::Builder::new().spawn(run_all).map_err(|error| {
            Error::Read(format!(
                "cannot start a thread to call libslurm: {error}\n  You may be at your limit on \
                 processes (`ulimit -u`) or memory; end some, and try again."
            ))
        })?;
        Ok(Self(tasks))
    }

    /// If the thread has died, the receiver says that it is disconnected.
    pub fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
        let (done, outcome) = mpsc::channel();
        let _ = self.0.send(Box::new(move || _ = done.send(work())));
        outcome
    }
}
