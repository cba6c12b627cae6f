//! One request, with cinfo's answer and Slurm's.

use std::fmt;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    request::Request,
    slurm::{Outcome, Submission},
};
use crate::reading::rows;

pub struct Case {
    pub request: Request,
    pub backend: &'static str,
    /// The saved text of the cluster at the time, by its file name.
    pub state: String,
    /// The JSON of `cinfo fit`; null for a usage error.
    pub answer: Value,
    pub submission: Submission,
    /// For a job that did not start, what became of it on the emptied cluster.
    pub when_empty: Option<Submission>,
    pub suggestions: Vec<(Request, Submission)>,
}

/// The row that answers the request: the best of its partitions, or the one sbatch would use.
pub fn row_for<'a>(request: &Request, answer: &'a Value) -> Option<&'a Value> {
    let rows = rows(answer.get("fit")?);
    let default = rows.iter().find(|row| row["default"] == true);
    if request.names_a_partition() { rows.first() } else { default }
}

impl Case {
    pub fn row(&self) -> Option<&Value> {
        row_for(&self.request, &self.answer)
    }

    pub fn verdict(&self) -> &str {
        match self.row() {
            Some(row) => row["verdict"].as_str().expect("a verdict"),
            None if self.answer.is_null() => "usage error",
            None => "no row",
        }
    }

    pub fn truth(&self) -> &'static str {
        if self.submission.started() {
            "now"
        } else if self.when_empty.as_ref().is_some_and(Submission::started) {
            "later"
        } else {
            "never"
        }
    }

    /// One side called the options invalid, and the other agrees that the job cannot run.
    /// Neither has then given a verdict.
    pub fn is_usage_error(&self) -> bool {
        self.truth() == "never"
            && (self.answer.is_null()
                || self.submission.outcome == Outcome::UsageError && self.verdict() == "never")
    }

    pub fn is_wrong(&self) -> bool {
        !self.is_usage_error() && self.verdict() != self.truth()
    }

    pub fn is_falsely(&self, verdict: &str) -> bool {
        self.is_wrong() && self.verdict() == verdict
    }

    pub fn failed_suggestions(&self) -> impl Iterator<Item = &(Request, Submission)> {
        self.suggestions.iter().filter(|(_, submission)| !submission.started())
    }

    pub fn submissions(&self) -> impl Iterator<Item = &Submission> {
        let suggested = self.suggestions.iter().map(|(_, submission)| submission);
        [&self.submission].into_iter().chain(&self.when_empty).chain(suggested)
    }

    pub fn estimated_start(&self) -> Option<i64> {
        let start: Timestamp = self.row()?["estimated_start"].as_str()?.parse().expect("a time");
        Some(start.as_second())
    }

    /// What `ci/replay` needs.
    pub fn saved(&self) -> Value {
        json!({
            "state": self.state,
            "user": self.request.user,
            "variables": self.request.variables,
            "options": self.request.options,
            "names_a_partition": self.request.names_a_partition(),
            "truth": self.truth(),
            "submission": self.submission,
            "when_empty": self.when_empty,
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { request, backend, state, submission, .. } = self;
        let reason = self.row().map_or(&Value::Null, |row| &row["reason"]);
        writeln!(out, "{request}")?;
        writeln!(out, "    cinfo: {} by {backend}, on {state}: {reason}", self.verdict())?;
        write!(out, "    Slurm: {}: {}", self.truth(), submission.said)?;
        if let Some(when_empty) = self.when_empty.as_ref().filter(|it| !it.started()) {
            write!(out, "; emptied: {}", when_empty.said)?;
        }
        for (suggestion, submission) in self.failed_suggestions() {
            write!(out, "\n    suggested in vain: {suggestion}: {}", submission.said)?;
        }
        Ok(())
    }
}
