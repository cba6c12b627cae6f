//! Why a run failed, and the exit code that says so.

mod slurm;

use std::{io, time::Duration};

pub use self::slurm::{SlurmCode, SlurmError, WITHOUT_SLURM};
use crate::process::printable::excerpt;

pub const NO_ACCOUNTING: &str =
    "this site keeps no accounting, so Slurm forgets a job soon after it ends";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Slurm(#[from] SlurmError),
    #[error(
        "timed out after {} s waiting for {waiting_for}\n  The controller may be down, cut off, \
         overloaded or limiting your requests. Try `scontrol ping`, or a longer --timeout.",
        after.as_secs_f64()
    )]
    Timeout { after: Duration, waiting_for: String },
    /// The view has no answer without these records, which the controller keeps back.
    #[error("this view needs {noun}s, which are private here; ask an admin")]
    RefusedRecords { noun: &'static str },
    /// The view has no answer without these records, which saved text lacks.
    #[error("this view needs {noun} records; add the output of `scontrol -d show {noun}`")]
    AbsentRecords { noun: &'static str },
    /// Any other reason why the cluster or the input could not be read.
    #[error("{0}")]
    Read(String),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    NoMatch(String),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done,
    Failed,
    Usage,
    NoMatch,
    /// These two end `job --wait`.
    JobFailed,
    JobStuck,
    /// `check` has the codes of a Nagios plugin.
    Plugin(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::NoMatch => 3,
            Self::JobFailed => 4,
            Self::JobStuck => 5,
            Self::Plugin(code) => code,
        }
    }
}

impl Error {
    /// A name that the user got wrong, with the likeliest of the `known` ones.
    pub fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        advice: &str,
    ) -> Self {
        let guess = did_you_mean(name, known);
        Self::Usage(format!("unknown {what} '{}'{guess}\n  {advice}", excerpt(name)))
    }

    /// Whether the controller was asked and gave no answer, as when it is down or hung.
    pub fn is_no_answer(&self) -> bool {
        match self {
            Self::Slurm(error) => matches!(error.code, SlurmCode::Other(_) | SlurmCode::Untold),
            other => matches!(other, Self::Timeout { .. }),
        }
    }

    pub fn exit(&self) -> Exit {
        match self {
            // The reader has what it wanted, as in `cinfo | head`.
            Self::Write(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Done,
            Self::Usage(_) => Exit::Usage,
            Self::NoMatch(_) => Exit::NoMatch,
            _ => Exit::Failed,
        }
    }
}

/// The end of a sentence that offers the likeliest of the `known` names; empty if none is likely.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = excerpt(name).to_lowercase();
    let likeness = |other: &str| match other.to_lowercase() {
        // `a100` for `nvidia_a100_80gb`.
        other if other.split(['_', '-']).any(|word| word == name) => 1.0,
        other => strsim::jaro_winkler(&name, &other),
    };
    let scored = known.into_iter().map(|other| (likeness(other), other));
    let best = scored.filter(|&(score, _)| score > 0.8).min_by(|a, b| b.0.total_cmp(&a.0));
    best.map(|(_, other)| format!("; did you mean '{other}'?")).unwrap_or_default()
}
