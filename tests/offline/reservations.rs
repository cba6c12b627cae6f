//! `cinfo reservations`.

use serde_json::json;

use crate::harness::{column, demo, from, job, node, partition};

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

#[test]
fn running_jobs_that_reach_into_a_coming_reservation_are_named() {
    let running = |id, nodes: &str, end: &str, more: &str| {
        let times = format!("StartTime=2026-03-10T08:00:00 EndTime={end}");
        job(id, &format!("JobState=RUNNING Reason=None NodeList={nodes} {times}{more}"))
    };
    let nodes = ["n1", "n2", "n3"].map(|name| node(name, "State=MIXED CPUAlloc=1")).concat();
    let records = nodes
        + &partition("main", "")
        + &reservation("work", (12, 14), "n[2-3]", "MAINT")
        + &reservation("floating", (10, 14), "n1", "TIME_FLOAT");
    let jobs = [
        running("1", "n[1-2]", "2026-03-10T13:30:00", ""),
        running("2", "n2", "2026-03-10T12:00:00", ""),
        running("3", "n1", "2026-03-11T12:00:00", ""),
        running("4", "n3", "Unknown", " TimeLimit=UNLIMITED"),
        running("5", "n3", "2026-03-10T13:00:00", " Reservation=work"),
    ];
    let text = records.clone() + &jobs.concat();
    let snapshot = from(&text, &format!("snapshot {NOW}")).text();
    for (view, input) in [("problems", &text), ("reservations", &text), ("reservations", &snapshot)]
    {
        let rows = from(input, &format!("{view} --json {NOW}")).json()["overlaps"].take();
        assert_eq!(column(&rows, "job"), json!(["4", "1"]), "{view}");
        assert_eq!(column(&rows, "nodes"), json!(["n3", "n2"]));
        assert_eq!(column(&rows, "overrun"), json!([null, 5400]));
    }
    for view in ["node n2", "problems -w n2", "reservations -w n2"] {
        let rows = from(&text, &format!("{view} --json {NOW}")).json()["overlaps"].take();
        assert_eq!(column(&rows, "job"), json!(["1"]), "{view}");
    }
    assert_eq!(from(&records, &format!("problems --json {NOW}")).json()["overlaps"], json!(null));
    let card = demo("node c07 --width 80").text();
    assert!(card.contains("firmware (maintenance), in 5h") && card.contains("4h40m"), "{card}");
}
