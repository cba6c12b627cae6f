//! What a view asks of a source.

use super::{HistoryQuery, Job};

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
    /// The users whose associations are needed. Every QOS comes with them.
    pub accounting: Option<Users>,
    /// With those, every account's limits from slurmdbd, as the controller hides the accounts.
    pub hidden_accounts: bool,
    pub licenses: bool,
    pub priority_factors: bool,
    /// Past runs, which are the one thing that waits for slurmdbd.
    pub history: Option<HistoryQuery>,
    /// The view is about the jobs that `history` names, or else the viewer's latest. A live source
    /// reads those first, and the other records only if the scheduler has something to say of them.
    pub is_for_cards: bool,
    /// The view is of certain jobs or users, and is expected to show a job just submitted.
    pub names_jobs: bool,
    pub cluster_name: bool,
    /// Hidden and group-restricted partitions too, with their nodes and jobs.
    pub all: bool,
    /// Of one user's jobs, only the ids, states and times of submission are needed.
    pub only_job_states: bool,
    /// A live source may read only the job of this number, if there is one.
    pub only_job: Option<u32>,
    /// A live source may read only the node of this name, if there is one.
    pub only_node: Option<String>,

    // What is needed only if the records above show that it matters, in a second round.
    /// The rules of accounting, where the site enforces any.
    pub rules: Option<WhoseRules>,
    /// What tells which jobs the viewer could preempt.
    pub preemption: bool,
    /// The jobs, if a reservation is coming that they could run into.
    pub overlaps: bool,
    /// The viewer's jobs, as [`Cluster::own_jobs`](super::Cluster::own_jobs) unless all are read.
    pub own_jobs: bool,
    /// The viewer's accounts and QOS, where the site enforces their limits.
    pub own_limits: bool,
    /// The jobs, if a node that is out of service still runs some.
    pub jobs_of_draining: bool,
    /// The jobs, unless all the nodes of these names, in lower case, are empty.
    pub jobs_of_nodes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobScope {
    /// Those that squeue would list.
    Listed,
    /// Those of hidden partitions too, as they also hold nodes.
    Everywhere,
    /// Of those, at least the ones that hold nodes.
    OnNodes,
    /// At least those of one user id.
    User(u32),
    /// At least the one of this number, with its other tasks or components.
    Only(u32),
}

impl JobScope {
    pub fn takes_in_hidden(self) -> bool {
        matches!(self, Self::Everywhere | Self::OnNodes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Users {
    /// At least one.
    Named(Vec<String>),
    All,
}

impl Users {
    /// As a filter of Slurm's, where no name means every user.
    pub fn filter(&self) -> &[String] {
        match self {
            Self::Named(names) => names,
            Self::All => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum WhoseRules {
    Viewer,
    Everyone,
    User(String),
    /// The owners of the pending jobs with these ids, or with none, of the viewer's.
    /// Their licences and priority factors are needed too.
    JobOwners(Vec<String>),
    /// The same for one user's pending jobs.
    JobsOf(String),
}

impl WhoseRules {
    pub fn names(&self, user: &str) -> bool {
        matches!(self, Self::User(name) | Self::JobsOf(name) if name == user)
    }
}

impl Needs {
    /// What every verdict rests on.
    pub fn of_scheduler() -> Self {
        let (nodes, partitions, reservations, policy) = (true, true, true, true);
        let jobs = Some(JobScope::Everywhere);
        Self { nodes, partitions, jobs, reservations, policy, ..Self::default() }
    }

    /// The least that shows these jobs, if the controller has them.
    pub fn of_jobs(ids: &[String]) -> Self {
        let jobs = Some(Job::only_number(ids).map_or(JobScope::Everywhere, JobScope::Only));
        Self { jobs, all: true, names_jobs: true, ..Self::default() }
    }

    /// The least that tells which jobs a user has, and in what states.
    pub fn of_user(uid: u32) -> Self {
        let jobs = Some(JobScope::User(uid));
        Self { jobs, all: true, only_job_states: true, ..Self::default() }
    }

    /// With what is hidden too, if `--all` asks for it.
    pub fn or_all(self, all: bool) -> Self {
        Self { all: self.all || all, ..self }
    }

    /// Whether records that are a few minutes old will do, as they would not for a user's own jobs
    /// or for a verdict.
    pub fn is_of_whole_cluster(&self) -> bool {
        !(self.names_jobs || self.policy || self.rules.is_some() || self.history.is_some())
    }

    /// Whether the cluster's settings bear on the view. A plain table of nodes does without them.
    pub fn uses_settings(&self) -> bool {
        self.cluster_name || self.partitions || self.reservations || self.requires_settings()
    }

    /// Whether the view would be wrong without them. They tell, for one, whether jobs are private.
    pub fn requires_settings(&self) -> bool {
        self.policy
            || self.jobs.is_some()
            || self.history.is_some()
            || self.rules.is_some()
            || self.preemption
    }

    /// Whether a second round may ask for accounts and QOS.
    pub fn may_need_accounting(&self) -> bool {
        self.rules.is_some() || self.preemption || self.own_limits || self.own_jobs
    }

    /// Whether a second round may ask for the jobs on the nodes. What is read only once must take them anyway.
    pub fn may_need_jobs(&self) -> bool {
        self.overlaps || self.jobs_of_draining || !self.jobs_of_nodes.is_empty()
    }

    /// Whether the view has what the rule of availability needs.
    pub fn counts_free_gpus(&self) -> bool {
        self.nodes && self.partitions
    }
}
