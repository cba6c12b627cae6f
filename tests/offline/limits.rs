//! `cinfo limits`. The right values are those that `ci/bin/university` sets.

use serde_json::{Value, json};

use crate::harness::{column, demo, from, node, partition, university};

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

/// The demo's snapshot, in which account biology has spent this many of its 3,000,000 CPU minutes.
fn with_spent(minutes: u64) -> String {
    demo("snapshot").text().replace("1860000", &minutes.to_string())
}

#[test]
fn budgets_come_first_in_hours_and_say_when_running_jobs_use_them_up() {
    let json = demo("limits --json").json();
    let keys =
        ["subject", "limit_hours", "used_hours", "used_share", "left_hours", "runs_out_time"];
    assert_eq!(
        pick(&json["budgets"], &keys),
        [json!(["biology", 50000.0, 31000.0, 0.62, 19000.0, null])]
    );
    assert_eq!(json["limits"][0]["name"], "GrpTRESMins");
    assert!(demo("limits").text().starts_with("BUDGET OF"));

    // 308 CPUs take two hours for the last 36,960 minutes.
    let nearly_spent = with_spent(3_000_000 - 36_960);
    let json = from(&nearly_spent, "limits -u user1 --json").json();
    assert_eq!(json["budgets"][0]["runs_out_time"], "2026-03-10T11:00:00Z");
    assert!(from(&nearly_spent, "limits -u user1").text().contains("in 2h. Slurm then kills them"));
}

#[test]
fn fit_says_what_a_job_would_cost() {
    let cost = |options: &str| {
        pick(&demo(&format!("fit --json {options}")).json()["budgets"], &["cost_hours"])
    };
    assert_eq!(cost("-p batch -c 20 -t 90"), [json!([30.0])]);
    // A whole node is charged.
    assert_eq!(cost("-p whole -c 2 -t 60"), [json!([64.0])]);
    assert!(cost("-p batch -A physics -t 60").is_empty());
    let page = demo("fit -p batch -c 20 -t 90").text();
    assert!(
        page.contains("30 cpu hours, 0.2% of the 19000 that account biology has left"),
        "{page}"
    );
}

#[test]
fn shares_go_down_the_tree_for_a_user_or_an_account() {
    let keys = ["account", "user", "share", "usage", "fair_share"];
    assert_eq!(
        pick(&demo("limits --json").json()["shares"], &keys),
        [
            json!(["biology", null, 0.3, 0.44, null]),
            json!(["biology", "user1", 0.5, 0.75, 0.14]),
            json!(["physics", null, 0.5, 0.44, null]),
            json!(["physics", "user1", 0.33, 0.0, 0.71]),
        ]
    );
    let page = demo("limits").text();
    assert!(
        page.contains("because account biology has 44% of the use on a share of 30%"),
        "{page}"
    );
    assert!(page.contains("half as much every 7d"), "{page}");

    let physics = demo("limits -A physics --json").json();
    assert_eq!(column(&physics["shares"], "user"), json!([null, "user1", "user3", "user6"]));
    assert_eq!(
        pick(&physics["limits"], &["subject", "used", "limit"]),
        [json!(["physics", 18, 48])]
    );
    demo("limits -A physic").fails(2, &["did you mean 'physics'"]);
}
