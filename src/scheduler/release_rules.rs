//! Everything that the scheduler does differently from one release of Slurm to another.

use crate::model::Config;

/// A behaviour that began with some release.
#[derive(Clone, Copy)]
pub enum Behaviour {
    /// A partition's account lists need `AccountingStorageEnforce=associations`, and then cover
    /// the accounts below those listed (`part_policy_valid_acct`).
    AccountListsFollowTheTree,
    /// `AllowQos` applies even with no accounting database (`part_policy_valid_qos`).
    QosListsNeedNoDatabase,
    /// The job may run on any of the nodes of a `--nodelist` that is longer than it needs.
    PicksFromNodelist,
    /// With `EnforcePartLimits=ANY`, a job may list a partition that its user's groups may not use
    /// (`_valid_job_part`).
    PassesOverClosedPartitions,
    /// Users are shown cloud nodes that are powered down.
    ShowsCloudNodes,
    /// Counts of tasks, nodes and GPUs that disagree may be refused, and one whole node may run
    /// more than `--ntasks-per-node`.
    ReconcilesTaskCounts,
    /// Whether a node is open to other partitions goes by whether its jobs really share their CPUs.
    /// Before, it was enough that their partition allowed it (`_is_node_busy`).
    AsksWhetherJobsShare,
    /// A fault: a partition with `OverSubscribe` may count as busy on a node where it has no job
    /// (`_is_node_busy`).
    MistakesEmptyRows,
    /// The fault of `MistakesEmptyRows` is gone.
    SeesEmptyRows,
    /// A job that was tried in an `EXCLUSIVE` partition may still share nodes in its others.
    ForgetsExclusivePartitions,
    /// The CPUs that `--mem` costs under `MaxMemPerCPU` are shared out among the job's tasks
    /// (`_valid_pn_min_mem`).
    SharesCpusForMemory,
    /// When sbatch drops a partition that takes no jobs from a job's list, it sorts the rest by
    /// `PriorityTier`, which may change whose defaults the job gets.
    SortsShortenedPartitionLists,
    /// `MaxCPUsPerSocket` limits what a job takes. Before, it only closes a socket to later jobs
    /// (`_allocate_sc`).
    SocketCapHoldsEachJob,
    /// A fault: until a partition has had a job, its `MaxCPUsPerNode` also counts the CPUs of other
    /// partitions' jobs. `MaxCPUsPerSocket` had this fault from the start (`_allocate_sc`).
    NodeCapCountsOthers,
    /// Both caps count only the CPUs of their own partition's jobs.
    CapsCountOnlyTheirPartition,
    /// A whole node is held to `MaxMemPerNode` by the partition's largest node, not by its first
    /// (`_valid_pn_min_mem`).
    MeasuresLargestNode,
    /// Backfill rounds the end of a plan up to `bf_resolution`, and no longer down (`_set_slot_time`).
    RoundsPlansUp,
    /// sbatch has `--tres-per-task`.
    TakesTresPerTask,
    /// `--qos` takes a list.
    TakesQosLists,
    /// `scontrol update` can replace a job's GPUs, however they were asked for. Before, it keeps
    /// the old type beside the new one, and only a count in `--gres` can be changed (`_update_job`).
    UpdatesGpus,
    /// A node with too few GPUs may use up one of the nodes that a job is allowed
    /// (`eval_nodes_gres`).
    SettlesForTooFewGpus,
    /// A job with fewer tasks than its partition's `MinNodes` is refused.
    CountsTasksAgainstMinNodes,
    /// A job's CPUs are counted rightly where its tasks follow from its GPUs.
    CountsCpusOfTasksPerGpu,
}

impl Behaviour {
    /// The first release known to have it.
    fn since(self) -> (u32, u32) {
        match self {
            Self::AccountListsFollowTheTree
            | Self::QosListsNeedNoDatabase
            | Self::PicksFromNodelist
            | Self::PassesOverClosedPartitions
            | Self::ShowsCloudNodes
            | Self::TakesTresPerTask
            | Self::ReconcilesTaskCounts
            | Self::AsksWhetherJobsShare => (23, 2),
            Self::ForgetsExclusivePartitions | Self::UpdatesGpus | Self::MistakesEmptyRows => {
                (23, 11)
            }
            Self::SharesCpusForMemory
            | Self::SortsShortenedPartitionLists
            | Self::SocketCapHoldsEachJob
            | Self::NodeCapCountsOthers
            | Self::MeasuresLargestNode
            | Self::RoundsPlansUp
            | Self::TakesQosLists => (24, 11),
            // Seen on 26.05 and not on 24.11. It only raises a doubt, so it is assumed between.
            Self::SettlesForTooFewGpus => (25, 5),
            Self::SeesEmptyRows | Self::CapsCountOnlyTheirPartition => (25, 11),
            Self::CountsTasksAgainstMinNodes | Self::CountsCpusOfTasksPerGpu => (26, 5),
        }
    }

    /// An unknown release is taken to be the newest.
    pub fn holds(self, config: &Config) -> bool {
        config.release.is_none_or(|release| release >= self.since())
    }
}
