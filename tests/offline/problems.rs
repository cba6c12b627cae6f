//! `cinfo problems`.

use serde_json::json;

use crate::harness::{column, demo, from, job, node};

fn nodes() -> String {
    [
        node(
            "n1",
            "State=MIXED+DRAIN CPUAlloc=2 Gres=gpu:4 Reason=kernel [root@2026-03-10T08:00:00]",
        ),
        node("n2", "State=IDLE+DRAIN Reason=kernel [slurm@2026-03-10T06:00:00]"),
        node("n3", "State=IDLE+NOT_RESPONDING"),
        node("n4", "State=IDLE+RESERVED"),
    ]
    .concat()
}

#[test]
fn nodes_are_grouped_by_reason() {
    let ends =
        |id, time| job(id, &format!("JobState=RUNNING NodeList=n1 EndTime=2026-03-10T{time}:00"));
    let text = nodes() + &ends("1", "12:00") + &ends("2", "10:00");
    let rows = from(text, "problems --json --now 2026-03-10T09:00:00Z").json()["problems"].take();
    assert_eq!(column(&rows, "reason"), json!(["not responding", "kernel"]));
    let expected = json!({
        "nodes": "n[1-2]", "node_count": 2, "state": "offline", "reason": "kernel", "users": ["root", "slurm"],
        "since": "2026-03-10T06:00:00Z", "age": 10800, "cpus": 16, "gpus": 4,
        "draining": "n1", "empty_by": "2026-03-10T12:00:00Z", "empty_in": 10800,
    });
    assert_eq!(rows[1], expected);
}

#[test]
fn the_end_of_a_drain_may_be_unknown_or_never() {
    let empty_in = |text| from(text, "problems --no-header -o empty_in -w n1").text();
    assert_eq!(empty_in(nodes()), "?\n");
    assert_eq!(
        empty_in(nodes() + &job("1", "JobState=RUNNING NodeList=n1 TimeLimit=UNLIMITED")),
        "unlimited\n"
    );
}

#[test]
fn upcoming_maintenance_follows_the_filters() {
    let nodes_of = |arguments| {
        column(&demo(&format!("problems --json {arguments}")).json()["maintenance"], "nodes")
    };
    assert_eq!(nodes_of(""), json!(["c[11-12],g[04-05]"]));
    assert_eq!(nodes_of("-p gpu"), json!(["g[04-05]"]));
    assert_eq!(nodes_of("-p bigmem"), json!([]));
    assert_eq!(from(nodes(), "problems --json").json().get("maintenance"), Some(&json!(null)));
}

#[test]
fn names_follow_a_chosen_order() {
    let text = node("n1", "State=DOWN Reason=b") + &node("n2", "State=DOWN Reason=a");
    assert_eq!(from(&text, "problems --names").text(), "n1\nn2\n");
    assert_eq!(from(&text, "problems --names --sort reason").text(), "n2\nn1\n");
}
