//! `cinfo gpus` and `-strudel`.

use serde_json::json;

use crate::harness::{from, job, node, partition};

/// Eight nodes of four GPUs, each with its own reason for what is free.
fn cluster() -> String {
    let used =
        "Gres=gpu:a40:4 GresUsed=gpu:a40:1 CPUAlloc=1 AllocMem=1024 State=MIXED Partitions=desktop";
    let like = |name, changes: &str| {
        let key = changes.split('=').next().unwrap();
        let kept: Vec<&str> =
            used.split(' ').filter(|word| !word.starts_with(&format!("{key}="))).collect();
        node(name, &format!("{} {changes}", kept.join(" ")))
    };
    [
        like("free", "Weight=1"),
        like("no-cpu", "CPUAlloc=8"),
        like("no-memory", "AllocMem=32768"),
        like("draining", "State=MIXED+DRAIN"),
        like("owned", "Owner=user2(2002)"),
        like("closed", "Partitions=closed"),
        like("unknown", "GresUsed="),
        node("idle", "Gres=gpu:a40:4 Partitions=main,closed"),
        partition("desktop", ""),
        partition("main", ""),
        partition("closed", "State=DOWN"),
    ]
    .concat()
}

#[test]
fn every_gpu_is_in_one_count() {
    let expected = json!([{
        "type": "a40", "total": 32, "free": 7, "in_use": 6, "stranded": 6, "unavailable": 9,
        "unknown": 4, "most_free": 4, "queued": null, "preemptable": 0,
    }]);
    let ran = from(cluster(), "gpus --json");
    assert!(ran.stderr.contains("no job records"), "{ran:#?}");
    assert_eq!(ran.json()["gpus"], expected);
    assert_eq!(from(cluster(), "gpus --hostlist").text(), "free,idle\n");
}

#[test]
fn strudel_counts_one_partition_by_the_same_rule() {
    assert_eq!(from(cluster(), "-strudel").json(), json!({"a40": {"available": 3, "in_use": 5}}));
    assert_eq!(
        from(cluster(), "-strudel -partition main").json(),
        json!({"a40": {"available": 4, "in_use": 0}})
    );
    assert_eq!(
        from(cluster(), "-strudel -p closed").json(),
        json!({"a40": {"available": 0, "in_use": 1}})
    );
    from(node("n1", ""), "-strudel").fails(2, &["desktop", "main"]);
}

#[test]
fn demand_counts_each_queued_task_once() {
    let text = [
        cluster(),
        job("1", "NumNodes=2 Partition=main,desktop TresPerNode=gres/gpu:a40:2"),
        job("2 ArrayJobId=2 ArrayTaskId=1-10", "TresPerJob=gres:gpu:a40:1"),
        job("3", "TresPerNode=gres/gpu:3"),
        job("4", "Reason=JobHeldUser TresPerNode=gres/gpu:a40:4"),
    ];
    let all = from(text.concat(), "gpus --json").json();
    assert_eq!((&all["gpus"][0]["queued"], &all["queued_untyped"]), (&json!(14), &json!(3)));
    assert_eq!(from(text.concat(), "gpus --json -p desktop").json()["gpus"][0]["queued"], 4);

    let private = from(text.concat() + "PrivateData = jobs\n", "gpus --json");
    assert!(private.stderr.contains("private"), "{private:#?}");
    assert_eq!(private.json()["queued_untyped"], json!(null));
}
