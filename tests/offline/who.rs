//! `cinfo who`.

use serde_json::json;

use crate::harness::{column, from, job};

fn jobs() -> String {
    let started = "NodeList=n1 AllocTRES=cpu=4,mem=8G,node=1";
    let of_user2 = |record: String| record.replace("user1(2001)", "user2(2002)");
    [
        job("1", &format!("JobState=RUNNING Account=a {started} JOB_GRES=gpu:t4:1")),
        of_user2(job(
            "2",
            &format!("JobState=RUNNING Account=b {started} JOB_GRES=gpu:a100:2,gpu:t4:1"),
        )),
        of_user2(job("3", &format!("JobState=SUSPENDED Account=b {started} JOB_GRES=gpu:a100:1"))),
        job(
            "4 ArrayJobId=4 ArrayTaskId=1-10",
            "Account=a Partition=main,long TresPerJob=gres/gpu:a100:1",
        ),
        job("5", "Account=b TresPerNode=gres/gpu:3"),
        job("6", "Reason=JobHeldUser TresPerNode=gres/gpu:a100:8"),
        job("7", &format!("JobState=COMPLETED {started}")),
    ]
    .concat()
}

#[test]
fn it_adds_up_what_each_user_holds_and_waits_for() {
    let expected = json!([
        {
            "cluster": null,
            "name": "user2", "jobs_running": 1, "cpus_running": 4, "mem_running_mib": 16384,
            "gpus_running": {"a100": 3, "t4": 1}, "jobs_queued": 0, "cpus_queued": 0,
            "mem_queued_mib": 0, "gpus_queued": {}, "jobs_blocked": 0,
        },
        {
            "cluster": null,
            "name": "user1", "jobs_running": 1, "cpus_running": 4, "mem_running_mib": 8192,
            "gpus_running": {"t4": 1}, "jobs_queued": 11, "cpus_queued": 11,
            "mem_queued_mib": 11264, "gpus_queued": {"a100": 10, "any": 3}, "jobs_blocked": 1,
        },
    ]);
    let mut rows = from(jobs(), "who --json").json()["who"].take();
    for row in rows.as_array_mut().unwrap() {
        // The fields of `--since`.
        row.as_object_mut().unwrap().retain(|key, value| key == "cluster" || !value.is_null());
    }
    assert_eq!(rows, expected);
}

#[test]
fn it_regroups_and_filters() {
    for (arguments, expected) in [
        ("--by account -o name,queued", "b,1\na,10\n,0\n"),
        ("--by partition -o name,queued", "main,11\nlong,10\n"),
        ("--by partition -p long -o name,queued", "long,10\n"),
        ("--gpu-type A100 -o name,gpus,gpus_queued", "user2,a100:3,\nuser1,,a100:10\n"),
        ("--sort gpus_queued -o name", "user1\nuser2\n"),
    ] {
        let rows = from(jobs(), &format!("who --csv --no-header {arguments}")).text();
        assert_eq!(rows, expected, "{arguments}");
    }
}

#[test]
fn what_is_not_told_is_not_added_up() {
    let private = from(jobs() + "PrivateData = jobs\n", "who --by account --json");
    assert!(private.stderr.contains("private"), "{private:#?}");
    assert_eq!(private.json().get("who"), Some(&json!(null)));

    let cut = job("1 ArrayJobId=1 ArrayTaskId=1,3,5...", "");
    assert_eq!(column(&from(cut, "who --json").json()["who"], "cpus_queued"), json!([null]));

    let untold = job("1", "JobState=RUNNING NodeList=n1 TresPerNode=gres/gpu:1");
    assert!(from(untold, "who --gpu-type t4").stderr.contains("names no type"));
}
