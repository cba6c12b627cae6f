//! The default view, and `cinfo node`.

use serde_json::json;

use crate::harness::{demo, from, node, partition};

fn cluster() -> String {
    [
        node("n10", "CPUAlloc=8 AllocMem=1024 State=ALLOCATED ActiveFeatures=ib,amd"),
        node("n2", "Partitions=main,short"),
        node("n3", "CPUTot=64 RealMemory=99999 State=IDLE+DRAIN Reason=bad fan [root@2026-01-01T00:00:00]"),
        node("g1", "CPUAlloc=2 AllocMem=30000 State=MIXED Gres=gpu:a40:2,gpu:t4:2 GresUsed=gpu:a40:2,gpu:t4:1 Partitions=gpu"),
        node("g2", "CPUAlloc=1 AllocMem=1 State=MIXED Gres=gpu:8 Partitions=gpu"),
        node("g3", "CPUAlloc=4 State=MIXED Gres=gpu:t4:4 GresUsed=gpu:t4:1 Partitions=gpu"),
    ]
    .concat()
}

const NODES: &str = "\
NODE  TYPE    PARTITION   CPU (Free)  MEM (GB) Free  GPU (Used/Total)  STATE    FEATURES / REASON
g1    a40,t4  gpu                  6              2            3 of 4  Running
g2    gpu     gpu                  7             31            ? of 8  Running
g3    t4      gpu                  4             32            1 of 4  Running
n2    CPU     main,short           8             32                 -  Idle
n3    CPU     main              (64)           (97)                 -  Offline  drained; bad fan
n10   CPU     main                 0             31                 -  Busy     ib,amd
";

const SUMMARY: &str = "\
STATE    NODES  CPUS  a40  gpu  t4
Idle         1     8    0    0   0
Running      3    24    2    8   6
Busy         1     8    0    0   0
Offline      1    64    0    0   0
TOTAL        6   104    2    8   6
";

#[test]
fn the_node_table_then_the_summary() {
    assert_eq!(from(cluster(), "").text(), format!("{NODES}\n{SUMMARY}"));
    assert_eq!(from(cluster(), "-no-summary").text(), NODES);
    assert_eq!(from(cluster(), "-no-nodes").text(), SUMMARY);
}

#[test]
fn each_sort_puts_the_most_free_first_and_the_unusable_last() {
    for (arguments, order) in [
        ("-sort node", "g1 g2 g3 n2 n3 n10"),
        ("-sort type", "n2 n3 n10 g1 g2 g3"),
        ("-sort partition", "g1 g2 g3 n3 n10 n2"),
        ("-sort=cpu", "n2 g2 g1 g3 n10 n3"),
        ("--sort memory", "g3 n2 g2 n10 g1 n3"),
        ("-sort gpu", "g3 g1 n2 n10 g2 n3"),
        ("-sort state", "n10 n2 n3 g1 g2 g3"),
        ("--sort cpu --reverse", "n10 g3 g1 g2 n2 n3"),
        ("--sort RealMemory,cpus_alloc", "n3 n10 g3 g1 g2 n2"),
        ("--reverse", "n10 n3 n2 g3 g2 g1"),
    ] {
        let names = from(cluster(), &format!("--names {arguments}")).text();
        assert_eq!(names.replace('\n', " ").trim_end(), order, "{arguments}");
    }
}

#[test]
fn hidden_partitions_need_all() {
    let text = node("n1", "Partitions=main,secret") + &node("n2", "Partitions=secret");
    let text = text + &partition("main", "") + &partition("secret", "Hidden=YES");
    assert_eq!(from(&text, "--csv --no-header -o name,partitions").text(), "n1,main\n");
    assert_eq!(from(&text, "--names --all -p secret").text(), "n1\nn2\n");
}

#[test]
fn the_demo_has_every_state() {
    assert_eq!(demo("--json").json()["summary"].as_array().unwrap().len(), 7);
}

#[test]
fn cpu_model_and_speed_come_from_extra() {
    let text = node("n1", r#"Extra={"rack": 4, "cpu_model": "Some CPU", "cpu_mhz": 2450}"#)
        + &node("n2", "Extra=rack 4");
    let rows =
        json!([{"cpu_model": "Some CPU", "cpu_mhz": 2450}, {"cpu_model": null, "cpu_mhz": null}]);
    assert_eq!(from(text, "--json -o cpu_model,cpu_mhz").json()["nodes"], rows);
}

#[test]
fn one_node_shows_every_field_and_its_jobs() {
    let card = demo("node C05").text();
    let detail = demo("node c05 --json").json();
    for key in detail["nodes"][0].as_object().unwrap().keys().filter(|key| *key != "cluster") {
        assert!(card.lines().any(|line| line.starts_with(&format!("{key} "))), "{key} in {card}");
    }
    assert!(card.contains("4130_1") && card.contains("4130_2") && !card.contains("4101"), "{card}");
    assert_eq!(detail["jobs"].as_array().unwrap().len(), 2);
    demo("node c[16-18]").fails(2, &["c[17-18]"]);
}

#[test]
fn on_a_terminal_a_card_has_units_and_no_empty_field() {
    let card = from(cluster(), "node n3 --width 80").text();
    for text in ["Reason      bad fan", "97 GB: 0 GB in use, 97 GB unused"] {
        assert!(card.contains(text), "{text} in {card}");
    }
    assert!(!card.contains("GPU") && !card.contains(['?', '_']), "{card}");
    assert!(
        from(cluster(), "node n3 --width 80 -o cpus_free").text().starts_with("cpus_free  (64)\n")
    );
}
