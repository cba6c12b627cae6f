//! What stands between a job and its start.

use jiff::Timestamp;

use super::request::{Gate, Gres, Memory};
use crate::model::{
    AccessList, JobIndex, Measure, NodeIndex, PartitionState, QuotaScope, Text,
    constraint::Constraint, time::Limit,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub cause: Cause,
    pub effect: Effect,
    /// The jobs that hold what is wanted.
    pub jobs: Vec<JobIndex>,
    /// When time limits will have cleared it.
    pub clears: Option<Timestamp>,
}

/// The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It may or may not stop the job.
    Uncertain,
    /// It clears as other jobs end.
    Temporary,
    /// It stays until the job or the site is changed.
    Permanent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    PartitionState(PartitionState),
    /// A partition or a reservation is only for some.
    Access(Restriction),
    /// sbatch refuses the whole job, because another of its partitions does.
    OtherPartition {
        name: Text,
        cause: Box<Cause>,
    },
    /// The account is not one of `valid`. With no name, the user has no default account here.
    Account {
        name: Option<String>,
        valid: Vec<Text>,
    },
    Qos {
        name: String,
        valid: Vec<Text>,
    },
    TimeLimit {
        asked: Limit,
        limit: Limit,
    },
    /// The partition has `DefaultTime=0`.
    TimeRequired,
    MaxNodes {
        asked: u64,
        limit: u64,
    },
    MinNodes {
        asked: u64,
        limit: u64,
    },
    /// `--nodelist` names more nodes than `--nodes` allows.
    NodelistTooLong,
    /// In MiB on each node.
    MemoryLimit {
        asked: u64,
        limit: u64,
    },
    PartitionCpus {
        asked: u64,
        limit: u64,
    },
    ArraySize {
        asked: u64,
        limit: u64,
    },
    /// `max_array_tasks`.
    ArrayTasks {
        asked: u64,
        limit: u64,
    },
    /// The controller holds as many jobs as it may.
    JobCount {
        asked: u64,
        used: u64,
        limit: u64,
    },
    UnknownFeature(String),
    /// `select/linear` counts GPUs only by the node.
    GpuOptionUnsupported,
    /// This release of sbatch has no `--tres-per-task`.
    TresPerTaskUnsupported,
    /// This release of sbatch cannot tell from the options how many tasks get GPUs.
    GpuTasksUncounted,
    Quota(QuotaBreach),
    /// How much of the limit is taken is private. The obstacle's jobs already wait for it.
    HiddenUse(QuotaBreach),
    /// A `limit` of 0 is a licence that the cluster does not have.
    License {
        name: String,
        asked: u64,
        used: u64,
        limit: u64,
    },
    ReservationNotBegun(Text),
    ReservationEnded(Text),
    /// Another's reservation takes nodes before the job would end.
    ReservationAhead {
        name: Text,
        start: Timestamp,
    },
    /// Another's reservation repeats or floats, and leaves the nodes free for only this long.
    ReservationGap {
        name: Text,
        gap: Limit,
    },
    /// Too few nodes would do even with the partition empty.
    Hardware(Box<NodeShortage>),
    /// Too few nodes would do now.
    Resources(Box<NodeShortage>),
    /// Jobs that are ahead in the queue want the same nodes.
    Priority,
    /// Only backfill could start it, and that stops short of it.
    BeyondBackfill {
        limit: BackfillLimit,
        most: u64,
        ahead: u64,
    },
    Gate(Gate),
    Test(TestObjection),
    /// Another component of its heterogeneous job cannot start yet.
    OtherComponent,
    Doubt(Doubt),
}

/// What `sbatch --test-only` has against the job.
#[derive(Clone, Debug, PartialEq)]
pub enum TestObjection {
    Refused(String),
    NoNodes(String),
    /// The site sends it to this partition instead.
    Moved(Text),
    NotNow,
}

/// What Slurm's own test can tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    /// Whether sbatch takes the job, into this partition.
    Admission,
    /// Whether the selector finds a layout on what is free.
    Layout,
}

