//! A failure that Slurm reports, whichever back end met it, and what to do about it.

use std::fmt;

pub const WITHOUT_SLURM: &str = "Without a cluster, try `cinfo --demo`, or read saved scontrol output with `cinfo --from FILE`.";

/// Slurm's error numbers, which are the same in every release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlurmCode {
    AccessDenied,
    Authentication(i32),
    /// The client gave up before it sent anything. Slurm has no number for that.
    FailedStart,
    Other(i32),
    /// scontrol printed words that stand for no number known here.
    Untold,
}

const ACCESS_DENIED: i32 = 2002;
const PROTOCOL_AUTHENTICATION: i32 = 1007;
const INVALID_CREDENTIAL: i32 = 6000;

impl SlurmCode {
    /// scontrol prints `slurm_strerror`'s words in place of the number. This turns them back.
    pub fn of_stderr(printed: &str) -> Self {
        let meanings = [
            ("Access/permission denied", Self::AccessDenied),
            ("fatal:", Self::FailedStart),
            ("Protocol authentication error", PROTOCOL_AUTHENTICATION.into()),
            ("Invalid authentication credential", INVALID_CREDENTIAL.into()),
        ];
        let found = meanings.into_iter().find(|(words, _)| printed.contains(words));
        found.map_or(Self::Untold, |(_, code)| code)
    }

    pub fn advice(self) -> String {
        match self {
            Self::AccessDenied => {
                "The site keeps these records private (PrivateData); ask an admin.".to_owned()
            }
            Self::Authentication(_) => {
                "Check that munged or sackd is running on this host.".to_owned()
            }
            Self::FailedStart => format!(
                "Run cinfo on a host of the cluster, or set SLURM_CONF or SLURM_CONF_SERVER.\n\
                 {WITHOUT_SLURM}"
            ),
            Self::Other(_) | Self::Untold => {
                "Check the controller with `scontrol ping`.".to_owned()
            }
        }
    }
}

impl From<i32> for SlurmCode {
    fn from(number: i32) -> Self {
        match number {
            ACCESS_DENIED => Self::AccessDenied,
            PROTOCOL_AUTHENTICATION | INVALID_CREDENTIAL => Self::Authentication(number),
            _ => Self::Other(number),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub struct SlurmError {
    pub code: SlurmCode,
    /// What failed, with Slurm's own words.
    pub message: String,
}

impl fmt::Display for SlurmError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n  {}", self.message, self.code.advice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_back_ends_arrive_at_the_same_code() {
        for (number, printed) in [
            (2002, "slurm_load_node error: Access/permission denied"),
            (1007, "slurm_load_jobs error: Protocol authentication error"),
        ] {
            assert_eq!(SlurmCode::of_stderr(printed), number.into());
        }
        assert_eq!(SlurmCode::from(5004), SlurmCode::Other(5004));
    }
}
