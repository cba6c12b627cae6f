//! `cinfo check`.

use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};

use crate::{
    common::Ran,
    harness::{cinfo, demo, from, node, partition},
};

/// Twenty nodes, of which three are out of service, and one is only reserved.
fn cluster() -> String {
    let states = ["DOWN", "IDLE+DRAIN", "MAINT", "RESERVED"];
    let node = |index: usize| {
        node(&format!("n{index}"), &format!("State={}", states.get(index).unwrap_or(&"IDLE")))
    };
    (0..20).map(node).chain([partition("main", "")]).collect()
}

/// Asserts that it printed one line for this exit code, with all of `words`.
#[track_caller]
fn answers(ran: Ran, code: usize, words: &[&str]) {
    let start = format!("SLURM {} - ", ["OK", "WARNING", "CRITICAL", "UNKNOWN"][code]);
    assert_eq!((ran.code, ran.stdout.lines().count()), (Some(code as i32), 1), "{ran:#?}");
    assert!(ran.stdout.starts_with(&start), "{ran:#?}");
    assert_eq!(ran.stdout.matches('|').count(), usize::from(code < 3), "{ran:#?}");
    assert!(words.iter().all(|word| ran.stdout.contains(word)), "{words:?} in {ran:#?}");
}

#[test]
fn the_line_names_the_nodes_and_ends_in_performance_data() {
    assert_eq!(
        from(cluster(), "check --warning 4 --critical 50%").text(),
        "SLURM OK - 3 of 20 nodes out of service (1 down, 1 offline, 1 maintenance): n[0-2] | \
         out_of_service=3;4;10;0;20 idle=16;;;0;20 running=0;;;0;20 busy=0;;;0;20 \
         reserved=1;;;0;20 maintenance=1;;;0;20 offline=1;;;0;20 down=1;;;0;20 \
         partitions_not_up=0;0;;0;1\n"
    );
}

#[test]
fn a_threshold_is_the_most_that_is_allowed() {
    for (options, code) in [
        ("", 1),
        ("--warning 3", 0),
        ("--warning 2", 1),
        ("--warning 15%", 0),
        ("--warning 14.9%", 1),
        ("--warning 0 --critical 3", 1),
        ("--warning 0 --critical 10%", 2),
        ("--critical 100%", 0),
        ("-w n[0-3]", 2),
        ("-w n[0-3] --warning 80%", 0),
        ("-w n[3-9] --warning 0", 0),
    ] {
        answers(from(cluster(), &format!("check {options}")), code, &[]);
    }
}

#[test]
fn a_partition_that_is_not_up_is_a_warning_unless_it_is_filtered_out() {
    let text = cluster() + &node("x1", "Partitions=a|b") + &partition("a|b", "State=DRAIN");
    let words = ["1 of 2 partitions not up: a/b (drain)", "partitions_not_up=1;0;;0;2"];
    answers(from(&text, "check --warning 5"), 1, &words);
    answers(from(&text, "check --critical 2"), 2, &words);
    answers(from(&text, "check --warning 5 -p main"), 0, &[]);
    answers(from(&text, "check --warning 5 -w n[0-9]"), 0, &[]);
    answers(from(node("n1", ""), "check"), 0, &["partitions are unknown"]);
}

#[test]
fn whatever_prevents_an_answer_is_unknown() {
    for (options, cause) in [
        ("--warning many", "a number of nodes"),
        ("--critical 101%", "0% to 100%"),
        ("--warning NaN%", "0% to 100%"),
        ("--warning", "a value is required"),
        ("--json", "unexpected argument"),
        ("-p nowhere", "unknown partition"),
        ("-w 5", "--nodelist"),
    ] {
        answers(demo(&format!("check {options}")), 3, &[cause]);
    }
    answers(cinfo("--timeout 0 check"), 3, &["above 0"]);
    answers(cinfo("check --from 'no|such\nfile'"), 3, &["cannot read"]);
    answers(cinfo("check --backend scontrol"), 3, &["cannot reach Slurm"]);
    answers(from(partition("main", ""), "check"), 3, &["needs node records"]);
}

#[test]
fn the_line_stays_within_what_nrpe_carries() {
    let nodes = (0..5000).map(|index| node(&format!("n{}", index * 2), "State=DOWN"));
    let partitions = (0..200).map(|index| partition(&format!("p{index}"), "State=DOWN"));
    let ran = from(nodes.chain(partitions).collect::<String>(), "check");
    assert!(ran.stdout.len() < 1024, "{ran:#?}");
    answers(ran, 2, &["5000 of 5000 nodes", "200 of 200 partitions"]);
}

#[test]
fn saved_input_past_max_age_is_critical_and_other_views_warn() {
    let taken = |minutes_ago| {
        let time = Timestamp::now() - SignedDuration::from_mins(minutes_ago);
        from(node("n1", "") + &partition("main", ""), &format!("snapshot --now {time}")).text()
    };
    answers(from(taken(2), "check"), 0, &["from a snapshot taken"]);
    answers(from(taken(6), "check"), 2, &["old, past --max-age (5m)"]);
    answers(from(taken(6), "check --max-age 1h"), 0, &[]);
    answers(from(taken(2), "check --max-age 90"), 2, &[]);
    answers(from(taken(-90), "check"), 2, &["in the future"]);
    answers(from(taken(6), "check --max-age soon"), 3, &["such as 90s"]);
    answers(from(taken(6), "check -p nowhere"), 3, &["unknown partition"]);
    for view in ["", "--json", "--csv", "--names", "--hostlist", "metrics", "html", "fit --names"] {
        assert!(!from(taken(2), view).stderr.contains("the snapshot is"), "{view}");
        assert!(from(taken(6), view).stderr.contains("past --max-age"), "{view}");
        assert!(from(taken(-90), view).stderr.contains("in the future"), "{view}");
    }

    let text = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&text, node("n1", "")).unwrap();
    text.as_file().set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    answers(cinfo(&format!("check --from {}", text.path().display())), 2, &["text is 2h"]);
}

#[test]
fn nodes_that_are_only_powering_down_raise_no_alarm() {
    for (state, code) in [
        ("IDLE+POWERING_DOWN", 0),
        ("IDLE+CLOUD+POWERING_DOWN+NOT_RESPONDING", 0),
        ("IDLE+POWER_DOWN", 0),
        ("IDLE+DRAIN+POWERING_DOWN", 2),
        ("DOWN+POWERING_DOWN", 2),
        ("IDLE+POWER_DOWN+NOT_RESPONDING", 2),
    ] {
        answers(from(node("n1", &format!("State={state}")), "check"), code, &[]);
    }
}