/// What backfill looks at only so many of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BackfillLimit {
    /// Jobs in all.
    Depth,
    /// Slots in its table of plans.
    Table,
    User,
    Association,
    Partition,
    UserInPartition,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Restriction {
    NeedsReservation,
    /// The QOS has the flag `RequiresReservation`.
    QosNeedsReservation(Text),
    RootOnly,
    NotForRoot,
    SubmitHosts(Text),
    /// A `TIME_FLOAT` reservation only keeps jobs out.
    FloatingReservation(Text),
    Partition(Listed, AccessList),
    Reservation(Listed, AccessList),
}

/// What an access list names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listed {
    Users,
    Groups,
    Accounts,
    Qos,
    Partitions,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QuotaBreach {
    pub level: QuotaLevel,
    pub scope: QuotaScope,
    pub measure: Measure,
    pub asked: u64,
    /// `None` for a limit on the job alone.
    pub used: Option<u64>,
    pub limit: u64,
}

/// Who sets a limit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum QuotaLevel {
    Qos(Text),
    PartitionQos(Text),
    /// The user's own association with this account.
    User(Text),
    Account(Text),
}

impl QuotaLevel {
    /// That of the QOS or the account.
    pub fn name(&self) -> &Text {
        let (Self::Qos(name) | Self::PartitionQos(name) | Self::User(name) | Self::Account(name)) =
            self;
        name
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodeShortage {
    pub shortfall: Shortfall,
    /// The nodes that take no part of the job, by cause.
    pub rejections: Vec<(NodeRejection, Vec<NodeIndex>)>,
    pub needs: NodeNeeds,
    /// How many of the partition's nodes are visible, and how many it has, if those differ.
    pub visible: Option<(usize, usize)>,
    /// The nodes that are in service would not do even if they were empty.
    pub needs_repair: bool,
}

/// What a set of nodes cannot supply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortfall {
    /// A node of `--nodelist`. It has no rejection if it is not in the partition.
    Required {
        node: NodeIndex,
        rejection: Option<NodeRejection>,
    },
    Nodes {
        found: u64,
        wanted: u64,
    },
    Gpus {
        found: u64,
        wanted: u64,
    },
    Tasks {
        found: u64,
        wanted: u64,
    },
}

/// Why a node takes no part of a job. Those of hardware come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeRejection {
    Gres,
    Cpus,
    Memory,
    TmpDisk,
    Threads,
    Features,
    /// Its CPUs are shared, and Slurm does not show whether there is room for one more job.
    SharedCpus,
    /// The job must have the node to itself, or another job must.
    InUse,
    Reserved,
    Planned,
    Completing,
    OutOfService,
    Excluded,
    OutsideReservation,
}

/// The least that the job needs of each of its nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeNeeds {
    pub cpus: u64,
    pub is_whole_node: bool,
    /// The partition limits the CPUs that its jobs may have on a node.
    pub is_capped: bool,
    pub memory: Option<Memory>,
    pub tmp_disk_mib: u64,
    pub threads_per_core: u64,
    pub gres: Vec<Gres>,
    /// Spread over any of its nodes.
    pub gpus: Option<Gres>,
    pub constraint: Option<Constraint>,
}

