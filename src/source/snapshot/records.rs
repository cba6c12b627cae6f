//! The records of a snapshot. Their keys and words are the format: ci/docs lists them from here.

use serde::{Deserialize, Serialize};

use super::stored::{Count, Derived, FlagNames, Hosts, NotKept, Stores, Str, choice, object};
use crate::model::{self, coverage, gpu, time};

object! {
    Node for model::Node {
        name: Str, status: Str, cpus_total: u32, cpus_effective: u32, cpus_alloc: u32,
        mem_total_mib: u64, mem_alloc_mib: u64,
    }
    optional {
        partitions: Str, sockets: Option<u32>, cores_per_socket: Option<u32>,
        threads_per_core: Option<u32>, mem_system_mib: u64, os_free_mib: Option<u64>,
        load_percent: Option<u32>, gpus: Vec<Gpu>, gres: Option<Str>, gres_used: Option<Str>,
        features: Str, available_features: Str, arch: Option<Str>, boot_time: Option<i64>,
        resumes_after_reboot: Option<bool>, resume_time: Option<i64>,
        reason: Option<Box<Reason>>, reservation: Option<Str>, owner: Option<u32>,
        mcs_label: Option<Str>, tmp_disk_mib: Option<u64>, weight: u32,
        restricted_cores_per_gpu: u32, comment: Option<Str>, extra: Option<Str>,
    }
}
object! { Gpu for gpu::Gpu { kind: Str, total: u32, } optional { used: Option<u32>, } }
object! { Reason for model::Reason { text: Str, } optional { user: Option<Str>, time: Option<i64>, } }

/// A state is stored as Slurm prints it. 20.11 may omit the base state, which `checks::check`
/// then works out from the node's CPUs.
impl Stores<model::Status> for Str {
    fn store(status: &model::Status) -> Self {
        Self(status.raw.clone())
    }

    fn load(self) -> model::Status {
        model::Status::parse(self.0, 0, 1)
    }
}

object! {
    Partition for model::Partition {
        name: Str, state: PartitionState, max_time: Limit, oversubscribe: OverSubscribe,
        groups: AccessList, accounts: AccessList, qos: AccessList, gpu_defaults: GpuDefaults,
    }
    optional {
        is_default: bool, is_hidden: bool, default_time: Option<Limit>, min_nodes: u32,
        max_nodes: Option<u32>, max_cpus_per_node: Option<u32>, max_cpus_per_socket: Option<u32>,
        default_memory: Option<Memory>, max_memory: Option<Memory>, selection: Option<Selection>,
        whole_nodes: bool, exclusive_topology: bool, exclusive_user: bool, priority_tier: u32,
        priority_job_factor: u32, preempt_mode: Option<PreemptMode>, partition_qos: Option<Str>,
        alternate: Option<Str>, billing_weights: Option<Str>, refuses_root: bool, root_only: bool,
        needs_reservation: bool, submit_hosts: Option<Str>, total_nodes: Option<u32>,
        total_cpus: Option<u32>, unmodelled: Vec<Unmodelled>,
    }
}
choice! { PartitionState for model::PartitionState { Up, Down, Drain, Inactive, } }
choice! { OverSubscribe for model::OverSubscribe { No, Yes(jobs: u32), Force(jobs: u32), } }
choice! { AccessList for model::AccessList { Everyone, Only(names: Str), AllBut(names: Str), } }
choice! { Limit for time::Limit { Seconds(seconds: u64), Unlimited, } }
choice! { Memory for model::MemoryLimit { PerCpu(mib: u64), PerNode(mib: u64), } }

