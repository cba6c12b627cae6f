//! `cinfo snapshot`, `--from` reading it, and several clusters in one answer.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::{
    common::Ran,
    harness::{ROOT, cinfo, column, command, demo, from, job, node, partition},
};

const VERSION_1: &str = include_str!("../snapshots/version-1.json");
const EVERY_KEY: &str = include_str!("../snapshots/version-1-every-key.json");

fn without_source(ran: Ran) -> (Option<i32>, Value) {
    let mut document: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    document["source"].take();
    // A snapshot keeps no paths.
    for job in document.get_mut("jobs").and_then(Value::as_array_mut).into_iter().flatten() {
        job["workdir"].take();
    }
    (ran.code, document)
}

#[test]
fn every_view_gives_what_it_gave_from_the_source() {
    let snapshot = demo("snapshot").text();
    let pending = column(&demo("jobs --state pending --json").json()["jobs"], "id");
    let why = format!("why {}", pending[0].as_str().unwrap());
    let views = ["", "--all", "gpus", "partitions", "jobs", "problems", "limits", "fit -G 2", &why];
    for view in views.map(|view| format!("{view} --json")) {
        assert_eq!(without_source(from(&snapshot, &view)), without_source(demo(&view)), "{view}");
    }
    assert_eq!(from(&snapshot, "snapshot").text(), snapshot);
    assert!(from(&snapshot, "gpus").text().contains("From a snapshot taken"));
}

#[test]
fn version_1_stays_readable() {
    let document = from(VERSION_1, "node ga03 --json").json();
    assert_eq!([&document["cluster"], &document["time"]], ["cinfo", "2026-12-26T09:51:00Z"]);
    assert_eq!(document["nodes"][0]["gpus"], json!([{"type": "a100", "total": 4, "used": 2}]));
    let why = from(VERSION_1, "why 11 --json").json();
    assert_eq!(why["why"][0]["outlook"], "stuck");

    // No key of it is lost, so none has been renamed.
    fn assert_kept(old: &Value, new: &Value) {
        match old {
            Value::Object(keys) => keys.iter().for_each(|(key, old)| assert_kept(old, &new[key])),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, old)| assert_kept(old, &new[at]))
            }
            _ => assert_eq!(old, new),
        }
    }
    for old in [VERSION_1, EVERY_KEY] {
        assert_kept(&serde_json::from_str(old).unwrap(), &from(old, "snapshot").json());
    }
}

#[test]
fn the_docs_name_every_key_and_no_command_or_path_is_kept() {
    fn keys<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        found.extend(value.as_object().into_iter().flatten().map(|(key, _)| key.as_str()));
        let values = value.as_object().into_iter().flat_map(|object| object.values());
        values.chain(value.as_array().into_iter().flatten()).for_each(|value| keys(value, found));
    }
    let saved = cinfo("snapshot --from tests/saved/university-26.05.txt").text();
    assert!(!saved.contains("sleep") && !saved.contains("/var/") && !saved.contains("/tmp"));
    let documents =
        json!([serde_json::from_str::<Value>(&saved).unwrap(), demo("snapshot --since 9d").json()]);
    let page = |name| fs::read_to_string(format!("{ROOT}/docs/{name}.md")).unwrap();
    let (docs, mut found) = (page("snapshot") + &page("snapshot-keys"), Vec::new());
    keys(&documents, &mut found);
    found.retain(|key| !docs.contains(&format!("`{key}`")));
    found.sort_unstable();
    found.dedup();
    assert_eq!(found, [""; 0]);
}

