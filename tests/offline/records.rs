//! A kind of record that the input lacks never passes for an empty list.

use serde_json::{Value, json};

use crate::harness::{from, job, node, partition};

#[test]
fn no_view_says_none_of_what_it_could_not_read() {
    let (node, partition, job) = (node("n1", ""), partition("main", ""), job("1", ""));
    for (input, views) in [
        (partition.clone() + &job, "nodes overview gpus problems partition-stats"),
        (node.clone() + &job, "partitions fit limits"),
        (node + &partition, "jobs who why reservations"),
    ] {
        for view in views.split(' ') {
            let ran = from(&input, &format!("{view} --json"));
            let document: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
            assert!(ran.stderr.contains("scontrol"), "{view} names no command to run: {ran:#?}");
            assert_ne!(document[view.replace('-', "_")], json!([]), "{view}");
        }
    }
}
