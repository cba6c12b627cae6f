//! What Slurm does with a job, found by `ci/bin/trial`.

use serde::{Deserialize, Serialize};
use serde_json::Deserializer;

use super::request::Request;
use crate::cluster::Cluster;

#[derive(Clone, Copy, PartialEq, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Started,
    Pending,
    Refused,
    /// The command rejected the options without asking the controller.
    UsageError,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Submission {
    pub outcome: Outcome,
    /// `sbatch` or `salloc`.
    pub command: String,
    /// The error, or the reason for waiting.
    pub said: String,
    /// It started with fewer GPUs than its `--gpus`.
    pub short_of_gpus: bool,
    pub preempted: u64,
    /// When backfill expects a pending job to start, in seconds since 1970.
    pub start: Option<i64>,
}

impl Submission {
    pub fn started(&self) -> bool {
        self.outcome == Outcome::Started && !self.short_of_gpus
    }
}

/// How a job is put to Slurm. `ci/bin/trial` explains each.
#[derive(Clone, Copy)]
pub enum Method {
    Quick,
    Insistent,
    Patient,
}

/// Submits the requests one by one, and removes each again. Stops early if the other jobs change.
pub fn submit(cluster: &Cluster, requests: &[(&Request, Method)]) -> Vec<Submission> {
    let line = |&(request, method): &(&Request, Method)| {
        let method = match method {
            Method::Quick if !request.needs_sbatch() => "quick",
            Method::Insistent if !request.needs_sbatch() => "insistent",
            _ => "patient",
        };
        let Request { user, variables, options } = request;
        format!("trial try {method} {user} {variables} -- {options}\n")
    };
    let ran = cluster.run("login", "root", &requests.iter().map(line).collect::<String>());
    let has_changed = ran.code == Some(3);
    let mut submissions: Vec<Submission> =
        documents(&if has_changed { ran.stdout } else { ran.text() });
    // Unless the last job caused the change by preempting, it may have met either state.
    submissions.pop_if(|last| has_changed && last.preempted == 0);
    submissions
}

/// The most GPUs of one type that a job was granted on one node.
#[derive(Debug, Deserialize)]
pub struct Grant {
    #[serde(rename = "type")]
    pub gpu_type: String,
    pub granted: u64,
    /// The node's other GPUs, if the user's limits or a partition's lists refused one more.
    pub beyond_limits: u64,
}

pub fn grant_gpus(cluster: &Cluster, user: &str) -> Vec<Grant> {
    documents(&cluster.admin(&format!("trial gpus {user}")))
}

pub fn documents<T: for<'de> Deserialize<'de>>(text: &str) -> Vec<T> {
    let documents: Result<_, _> = Deserializer::from_str(text).into_iter().collect();
    documents.unwrap_or_else(|error| panic!("{error} in {text}"))
}