/// Something that cinfo cannot see or does not follow.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    NotUnderstood(Vec<String>),
    NotModelled(Vec<Text>),
    /// These options and settings leave the job's layout to Slurm's selector.
    Layout(Vec<String>),
    /// Its shape is plain, but it fits only if Slurm finds an uneven layout.
    UnevenSpread,
    SubmitPlugin,
    /// A submit plugin may give it this QOS, under which it would wait.
    UnderOtherQos {
        name: Text,
        cause: Box<Cause>,
    },
    PrivateJobs,
    PrivateReservations,
    /// None of the user's associations is visible.
    UnknownAccounts,
    /// Neither the controller nor slurmdbd shows the accounts above the user's own association.
    UnknownLimits,
    /// The input tells neither the user's QOS nor their flags.
    UnknownQos,
    /// The input has sacctmgr's tables, but not `assoc_mgr`.
    UnknownUsage,
    /// The input has no licence records.
    UnknownLicenses,
    /// The job's nodes are marked as planned, and the input has no jobs.
    PlannedForUnseenJobs,
    /// Only backfill could start it, and the snapshot lacks some of backfill's settings.
    UnknownBackfill,
    /// It starts now only if it outranks some waiting jobs, and its priority is not known exactly.
    UnknownRank {
        least: u32,
    },
    /// Jobs that are ahead have no plan yet, and are too many to work one out for.
    UnplannedJobsAhead,
    ReservationHoldsSomeGres(Text),
    /// The job would start, and be killed at `end` with its reservation.
    OutlastsReservation {
        name: Text,
        end: Timestamp,
    },
    /// The release hides powered-down cloud nodes, which might fit.
    HiddenCloudNodes {
        visible: usize,
        total: usize,
    },
    /// Slurm gives the job as many nodes as it can, which might break a limit.
    WidestBreaksLimit,
    /// It is over a limit on minutes, but Slurm may shorten it to fit.
    TimeMayBeCut,
    /// Among jobs that share CPUs, Slurm may fail to pick any to preempt.
    PreemptsSharingJobs,
    /// Jobs of a higher tier wait for its nodes, so only backfill could preempt for it.
    PreemptsBehindHigherTier,
    PreemptsForShards,
    PreemptsNearShards,
    JoinsSharingJobs,
    /// Backfill holds `--mem-per-cpu` against a node's memory even where Slurm does not count memory.
    MemoryBehindOthers,
    /// Where Slurm does not count memory, a limit on it still holds a job that backfills or preempts.
    MemoryLimitBehindOthers,
    /// Slurm shows the plan for only one task of an array, and the others may want its nodes.
    PlannedForArray,
    /// It gives no `--time`, and its partitions differ in the time that they would give it.
    TimeOfOtherPartition,
    /// It must share CPUs, and must pass other jobs, which only backfill would let it.
    SharesCpusBehindOthers,
    /// Another of its partitions, where it has to wait, may keep the nodes that they share.
    WaitsInOtherPartition(Text),
    ExclusiveInOtherPartition(Text),
}

impl Cause {
    /// Whether sbatch refuses a job for it, once the site's plugins have had their say.
    pub fn is_checked_on_submission(&self) -> bool {
        matches!(self, Self::Account { .. } | Self::Qos { .. } | Self::TimeRequired)
    }
}

impl Obstacle {
    /// For a doubt that Slurm's own test can settle, the question that it raises.
    pub fn question(&self) -> Option<Question> {
        match &self.cause {
            _ if self.effect != Effect::Uncertain => None,
            Cause::Doubt(Doubt::Layout(_) | Doubt::UnevenSpread | Doubt::JoinsSharingJobs) => {
                Some(Question::Layout)
            }
            Cause::Doubt(Doubt::SubmitPlugin) | Cause::Access(Restriction::SubmitHosts(_)) => {
                Some(Question::Admission)
            }
            cause => cause.is_checked_on_submission().then_some(Question::Admission),
        }
    }

    pub fn new(effect: Effect, cause: Cause) -> Self {
        Self { cause, effect, jobs: Vec::new(), clears: None }
    }

    pub fn permanent(cause: Cause) -> Self {
        Self::new(Effect::Permanent, cause)
    }

    pub fn temporary(cause: Cause, jobs: Vec<JobIndex>, clears: Option<Timestamp>) -> Self {
        Self { cause, effect: Effect::Temporary, jobs, clears }
    }

    pub fn doubt(doubt: Doubt) -> Self {
        Self::new(Effect::Uncertain, Cause::Doubt(doubt))
    }

    /// For a restriction that `admits` the job, shuts it out, or cannot be checked.
    pub fn unless(admits: Option<bool>, restriction: Restriction) -> Option<Self> {
        let effect = if admits.is_some() { Effect::Permanent } else { Effect::Uncertain };
        (admits != Some(true)).then(|| Self::new(effect, Cause::Access(restriction)))
    }
}
