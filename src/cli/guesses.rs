//! The words that people try as a command, and the commands that do what they mean.

use std::ffi::OsString;

use super::filters::job_id;
use crate::process::diagnostics::say;

#[rustfmt::skip]
const GUESSES: &[(&[&str], &str)] = &[
    (&["queue", "squeue"], "jobs"),
    (&["me", "mine"], "jobs --me"),
    (&["history", "sacct"], "jobs --since 7d"),
    (&["seff"], "job"),
    (&["free", "sinfo"], "overview"),
    (&["share", "shares", "sshare", "fairshare"], "limits"),
    (&["sbatch"], "fit sbatch"),
    (&["salloc"], "fit salloc"),
    (&["srun"], "fit srun"),
];

/// Replaces a guess at this position with its command, and says so, so that the user learns it.
/// Returns whether it was one.
pub fn replace(words: &mut Vec<OsString>, position: usize) -> bool {
    let Some(word) = words[position].to_str() else { return false };
    let listed = GUESSES.iter().find(|(guesses, _)| guesses.contains(&word));
    let as_id = || job_id(word).ok().map(|id| format!("job {id}"));
    let Some(command) = listed.map(|&(_, command)| command.to_owned()).or_else(as_id) else {
        return false;
    };
    say(format_args!("showing `cinfo {command}`"));
    words.splice(position..=position, command.split(' ').map(OsString::from));
    true
}
