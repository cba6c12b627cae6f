//! `sbatch --test-only`, which runs the site's own rules on a job without submitting it.

use std::{process::Command, time::Duration};

use super::{child, wait::Wait};
use crate::error::{Error, Result, SlurmCode, SlurmError};

/// What sbatch says when it has no answer from the controller.
const UNREACHABLE: [&str; 3] =
    ["Unable to contact slurm controller", "Socket timed out", "Zero Bytes were"];

/// What it says of a job that it would queue, though the nodes cannot take it now.
const NOT_NOW: [&str; 2] = ["Requested nodes are busy", "Required node not available"];

/// Slurm's words if it refuses a job with these options and this script.
pub fn refusal(
    options: Vec<String>,
    script: Option<&str>,
    timeout: Duration,
) -> Result<Option<String>> {
    let mut sbatch = Command::new("sbatch");
    sbatch.arg("--test-only");
    if script.is_none() && !options.iter().any(|option| option.starts_with("--wrap=")) {
        sbatch.arg("--wrap=true");
    }
    sbatch.args(options);
    let failed = |error| {
        Error::Read(format!(
            "cannot run sbatch: {error}\n  Put it on PATH, or leave out --confirm."
        ))
    };
    let (script, wait) = (script.unwrap_or_default().to_owned(), Wait::new(timeout, true));
    let ended = child::run(&mut sbatch, script, &wait, "`sbatch --test-only`")?.map_err(failed)?;

    let printed = String::from_utf8_lossy(&ended.stderr);
    if ended.status.success() || NOT_NOW.iter().any(|words| printed.contains(words)) {
        return Ok(None);
    }
    let lines = printed
        .lines()
        .map(|line| line.trim_start_matches("sbatch: ").trim_start_matches("error: "));
    let lines = lines.map(|line| line.trim_start_matches("allocation failure: ").trim());
    let words = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ");
    let code = SlurmCode::of_stderr(&printed);
    let has_answered = !matches!(code, SlurmCode::Authentication(_) | SlurmCode::FailedStart)
        && !UNREACHABLE.iter().any(|words| printed.contains(words));
    if !has_answered || ended.status.code().is_none() {
        return Err(
            SlurmError { code, message: format!("`sbatch --test-only` failed: {words}") }.into()
        );
    }
    Ok(Some(words))
}
