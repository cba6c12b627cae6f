//! A job, as sbatch's options describe it.

mod past;
mod pending;
pub mod reconcile;
pub mod resolved;
pub mod shape;
pub mod size;
pub mod submitter;

use std::{fmt, ops::RangeInclusive};

use jiff::Timestamp;

use crate::model::{
    Cluster, JobIndex, MemoryLimit, Partition, Sharing, constraint::Constraint, gres,
    hostlist::Hostlist, natural, time::Limit,
};

/// What is `None` or empty was not asked for, and so follows the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub nodes: Option<RangeInclusive<u64>>,
    pub tasks: Option<u64>,
    pub tasks_per_node: Option<u64>,
    pub tasks_per_socket: Option<u64>,
    pub tasks_per_core: Option<u64>,
    pub tasks_per_gpu: Option<u64>,
    pub threads_per_core: Option<u64>,
    pub cpus_per_task: Option<u64>,
    pub cpus_per_gpu: Option<u64>,
    pub min_cpus_per_node: Option<u64>,
    pub memory: Option<Memory>,
    pub tmp_disk_mib: u64,
    /// On each node.
    pub gres: Vec<Gres>,
    pub gpus_per_node: Vec<Gres>,
    pub gres_per_task: Vec<Gres>,
    /// For the whole job.
    pub gpus: Option<Gres>,
    pub licenses: Vec<(String, u64)>,
    pub constraint: Option<Constraint>,
    pub prefer: Option<Constraint>,
    pub time: Option<Limit>,
    pub time_min: Option<Limit>,
    pub partitions: Vec<String>,
    pub account: Option<String>,
    /// The job may run under any one of these.
    pub qos: Vec<String>,
    /// The job may run in any one of these.
    pub reservations: Vec<String>,
    pub nodelist: Hostlist,
    pub exclude: Hostlist,
    pub sharing: Sharing,
    pub mcs_label: Option<String>,
    pub array: Option<JobArray>,
    /// What `--nice` takes off its priority.
    pub nice: u32,
    /// Older releases of sbatch do not know `--tres-per-task`.
    pub has_tres_per_task: bool,
    /// Options that narrow the choice of nodes or cores, which only Slurm's own test follows.
    pub layout_options: Vec<String>,
    /// Options that bear on the start in other ways that the model does not follow.
    pub not_understood: Vec<String>,
    /// The job, if it is already in the queue.
    pub pending_job: Option<JobIndex>,
    pub gates: Vec<Gate>,
}

/// What keeps a job in the queue from being tried at all.
#[derive(Clone, Debug, PartialEq)]
pub enum Gate {
    Held(Hold),
    BeginTime(Timestamp),
    /// One condition, such as `afterok:7`.
    Dependency {
        condition: String,
        has_failed: bool,
        is_one_of_several: bool,
    },
    /// As many of the array's tasks are running as it allows.
    ArrayThrottle(u64),
}

/// A pending job with priority 0, by what lifts that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    /// Its owner may release it.
    Owner,
    Admin,
    /// Slurm found no nodes for it. Any update of the job lifts this, but its owner's release does not.
    BadConstraints,
}

/// An amount of a generic resource, such as `gpu:a100:2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gres {
    pub name: String,
    /// `None` takes any type.
    pub kind: Option<String>,
    pub count: u64,
}

/// In MiB. Zero is all that a node has.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(clippy::enum_variant_names, reason = "they are named as sbatch's options are")]
pub enum Memory {
    PerNode(u64),
    PerCpu(u64),
    PerGpu(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobArray {
    pub tasks: u64,
    pub last_index: u64,
}

impl Request {
    /// Those that it names and the cluster has, in the order given.
    pub fn listed_partitions<'a>(
        &self,
        cluster: &'a Cluster,
    ) -> impl Iterator<Item = &'a Partition> {
        self.partitions.iter().filter_map(|name| cluster.partition(name))
    }

