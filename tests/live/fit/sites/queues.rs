//! What large centres set for their queues: how far backfill looks, who gets a plan, and who is ahead.

use super::named::{ANY, FUTURE, NamedSite, PLAIN, assert_agreement};

/// `wide` waits 200 minutes for all of `batch`, so only backfill can start a job behind it there.
const BEHIND_A_WIDE_JOB: NamedSite = NamedSite {
    has_accounting: true,
    jobs: "run user2 half -w c1 -t 200; run user3 gpus -p gpu -w g1 --gres=gpu:4 -t 200
           queue user4 wide -N 4 --exclusive -t 600",
    ..PLAIN
};

const REACH: &[NamedSite] = &[
    NamedSite {
        name: "queue-at-a-limit-fills-backfill",
        limits: "modify account mllab set GrpTRES=gres/gpu=4",
        then: "many 510 user3 capped -p gpu --gres=gpu:1 -t 60",
        cases: &[("later", "user2 -t 30"), ("now", "user2 -p gpu -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-of-arrays-fills-backfill",
        then: "many 30 user3 array -p gpu -w g1 --gres=gpu:4 -t 10 --array=1-50",
        cases: &[("later", "user1 -t 30")],
        // For jobs this new, Slurm does not yet show how many of their tasks backfill has tried.
        is_exotic: true,
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-of-lists-fills-backfill",
        settings: "PartitionName=also Nodes=g1",
        scheduler: ",bf_max_job_test=20",
        then: "many 12 user3 listed -p gpu,also -w g1 --gres=gpu:4 -t 60",
        cases: &[("later", "user1 -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-of-own-jobs-fills-backfill",
        scheduler: ",bf_max_job_user=10",
        then: "many 12 user1 own -p gpu -w g1 --gres=gpu:4 -t 60",
        cases: &[("later", "user1 -t 30"), ("now", "user2 -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-of-an-association-fills-backfill",
        scheduler: ",bf_max_job_assoc=3",
        then: "many 4 user1 own -p gpu -w g1 --gres=gpu:4 -t 60",
        cases: &[("later", "user1 -t 30"), ("now", "user1 -A teaching -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-of-a-partition-fills-backfill",
        scheduler: ",bf_max_job_part=3",
        then: "many 3 user3 more -N 4 --exclusive -t 60; queue user3 next -p gpu -w g1 --gres=gpu:4 -t 60",
        cases: &[("later", "user1 -t 30"), ("now", "user1 -p gpu -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-flooded-by-one-user",
        scheduler: ",bf_max_job_user=10",
        then: "many 520 user3 flood -N 4 --exclusive -t 60",
        cases: &[("now", "user1 -t 30"), ("later", "user1 -t 600"), ("later", "user3 -t 30")],
        ..BEHIND_A_WIDE_JOB
    },
];

/// With no plan for `wide`, backfill starts a job that delays it.
const UNPLANNED: NamedSite = NamedSite {
    cases: &[("now", "user1 -t 600"), ("later", "user1 -w c1 --exclusive -t 30")],
    ..BEHIND_A_WIDE_JOB
};

const PLANS: &[NamedSite] = &[
    NamedSite {
        name: "queue-planned-by-the-hour",
        scheduler: ",bf_resolution=3600",
        cases: &[
            ("now", "user1 -t 130"),
            (ANY, "user1 -t 151"),
            (ANY, "user1 -t 166"),
            (ANY, "user1 -t 181"),
            (ANY, "user1 -t 196"),
            ("later", "user1 -t 210"),
        ],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-too-young-for-a-plan",
        scheduler: ",bf_min_age_reserve=86400",
        ..UNPLANNED
    },
    NamedSite {
        name: "queue-too-low-for-a-plan",
        settings: "PriorityType=priority/multifactor",
        scheduler: ",bf_min_prio_reserve=100000",
        ..UNPLANNED
    },
    NamedSite {
        name: "queue-below-its-qos-threshold",
        settings: "PriorityType=priority/multifactor",
        limits: "modify qos normal set MinPrioThresh=100000",
        ..UNPLANNED
    },
    NamedSite {
        name: "queue-with-one-plan-for-a-partition",
        scheduler: ",bf_job_part_count_reserve=1",
        jobs: "run user2 one -w c1 -t 200; run user2 two -w c3 -t 200",
        then: "queue user4 first -w c[1-2] --exclusive -t 600; queue user4 second -w c3,ht1 --exclusive -t 600",
        cases: &[("later", "user1 -w c2 -t 600"), ("now", "user1 -w ht1 -t 600")],
        ..PLAIN
    },
    NamedSite {
        name: "queue-stopped-by-a-limit",
        has_accounting: true,
        scheduler: ",assoc_limit_stop",
        limits: "modify user user3 set GrpTRES=cpu=8",
        jobs: "run user3 first -w c1 -c 8 -t 200",
        then: "queue user3 second -c 8 -t 600",
        cases: &[(ANY, "user1 -t 30"), (ANY, "user1 -N 3 -t 600"), ("now", "user1 -p gpu -t 30")],
        ..PLAIN
    },
];

/// The user of `wide` has no share, so another's job goes ahead of it.
const WITHOUT_A_SHARE: NamedSite = NamedSite {
    limits: "modify user user4 set Fairshare=0",
    cases: &[("now", "user1 -t 600"), ("later", "user4 -t 600")],
    ..BEHIND_A_WIDE_JOB
};

const PRIORITIES: &[NamedSite] = &[
    NamedSite {
        name: "queue-by-classic-fair-share",
        settings: "PriorityType=priority/multifactor\nPriorityWeightFairshare=10000\nPriorityFlags=NO_FAIR_TREE",
        ..WITHOUT_A_SHARE
    },
    NamedSite {
        name: "queue-by-depth-oblivious-fair-share",
        settings: "PriorityType=priority/multifactor\nPriorityWeightFairshare=10000\nPriorityFlags=DEPTH_OBLIVIOUS",
        ..WITHOUT_A_SHARE
    },
    NamedSite {
        name: "queue-that-favours-small-jobs",
        settings: "PriorityType=priority/multifactor\nPriorityWeightJobSize=10000\nPriorityFavorSmall=YES",
        cases: &[("now", "user1 -t 600")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-that-favours-memory",
        settings: "PriorityType=priority/multifactor\nPriorityWeightTRES=mem=10000",
        cases: &[("now", "user1 --mem=60G -t 600"), ("later", "user1 --mem=1G -t 600")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "queue-that-favours-an-association",
        settings: "PriorityType=priority/multifactor\nPriorityWeightAssoc=10000",
        limits: "modify user user1 set Priority=100",
        cases: &[("now", "user1 -t 600"), ("later", "user3 -t 600")],
        ..BEHIND_A_WIDE_JOB
    },
];

/// Saved text cannot tell these, but a cinfo on the cluster can.
const VISIBILITY: &[NamedSite] = &[
    NamedSite {
        name: "queue-seen-by-an-operator",
        settings: "PrivateData=jobs",
        limits: "modify user user1 set AdminLevel=Operator",
        cases: &[("now", "user1 -t 30"), ("later", "user1 -t 600")],
        ..BEHIND_A_WIDE_JOB
    },
    NamedSite {
        name: "private-limit-of-a-parent-account",
        has_accounting: true,
        settings: "PrivateData=accounts,usage,users",
        limits: "modify account cs set GrpTRES=gres/gpu=4",
        jobs: "run user4 gpus -p gpu --gres=gpu:4 -t 200",
        cases: &[("later", "user1 -p gpu --gres=gpu:1"), ("now", "user1 -t 30")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "submit-hosts",
        settings: "PartitionName=near Nodes=c1 AllocNodes=login",
        cases: &[("now", "user1 -p near -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "one-node-of-a-block",
        releases: "24.11"..FUTURE,
        settings: "TopologyPlugin=topology/block",
        cases: &[("now", "user1 -N 1 -c 4")],
        ..PLAIN
    },
];

#[test]
#[ignore = "needs a test cluster"]
fn slow_how_far_backfill_looks() {
    assert_agreement(REACH);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_which_jobs_have_a_plan() {
    assert_agreement(PLANS);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_which_jobs_are_ahead() {
    assert_agreement(PRIORITIES);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_what_the_viewer_can_know() {
    assert_agreement(VISIBILITY);
}
