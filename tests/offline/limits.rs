//! `cinfo limits`. The right values are those that `ci/bin/university` sets.

use serde_json::{Value, json};

use crate::harness::{demo, from, node, partition, university};

fn pick(rows: &Value, keys: &[&str]) -> Vec<Value> {
    let values = |row: &Value| keys.iter().map(|&key| row[key].clone()).collect();
    rows.as_array().unwrap().iter().map(values).collect()
}

#[test]
fn each_account_and_qos_has_its_partitions() {
    let json = university("limits -u user1 --json").json();
    let access =
        pick(&json["access"], &["account", "qos", "default_account", "default_qos", "partitions"]);
    assert_eq!(access.len(), 6);
    assert_eq!(
        access[0],
        json!(["mllab", "normal", true, true, ["cpu", "highmem", "gpu", "debug"]])
    );
    assert_eq!(
        access[5],
        json!(["teaching", "scavenger", false, false, ["debug", "teach", "scavenger"]])
    );
}

#[test]
fn each_limit_has_its_level_and_what_is_left() {
    let json = university("limits -u user1 --json").json();
    let limits =
        pick(&json["limits"], &["name", "level", "subject", "resource", "used", "limit", "left"]);
    for expected in [
        json!(["MaxTRESPerUser", "qos", "normal", "gres/gpu:a100", 2, 2, 0]),
        json!(["MaxWall", "partition_qos", "p_debug", "minutes", null, 30, null]),
        json!(["GrpTRES", "account", "mllab", "gres/gpu", 7, 8, 1]),
    ] {
        assert!(limits.contains(&expected), "{expected} in {limits:#?}");
    }
}

#[test]
fn what_is_missing_is_said() {
    let site = node("a", "") + &partition("main", "");
    let without = from(format!("{site}AccountingStorageEnforce = none\n"), "limits").text();
    assert!(without.contains("enforces no accounts"), "{without}");
    from(format!("{site}AccountingStorageEnforce = associations\n"), "limits")
        .fails(1, &["show assoc_mgr"]);
    demo("limits -u nobody").fails(3, &["no account for nobody"]);
}
