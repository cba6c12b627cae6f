//! What a view asks of a source.

use super::{Cluster, Job, NodeState, OverSubscribe, PreemptType, natural};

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
    pub cluster_name: bool,
    /// Hidden and group-restricted partitions too, with their nodes and jobs.
    pub all: bool,
    /// A live source may read only the job of this number, if there is one.
    pub only_job: Option<u32>,
    /// A live source may read only the node of this name, if there is one.
    pub only_node: Option<String>,

    // What is needed only if the records above show that it matters; see [`Self::further`].
    /// The rules of accounting, where the site enforces any.
    pub rules: Option<WhoseRules>,
    /// What tells which jobs the viewer could preempt.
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
    /// With what is hidden too, if `--all` asks for it.
    pub fn or_all(self, all: bool) -> Self {
        Self { all: self.all || all, ..self }
    }

    /// Whether the cluster's settings bear on the view. A plain table of nodes does without them.
    pub fn uses_settings(&self) -> bool {
        self.cluster_name || self.partitions || self.reservations || self.requires_settings()
    }

    /// Whether the view would be wrong without them. They tell, for one, whether jobs are private.
    pub fn requires_settings(&self) -> bool {
        self.policy || self.jobs.is_some() || self.rules.is_some() || self.preemption
    }

    /// Whether the view has what the rule of availability needs.
    pub fn counts_free_gpus(&self) -> bool {
        self.nodes && self.partitions
    }

    /// What a live source must ask for in a second round, given the `first`.
    pub fn further(&self, first: &Cluster) -> Option<Self> {
        let config = first.settings();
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
        if self.counts_free_gpus() {
            // A reservation may hold only some of a node's GPUs, and where a partition shares CPUs,
            // a job of another partition can keep its jobs off a node.
            let gpu_nodes = || first.nodes.iter().filter(|node| !node.gpus.is_empty());
            let mut sharing = first
                .partitions
                .iter()
                .filter(|partition| partition.oversubscribe != OverSubscribe::No);
            let has_rivals = |name: &str| {
                gpu_nodes()
                    .any(|node| node.partitions.contains(name) && node.partitions.as_str() != name)
            };
            further.reservations =
                !self.reservations && gpu_nodes().any(|node| node.state() == NodeState::Reserved);
            further.jobs = (self.jobs.is_none()
                && sharing.any(|partition| has_rivals(&partition.name)))
            .then_some(JobScope::Everywhere);
        }
        (further != Self::default()).then_some(further)
    }
}
