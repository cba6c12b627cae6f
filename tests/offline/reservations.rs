//! `cinfo reservations`.

use serde_json::json;

use crate::harness::{column, from, node};

/// One that is for user1 on 10 March 2026, between two hours of the day.
pub fn reservation(name: &str, (start, end): (u32, u32), nodes: &str, flags: &str) -> String {
    format!(
        "ReservationName={name} StartTime=2026-03-10T{start:02}:00:00 EndTime=2026-03-10T{end:02}:00:00 \
         Nodes={nodes} Flags={flags} Users=user1 Accounts=(null)\n"
    )
}

pub const NOW: &str = "--now 2026-03-10T09:00:00";

#[test]
fn present_and_coming_ones_are_listed_in_order_of_start() {
    let text = [
        reservation("later", (12, 14), "n[2-4]", "MAINT,DAILY"),
        reservation("over", (1, 9), "n1", ""),
        reservation("course", (8, 11), "n1", ""),
    ]
    .concat();
    let rows = from(&text, &format!("reservations --json {NOW}")).json()["reservations"].take();
    for (key, expected) in [
        ("name", json!(["course", "later"])),
        ("state", json!(["active", "coming"])),
        ("node_count", json!([1, 3])),
        ("flags", json!([[], ["DAILY", "MAINT"]])),
        ("usable", json!([null, null])),
    ] {
        assert_eq!(column(&rows, key), expected, "{key}");
    }
    assert_eq!(
        from(&text, &format!("reservations --no-header -o when,purpose {NOW}")).text(),
        "now, for 2h    users user1\nin 3h, for 2h  maintenance; repeats; users user1\n"
    );
    assert_eq!(from(&text, &format!("reservations --names -w n3 {NOW}")).text(), "later\n");
}

#[test]
fn none_is_not_the_same_as_no_records() {
    let none = from("No reservations in the system\n", "reservations --json");
    assert_eq!(none.json()["reservations"], json!([]));
    let ran = from(node("n1", ""), "reservations --json");
    assert!(ran.stderr.contains("no reservation records"), "{ran:#?}");
    assert_eq!(ran.json().get("reservations"), Some(&json!(null)));
}
