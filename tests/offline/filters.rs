//! Choosing nodes.

use serde_json::json;

use crate::harness::{demo, from, node};

#[test]
fn filters_combine() {
    for (arguments, expected) in [
        ("-partition bigmem", "m[01-02]"),
        ("-pbigmem,cloud", "cloud[01-02],m[01-02]"),
        ("-w C[01-03],H02 -w nowhere", "c[01-03],h02"),
        ("--state down,MAINT", "c[14,16]"),
        ("--gpu-type T4,h100", "d[03-04],h[01-02]"),
        ("-C 'amd&ib|cloud' --state idle", "c[06,08,11-12],cloud[01-02]"),
        ("-p gpu --usable --gpu-type a100 -w g[04-09]", "g[04-05]"),
    ] {
        assert_eq!(
            demo(&format!("--hostlist {arguments}")).text().trim_end(),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn the_summary_follows_them_and_counts_a_node_once() {
    let summary = demo("--json -p batch,short --state busy").json()["summary"].take();
    assert_eq!(
        summary,
        json!([{"state": "busy", "nodes": 4, "cpus": 256, "gpus": {}, "cluster": "demo"}])
    );
}

#[test]
fn a_constraint_matches_available_features() {
    let text = node("n1", "AvailableFeatures=flat,cache ActiveFeatures=flat");
    assert_eq!(from(text, "-C cache --no-header -o features").text(), "flat\n");
}

#[test]
fn a_partition_name_is_exact() {
    for view in ["", "gpus", "partitions", "partition-stats", "jobs", "problems", "-strudel"] {
        demo(&format!("{view} -p bat")).fails(2, &["'bat'", "batch, bigmem, cloud"]);
    }
}

#[test]
fn an_empty_hostlist_is_exit_3() {
    demo("--hostlist --gpu-type none").fails(3, &["no node matches"]);
}