object! {
    Job for model::Job {
        number: u32, id: JobId, name: Str, user: Str, state: JobState, slurm_state: Str,
        node_count: u32, requested: Resources, sharing: Sharing,
    }
    optional {
        uid: Option<u32>, account: Option<Str>, qos: Option<Str>, partitions: Str,
        reason: Option<Str>, submit_time: Option<i64>, start_time: Option<i64>,
        end_time: Option<i64>, time_limit: Option<Limit>, nodes: Hosts, planned_nodes: Hosts,
        allocated: Option<Resources>, tres: Option<Str>, priority: Option<u32>,
        dependency: Option<Str>, licenses: Option<Str>, reservation: Option<Str>,
        preemptable_time: Option<i64>, submission: Option<Box<Submission>>,
        node_shares: Vec<(Hosts, Resources)>,
        eligible_time: Option<i64>, exit: Option<ExitStatus>, files: NotKept,
        run: Option<Box<Run>>,
    }
}
choice! { ExitStatus for model::ExitStatus { Code(code: u32), Signal(signal: u32), } }
object! { History for model::History { runs: Vec<Job>, } optional { since: Option<i64>, } }
object! {
    Run for model::Run {}
    optional {
        elapsed: Option<u64>, cancelled_by: Option<Str>, failed_node: Option<Str>,
        features: Option<Str>, cpu_millis: Option<u64>, steps: Vec<Step>, is_rerun: bool,
        log: NotKept,
    }
}
object! {
    Step for model::Step { id: Str, }
    optional {
        name: NotKept, start: Option<i64>, end: Option<i64>, is_running: bool, ran_out_of_memory: bool,
        exit: Option<ExitStatus>, tasks: Option<u32>, nodes: Option<u32>, cpu_millis: Option<u64>,
        memory_kib: Option<u64>, task_memory_kib: Option<u64>, gpu_percent: Option<u32>,
    }
}
object! {
    Resources for model::Resources {}
    optional { cpus: Option<u64>, mem_mib: Option<u64>, gpus: Option<Vec<(Option<Str>, u64)>>, }
}
object! {
    Submission for model::Submission {}
    optional {
        max_nodes: Count, tasks: Count, cpus_per_task: Count, tasks_per_node: Count,
        tasks_per_socket: Count, tasks_per_core: Count, tasks_per_gpu: Count,
        threads_per_core: Count, min_cpus_per_node: Count,
        memory: Option<Memory>, tmp_disk_mib: u64, tres_per_job: Option<Str>,
        tres_per_node: Option<Str>, tres_per_socket: Option<Str>, tres_per_task: Option<Str>,
        cpus_per_tres: Option<Str>, mem_per_tres: Option<Str>, features: Option<Str>,
        required_nodes: Hosts, excluded_nodes: Hosts, is_contiguous: bool, time_min: Option<Limit>,
        eligible_time: Option<i64>, deadline: Option<i64>, mcs_label: Option<Str>,
    }
}
choice! {
    JobState for model::JobState { Running, Suspended, Completing, Queued, Blocked, Finished, }
}
choice! {
    Sharing for model::Sharing {
        Oversubscribe, Anyone, SameLabel, SameUser, Nobody, NobodyInBlock,
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobId {
    Plain,
    Array { parent: u32, tasks: Str },
    Heterogeneous { leader: u32, offset: u32 },
}

impl Stores<model::JobId> for JobId {
    fn store(id: &model::JobId) -> Self {
        match *id {
            model::JobId::Plain => Self::Plain,
            model::JobId::Array { parent, ref tasks } => {
                Self::Array { parent, tasks: Str(tasks.clone()) }
            }
            model::JobId::Heterogeneous { leader, offset } => {
                Self::Heterogeneous { leader, offset }
            }
        }
    }

    fn load(self) -> model::JobId {
        match self {
            Self::Plain => model::JobId::Plain,
            Self::Array { parent, tasks } => model::JobId::Array { parent, tasks: tasks.0 },
            Self::Heterogeneous { leader, offset } => {
                model::JobId::Heterogeneous { leader, offset }
            }
        }
    }
}

object! {
    Reservation for model::Reservation { name: Str, start: i64, end: i64, }
    optional {
        nodes: Hosts, cores: Vec<(Str, u32)>, tres: Option<Str>, licenses: Option<Str>,
        flags: FlagNames, partition: Option<Str>, users: Str, accounts: Str, groups: Str, qos: Str,
        allowed_partitions: Str, unmodelled: Vec<Unmodelled>,
    }
}
object! {
    License for model::License { name: Str, total: u32, used: u32, free: u32, }
    optional { reserved: u32, }
}
object! {
    PriorityFactors for model::PriorityFactors { job: u32, partition: Str, }
    optional { parts: Vec<(Str, i64)>, }
}
object! {
    Viewer for model::Viewer { uid: u32, }
    optional {
        name: Option<String>, groups: Vec<String>, is_operator: bool, author: Option<Box<Viewer>>,
    }
}

object! {
    Config for model::Config {
        selection: Selection, gpu_defaults: GpuDefaults, partition_limits: EnforcePartLimits,
        preempt_type: PreemptType, preempt_mode: PreemptMode, priority_weights: PriorityWeights,
        backfill: Backfill, mcs: Mcs,
    }
    optional {
        cluster_name: Option<Str>, release: Option<(u32, u32)>, default_memory: Option<Memory>,
        max_memory: Option<Memory>, lacks_database: bool, enforces_accounts: bool,
        enforces_limits: bool, enforces_qos: bool, enforces_safe_limits: bool,
        max_array_size: Option<u64>, max_job_count: Option<u64>, weighs_priority: bool,
        sample_interval: Option<u64>,
        has_untracked_gpus: bool,
        usage_half_life: Option<Limit>,
        usage_reset_period: Option<Str>,
        priority_flags: Str, private_jobs: bool, private_reservations: bool, private_usage: bool,
        slurm_user: Option<u32>, unmodelled: Vec<Unmodelled>, reservation_overrun_minutes: u64,
        private_users: bool, private_nodes: bool, private_partitions: bool,
        max_array_tasks: Option<u64>,
    }
}
object! {
    Selection for model::Selection { unit: AllocationUnit, }
    optional { tracks_memory: bool, one_task_per_core: bool, }
}
object! { GpuDefaults for model::GpuDefaults {} optional { cpus: Option<u64>, mem_mib: Option<u64>, } }
object! {
    PriorityWeights for model::PriorityWeights {}
    optional {
        age: u32, fair_share: u32, partition: u32, qos: u32, association: u32, job_size: u32, tres: Str,
        favors_small: bool, fair_share_damping: u32, has_site_factor: bool,
    }
}
object! {
    Backfill for model::Backfill { is_on: bool, window_minutes: u64, max_jobs: u64, }
    optional { tuning: Option<SchedulerTuning>, }
}
object! {
    SchedulerTuning for model::SchedulerTuning { plans_per_array: u64, resolution_seconds: u64, }
    optional {
        jobs_per_user: Option<u64>, jobs_per_association: Option<u64>,
        jobs_per_partition: Option<u64>, jobs_per_user_in_partition: Option<u64>,
        plans_per_partition: Option<u64>, one_plan_per_job: bool, table_slots: Option<u64>,
        table_has_running_jobs: bool, min_age_seconds: u64, min_priority: u32,
        stops_at_limits: bool, main_depth: Option<u64>,
    }
}
object! { Mcs for model::Mcs {} optional { plugin: Option<Str>, parameters: Str, groups: Str, } }
object! { Unmodelled for coverage::Unmodelled { name: Str, touches: Touches, } optional {} }
choice! { AllocationUnit for model::AllocationUnit { Cpu, Core, Socket, Node, } }
choice! { EnforcePartLimits for model::EnforcePartLimits { No, Any, All, } }
choice! { PreemptType for model::PreemptType { None, PartitionPriority, Qos, } }
choice! { PreemptMode for model::PreemptMode { Off, Cancel, Requeue, Suspend, } }
choice! {
    Touches for coverage::Touches {
        AnyJob, GpuJobs, MultiNodeJobs, UnevenJobs, PreemptingJobs, Submission, NoteOnly,
    }
}

object! {
    Accounting for model::Accounting {
        users: Vec<AccountingUser>, associations: Vec<Association>, qos: Vec<Qos>,
    }
    optional { lacks_usage: bool, index: Derived, }
}
object! {
    AccountingUser for model::AccountingUser { name: Str, }
    optional { uid: Option<u32>, default_account: Option<Str>, is_operator: bool, }
}
object! {
    Association for model::Association { id: u32, account: Str, }
    optional {
        is_use_hidden: bool,
        parent: Option<u32>, user: Option<Str>, partition: Option<Str>, allowed_qos: Option<Str>,
        default_qos: Option<Str>, fair_share: Option<f64>, quotas: Vec<Quota>, usage: Usage,
        shares: Option<Shares>, priority: u32,
    }
}
object! {
    Shares for model::Shares {}
    optional {
        of_cluster: f64, of_siblings: f64, usage: f64, effective_usage: Option<f64>, margin: f64,
    }
}
object! {
    Qos for model::Qos { name: Str, }
    optional {
        priority: u32, flags: Option<FlagNames>, preempts: Str, preempt_mode: Option<PreemptMode>,
        usage_factor: Option<f64>, limit_factor: Option<f64>, quotas: Vec<Quota>, usage: Usage,
        usage_by_user: Vec<(u32, Usage)>, usage_by_account: Vec<(Str, Usage)>,
        min_priority: Option<u32>,
    }
}
object! { Quota for model::Quota { scope: QuotaScope, measure: Measure, limit: u64, } optional {} }
choice! { QuotaScope for model::QuotaScope { Job, JobMinimum, Node, User, Account, Group, } }
choice! {
    Measure for model::Measure {
        Tres(name: Str), TresMinutes(name: Str), TresRunMinutes(name: Str), RunningJobs,
        SubmittedJobs, WallMinutes,
    }
}

type Usage = Vec<(Measure, u64)>;

impl Stores<model::Usage> for Usage {
    fn store(model::Usage(amounts): &model::Usage) -> Self {
        Stores::store(amounts)
    }

    fn load(self) -> model::Usage {
        model::Usage(Stores::load(self))
    }
}

// These go from one cinfo to the children that read its clusters, and are never kept.
object! {
    Needs for model::Needs {}
    optional {
        nodes: bool, partitions: bool, jobs: Option<JobScope>, reservations: bool, policy: bool,
        accounting: Option<Users>, licenses: bool, priority_factors: bool, cluster_name: bool,
        all: bool, rules: Option<WhoseRules>, preemption: bool, overlaps: bool,
        hidden_accounts: bool, names_jobs: bool, only_job: Option<u32>,
        only_node: Option<String>, history: Option<HistoryQuery>, is_for_cards: bool,
        own_jobs: bool, own_limits: bool, only_job_states: bool,
        jobs_of_draining: bool, jobs_of_nodes: Vec<String>,
    }
}
choice! { Users for model::Users { Named(names: Vec<String>), All, } }
choice! {
    JobScope for model::JobScope { Listed, Everywhere, OnNodes, User(uid: u32), Only(number: u32), }
}
object! {
    HistoryQuery for model::HistoryQuery {}
    optional {
        since: Option<Since>, ids: Vec<String>, uids: Vec<u32>, accounts: Vec<String>,
        with_steps: bool,
    }
}
choice! { Since for model::Since { SecondsAgo(seconds: u64), Today, Time(time: i64), } }
choice! {
    WhoseRules for model::WhoseRules { Viewer, Everyone, User(name: String), JobOwners(ids: Vec<String>), JobsOf(name: String), }
}
choice! { Origin for model::Origin { Libslurm, Scontrol, File, Demo, Snapshot, } }