    /// Whether the site's plugins have yet to see it, and may refuse or change it.
    pub fn meets_submit_plugin(&self, cluster: &Cluster) -> bool {
        self.pending_job.is_none() && cluster.settings().submit_plugins().next().is_some()
    }

    /// Whether `--nodes` leaves the count open, as `2-4` does.
    pub fn has_node_range(&self) -> bool {
        self.nodes.as_ref().is_some_and(|nodes| nodes.start() < nodes.end())
    }

    /// sbatch refuses a `--gpus` that leaves one of the job's nodes without any.
    pub fn least_gpus(&self) -> u64 {
        let listed = || natural::distinct(self.nodelist.names()).len() as u64;
        let least_nodes = self.nodes.as_ref().map_or_else(listed, |nodes| *nodes.start());
        least_nodes.min(self.tasks.unwrap_or(u64::MAX))
    }

    pub fn gres_per_node(&self) -> impl Iterator<Item = &Gres> {
        self.gres.iter().chain(&self.gpus_per_node)
    }

    pub fn all_gres(&self) -> impl Iterator<Item = &Gres> {
        self.gres_per_node().chain(&self.gres_per_task).chain(&self.gpus)
    }

    pub fn gpus_mut(&mut self) -> impl Iterator<Item = &mut Gres> {
        let per_node = self.gres.iter_mut().chain(&mut self.gpus_per_node);
        per_node.chain(&mut self.gres_per_task).chain(&mut self.gpus).filter(|gres| gres.is_gpu())
    }

    pub fn wants_gpus(&self) -> bool {
        self.tasks_per_gpu.is_some() || self.all_gres().any(Gres::is_gpu)
    }
}

impl Gres {
    pub fn gpus(kind: Option<String>, count: u64) -> Self {
        Self { name: "gpu".to_owned(), kind, count }
    }

    pub fn is_gpu(&self) -> bool {
        self.name == "gpu"
    }

    /// Slurm tells types apart by letter case.
    pub fn takes(&self, kind: Option<&str>) -> bool {
        self.kind.is_none() || self.kind.as_deref() == kind
    }

    /// How many of it there are in a node's `Gres` or `GresUsed`.
    pub fn count_in(&self, list: Option<&str>) -> u64 {
        let matching = gres::entries(list.unwrap_or_default()).filter(|entry| self.matches(entry));
        matching.map(|entry| entry.count).fold(0, u64::saturating_add)
    }

    pub fn matches(&self, entry: &gres::Entry) -> bool {
        entry.name == self.name && self.takes(entry.kind)
    }

    /// As `--gpus` writes it: `a100:2`. A multiple of 1024 has a suffix, as in `40G`.
    pub fn without_name(&self) -> String {
        let power = if self.count == 0 { 0 } else { (self.count.trailing_zeros() / 10).min(5) };
        let suffix = ["", "K", "M", "G", "T", "P"][power as usize];
        let count = self.count >> (10 * power);
        match &self.kind {
            Some(kind) => format!("{kind}:{count}{suffix}"),
            None => format!("{count}{suffix}"),
        }
    }
}

impl fmt::Display for Gres {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.without_name())
    }
}

impl Memory {
    pub fn mib(self) -> u64 {
        let (Self::PerNode(mib) | Self::PerCpu(mib) | Self::PerGpu(mib)) = self;
        mib
    }

    /// Another amount, counted in the same way.
    pub fn with_mib(self, mib: u64) -> Self {
        match self {
            Self::PerNode(_) => Self::PerNode(mib),
            Self::PerCpu(_) => Self::PerCpu(mib),
            Self::PerGpu(_) => Self::PerGpu(mib),
        }
    }
}

impl From<MemoryLimit> for Memory {
    fn from(limit: MemoryLimit) -> Self {
        match limit {
            MemoryLimit::PerCpu(mib) => Self::PerCpu(mib),
            MemoryLimit::PerNode(mib) => Self::PerNode(mib),
        }
    }
}
