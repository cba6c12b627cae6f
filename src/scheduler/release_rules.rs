//! Everything that the scheduler does differently from one release of Slurm to another.

use crate::model::Config;

/// A behaviour that began with some release.
#[derive(Clone, Copy)]
pub enum Behaviour {
    /// A partition's account lists need `AccountingStorageEnforce=associations`, and then cover
    /// the accounts below those listed.
    AccountListsFollowTheTree,
    /// `AllowQos` applies even with no accounting database.
    QosListsNeedNoDatabase,
    /// The job may run on any of the nodes of a `--nodelist` that is longer than it needs.
    PicksFromNodelist,
    /// With `EnforcePartLimits=ANY`, a job may list a partition that its user's groups may not use.
    PassesOverClosedPartitions,
    /// Users are shown cloud nodes that are powered down.
    ShowsCloudNodes,
    /// Counts of tasks, nodes and GPUs that disagree may be refused, and one whole node may run
    /// more than `--ntasks-per-node`.
    ReconcilesTaskCounts,
    /// A job that does not share its CPUs may be joined from other partitions, even if its own
    /// partition lets jobs share.
    AsksWhetherJobsShare,
    /// A job that may spread gets no more tasks on a node than fit on the sockets of its GPUs.
    KeepsTasksBesideGpus,
    /// A partition that shares CPUs may count as busy on a node where it has no job.
    MistakesEmptyRows,
    /// That is mended.
    SeesEmptyRows,
    /// A job that was tried in an `EXCLUSIVE` partition may still share nodes in its others.
    ForgetsExclusivePartitions,
    /// The CPUs that `--mem` costs under `MaxMemPerCPU` are shared out among the job's tasks.
    SharesCpusForMemory,
    /// A list that loses a partition, because that takes no jobs, is put in order of tier.
    SortsShortenedPartitionLists,
    /// `--exclusive=user` is told from `--exclusive` under `MaxCPUsPerNode`.
    CapsUsersFairly,
    /// `MaxCPUsPerSocket` limits what a job takes. Before, it only closes a socket to later jobs.
    SocketCapHoldsEachJob,
    /// Until a partition has had a job, `MaxCPUsPerNode` counts others' CPUs, as
    /// `MaxCPUsPerSocket` always did.
    NodeCapCountsOthers,
    /// That is mended, for both.
    CapsCountOnlyTheirPartition,
    /// A task's CPUs stay on one node, except under `select/linear`.
    KeepsTasksWhole,
    /// The CPUs that come with GPUs can be had on cores that the job uses only some threads of.
    FitsCpusPerGpuToThreads,
    /// A whole node is held to `MaxMemPerNode` by the partition's largest node, not by its first.
    MeasuresLargestNode,
    /// Backfill rounds the end of a plan up to `bf_resolution`, and no longer down (`_set_slot_time`).
    RoundsPlansUp,
    /// sbatch has `--tres-per-task`.
    TakesTresPerTask,
    /// `--qos` takes a list.
    TakesQosLists,
    /// `scontrol update` can replace a job's GPUs, however they were asked for. Before, it keeps
    /// the old type beside the new one, and only a count in `--gres` can be changed.
    UpdatesGpus,
    /// A node with too few GPUs may use up one of the nodes that a job is allowed.
    SettlesForTooFewGpus,
    /// A job with GPUs may wait unless each of its nodes runs all of `--ntasks-per-node`.
    FillsNodesWithTasks,
    /// A job with fewer tasks than its partition's `MinNodes` is refused.
    CountsTasksAgainstMinNodes,
    /// A job's CPUs are counted rightly where its tasks follow from its GPUs.
    CountsCpusOfTasksPerGpu,
    /// A socket is handed out even if some of its cores are kept for the system.
    SparesSpecialisedSockets,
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
            | Self::KeepsTasksBesideGpus
            | Self::AsksWhetherJobsShare => (23, 2),
            Self::ForgetsExclusivePartitions | Self::UpdatesGpus | Self::MistakesEmptyRows => {
                (23, 11)
            }
            Self::SharesCpusForMemory
            | Self::SortsShortenedPartitionLists
            | Self::CapsUsersFairly
            | Self::SocketCapHoldsEachJob
            | Self::NodeCapCountsOthers
            | Self::KeepsTasksWhole
            | Self::MeasuresLargestNode
            | Self::FitsCpusPerGpuToThreads
            | Self::RoundsPlansUp
            | Self::TakesQosLists => (24, 11),
            // Seen on 26.05 and not on 24.11. They only raise doubts, so they are assumed between.
            Self::SettlesForTooFewGpus | Self::FillsNodesWithTasks => (25, 5),
            Self::SeesEmptyRows | Self::CapsCountOnlyTheirPartition => (25, 11),
            Self::CountsTasksAgainstMinNodes
            | Self::CountsCpusOfTasksPerGpu
            | Self::SparesSpecialisedSockets => (26, 5),
        }
    }

    /// An unknown release is taken to be the newest.
    pub fn holds(self, config: &Config) -> bool {
        config.release.is_none_or(|release| release >= self.since())
    }
}
