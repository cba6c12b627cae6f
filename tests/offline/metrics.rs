//! `cinfo metrics`.

use std::{collections::BTreeMap, fs, os::unix::fs::MetadataExt};

use crate::harness::{cinfo, demo, from, job, node, partition};

const NOW: &str = "--now 2026-03-10T09:00:00";
const HOSTILE: &str = "--from tests/monitoring/hostile.txt --now 2026-03-10T09:00:00";

/// Each series by its name and labels, less `cinfo_` and the cluster's.
struct Series(BTreeMap<String, f64>);

impl Series {
    fn of(text: &str) -> Self {
        let mut all = BTreeMap::new();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (series, value) = line.strip_prefix("cinfo_").unwrap().rsplit_once(' ').unwrap();
            let (name, labels) = series.split_once("{cluster=\"").expect(line);
            let labels = labels.split_once('"').unwrap().1.trim_start_matches(',');
            let earlier = all.insert(format!("{name}{{{labels}"), value.parse().unwrap());
            assert_eq!(earlier, None, "{line}");
        }
        Self(all)
    }

    #[track_caller]
    fn has(&self, series: &str, value: u64) {
        assert_eq!(self.0.get(series), Some(&(value as f64)), "{series} in {:#?}", self.0);
    }

    fn named(&self, start: &str) -> Vec<f64> {
        self.0.iter().filter(|(name, _)| name.starts_with(start)).map(|(_, &value)| value).collect()
    }
}

