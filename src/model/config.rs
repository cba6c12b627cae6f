//! The cluster-wide settings that bear on what cinfo shows.

use super::{
    Backfill, NameList, PreemptMode, PreemptType, PriorityWeights, Text,
    coverage::{Touches, Unmodelled},
    time::Limit,
};

/// The default is Slurm's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub cluster_name: Option<Text>,
    /// The controller's release as year and month, where known.
    pub release: Option<(u32, u32)>,
    pub selection: Selection,
    /// Zero for each CPU differs from none: it exempts a job from the limits on memory.
    pub default_memory: Option<MemoryLimit>,
    pub max_memory: Option<MemoryLimit>,
    pub gpu_defaults: GpuDefaults,
    /// `AccountingStorageType` is none, so jobs have no QOS.
    pub lacks_database: bool,
    /// The next four are the words of `AccountingStorageEnforce`.
    pub enforces_accounts: bool,
    pub enforces_limits: bool,
    pub enforces_qos: bool,
    /// A job starts only if its whole walltime fits in what is left of a budget.
    pub enforces_safe_limits: bool,
    pub partition_limits: EnforcePartLimits,
    pub max_array_size: Option<u64>,
    /// `max_array_tasks`, which may be below the highest index that an array may have.
    pub max_array_tasks: Option<u64>,
    pub max_job_count: Option<u64>,
    /// How long a job may outlast its reservation (`ResvOverRun`); `u64::MAX` is for ever.
    pub reservation_overrun_minutes: u64,
    pub preempt_type: PreemptType,
    pub preempt_mode: PreemptMode,
    /// Whether priority is a sum of factors (`priority/multifactor`).
    pub weighs_priority: bool,
    pub priority_weights: PriorityWeights,
    pub priority_flags: NameList,
    /// `PriorityDecayHalfLife`; `None` if usage does not decay.
    pub usage_half_life: Option<Limit>,
    /// `PriorityUsageResetPeriod`, such as `MONTHLY`.
    pub usage_reset_period: Option<Text>,
    pub backfill: Backfill,
    pub mcs: Mcs,
    /// It has GPUs, but `AccountingStorageTRES` lacks them, so a past run does not tell of any.
    pub has_untracked_gpus: bool,
    /// The seconds between two measurements of a task (`JobAcctGatherFrequency`).
    pub sample_interval: Option<u64>,
    pub private_jobs: bool,
    pub private_reservations: bool,
    pub private_usage: bool,
    pub private_users: bool,
    pub private_nodes: bool,
    pub private_partitions: bool,
    /// The user id that, like root, is shown private records.
    pub slurm_user: Option<u32>,
    pub unmodelled: Vec<Unmodelled>,
}

impl Config {
    /// Whether a spent budget comes back by itself.
    pub fn usage_decays(&self) -> bool {
        self.usage_half_life.is_some() || self.usage_reset_period.is_some()
    }

    /// The settings that let the site refuse or change a job as it is submitted.
    pub fn submit_plugins(&self) -> impl Iterator<Item = &Text> {
        let plugins = self.unmodelled.iter().filter(|it| it.touches == Touches::Submission);
        plugins.map(|setting| &setting.name)
    }

    /// With an interval of 0, a task is measured only as it ends.
    pub fn sample_seconds(&self) -> u64 {
        self.sample_interval.map_or(30, |seconds| if seconds == 0 { u64::MAX } else { seconds })
    }

    /// Whether `PrivateData` covers any of the controller's records.
    pub fn has_private_data(&self) -> bool {
        let of_people = self.private_jobs || self.private_usage || self.private_users;
        of_people || self.private_reservations || self.private_nodes || self.private_partitions
    }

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

impl Selection {
    /// Whether the plugin is select/linear, which gives out only whole nodes.
    pub fn is_linear(self) -> bool {
        self.unit == AllocationUnit::Node
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self { unit: AllocationUnit::Core, tracks_memory: true, one_task_per_core: false }
    }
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

/// `DefCpuPerGPU` and `DefMemPerGPU`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GpuDefaults {
    pub cpus: Option<u64>,
    pub mem_mib: Option<u64>,
}

/// Which of a job's partitions must take it, or sbatch refuses it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EnforcePartLimits {
    #[default]
    No,
    Any,
    All,
}

/// Multi-category security, which keeps jobs with different labels on different nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mcs {
    /// What a label is taken from: `user`, `account`, `group` or `label`.
    pub plugin: Option<Text>,
    /// Such as `enforced` and `select`.
    pub parameters: NameList,
    /// The groups that serve as labels, in order of preference.
    pub groups: NameList,
}
