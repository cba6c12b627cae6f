//! `cinfo gpus` and `-strudel`.

use serde_json::json;

use crate::harness::{column, from, job, node, partition};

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
        "cluster": null,
        "type": "a40", "total": 32, "free": 7, "in_use": 6, "stranded": 6, "unavailable": 9,
        "unknown": 4, "most_free": 4, "queued": null, "preemptable": 0, "next_free_time": null,
        "blocked": null, "mine": null, "mine_command": null,
    }]);
    let ran = from(cluster(), "gpus --json");
    assert!(ran.stderr.contains("no job records"), "{ran:#?}");
    assert_eq!(ran.json()["gpus"], expected);
    assert_eq!(from(cluster(), "gpus --hostlist").text(), "free,idle\n");
}

#[test]
fn no_gpu_is_free_once_its_only_partition_has_all_the_cpus_that_it_may() {
    let used = "Gres=gpu:a40:4 GresUsed=gpu:a40:1 CPUAlloc=4 AllocMem=1024 State=MIXED";
    let free = |cap| {
        let text = node("a", used) + &partition("main", &format!("MaxCPUsPerNode={cap}"));
        from(text, "gpus --json").json()["gpus"][0]["free"].clone()
    };
    assert_eq!([free(4), free(5)], [0, 3]);
}

#[test]
fn no_gpu_is_free_where_a_job_must_take_more_cpus_than_the_partition_may_have() {
    let free = |cap| {
        let settings = format!("OverSubscribe=EXCLUSIVE MaxCPUsPerNode={cap}");
        let text = node("a", "Gres=gpu:a40:4") + &partition("main", &settings);
        from(text, "gpus --json").json()["gpus"][0]["free"].clone()
    };
    assert_eq!([free(7), free(8)], [0, 4]);
}

#[test]
fn no_gpu_is_free_where_the_cap_may_count_the_jobs_of_other_partitions() {
    let free = |cap, elsewhere| {
        let text = [
            node("a", "Gres=gpu:a40:4 GresUsed=gpu:a40:0 CPUAlloc=4 AllocMem=1024 State=MIXED"),
            node("b", "CPUAlloc=1 AllocMem=1024 State=MIXED"),
            "SLURM_VERSION = 24.11.5\n".to_owned(),
            partition("main", &format!("MaxCPUsPerNode={cap}")),
            running("1", "a", 10, "Partition=other"),
            running("2", "b", 10, &format!("Partition={elsewhere}")),
        ];
        from(text.concat(), "gpus --json").json()["gpus"][0]["free"].clone()
    };
    assert_eq!([free(4, "other"), free(5, "other"), free(4, "main")], [0, 4, 4]);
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

fn running(id: &str, node: &str, hour: u32, holds: &str) -> String {
    job(id, &format!("JobState=RUNNING EndTime=2026-03-10T{hour}:00:00 NodeList={node} {holds}"))
}

#[test]
fn the_next_gpu_comes_from_a_job_that_frees_one_on_a_node_in_service() {
    let busy = |name, kind: &str, changes: &str| {
        node(name, &format!("Gres=gpu:{kind}:2 GresUsed=gpu:{kind}:1 {changes}"))
    };
    let mixed = "CPUAlloc=2 State=MIXED";
    let text = [
        busy("draining", "a40", "CPUAlloc=2 State=MIXED+DRAIN"),
        running("1", "draining", 10, "JOB_GRES=gpu:a40:1"),
        busy("shared", "a40", mixed),
        running("2", "shared", 11, "JOB_GRES=(null)"),
        running("3", "shared", 12, "JOB_GRES=gpu:a40:1"),
        busy("stranding", "l4", "CPUAlloc=8 State=ALLOCATED"),
        running("4", "stranding", 13, "AllocTRES=cpu=1 JOB_GRES=(null)"),
        running("5", "stranding", 14, "AllocTRES=cpu=7 JOB_GRES=gpu:l4:1"),
        busy("owned", "t4", "CPUAlloc=2 State=MIXED Owner=user1(2001)"),
        running("6", "owned", 15, "JOB_GRES=gpu:t4:1"),
        running("7", "owned", 16, "JOB_GRES=(null)"),
        node("idle", "Gres=gpu:v100:1"),
    ];
    let output = from(text.concat(), "gpus --json --now 2026-03-10T09:00:00").json();
    let at = |hour| format!("2026-03-10T{hour}:00:00Z");
    assert_eq!(column(&output["gpus"], "next_free_time"), json!([at(12), at(13), at(16), null]));
    let stranded = json!([{
        "node": "stranding", "type": "l4", "gpus": 1, "out_of": ["cpus"], "jobs": ["5", "4"],
        "users": ["user1"], "end_time": at(13), "cluster": null,
    }]);
    assert_eq!(output["stranded"], stranded);
}

#[test]
fn without_jobs_the_stranding_nodes_are_still_named() {
    let rows = from(cluster(), "gpus --json").json()["stranded"].take();
    assert_eq!(column(&rows, "node"), json!(["no-cpu", "no-memory"]));
    assert_eq!(column(&rows, "jobs"), json!([null, null]));
    assert_eq!(from(cluster(), "gpus --no-header -o next_free").text(), "?\n");
}