#[test]
fn the_figures_are_those_of_the_other_views() {
    for filter in ["", "--all", "-p gpu", "--gpu-type t4"] {
        let series = Series::of(&demo(&format!("metrics --per user {filter}")).text());
        let agrees = |view: &str, key: &str, pairs: &[(&str, &str)]| {
            let rows = demo(&format!("{view} --json {filter}")).json()[view].take();
            assert!(!rows.as_array().unwrap().is_empty());
            for row in rows.as_array().unwrap() {
                for (field, pattern) in pairs {
                    let name = pattern.replace('*', row[key].as_str().unwrap());
                    series.has(&name, row[field].as_u64().unwrap());
                }
            }
        };
        for state in ["free", "in_use", "stranded", "unavailable", "unknown"] {
            agrees("gpus", "type", &[(state, &format!(r#"gpus{{type="*",state="{state}"}}"#))]);
        }
        let others =
            [("queued", r#"gpus_queued{type="*"}"#), ("most_free", r#"gpus_most_free{type="*"}"#)];
        agrees("gpus", "type", &others);
        let of_partitions = [
            ("cpus_free", r#"partition_cpus{partition="*",state="free"}"#),
            ("cpus_alloc", r#"partition_cpus{partition="*",state="in_use"}"#),
            ("nodes_idle", r#"partition_nodes{partition="*",state="idle"}"#),
            ("jobs_running", r#"jobs{partition="*",state="running"}"#),
            ("jobs_queued", r#"jobs{partition="*",state="queued"}"#),
            ("jobs_blocked", r#"jobs{partition="*",state="blocked"}"#),
        ];
        agrees("partitions", "name", &of_partitions);
        if !filter.contains("type") {
            agrees("who", "name", &[("cpus_running", r#"user_cpus{user="*",state="running"}"#)]);
        }
        let nodes = demo(&format!("--names {filter}")).text().lines().count();
        assert_eq!(series.named("nodes{").len(), 7);
        assert_eq!(series.named("nodes{").iter().sum::<f64>(), nodes as f64);
    }
}

#[test]
fn nothing_is_free_on_a_drained_node_or_through_a_closed_partition() {
    let gpus = "Gres=gpu:t4:2 GresUsed=gpu:t4:0";
    let text = [
        node("n1", "CPUAlloc=2 AllocMem=1024 State=MIXED Partitions=main,shut"),
        node("n2", &format!("{gpus} State=IDLE+DRAIN")),
        node("n3", &format!("{gpus} CPUAlloc=8 State=ALLOCATED")),
        partition("main", ""),
        partition("shut", "State=DOWN"),
    ];
    let series = Series::of(&from(text.concat(), "metrics").text());
    // In the order of the alphabet: free, in use, and so on.
    assert_eq!(series.named("gpus{"), [0.0, 0.0, 2.0, 2.0, 0.0]);
    assert_eq!(series.named("cpus{"), [6.0, 10.0, 8.0]);
    assert_eq!(series.named(r#"partition_cpus{partition="shut""#), [0.0, 2.0, 6.0]);
    series.has(r#"partition_up{partition="shut"}"#, 0);
    series.has(r#"partition_memory_bytes{partition="main",state="in_use"}"#, 1 << 30);
}

#[test]
fn pending_jobs_are_counted_once_by_reason_without_its_detail() {
    let text = [
        node("n1", ""),
        partition("main", ""),
        partition("long", ""),
        partition("quiet", ""),
        job("1", "Partition=main,long SubmitTime=2026-03-10T08:00:00"),
        job("2", "Reason=ReqNodeNotAvail,_UnavailableNodes:n1 SubmitTime=2026-03-10T07:00:00"),
        job("3", "Reason=ReqNodeNotAvail,_UnavailableNodes:n2 SubmitTime=2026-03-10T08:30:00"),
        job("4 ArrayJobId=4 ArrayTaskId=1-9", "Reason=JobHeldUser SubmitTime=2026-01-01T00:00:00"),
    ];
    let series = Series::of(&from(text.concat(), &format!("metrics {NOW}")).text());
    series.has(r#"jobs_pending{reason="Priority",state="queued"}"#, 1);
    series.has(r#"jobs_pending{reason="ReqNodeNotAvail",state="queued"}"#, 2);
    series.has(r#"jobs_pending{reason="JobHeldUser",state="blocked"}"#, 9);
    for (partition, wait) in [("main", 7200), ("long", 3600), ("quiet", 0)] {
        series.has(&format!(r#"longest_wait_seconds{{partition="{partition}"}}"#), wait);
    }
}

#[test]
fn an_unknown_figure_is_left_out() {
    let ran = from(node("n1", "State=DOWN Gres=gpu:t4:2"), "metrics --per node,user");
    assert!(ran.stderr.contains("jobs") && ran.stderr.contains("maintenance"), "{ran:#?}");
    let text = ran.text();
    for name in ["jobs", "queued", "wait", "_up", "cinfo_maintenance", "_age_", "user_"] {
        assert!(!text.contains(name), "{name} in {text}");
    }
    assert!(text.contains("cinfo_nodes{cluster=\"unknown\",state=\"down\"} 1\n"), "{text}");

    let only_jobs = Series::of(&from(job("1", ""), "metrics").text());
    only_jobs.has(r#"jobs{partition="main",state="queued"}"#, 1);
    for name in ["nodes", "cpus", "partition_", "longest_wait"] {
        assert_eq!(only_jobs.named(name), [0.0; 0], "{name}");
    }
}

#[test]
fn outages_have_a_reason_and_an_age_and_maintenance_a_time() {
    let down = |name, day| {
        node(name, "State=DOWN")
            .replace('\n', &format!(" Reason=fan [root@2026-03-0{day}T09:00:00]\n"))
    };
    let text = down("n1", 8) + &down("n2", 9);
    let series = Series::of(&from(text, &format!("metrics --per node {NOW}")).text());
    series.has(r#"out_of_service_nodes{state="down",reason="fan"}"#, 2);
    series.has(r#"out_of_service_age_seconds{state="down",reason="fan"}"#, 2 * 86_400);
    assert_eq!(series.named("node_out_of_service_age_seconds"), [172_800.0, 86_400.0]);

    let series = Series::of(&demo("metrics").text());
    series.has("read_timestamp_seconds{}", 1_773_133_200);
    series.has(r#"maintenance_start_timestamp_seconds{reservation="firmware"}"#, 1_773_151_200);
    series.has(r#"maintenance_nodes{reservation="firmware"}"#, 5);
    assert!(series.named("read_duration_seconds")[0] > 0.0);
}

#[test]
fn nodes_users_and_accounts_have_series_only_on_request() {
    for per in ["", "node", "user", "account"] {
        let option = if per.is_empty() { String::new() } else { format!("--per {per}") };
        let text = demo(&format!("metrics {option}")).text();
        for label in ["node", "user", "account"] {
            assert_eq!(text.contains(&format!(",{label}=")), label == per, "{label}, {option}");
        }
    }
}

#[test]
fn labels_are_escaped_and_no_series_is_given_twice() {
    let text = cinfo(&format!("metrics {HOSTILE} --per node,user,account")).text();
    assert!(text.contains(r#"</script> \"quoted\" back\\slash \\n | a=1 <!--"} 1"#), "{text}");
    assert!(!text.contains(['\x1b', '\u{202e}']));
    let series = Series::of(&text);
    series.has("out_of_service_nodes{state=\"down\",reason=\"twin\u{fffd}\"}", 2);
    series.has("out_of_service_age_seconds{state=\"down\",reason=\"twin\u{fffd}\"}", 74 * 3600);
}

#[test]
fn output_replaces_a_file_and_a_failed_read_leaves_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cinfo.prom");
    fs::write(&file, "old").unwrap();
    let (old, output) = (file.metadata().unwrap(), format!("--output {}", file.display()));
    cinfo(&format!("metrics --from missing.txt {output}")).fails(1, &["missing.txt"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "old");

    assert_eq!(demo(&format!("metrics {output}")).text(), "");
    assert!(fs::read_to_string(&file).unwrap().contains("cinfo_nodes{cluster=\"demo\","));
    assert_ne!(file.metadata().unwrap().ino(), old.ino());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    demo(&format!("metrics {output}/below")).fails(1, &["cinfo.prom/below"]);
}

#[test]
fn snapshots_give_the_same_series_for_each_cluster() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, snapshot: String| {
        fs::write(folder.path().join(name), snapshot).unwrap();
        format!("--from {}", folder.path().join(name).display())
    };
    let first = save("first", demo("snapshot").text());
    let other = node("n1", "") + "\nClusterName             = other\n";
    let second = save("second", from(other, "snapshot").text());
    let both = cinfo(&format!("metrics {first} {second}")).text();
    for line in demo("metrics").text().lines().filter(|line| !line.contains("read_duration")) {
        assert_eq!(both.lines().filter(|found| *found == line).count(), 1, "{line}");
    }
    assert!(both.contains("cinfo_nodes{cluster=\"other\",state=\"idle\"} 1\n"), "{both}");
    let partial = cinfo(&format!("metrics {first} --from missing.json"));
    assert!(partial.code == Some(1) && partial.stderr.contains("missing.json"), "{partial:#?}");
    assert!(partial.stdout.contains("cinfo_nodes{cluster=\"demo\""));

    assert!(cinfo(&format!("check {first}")).stdout.contains("from a snapshot taken"));
    assert_eq!(cinfo(&format!("check {first} {second}")).code, Some(3));
    assert_eq!(cinfo(&format!("html {first}")).text(), demo("html").text());
}

#[test]
fn the_docs_list_every_metric() {
    let (docs, text) =
        (include_str!("../../docs/admins.md"), demo("metrics --per node,user").text());
    for line in text.lines().filter_map(|line| line.strip_prefix("# TYPE cinfo_")) {
        let name = line.trim_end_matches(" gauge");
        assert!(docs.contains(&format!("`{name}`")), "{name}");
    }
}
