//! `cinfo overview`.

use serde_json::json;

use crate::harness::{column, demo, from, node, partition};

fn cluster() -> String {
    [
        node("n1", "RealMemory=196608 AvailableFeatures=ib,ib"),
        node("n2", "RealMemory=191000 CPUAlloc=2 State=MIXED AvailableFeatures=ib,amd"),
        node("n3", "RealMemory=196608 State=DOWN Partitions=main,long"),
        node("m1", "RealMemory=262144 Partitions=long"),
        node("g1", "Gres=gpu:t4:2,gpu:a40:1 GresUsed=gpu:t4:2,gpu:a40:0 CPUAlloc=1 State=MIXED"),
        node("g2", "Gres=gpu:a40:1,gpu:t4:2 State=IDLE+DRAIN"),
        partition("main", ""),
        partition("long", "State=DOWN"),
    ]
    .concat()
}

#[test]
fn small_differences_in_memory_are_one_kind() {
    let rows = from(cluster(), "overview --json").json()["overview"].take();
    for (key, expected) in [
        ("name", json!(["8c 186G", "8c 32G a40:1 t4:2", "8c 256G"])),
        ("nodelist", json!(["n[1-3]", "g[1-2]", "m1"])),
        ("nodes_down", json!([1, 0, 0])),
        ("cpus_total", json!([24, 16, 8])),
        ("gpus_free", json!([0, 1, 0])),
        ("node_gpus", json!([{}, {"a40": 1, "t4": 2}, {}])),
        ("partitions", json!([["long", "main"], ["main"], ["long"]])),
    ] {
        assert_eq!(column(&rows, key), expected, "{key}");
    }
    assert_eq!(rows[0]["cpus_free"], 14);
}

#[test]
fn a_node_is_in_the_group_of_each_partition_and_feature() {
    let groups =
        |by| from(cluster(), &format!("overview --csv --no-header -o name,nodes {by}")).text();
    assert_eq!(groups("--by partition"), "main,5\nlong,2\n");
    assert_eq!(groups("--by partition -p long"), "long,2\n");
    assert_eq!(groups("--by feature"), "(none),4\nib,2\namd,1\n");
}

#[test]
fn the_map_has_a_mark_for_each_node_by_what_is_fullest() {
    let page = from(cluster(), "overview --map").text();
    for lines in ["8c 186G\nn1  ·▂x\n", "t4:2\ng1  ▄o\n", "· 2 idle  ▂▄▆ 2 running", "x 1 down\n"]
    {
        assert!(page.contains(lines), "{lines} in {page}");
    }
}

#[test]
fn it_agrees_with_the_other_views() {
    let sum = |arguments: &str, rows: &str, key: &str| -> u64 {
        let rows = demo(&format!("{arguments} --json")).json()[rows].take();
        rows.as_array().unwrap().iter().map(|row| row[key].as_u64().unwrap()).sum()
    };
    assert_eq!(sum("overview", "overview", "gpus_free"), sum("gpus", "gpus", "free"));
    assert_eq!(sum("overview", "overview", "nodes"), sum("", "summary", "nodes"));
    let cpus = "--sort name --no-header -o name,cpus,gpus";
    assert_eq!(
        demo(&format!("overview --by partition {cpus}")).text(),
        demo(&format!("partitions {cpus}")).text()
    );
}

#[test]
fn ten_thousand_nodes_of_six_kinds_fit_one_screen() {
    let states = ["IDLE", "MIXED", "ALLOCATED", "RESERVED", "MAINT", "IDLE+DRAIN", "DOWN"];
    let text: String = (0..10_000)
        .map(|number| {
            let (memory, state) = ((131_072 << (number % 3)) - number, states[number % 7]);
            let gres = ["(null)", "gpu:nvidia_a100_80gb_pcie:4"][number % 2];
            let changes = format!("CPUTot=128 RealMemory={memory} State={state} Gres={gres}");
            node(&format!("n{number}"), &changes)
        })
        .collect();
    let page = from(text, "overview --width 80").text();
    assert_eq!(page.matches("128c").count(), 6, "{page}");
    assert!(page.lines().count() <= 24, "{page}");
    assert!(page.lines().all(|line| line.chars().count() <= 80), "{page}");
}
