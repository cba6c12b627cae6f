//! The words of `SchedulerParameters`, read as `_load_config` in backfill.c reads them.

use std::ops::RangeInclusive;

use crate::model::{Backfill, Config, SchedulerTuning};

const MONTH_MINUTES: i64 = 30 * 24 * 60;
const POSITIVE: RangeInclusive<i64> = 1..=i32::MAX as i64;

pub fn read(list: &str, config: &mut Config) {
    let list = list.to_ascii_lowercase();
    let has = |word: &str| list.contains(word);
    let signed = |name: &str| {
        let (_, rest) = list.split_once(&format!("{name}="))?;
        rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse::<i64>().ok()
    };
    // Slurm logs a value that is out of range, and goes on with the default.
    let number = |name: &str, valid: RangeInclusive<i64>| {
        signed(name).filter(|value| valid.contains(value)).map(i64::unsigned_abs)
    };

    let (usual, usual_tuning) = (Backfill::default(), SchedulerTuning::default());
    let jobs_per_association = number("bf_max_job_assoc", POSITIVE);
    let tuning = SchedulerTuning {
        jobs_per_user: number("bf_max_job_user", POSITIVE)
            .filter(|_| jobs_per_association.is_none()),
        jobs_per_association,
        jobs_per_partition: number("bf_max_job_part", POSITIVE),
        jobs_per_user_in_partition: number("bf_max_job_user_part", POSITIVE),
        plans_per_array: number("bf_max_job_array_resv", 0..=1000)
            .unwrap_or(usual_tuning.plans_per_array),
        plans_per_partition: number("bf_job_part_count_reserve", 1..=100_000),
        one_plan_per_job: has("bf_one_resv_per_job"),
        table_slots: number("bf_node_space_size", 2..=2_000_000),
        table_has_running_jobs: has("bf_running_job_reserve") || has("bf_licenses"),
        resolution_seconds: number("bf_resolution", 1..=3600)
            .unwrap_or(usual_tuning.resolution_seconds),
        min_age_seconds: number("bf_min_age_reserve", 0..=MONTH_MINUTES * 60).unwrap_or(0),
        min_priority: signed("bf_min_prio_reserve").and_then(|it| it.try_into().ok()).unwrap_or(0),
        stops_at_limits: has("assoc_limit_stop"),
        main_depth: match signed("sched_interval") {
            Some(-1) => Some(0),
            _ => number("partition_job_depth", POSITIVE),
        },
    };
    config.backfill = Backfill {
        is_on: config.backfill.is_on && signed("bf_interval") != Some(-1),
        window_minutes: number("bf_window", 1..=MONTH_MINUTES).unwrap_or(usual.window_minutes),
        max_jobs: number("bf_max_job_test", 1..=1_000_000).unwrap_or(usual.max_jobs),
        tuning: Some(tuning),
    };
    config.max_array_tasks = number("max_array_tasks", POSITIVE);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backfill(list: &str) -> Backfill {
        let mut config = Config::default();
        read(list, &mut config);
        config.backfill
    }

    #[test]
    fn a_word_is_told_from_a_longer_one_in_any_case() {
        let found = backfill("bf_window_linear=30,BF_MAX_JOB_USER_PART=5, bf_window=2880");
        let tuning = found.tuning.unwrap();
        assert_eq!(found.window_minutes, 2880);
        assert_eq!((tuning.jobs_per_user, tuning.jobs_per_user_in_partition), (None, Some(5)));
    }

    #[test]
    fn what_slurm_sets_aside_leaves_the_default() {
        let set_aside = "bf_resolution=7200,bf_max_job_test=0,bf_max_job_user=0,bf_window=x";
        assert_eq!(backfill(set_aside), Backfill::default());
        let both = backfill("bf_max_job_user=5,bf_max_job_assoc=9").tuning.unwrap();
        assert_eq!((both.jobs_per_user, both.jobs_per_association), (None, Some(9)));
    }
}
