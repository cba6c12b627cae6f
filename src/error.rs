//! Why a run failed, and the exit code that says so.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The cluster or the input could not be read.
    #[error("{0}")]
    Read(String),
    #[error("{0}")]
    Usage(String),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NoMatch = 3,
}

impl Error {
    pub fn exit(&self) -> Exit {
        match self {
            // The reader has what it wanted, as in `cinfo | head`.
            Self::Write(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Done,
            Self::Read(_) | Self::Write(_) => Exit::Failed,
            Self::Usage(_) => Exit::Usage,
        }
    }
}
