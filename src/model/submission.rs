//! What a pending job asks for, as the controller records it.

use jiff::Timestamp;

use super::{MemoryLimit, Text, hostlist::Hostlist, time::Limit};

/// Whose jobs may run on the same nodes. The stricter ones order last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    /// `--oversubscribe`: even on the same CPUs, where the partition allows it.
    Oversubscribe,
    #[default]
    Anyone,
    /// `--exclusive=mcs`.
    SameLabel,
    /// `--exclusive=user`.
    SameUser,
    /// `--exclusive`.
    Nobody,
    /// `--exclusive=topo`: nobody else in the same block or switch.
    NobodyInBlock,
}

/// `None` is what the job leaves unset, which Slurm writes as 0, `*` or `N/A`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submission {
    /// The fewest are the job's [`node_count`](super::Job::node_count).
    pub max_nodes: Option<u32>,
    pub tasks: Option<u32>,
    pub cpus_per_task: Option<u32>,
    pub tasks_per_node: Option<u32>,
    pub tasks_per_socket: Option<u32>,
    pub tasks_per_core: Option<u32>,
    pub tasks_per_gpu: Option<u32>,
    pub threads_per_core: Option<u32>,
    pub min_cpus_per_node: Option<u32>,
    /// Zero for each node is all that a node has, or is left to `mem_per_tres`.
    pub memory: Option<MemoryLimit>,
    pub tmp_disk_mib: u64,
    /// These six are as Slurm writes them, such as `gres/gpu:a100:2`.
    pub tres_per_job: Option<Text>,
    pub tres_per_node: Option<Text>,
    pub tres_per_socket: Option<Text>,
    pub tres_per_task: Option<Text>,
    pub cpus_per_tres: Option<Text>,
    pub mem_per_tres: Option<Text>,
    pub features: Option<Text>,
    pub required_nodes: Hostlist,
    pub excluded_nodes: Hostlist,
    pub is_contiguous: bool,
    pub time_min: Option<Limit>,
    /// In the future for a job with a begin time.
    pub eligible_time: Option<Timestamp>,
    pub deadline: Option<Timestamp>,
    pub mcs_label: Option<Text>,
}
