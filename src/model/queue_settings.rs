//! The settings that put the queue in order, and that say how far into it each scheduler looks.

use super::{NameList, time::Limit};

/// The most that each factor can add to a job's priority.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PriorityWeights {
    pub age: u32,
    pub fair_share: u32,
    pub partition: u32,
    pub qos: u32,
    pub association: u32,
    pub job_size: u32,
    /// Such as `CPU=1000,GRES/gpu=4000`.
    pub tres: NameList,
    /// `PriorityFavorSmall`.
    pub favors_small: bool,
    /// `FairShareDampeningFactor`; 0 is 1.
    pub fair_share_damping: u32,
    /// A plugin of the site's adds to the priority.
    pub has_site_factor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backfill {
    /// Under `sched/builtin` no job passes one that waits for the same nodes.
    pub is_on: bool,
    /// How far ahead it keeps nodes for waiting jobs (`bf_window`).
    pub window_minutes: u64,
    /// How many waiting jobs it tries (`bf_max_job_test`).
    pub max_jobs: u64,
    /// `None` in a snapshot that was taken without them.
    pub tuning: Option<SchedulerTuning>,
}

impl Backfill {
    pub fn window(self) -> Limit {
        Limit::Seconds(self.window_minutes.saturating_mul(60))
    }

    pub fn table_slots(self) -> u64 {
        self.tuning.and_then(|tuning| tuning.table_slots).unwrap_or(self.max_jobs)
    }
}

impl Default for Backfill {
    fn default() -> Self {
        let tuning = Some(SchedulerTuning::default());
        Self { is_on: true, window_minutes: 24 * 60, max_jobs: 500, tuning }
    }
}

/// The rest of `SchedulerParameters`, as far as it decides which jobs are tried and planned for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SchedulerTuning {
    /// `bf_max_job_user`.
    pub jobs_per_user: Option<u64>,
    /// `bf_max_job_assoc`.
    pub jobs_per_association: Option<u64>,
    /// `bf_max_job_part`.
    pub jobs_per_partition: Option<u64>,
    /// `bf_max_job_user_part`.
    pub jobs_per_user_in_partition: Option<u64>,
    /// `bf_max_job_array_resv`.
    pub plans_per_array: u64,
    /// `bf_job_part_count_reserve`.
    pub plans_per_partition: Option<u64>,
    /// `bf_one_resv_per_job`: a job that lists several partitions is not planned in each.
    pub one_plan_per_job: bool,
    /// `bf_node_space_size`; `None` is as many slots as backfill tries jobs.
    pub table_slots: Option<u64>,
    /// `bf_running_job_reserve`: running jobs that have whole nodes are in the table too.
    pub table_has_running_jobs: bool,
    /// `bf_resolution`.
    pub resolution_seconds: u64,
    /// `bf_min_age_reserve`: nothing is kept for a job that has waited less.
    pub min_age_seconds: u64,
    /// `bf_min_prio_reserve`: nothing is kept for a job of a lower priority.
    pub min_priority: u32,
    /// `assoc_limit_stop`: a job that waits at a limit holds up those behind it.
    pub stops_at_limits: bool,
    /// How many of a partition's jobs the main scheduler tries: `partition_job_depth`, or none
    /// under `sched_interval=-1`.
    pub main_depth: Option<u64>,
}

impl Default for SchedulerTuning {
    fn default() -> Self {
        Self {
            jobs_per_user: None,
            jobs_per_association: None,
            jobs_per_partition: None,
            jobs_per_user_in_partition: None,
            plans_per_array: 20,
            plans_per_partition: None,
            one_plan_per_job: false,
            table_slots: None,
            table_has_running_jobs: false,
            resolution_seconds: 60,
            min_age_seconds: 0,
            min_priority: 0,
            stops_at_limits: false,
            main_depth: None,
        }
    }
}
