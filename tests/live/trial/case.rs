//! One request, with cinfo's answer and Slurm's.

use std::fmt;

use jiff::Timestamp;
use serde_json::Value;

use super::{
    record::State,
    request::Request,
    submission::{Outcome, Submission},
};

pub struct Case {
    pub request: Request,
    pub backend: &'static str,
    pub state: State,
    /// The JSON of `cinfo fit`; null for a usage error.
    pub answer: Value,
    pub submission: Submission,
    /// For a job that did not start, what became of it on the emptied cluster.
    pub when_empty: Option<Submission>,
    pub suggestions: Vec<(Request, Submission)>,
}

impl Case {
    pub fn row(&self) -> Option<&Value> {
        self.request.row_in(&self.answer)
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

    pub fn is_amiss(&self) -> bool {
        self.is_wrong() || self.failed_suggestions().count() > 0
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
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { request, backend, state, submission, .. } = self;
        let reason = self.row().map_or(&Value::Null, |row| &row["reason"]);
        writeln!(out, "{request}")?;
        writeln!(out, "    cinfo: {} by {backend}, on {}: {reason}", self.verdict(), state.file)?;
        write!(out, "    Slurm: {}: {submission}", self.truth())?;
        if let Some(when_empty) = self.when_empty.as_ref().filter(|it| !it.started()) {
            write!(out, "; emptied: {when_empty}")?;
        }
        for (suggestion, submission) in self.failed_suggestions() {
            write!(out, "\n    suggested in vain: {suggestion}: {submission}")?;
        }
        Ok(())
    }
}
