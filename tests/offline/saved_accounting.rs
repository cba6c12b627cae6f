//! Limits from saved text that holds only some of `assoc_mgr` and sacctmgr's tables.

use crate::harness::{from, printed_json};

const BY_FLAGS: &str = include_str!("../saved/assoc-mgr-flags.txt");
const WITH_FORMAT: &str = include_str!("../saved/sacctmgr-format.txt");
const TABLES_ALONE: &str = include_str!("../saved/sacctmgr-alone.txt");

/// The verdict, the obstacles and the warnings.
fn fit(text: &str, options: &str) -> (String, String, String) {
    let ran = from(text, &format!("fit --uid ana {options} --json --now 2026-03-10T09:00:00"));
    let row = &printed_json(&ran)["fit"][0];
    (row["verdict"].as_str().unwrap().to_owned(), row["obstacles"].to_string(), ran.stderr)
}

fn after<'a>(text: &'a str, start: &str) -> &'a str {
    &text[text.find(start).unwrap()..]
}

#[test]
fn assoc_mgr_may_come_in_parts() {
    let (verdict, obstacles, _) = fit(BY_FLAGS, "-t 10");
    assert!(verdict == "maybe" && obstacles.contains("QOS"), "{verdict}: {obstacles}");
    assert_eq!(fit(BY_FLAGS, "-t 10 -q normal").0, "maybe");
    assert_eq!(fit(BY_FLAGS, "-t 10 -A other").0, "never");

    let (qos, _) = after(WITH_FORMAT, "QOS Records").split_once("Name|").unwrap();
    let tables = after(TABLES_ALONE, "Cluster|");
    let joined = format!("{BY_FLAGS}Current Association Manager state\n\n{qos}{tables}");
    assert_eq!(["-t 10", "-t 8:00:00"].map(|time| fit(&joined, time).0), ["now", "never"]);
}

#[test]
fn assoc_mgr_that_stops_before_its_qos_is_cut_off() {
    let (cut, _) = WITH_FORMAT.split_once("QOS Records").unwrap();
    from(cut, "fit --uid ana").fails(1, &["cut off", "QOS"]);
}

#[test]
fn a_table_is_read_by_its_heading_and_what_it_lacks_is_named() {
    let (verdict, _, warnings) = fit(WITH_FORMAT, "-t 10");
    assert!(verdict == "maybe" && warnings.contains("lacks the columns Flags,"), "{warnings}");
    let (verdict, obstacles, _) = fit(&WITH_FORMAT.replace("gres/gpu=4", "cpu=4"), "-t 10 -c 8");
    assert!(verdict == "never" && obstacles.contains("4 CPUs"), "{verdict}: {obstacles}");

    let (site, _) = WITH_FORMAT.split_once("Name|").unwrap();
    let padded = "      Name     MaxWall \n---------- ----------- \n    normal    04:00:00 \n";
    let (verdict, _, warnings) = fit(&format!("{site}{padded}"), "-t 10");
    assert!(verdict == "maybe" && warnings.contains("again with -P"), "{warnings}");
}

#[test]
fn the_tables_alone_give_limits_but_never_now() {
    let (verdict, obstacles, _) = fit(TABLES_ALONE, "-t 8:00:00");
    assert!(verdict == "never" && obstacles.contains("4h"), "{verdict}: {obstacles}");
    let second_account = TABLES_ALONE.replace("tern|root||", "tern|root|ana|");
    for text in [TABLES_ALONE, &second_account] {
        let (verdict, obstacles, _) = fit(text, "-t 10");
        assert!(verdict == "maybe" && obstacles.contains("assoc_mgr"), "{verdict}: {obstacles}");
    }
}