#[test]
fn unknown_keys_and_reformatting_are_harmless_and_the_rest_is_refused() {
    let clean = from(VERSION_1, "--json").json();
    let mut edited: Value = serde_json::from_str(VERSION_1).unwrap();
    (edited["a_later_key"], edited["nodes"][0]["later"]) = (json!({"a": [1]}), json!(2));
    assert_eq!(from(format!("\u{feff}{edited:#}").replace('\n', "\r\n"), "--json").json(), clean);

    let newer = VERSION_1.replace("\"cinfo_snapshot\":1", "\"cinfo_snapshot\":2");
    from(&newer, "").fails(1, &["version 2", "upgrade"]);
    from(newer.replace("\"time\":", "\"time\":7,\"was\":"), "").fails(1, &["version 2"]);
    for end in [5, 900, VERSION_1.find("\"jobs\"").unwrap() + 900, VERSION_1.len() - 2] {
        from(&VERSION_1[..end], "").fails(1, &["cut off"]);
    }
    from(VERSION_1.replace("\"used\":4", "\"used\":5"), "").fails(1, &["more GPUs in use"]);
    from(VERSION_1.replace("ga03", "ga01"), "").fails(1, &["ga01 is repeated"]);
    let twice = from(VERSION_1.repeat(2), "");
    assert!(twice.code == Some(1) && twice.stderr.contains("second snapshot"), "{twice:#?}");
    cinfo("--from tests/snapshots/version-1.json --from tests/cases/drained.txt")
        .fails(2, &["drained.txt"]);
}

#[test]
fn output_replaces_the_file_or_leaves_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cluster.json");
    let write = |source| Ran::of(command(source).arg("--output").arg(&path));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    write("snapshot --from no-such-file").fails(1, &["no-such-file"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");

    let reader = fs::File::open(&path).unwrap();
    assert_eq!(write("snapshot --demo").text(), "");
    assert_eq!(fs::read_to_string(&path).unwrap(), demo("snapshot").text());
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn clusters_with_the_same_names_stay_apart() {
    let snapshot = |name: &str, node_keys: &str, partition_name: &str| {
        let text = node("n1", &format!("Partitions={partition_name} {node_keys}"))
            + &partition(partition_name, "")
            + &job("7", &format!("Partition={partition_name} Reason=JobHeldUser"))
            + &format!("ClusterName = {name}\n");
        from(text, "snapshot").text()
    };
    let both = snapshot("east", "State=DOWN", "old") + &snapshot("west", "CPUTot=64", "new");
    let nodes = from(&both, "--json --sort cpus_total").json();
    assert_eq!(column(&nodes["nodes"], "cluster"), json!(["west", "east"]));
    assert_eq!(column(&nodes["clusters"], "cluster"), json!(["east", "west"]));
    assert_eq!(from(&both, "jobs --no-header -o id").text(), "east  7\nwest  7\n");
    assert_eq!(from(&both, "--names -p new").text(), "west/n1\n");
    assert_eq!(
        column(&from(&both, "problems --json").json()["problems"], "cluster"),
        json!(["east"])
    );
    assert_eq!(
        column(&from(&both, "why 7 --json").json()["why"], "cluster"),
        json!(["east", "west"])
    );

    let fit = from(&both, "fit -t 5 --json").json();
    assert_eq!(column(&fit["fit"], "partition"), json!(["new", "old"]));
    assert_eq!(column(&fit["suggestions"], "cluster")[0], "west");
    from(&both, "--hostlist").fails(2, &["one cluster"]);

    let ran = from(&both, "--no-header -o name --from no-such-file");
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), "east  n1\nwest  n1\n"));
    assert!(ran.stderr.contains("no-such-file is left out"), "{ran:#?}");
}

#[test]
fn a_count_of_zero_is_unset_and_a_repeated_record_counts_once() {
    let mut snapshot = demo("snapshot").json();
    let (jobs, why) = (from(snapshot.to_string(), "jobs --json").json(), "why 4146 --json");
    for key in ["cpus_per_task", "tasks", "tasks_per_node", "tasks_per_core", "threads_per_core"] {
        let with = |count: Value| {
            let mut edited = snapshot.clone();
            let jobs = edited["jobs"].as_array_mut().unwrap().iter_mut();
            jobs.filter_map(|job| job.get_mut("submission")).for_each(|it| it[key] = count.clone());
            from(edited.to_string(), why).json()
        };
        assert_eq!(with(json!(0)), with(Value::Null), "{key}");
    }

    for kind in ["jobs", "nodes", "partitions", "reservations"] {
        let first = snapshot[kind][0].clone();
        snapshot[kind].as_array_mut().unwrap().push(first);
    }
    assert_eq!(from(snapshot.to_string(), "jobs --json").json(), jobs);
    assert_eq!(from(snapshot.to_string(), "snapshot").text(), demo("snapshot").text());
    snapshot["jobs"][0]["name"] = json!("another");
    from(snapshot.to_string(), "jobs").fails(1, &["is repeated"]);
}
