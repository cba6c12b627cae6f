//! A partition and its limits.

use super::{
    GpuDefaults, MemoryLimit, NameList, PreemptMode, Selection, Text, coverage::Unmodelled,
    time::Limit,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    pub name: Text,
    pub state: PartitionState,
    pub is_default: bool,
    pub is_hidden: bool,
    pub max_time: Limit,
    pub default_time: Option<Limit>,
    pub min_nodes: u32,
    pub max_nodes: Option<u32>,
    pub max_cpus_per_node: Option<u32>,
    pub max_cpus_per_socket: Option<u32>,
    pub default_memory: Option<MemoryLimit>,
    pub max_memory: Option<MemoryLimit>,
    /// Replaces the cluster's unit of allocation.
    pub selection: Option<Selection>,
    pub gpu_defaults: GpuDefaults,
    pub whole_nodes: bool,
    /// A job has its whole block or switch to itself.
    pub exclusive_topology: bool,
    /// A node runs one user's jobs at a time.
    pub exclusive_user: bool,
    pub oversubscribe: OverSubscribe,
    /// Jobs of a higher tier are tried first, whatever their priority.
    pub priority_tier: u32,
    pub priority_job_factor: u32,
    /// `None` follows the cluster.
    pub preempt_mode: Option<PreemptMode>,
    /// The QOS whose limits apply to all its jobs.
    pub partition_qos: Option<Text>,
    /// Where new jobs go while it takes none.
    pub alternate: Option<Text>,
    /// As Slurm writes them, such as `CPU=1.0,Mem=0.25G,GRES/gpu=2.0`.
    pub billing_weights: Option<Text>,
    pub refuses_root: bool,
    pub root_only: bool,
    pub needs_reservation: bool,
    /// The hosts that may submit, where not all may.
    pub submit_hosts: Option<Text>,
    pub groups: AccessList,
    pub accounts: AccessList,
    pub qos: AccessList,
    pub total_nodes: Option<u32>,
    pub total_cpus: Option<u32>,
    pub unmodelled: Vec<Unmodelled>,
}

impl Partition {
    pub fn caps_cpus(&self) -> bool {
        self.max_cpus_per_node.or(self.max_cpus_per_socket).is_some()
    }
}

/// How many jobs may be put on each CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OverSubscribe {
    No,
    /// Only jobs that ask for it.
    Yes(u32),
    Force(u32),
}

impl OverSubscribe {
    /// Slurm has a row for each job that may be on one CPU.
    pub fn has_several_rows(self) -> bool {
        matches!(self, Self::Yes(2..) | Self::Force(2..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartitionState {
    Up,
    /// Takes jobs, but starts none.
    Down,
    /// Starts the jobs that it has, but takes no more.
    Drain,
    Inactive,
}

impl PartitionState {
    pub fn takes_jobs(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Up => "Up",
            Self::Down => "Down",
            Self::Drain => "Drain",
            Self::Inactive => "Inactive",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum AccessList {
    Everyone,
    Only(NameList),
    AllBut(NameList),
}

impl AccessList {
    /// As in Slurm, an allow list puts a deny list out of use.
    pub fn new(allow: Option<Text>, deny: Option<Text>) -> Self {
        match (allow.filter(|names| !names.eq_ignore_ascii_case("ALL")), deny) {
            (allow @ Some(_), _) => Self::Only(allow.into()),
            (None, deny @ Some(_)) => Self::AllBut(deny.into()),
            (None, None) => Self::Everyone,
        }
    }

    pub fn admits(&self, name: &str) -> bool {
        let lists = |names: &NameList| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
        match self {
            Self::Everyone => true,
            Self::Only(names) => lists(names),
            Self::AllBut(names) => !lists(names),
        }
    }

    /// Such as "accounts a,b" or "accounts but c"; `None` if it admits everyone.
    pub fn describe(&self, noun: &str) -> Option<String> {
        match self {
            Self::Everyone => None,
            Self::Only(names) => Some(format!("{noun} {}", names.as_str())),
            Self::AllBut(names) => Some(format!("{noun} other than {}", names.as_str())),
        }
    }
}
