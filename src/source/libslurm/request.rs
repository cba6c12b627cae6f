//! What every request to the controller has in common.

use std::sync::{Mutex, PoisonError};

use slurm_sys::Slurm;

use crate::{
    error::{Error, Result, SlurmError},
    process::diagnostics::timed,
};

/// Makes the one RPC of `load`.
pub fn send<T>(what: &str, load: impl FnOnce() -> Result<T, slurm_sys::Error>) -> Result<T> {
    timed(format_args!("load {what}"), load).map_err(|error| match error {
        slurm_sys::Error::Slurm { code, words } => {
            let message = format!("cannot load the {what}: {words}");
            SlurmError { code: code.into(), message }.into()
        }
        other => other.into(),
    })
}

/// The `show_flags` of a load from the local cluster.
pub fn show_flags(slurm: Slurm, all: bool) -> u16 {
    slurm.constants().SHOW_LOCAL | if all { slurm.constants().SHOW_ALL } else { 0 }
}

static SPENT_REPLIES: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());

/// Freeing a large reply takes about as long as printing the view, so it is put off until the
/// next read, or the pause before it. Most runs exit first.
pub fn free_later(reply: impl Send + 'static) {
    SPENT_REPLIES.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(reply));
}

pub fn free_spent_replies() {
    SPENT_REPLIES.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

/// For a record that libslurm printed, but whose text makes no sense.
pub fn unreadable(what: &str, problem: String) -> Error {
    Error::Read(format!("cannot read {what} that the controller sent: {problem}"))
}

impl From<slurm_sys::Error> for Error {
    fn from(error: slurm_sys::Error) -> Self {
        Self::Read(format!("{error}\n  Try --backend scontrol, and report this."))
    }
}
