//! `sbatch --test-only`, which runs the site's plugins and Slurm's selector on a job without
//! submitting it. It costs a job id, and takes the controller's write locks for a moment.

use std::{ops::RangeInclusive, process::Command, time::Duration};

use jiff::Timestamp;

use super::{child, wait::Wait};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError},
    model::{TestPlan, TestReply},
};

/// What sbatch says when it has no answer from the controller.
const UNREACHABLE: [&str; 3] =
    ["Unable to contact slurm controller", "Socket timed out", "Zero Bytes were"];

/// What it says when the job is admitted, but the nodes that may be used now cannot hold it.
const NO_NODES: [&str; 6] = [
    "Requested node configuration is not available",
    "Requested partition configuration not available now",
    "Requested nodes are busy",
    "Required node not available",
    "Requested reservation is busy",
    "Invalid time specified",
];

/// What is part of its words when too many jobs are in the queue.
const QUEUE_FULL: [&str; 2] = ["SubmitJob", "Resource temporarily unavailable"];

/// How far this host's clock may be from the controller's, in seconds.
const CLOCK_SKEW: i64 = 2;

/// Tests a job with these options and this script. The `program` is sbatch or srun.
pub fn run(
    program: &str,
    options: Vec<String>,
    script: Option<&str>,
    timeout: Duration,
) -> Result<TestReply> {
    let mut command = Command::new(program);
    command.arg("--test-only").env("SLURM_TIME_FORMAT", "%s");
    if program == "sbatch"
        && script.is_none()
        && !options.iter().any(|option| option.starts_with("--wrap="))
    {
        command.arg("--wrap=true");
    }
    command.args(options.iter().filter(|option| *option != "--quiet"));
    let failed = |error| Error::Read(format!("cannot run {program}: {error}; is it on PATH?"));
    let (script, wait) = (script.unwrap_or_default().to_owned(), Wait::new(timeout, true));
    let test = format!("`{program} --test-only`");
    let began = Timestamp::now().as_second();
    let ended = child::run(&mut command, script, &wait, &test)?.map_err(failed)?;
    let time_of_test = began - CLOCK_SKEW..=Timestamp::now().as_second() + CLOCK_SKEW;

    let printed = String::from_utf8_lossy(&ended.stderr);
    if ended.status.success() {
        let plan = printed.lines().rev().find_map(|line| plan(line, &time_of_test));
        let silent = || Error::Read(format!("{test} gave no plan; leave out --quiet"));
        return plan.map(TestReply::Accepted).ok_or_else(silent);
    }
    let (code, words) = (SlurmCode::of_stderr(&printed), words(&printed));
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| printed.contains(phrase));
    let has_failed = matches!(code, SlurmCode::Authentication(_) | SlurmCode::FailedStart);
    if has_failed || says(&UNREACHABLE) || ended.status.code().is_none() {
        let message = format!("{test} failed: {words}");
        return Err(SlurmError { code, message }.into());
    }
    Ok(match says(&NO_NODES) {
        true => TestReply::NoNodes(words),
        false => TestReply::Refused { words, is_temporary: says(&QUEUE_FULL) },
    })
}

/// Reads `Job 7 to start at 1773133200 using 4 processors on nodes c[1-2] in partition short`.
fn plan(line: &str, time_of_test: &RangeInclusive<i64>) -> Option<TestPlan> {
    let word_after = |phrase| line.split_once(phrase)?.1.split_whitespace().next();
    let start: i64 = word_after(" to start at ")?.parse().ok()?;
    Some(TestPlan {
        partition: word_after(" in partition ")?.into(),
        nodes: word_after(" on nodes ")?.parse().ok()?,
        wait: start.saturating_sub(*time_of_test.end())
            ..=start.saturating_sub(*time_of_test.start()),
    })
}

/// The lines of a refusal without sbatch's prefixes, and without the error code that says nothing.
fn words(printed: &str) -> String {
    let prefixes = ["sbatch: ", "srun: ", "error: ", "allocation failure: "];
    let bare =
        |line| prefixes.iter().fold(line, |line: &str, it| line.trim_start_matches(it)).trim();
    let mut lines: Vec<&str> = printed.lines().map(bare).filter(|line| !line.is_empty()).collect();
    if let [_, .., "Unspecified error"] = lines[..] {
        lines.pop();
    }
    lines.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_words_its_plan_differently() {
        for line in [
            "sbatch: Job 7 to start at 1600 using 4 processors on nodes c[1-2] in partition short",
            "sbatch: Job 7 to start at 1600 a using 4 processors on nodes c[1-2] in partition short",
            "sbatch: Job 7 to start at 1600 on cluster b a using 4 processors on nodes c[1-2] in partition short",
        ] {
            let TestPlan { partition, nodes, wait } = plan(line, &(998..=1003)).unwrap();
            assert_eq!((&*partition, nodes.len(), wait), ("short", 2, 597..=602));
        }
    }

    #[test]
    fn a_refusal_is_in_the_sites_words() {
        assert_eq!(
            words("sbatch: error: Add --time\nallocation failure: Unspecified error\n"),
            "Add --time"
        );
        assert_eq!(words("allocation failure: Unspecified error\n"), "Unspecified error");
    }
}
