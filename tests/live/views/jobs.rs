//! `cinfo jobs`.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    reading::{assert_has, column, number, row, rows, sorted},
};

/// squeue with times as cinfo's JSON has them.
const SQUEUE: &str = "TZ=UTC SLURM_TIME_FORMAT=%FT%TZ squeue -h";

#[test]
#[ignore = "needs a cluster"]
fn each_job_agrees_with_squeue() {
    let cluster = Cluster::loaded();
    let jobs = &cluster.view("jobs")["jobs"];
    let listed = cluster.cells(&format!("{SQUEUE} -o '%i|%j|%u|%P|%T|%D|%C|%N|%V|%S|%e'"));
    assert_eq!(rows(jobs).len(), listed.len());
    for [id, name, user, partitions, state, node_count, cpus, nodes, submit, start, end] in listed {
        let job = row(jobs, "id", &id);
        let partitions: Vec<&str> = partitions.split(',').collect();
        assert_has(job, json!({"name": name, "user": user, "partitions": partitions}));
        assert_has(job, json!({"slurm_state": state, "submit_time": submit}));
        assert_eq!(job["node_count"], number(&node_count), "{job}");
        if state == "RUNNING" {
            assert_has(job, json!({"cpus_alloc": number(&cpus), "nodes": nodes}));
            assert_has(job, json!({"start_time": start, "end_time": end}));
        } else {
            assert_has(job, json!({"cpus_requested": number(&cpus), "nodes": null}));
            assert_has(job, json!({"cpus_alloc": null, "mem_alloc_mib": null, "gpus_alloc": null}));
        }
    }
    let tasks: u64 = rows(jobs).iter().filter_map(|job| job["tasks"].as_u64()).sum();
    assert_eq!(tasks, cluster.count("squeue -h --array | wc -l"));
}

#[test]
#[ignore = "needs a cluster"]
fn requests_stand_beside_allocations() {
    let cluster = Cluster::loaded();
    let jobs = &cluster.view("jobs")["jobs"];
    let figures = |name| -> Value {
        let job = row(jobs, "name", name);
        let pair = |asked: &str, given: &str| json!([job[asked], job[given]]);
        json!([
            pair("cpus_requested", "cpus_alloc"),
            pair("mem_requested_mib", "mem_alloc_mib"),
            pair("gpus_requested", "gpus_alloc")
        ])
    };
    assert_eq!(figures("full"), json!([[8, 8], [32768, 32768], [0, 0]]));
    assert_eq!(figures("exclusive"), json!([[1, 8], [1024, 8192], [0, 0]]));
    assert_eq!(figures("threaded"), json!([[1, 2], [1024, 2048], [0, 0]]));
    assert_eq!(figures("typed"), json!([[4, 4], [4096, 4096], [2, 2]]));
    assert_eq!(figures("untyped"), json!([[1, 1], [1024, 1024], [1, 1]]));
    assert_eq!(figures("shards"), json!([[1, 1], [1024, 1024], [0, 0]]));
    assert_eq!(figures("wants-typed"), json!([[1, null], [1024, null], [4, null]]));
    assert_has(row(jobs, "name", "range"), json!({"node_count": 2, "cpus_alloc": 2}));
}

#[test]
#[ignore = "needs a cluster"]
fn pending_jobs_are_queued_or_blocked() {
    let cluster = Cluster::loaded();
    let names = |state| {
        let view = cluster.view(&format!("jobs --state {state}"));
        column(&view["jobs"], "name").join(" ")
    };
    assert_eq!(names("queued"), "resources multi-partition wants-typed wants-untyped large-array");
    assert_eq!(names("blocked"), "throttled held dependent deferred");
    let table = cluster.user("cinfo jobs").text();
    assert!(table.ends_with("\n14 running, 1004 queued, 11 blocked\n"), "{table}");
}

#[test]
#[ignore = "needs a cluster"]
fn filters_choose_what_squeues_do() {
    let cluster = Cluster::loaded();
    let id = |name| cluster.count(&format!("squeue -h -n {name} -o %F | sort -n | sed -n 1p"));
    let (array, het) = (id("throttled"), id("het"));
    let same = ["--me", "-u user2", "-u 2002", "-u user1,user2", "-p desktop", "-w 'c[2-3]'"];
    let respelt = [
        ("--state pending -u user2".to_owned(), "-t pending -u user2".to_owned()),
        (array.to_string(), "-n throttled".to_owned()),
        (format!("{array}_2"), format!("-j {array}_2")),
        (het.to_string(), "-n het".to_owned()),
        (format!("{het}+1"), "-n het -w spec1".to_owned()),
    ];
    for (ours, theirs) in same.map(|same| (same.into(), same.into())).into_iter().chain(respelt) {
        let listed = cluster.cells(&format!("squeue -h -o %i {theirs}"));
        let view = cluster.view(&format!("jobs {ours}"));
        let expected = sorted(listed.iter().map(|[id]| id.as_str()));
        assert_eq!(sorted(column(&view["jobs"], "id")), expected, "{ours}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_node_lists_the_jobs_that_squeue_puts_on_it() {
    let cluster = Cluster::loaded();
    for node in ["c2", "c3", "g5"] {
        let view = cluster.view(&format!("node {node}"));
        let listed = cluster.cells(&format!("squeue -h -o %i -w {node}"));
        assert_eq!(column(&view["nodes"], "name"), [node]);
        assert_eq!(
            sorted(column(&view["jobs"], "id")),
            sorted(listed.iter().map(|[id]| id.as_str()))
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn priority_and_dependency_agree_with_squeue() {
    let cluster = Cluster::loaded();
    let jobs = &cluster.view("jobs")["jobs"];
    for [id, priority, dependency] in cluster.cells("squeue -h -t pending -o '%i|%Q|%E'") {
        let dependency = Some(dependency).filter(|text| text != "(null)");
        assert_has(
            row(jobs, "id", &id),
            json!({"priority": number(&priority), "dependency": dependency}),
        );
    }
}
