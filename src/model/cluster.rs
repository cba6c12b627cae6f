//! Everything that one read returned.

use foldhash::HashMap;
use jiff::Timestamp;

use super::{Config, Job, Node, Partition, PartitionState, Reservation, natural};

/// A kind of record is `None` when it was not asked for, not in the input, or refused.
#[derive(Debug)]
pub struct Cluster {
    pub origin: Origin,
    pub now: Timestamp,
    /// Who is asking. Saved text may be from anyone, on any machine.
    pub viewer: Option<Viewer>,
    /// In natural order.
    pub nodes: Vec<Node>,
    pub partitions: Option<Vec<Partition>>,
    pub jobs: Option<Vec<Job>>,
    pub reservations: Option<Vec<Reservation>>,
    pub config: Option<Config>,
    /// What the reader must know about this read.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    #[cfg_attr(not(libslurm), expect(dead_code))]
    Libslurm,
    #[cfg_attr(not(feature = "scontrol"), expect(dead_code))]
    Scontrol,
    File,
    Demo,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Libslurm => "libslurm",
            Self::Scontrol => "scontrol",
            Self::File => "file",
            Self::Demo => "demo",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Viewer {
    pub uid: u32,
    /// Looked up only for a view that judges access.
    pub name: Option<String>,
    pub groups: Vec<String>,
}

impl Cluster {
    pub fn new(origin: Origin, now: Timestamp) -> Self {
        Self {
            origin,
            now,
            viewer: None,
            nodes: Vec::new(),
            partitions: None,
            jobs: None,
            reservations: None,
            config: None,
            warnings: Vec::new(),
        }
    }

    pub fn partition(&self, name: &str) -> Option<&Partition> {
        self.partitions.iter().flatten().find(|partition| *partition.name == *name)
    }

    /// The partitions that have a record or that a node or job names.
    pub fn partition_names(&self) -> Vec<&str> {
        let recorded = self.partitions.iter().flatten().map(|partition| &*partition.name);
        let of_nodes = self.nodes.iter().map(|node| &node.partitions);
        let of_jobs = self.jobs.iter().flatten().map(|job| &job.partitions);
        let lists: foldhash::HashSet<_> = of_nodes.chain(of_jobs).collect();
        natural::distinct(recorded.chain(lists.into_iter().flat_map(|list| list.iter())))
    }

    /// Each node's position in `nodes`, by name.
    pub fn node_positions(&self) -> HashMap<&str, usize> {
        self.nodes.iter().map(|node| &*node.name).zip(0..).collect()
    }

    /// Whether root or SlurmUser is asking; `None` if it is not known who is.
    pub fn viewer_is_admin(&self) -> Option<bool> {
        let uid = self.viewer.as_ref()?.uid;
        Some(uid == 0 || self.config.as_ref().is_some_and(|config| config.slurm_user == Some(uid)))
    }

    /// Whether the controller has kept other users' jobs back.
    pub fn jobs_are_private(&self) -> bool {
        self.withholds(|config| config.private_jobs)
    }

    pub fn reservations_are_private(&self) -> bool {
        self.withholds(|config| config.private_reservations)
    }

    fn withholds(&self, is_private: fn(&Config) -> bool) -> bool {
        self.config.as_ref().is_some_and(is_private) && self.viewer_is_admin() != Some(true)
    }

    /// The jobs, if they are all there and so can be counted.
    pub fn all_jobs(&self) -> Option<&[Job]> {
        self.jobs.as_deref().filter(|_| !self.jobs_are_private())
    }

    pub fn is_owned_by_another(&self, node: &Node) -> bool {
        node.owner.is_some() && node.owner != self.viewer.as_ref().map(|viewer| viewer.uid)
    }

    /// The one rule for whether a node's unallocated GPUs are available.
    /// `through` limits the partitions that count; empty allows any.
    pub fn offers_gpus(&self, node: &Node, through: &[impl AsRef<str>]) -> bool {
        let counts =
            |name: &&str| through.is_empty() || through.iter().any(|own| own.as_ref() == *name);
        let is_up = |name| self.partition(name).is_some_and(|own| own.state == PartitionState::Up);
        node.is_usable()
            && !node.is_exhausted()
            && !self.is_owned_by_another(node)
            && (self.partitions.is_none() || node.partitions.iter().filter(counts).any(is_up))
    }

    /// How many of a node's GPUs a job could have now; `None` if that is unknown.
    pub fn available_gpus(&self, node: &Node, through: &[impl AsRef<str>]) -> Option<u64> {
        if node.gpus.is_empty() || !self.offers_gpus(node, through) {
            return Some(0);
        }
        Some(node.gpus_total() - node.gpus_used()?)
    }
}
