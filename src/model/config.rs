//! The cluster-wide settings that bear on what cinfo shows.

use super::PreemptType;

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The controller's release as year and month, where known.
    pub release: Option<(u32, u32)>,
    pub selection: Selection,
    /// Zero for each CPU differs from none: it exempts a job from the limits on memory.
    pub default_memory: Option<MemoryLimit>,
    pub max_memory: Option<MemoryLimit>,
    /// Whether `DefCpuPerGPU` or `DefMemPerGPU` is set.
    pub has_gpu_defaults: bool,
    /// Whether jobs must have an association in the accounting database.
    pub enforces_accounts: bool,
    pub preempt_type: PreemptType,
    /// Whether priority is a sum of factors (`priority/multifactor`).
    pub weighs_priority: bool,
    pub private_jobs: bool,
    pub private_reservations: bool,
    /// The user id that, like root, is shown private records.
    pub slurm_user: Option<u32>,
}

/// Slurm's own defaults.
impl Default for Config {
    fn default() -> Self {
        Self {
            release: None,
            selection: Selection {
                unit: AllocationUnit::Core,
                tracks_memory: true,
                one_task_per_core: false,
            },
            default_memory: None,
            max_memory: None,
            has_gpu_defaults: false,
            enforces_accounts: false,
            preempt_type: PreemptType::None,
            weighs_priority: false,
            private_jobs: false,
            private_reservations: false,
            slurm_user: None,
        }
    }
}

impl Config {
    /// Reads the year and month of a version such as "24.11.5".
    pub fn parse_release(version: &str) -> Option<(u32, u32)> {
        let mut parts = version.split('.').map(str::parse);
        Some((parts.next()?.ok()?, parts.next()?.ok()?))
    }
}

/// `SelectType` and `SelectTypeParameters`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Selection {
    pub unit: AllocationUnit,
    pub tracks_memory: bool,
    pub one_task_per_core: bool,
}

/// The smallest part of a node that a job is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AllocationUnit {
    Cpu,
    Core,
    Socket,
    Node,
}

/// An amount of memory in MiB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MemoryLimit {
    PerCpu(u64),
    PerNode(u64),
}
