//! `cinfo problems`.

use serde_json::json;

use crate::{
    harness::{column, demo, from, job, node, partition},
    reservations::{NOW, reservation},
};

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
        "cluster": null,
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
    assert_eq!(nodes_of(""), json!(["c[07,11-12],g[04-05]"]));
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

#[test]
fn a_reservation_that_takes_most_of_a_partition_needs_no_maint_flag() {
    let text = [
        node("n1", "Partitions=main,small"),
        node("n2", ""),
        node("n3", ""),
        node("n4", ""),
        reservation("outage", (12, 14), "n[1-4]", "ALL_NODES"),
        reservation("half", (12, 14), "n[2-3]", ""),
        reservation("begun", (8, 10), "n1", ""),
        reservation("over", (1, 2), "n[1-4]", ""),
    ];
    let rows = from(text.concat(), &format!("problems --json {NOW}")).json()["maintenance"].take();
    assert_eq!(column(&rows, "name"), json!(["begun", "outage"]));
    assert_eq!(column(&rows, "partitions"), json!([["small"], ["main", "small"]]));
    assert_eq!(column(&rows, "starts_in"), json!([0, 10800]));
    assert_eq!(column(&rows, "maint"), json!([false, false]));
}

#[test]
fn partitions_that_are_not_up_are_listed() {
    let text = node("n1", "") + &partition("main", "") + &partition("old", "State=DRAIN");
    let closed = |filter| {
        from(&text, &format!("problems --json {filter}")).json()["closed_partitions"].take()
    };
    assert_eq!(closed(""), json!([{"name": "old", "state": "drain", "cluster": null}]));
    assert_eq!([closed("-p main"), closed("-w n1")], [json!([]), json!([])]);
    assert!(from(&text, "problems").text().contains("takes no more"));
}

#[test]
fn nodes_in_maintenance_go_by_their_reservation() {
    let text = node("n1", "State=IDLE+MAINTENANCE+RESERVED+PLANNED ReservationName=spring")
        + &node("n2", "State=IDLE+MAINTENANCE+RESERVED ReservationName=spring");
    let rows = from(text, "problems --no-header -o nodes,reason").text();
    assert_eq!(rows, "n[1-2]  reservation spring\n");
}

#[test]
fn a_reservation_of_a_million_names_is_not_spelt_out() {
    let text = node("n1", "") + &reservation("huge", (12, 14), "x[1-1000]n[1-1000]", "MAINT");
    let rows = from(text, &format!("problems --json {NOW}")).json()["maintenance"].take();
    assert_eq!(column(&rows, "nodes"), json!(["x[1-1000]n[1-1000]"]));
    assert_eq!(column(&rows, "node_count"), json!([1_000_000]));
}
