//! What a view asks of a source.

use super::{Cluster, Job, NodeState, PreemptType, natural};

/// The records that a view needs; a live source asks for no others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// These come with the names of their partitions.
    pub nodes: bool,
    pub partitions: bool,
    pub jobs: Option<JobScope>,
    pub reservations: bool,
    /// The controller's settings, each pending job's [`Submission`](super::Submission), and the
    /// name and groups of whoever is asking.
    pub policy: bool,
    /// The users whose associations are needed, by name. Every QOS comes with them.
    pub accounting: Vec<String>,
    pub licenses: bool,
    pub priority_factors: bool,
    /// Hidden and group-restricted partitions too, with their nodes and jobs.
    pub all: bool,

    // What is needed only if the records above show that it matters; see [`Self::further`].
    /// The rules of accounting, where the site enforces any.
    pub rules: Option<WhoseRules>,
    /// What tells which GPUs are free or preemptable, where that takes more records.
    pub preemption: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobScope {
    /// Those that squeue would list.
    Listed,
    /// Those of hidden partitions too, as they also hold nodes.
    Everywhere,
    /// At least those of one user id.
    User(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum WhoseRules {
    Viewer,
    User(String),
    /// The owners of the pending jobs with these ids, or with none, of the viewer's.
    /// Their licences and priority factors are needed too.
    JobOwners(Vec<String>),
}

impl Needs {
    /// What a live source must ask for in a second round, given the `first`.
    pub fn further(&self, first: &Cluster) -> Option<Self> {
        let config = first.config.loaded()?;
        let viewer =
            || Vec::from_iter(first.viewer.as_ref().and_then(|viewer| viewer.name.clone()));
        let mut further = Self::default();
        match &self.rules {
            Some(WhoseRules::Viewer) => further.accounting = viewer(),
            Some(WhoseRules::User(name)) => further.accounting = vec![name.clone()],
            Some(WhoseRules::JobOwners(ids)) => {
                let mut jobs: Vec<&Job> = first.jobs_named(ids).collect();
                jobs.retain(|job| job.state.is_pending());
                further.accounting = natural::distinct(jobs.iter().map(|job| job.user.to_string()));
                further.licenses = jobs.iter().any(|job| job.licenses.is_some());
                further.priority_factors = config.weighs_priority && !jobs.is_empty();
            }
            None if self.preemption && config.preempt_type == PreemptType::Qos => {
                further.accounting = viewer();
            }
            None => {}
        }
        if !config.enforces_accounts && config.preempt_type != PreemptType::Qos {
            further.accounting.clear();
        }
        let has_reserved_gpus = || {
            let mut nodes = first.nodes.iter();
            nodes.any(|node| node.state() == NodeState::Reserved && !node.gpus.is_empty())
        };
        further.reservations = self.preemption && !self.reservations && has_reserved_gpus();
        (further != Self::default()).then_some(further)
    }
}
