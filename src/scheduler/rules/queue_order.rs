//! A job with room still needs its turn. Only backfill lets it pass those that wait ahead of it.

use super::Case;
use crate::scheduler::{
    obstacle::{Cause, Obstacle},
    queue::awaits_repair,
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Case { candidate, placement, queue, .. } = case;
    let (cluster, backfill, reach) =
        (candidate.cluster, candidate.config.backfill, queue.reach(candidate));
    if !reach.needs_backfill(placement) {
        return Vec::new();
    }
    if !backfill.is_on {
        let rivals = queue.rivals_of(candidate).into_iter().map(|rival| rival.job);
        let jobs = rivals.filter(|&job| !awaits_repair(cluster.job(job))).collect();
        return vec![Obstacle::temporary(Cause::Priority, jobs, None)];
    }
    Vec::from_iter(reach.backfill_cutoff())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    const BEYOND: &str = "later BeyondBackfill";

    /// Job 1 waits for both nodes of `main`, so only backfill can give `b` to a short job. The
    /// partition `far` has one node, which is busy until 11:00.
    fn assert_behind(parameters: &str, others: &[&str], expected: &str) {
        let full = "CPUAlloc=8 AllocMem=1024 State=ALLOCATED";
        let others = others.iter().zip(10..).map(|(words, id)| format!("pending {id} {words}"));
        let text = format!(
            "accounts; node a {full}; node b; node f {full} Partitions=far; partition far; \
             running 8; running 9 Partition=far NodeList=f; pending 1 UserId=user2(2002) NumNodes=2; \
             SchedulerParameters = {parameters}; {}",
            Vec::from_iter(others).join("; ")
        );
        assert_rule(check, &[(&text, NOTHING, expected)]);
    }

    #[test]
    #[rustfmt::skip]
    fn backfill_tries_only_so_many_jobs() {
        let depth = "bf_max_job_test=4,bf_node_space_size=100";
        assert_behind(depth, &["Partition=far"; 2], "");
        assert_behind(depth, &["Partition=far"; 3], BEYOND);
        assert_behind(depth, &["Partition=far Reason=AssocGrpGRES"; 3], BEYOND);
        assert_behind(depth, &["Partition=far Reason=QOSMaxJobsPerUserLimit"; 3], "");
        assert_behind(depth, &["Partition=far Reason=Licenses"; 3], "");
        assert_behind(depth, &["Partition=far Reason=Dependency"; 3], "");
        assert_behind(depth, &["Partition=far,main"; 2], BEYOND);
        // The first has the node until after the window, so backfill has nowhere to try the others.
        assert_behind(depth, &["Partition=far TimeLimit=1440"; 9], "");
    }

    #[test]
    #[rustfmt::skip]
    fn an_array_counts_for_each_task_that_gets_a_plan() {
        let (depth, array) = ("bf_max_job_test=4,bf_node_space_size=100", "Partition=far ArrayJobId=10");
        assert_behind(depth, &[&format!("{array} ArrayTaskId=1-50")], BEYOND);
        assert_behind(depth, &[&format!("{array} ArrayTaskId=1-50%2")], "");
        assert_behind(depth, &[&format!("{array} ArrayTaskId=1-50 Reason=AssocGrpGRES")], "");
        assert_behind(&format!("{depth},bf_max_job_array_resv=2"), &[&format!("{array} ArrayTaskId=1-50")], "");
        assert_behind(depth, &[&*format!("{array} ArrayTaskId=1 Reason=AssocGrpGRES"); 5], "");
    }

    #[test]
    #[rustfmt::skip]
    fn caps_count_the_jobs_of_one_user_association_or_partition() {
        let others = "Partition=far UserId=user3(2003)";
        assert_behind("bf_max_job_user=2", &["Partition=far"], "");
        assert_behind("bf_max_job_user=2", &["Partition=far"; 2], BEYOND);
        assert_behind("bf_max_job_user=2", &["Partition=far Reason=Licenses"; 2], BEYOND);
        assert_behind("bf_max_job_user=2,bf_max_job_test=4,bf_node_space_size=100", &[others; 9], "");
        assert_behind("bf_max_job_user_part=2", &["Partition=far"; 2], "");
        assert_behind("bf_max_job_user_part=2", &["Partition=main"; 2], BEYOND);
        assert_behind("bf_max_job_assoc=2", &["Partition=far Account=other"; 2], "");
        assert_behind("bf_max_job_assoc=2", &["Partition=far Account=lab"; 2], BEYOND);
        assert_behind("bf_max_job_part=2", &[others; 2], "");
        assert_behind("bf_max_job_part=1", &[], BEYOND);
    }

    #[test]
    #[rustfmt::skip]
    fn a_full_table_ends_the_pass() {
        assert_behind("bf_node_space_size=5", &["Partition=far"; 3], "");
        assert_behind("bf_node_space_size=5", &["Partition=far"; 4], BEYOND);
        assert_behind("bf_node_space_size=5,bf_job_part_count_reserve=2", &["Partition=far"; 4], "");
    }

    #[test]
    #[rustfmt::skip]
    fn the_main_scheduler_stops_only_at_a_job_that_waits_for_the_same_nodes() {
        assert_rule(check, &[
            ("pending 1; SchedulerParameters = bf_max_job_test=1", NOTHING, BEYOND),
            ("node b; pending 1 ReqNodeList=a; SchedulerParameters = bf_max_job_test=1", NOTHING, ""),
            ("node b Partitions=far; partition far; pending 1 Partition=far; SchedulerParameters = bf_max_job_test=1", NOTHING, ""),
            ("node a Partitions=main,far; partition far; pending 1 Partition=far; SchedulerParameters = bf_max_job_test=1", NOTHING, BEYOND),
            ("pending 1 Priority=5; SchedulerParameters = bf_max_job_test=1,bf_min_prio_reserve=6", NOTHING, ""),
            ("accounts normal MinPrioThresh=6; pending 1 Priority=5 QOS=normal; SchedulerParameters = bf_max_job_test=1", NOTHING, ""),
            ("pending 1 SubmitTime=@08:59; SchedulerParameters = bf_max_job_test=1,bf_min_age_reserve=600", NOTHING, ""),
            ("pending 1 Reason=AssocGrpCpuLimit; SchedulerParameters = bf_max_job_test=1", NOTHING, ""),
            ("pending 1 Reason=AssocGrpCpuLimit; SchedulerParameters = bf_max_job_test=1,assoc_limit_stop", NOTHING, BEYOND),
            ("pending 1 Reason=AssocGrpCpuLimit; SchedulerParameters = bf_max_job_test=1,partition_job_depth=1", NOTHING, BEYOND),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn without_backfill_no_job_passes_another() {
        assert_rule(check, &[
            ("pending 1", NOTHING, ""),
            ("pending 1; SchedulerType = sched/builtin", NOTHING, "later Priority"),
            ("pending 1 Partition=other; partition other; SchedulerType = sched/builtin",
             NOTHING, ""),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn a_qos_that_preempts_goes_first_whatever_its_tier() {
        assert_rule(check, &[
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=extra",
             NOTHING, ""),
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=extra; PreemptType = preempt/qos",
             NOTHING, "later Priority"),
            ("accounts; SchedulerType = sched/builtin; node a Partitions=main,low; partition main PriorityTier=2; partition low PriorityTier=1; pending 1 Partition=low QOS=long; PreemptType = preempt/qos",
             NOTHING, ""),
        ]);
    }
}
