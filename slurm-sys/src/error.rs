//! The ways in which opening the library, or a call, can fail.

use std::{ffi::c_int, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The dynamic loader's words.
    #[error("{0}")]
    Load(String),
    #[error("no libslurm was found beside scontrol or on the loader's path")]
    NotFound,
    #[error("scontrol is of Slurm {0}, whose layout this build lacks")]
    UnknownRelease(String),
    #[error("{} is of another Slurm release (API {api_version}), whose layout this build lacks", path.display())]
    UnknownApi { path: PathBuf, api_version: u32 },
    #[error("{} is of another Slurm release (API {api_version}) than its name says", path.display())]
    Misnamed { path: PathBuf, api_version: u32 },
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Slurm's error number, or the system's, with Slurm's words for it.
    #[error("{words}")]
    Slurm { code: c_int, words: String },
    #[error("the controller sent an empty reply")]
    EmptyReply,
    #[error("this libslurm lacks the function or variable {0}")]
    MissingSymbol(&'static str),
    #[error("libslurm's {0} failed")]
    CallFailed(&'static str),
}
