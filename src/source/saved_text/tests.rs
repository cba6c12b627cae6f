//! What the parser makes of the university's text, against what `ci/bin/university` set up.

use jiff::{Timestamp, tz::TimeZone};

use crate::model::{
    Cluster, JobScope, Measure, MemoryLimit, Needs, Origin, QosFlags, Quota, QuotaScope, Sharing,
    WhoseRules,
};
use crate::source::{saved_text, scontrol::Parser};

const RELEASES: [&str; 2] = [
    include_str!("../../../tests/saved/university-22.05.txt"),
    include_str!("../../../tests/saved/university-26.05.txt"),
];

fn read(text: &str) -> Cluster {
    let needs = Needs {
        jobs: Some(JobScope::Everywhere),
        policy: true,
        rules: Some(WhoseRules::Viewer),
        ..Needs::default()
    };
    let mut parser = Parser::new(TimeZone::UTC, &needs).in_one_round();
    saved_text::add(&mut parser, "the text", text).unwrap();
    let cluster = parser.finish(Origin::File, Timestamp::UNIX_EPOCH);
    assert_eq!(cluster.warnings, [""; 0]);
    cluster
}

fn gpus(scope: QuotaScope, limit: u64) -> Quota {
    Quota { scope, measure: Measure::Tres("gres/gpu".into()), limit }
}

#[test]
fn associations_form_a_tree_with_limits_and_use() {
    for cluster in RELEASES.map(read) {
        let accounting = cluster.accounting.loaded().unwrap();
        assert_eq!(accounting.user("user1").unwrap().default_account.as_deref(), Some("mllab"));
        let own = accounting.associations_of("user1").next().unwrap();
        assert_eq!(own.allowed_qos.as_ref().unwrap().as_str(), "long,normal,scavenger");
        assert_eq!(own.default_qos.as_deref(), Some("normal"));
        let ancestry = accounting.ancestry(own);
        let accounts: Vec<&str> = ancestry.iter().map(|entry| &*entry.account).collect();
        assert_eq!(accounts, ["mllab", "mllab", "cs", "root"]);
        assert_eq!(ancestry[1].quotas, [gpus(QuotaScope::Group, 8)]);
        assert_eq!(ancestry[1].usage.of(&Measure::Tres("gres/gpu".into())), 7);
        let [matlab] = &cluster.licenses.loaded().unwrap()[..] else { panic!("one licence") };
        assert_eq!((matlab.total, matlab.used, matlab.free), (2, 2, 0));
    }
}

#[test]
fn sacctmgr_tells_the_limits_of_a_qos_that_nobody_uses() {
    for text in RELEASES {
        let (before, rest) = text.split_once("QOS=long(").unwrap();
        let (long, rest) = rest.split_once("Account Limits").unwrap();
        let rest = &rest[rest.find("QOS=").unwrap()..];
        let unused = "Account Limits\n  No Accounts\nUser Limits\n  No Users\n";
        for cluster in [read(text), read(&format!("{before}QOS=long({long}{unused}{rest}"))] {
            let long = cluster.accounting.loaded().unwrap().qos("long").unwrap();
            assert_eq!(long.flags, Some(QosFlags::DenyOnLimit | QosFlags::PartitionTimeLimit));
            let expected = [
                Quota { scope: QuotaScope::Job, measure: Measure::WallMinutes, limit: 7 * 24 * 60 },
                Quota { scope: QuotaScope::User, measure: Measure::RunningJobs, limit: 2 },
                gpus(QuotaScope::User, 2),
            ];
            assert_eq!(long.quotas, expected);
        }
        let cluster = read(text);
        let normal = cluster.accounting.loaded().unwrap().qos("normal").unwrap();
        let (_, usage) = normal.usage_by_user.iter().find(|(uid, _)| *uid == 2001).unwrap();
        assert_eq!(usage.of(&Measure::Tres("gres/gpu:a100".into())), 2);
    }
}

#[test]
fn a_pending_job_keeps_its_own_memory_beside_a_default_for_each_gpu() {
    for cluster in RELEASES.map(read) {
        let job = cluster.jobs.iter().find(|job| job.number == 10).unwrap();
        let submission = job.submission.as_ref().unwrap();
        assert_eq!(submission.memory, Some(MemoryLimit::PerNode(64 * 1024)));
        assert_eq!(submission.mem_per_tres.as_deref(), Some("gpu:64000"));
        assert_eq!((submission.cpus_per_task, submission.tasks_per_node), (Some(8), None));
        assert_eq!((job.priority, job.sharing), (Some(3), Sharing::Anyone));
    }
}
