//! `cinfo html`. `ci/monitoring browser` tests the layout.

use std::fs;

use crate::harness::{cinfo, demo, from, node, partition};

const HOSTILE: &str = "--from tests/monitoring/hostile.txt --now 2026-03-10T09:00:00";

/// The words of the body, with a space for each run of tags.
fn words(page: &str) -> String {
    let pieces = page.split_once("<body>").unwrap().1.split('<');
    let texts = pieces.filter_map(|piece| Some(piece.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(page: &str, phrases: &[&str]) {
    let words = words(page);
    phrases.iter().for_each(|phrase| assert!(words.contains(phrase), "{phrase} in {words}"));
}

#[test]
fn the_figures_are_those_of_the_other_views() {
    let page = demo("html").text();
    for row in demo("gpus --json").json()["gpus"].as_array().unwrap() {
        let kind = row["type"].as_str().unwrap();
        assert_says(&page, &[&format!("{kind} {} free of {}", row["free"], row["total"])]);
    }
    let fields = "name,state,time_limit,nodes,cpus,gpus,running,queued,blocked";
    for row in demo(&format!("partitions --no-header -o {fields}")).text().lines() {
        assert_says(
            &page,
            &[&Vec::from_iter(row.split_whitespace()).join(" ").replace('/', " of ")],
        );
    }
    for name in demo("--names").text().lines() {
        assert_eq!(page.matches(&format!("title=\"{name}: ")).count(), 1, "{name}");
    }
    assert_says(
        &page,
        &[
            "demo status As of 10 Mar 2026, 09:00 UTC",
            "c[09-10],g06",
            "10 Mar 2026, 14:00 UTC 10 Mar 2026, 18:00 UTC 5 c[07,11-12],g[04-05]",
        ],
    );
}

#[test]
fn what_is_private_is_shown_only_on_request() {
    let secrets = [
        ("reasons", "quoted"),
        ("reasons", "marquee"),
        ("users", "s&gt;mallory"),
        ("jobs", "iframe"),
    ];
    for shown in ["", "reasons", "users", "jobs"] {
        let option = if shown.is_empty() { String::new() } else { format!("--show {shown}") };
        let page = cinfo(&format!("html {HOSTILE} {option}")).text();
        for (flag, secret) in secrets {
            assert_eq!(page.contains(secret), flag == shown, "{secret}, {option}");
        }
        assert!(!page.contains("i&gt;eve"), "who set a reason, {option}");
    }
    assert!(cinfo(&format!("html {HOSTILE} --show reasons,users")).text().contains("i&gt;eve"));
    assert!(!demo("html").text().contains("test01"), "a node of a hidden partition");
}

#[test]
fn text_from_slurm_stays_text() {
    let page = cinfo(&format!("html {HOSTILE} --by feature --show reasons,users,jobs")).text();
    for markup in
        ["<script", "<img", "<iframe", "<u>", "<s>", "<marquee", "<!--", "\"onmouse", "\x1b"]
    {
        assert!(!page.contains(markup), "{markup}");
    }
    assert_says(&page, &["&lt;script&gt;alert(1)", "&lt;u&gt;&amp;amp;&quot;", "\u{fffd}esrever"]);
}

#[test]
fn what_is_unknown_is_not_given_as_none() {
    let text = node("n1", "CPUAlloc=1 State=MIXED Gres=gpu:t4:2") + &partition("main", "");
    let page = from(text, "html --show users,jobs").text();
    assert_says(
        &page,
        &[
            "from saved records",
            "Free GPUs 0 of 2 , with the use of 2 unknown",
            "Use unknown 2",
            "The queues are not known",
            "Whether any is planned is not known",
        ],
    );
    assert!(!page.contains("Queued for") && !page.contains("Nobody"));
    from(partition("main", ""), "html").fails(1, &["needs node records"]);
}

#[test]
fn a_partition_that_is_not_up_has_nothing_free() {
    let page =
        from(node("n1", "") + &partition("main", "State=DOWN"), "html --by partition").text();
    assert_says(&page, &["0 of 8 CPUs free", "main Down 1d (1) of 1 (8) of 8", "in brackets"]);
}

#[test]
fn a_large_reservation_is_listed_but_not_announced_as_maintenance() {
    let text = node("n1", "")
        + &partition("main", "")
        + "ReservationName=course StartTime=2026-03-10T08:00:00 EndTime=2026-03-10T17:00:00 \
           Nodes=n1 Flags=SPEC_NODES Users=root Accounts=(null)\n";
    let page = from(&text, "html --now 2026-03-10T09:00:00").text();
    assert_says(&page, &["17:00 UTC 1 n1 no Other reservations"]);
    assert!(!page.contains("Maintenance is planned"));
    for (hour, coming) in [("07", 1), ("09", 0)] {
        let metrics = from(&text, &format!("metrics --now 2026-03-10T{hour}:00:00")).text();
        assert!(metrics.contains(&format!("reservations{{cluster=\"unknown\"}} {coming}\n")));
    }
}

#[test]
fn large_figures_have_commas() {
    let page = from(node("n1", "CPUTot=1024000 CPUAlloc=1 State=MIXED"), "html").text();
    assert_eq!(words(&page).matches("1,023,999 of 1,024,000").count(), 3);
}

#[test]
fn output_writes_the_same_page_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("index.html");
    assert_eq!(demo(&format!("html --title 'A & B' --output {}", file.display())).text(), "");
    let page = fs::read_to_string(file).unwrap();
    assert_eq!(page, demo("html --title 'A & B'").text());
    assert!(page.contains("<title>A &amp; B</title>"));
}
