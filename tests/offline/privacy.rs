//! What root writes for others to read.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
    path::Path,
};

use serde_json::json;

use crate::{
    common::Ran,
    harness::{from, job, node, partition},
};

/// Root's snapshot, to which the controller has listed every partition.
fn seen_by_root(private_data: &str) -> String {
    let text = [
        format!("PrivateData = {private_data}\n"),
        node("n1", ""),
        node("n2", "State=IDLE+MAINTENANCE+RESERVED"),
        node("secret1", "Partitions=secret"),
        node("club1", "Partitions=club"),
        partition("main", ""),
        partition("secret", "Hidden=YES"),
        partition("club", "AllowGroups=members"),
        job("7", "Partition=secret"),
        reservation("ana_1", "n1", "2026-03-11"),
        reservation("ana_2", "n2", "2026-03-09"),
    ];
    let mut snapshot = from(text.concat(), "snapshot --now 2026-03-10T09:00:00").json();
    (snapshot["viewer"], snapshot["unlisted_partitions"]) = (json!({"uid": 0}), json!([]));
    snapshot.to_string()
}

fn reservation(name: &str, node: &str, day: &str) -> String {
    format!(
        "ReservationName={name} StartTime={day}T00:00:00 EndTime=2026-03-12T00:00:00 \
         Nodes={node} NodeCnt=1 Flags=MAINT Users=ana\n"
    )
}

fn write(private_data: &str, options: &str, path: &Path) -> (u32, Ran) {
    let arguments = format!("snapshot {options} --max-age 9999d --output {}", path.display());
    let ran = from(seen_by_root(private_data), &arguments);
    (fs::metadata(path).unwrap().mode() & 0o777, ran)
}

#[test]
fn a_snapshot_of_private_records_is_its_owners_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cluster.json");
    let (usual, _) = write("none", "", &path);
    for private_data in ["jobs", "usage", "users", "reservations", "nodes", "partitions"] {
        fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
        let (mode, ran) = write(private_data, "", &path);
        assert!(mode == 0o600 && ran.stderr.contains("--public"), "{mode:o} {ran:#?}");
    }
    assert_eq!(write("jobs", "", &path).1.stderr, "");
    assert_eq!(write("jobs", "--public", &path).0, usual);
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    assert_eq!(write("jobs", "--public", &path).0, 0o640);
    assert_eq!(write("jobs", "", &folder.path().join("new.json")).0, 0o600);
}

#[test]
fn output_keeps_the_owner_and_group() {
    let file = tempfile::NamedTempFile::new().unwrap();
    // Anyone but root can only give a file to another group of their own.
    let groups = rustix::process::getgroups().unwrap();
    chown(&file, Some(65534), Some(65533))
        .or_else(|_| chown(&file, None, groups.last().map(|group| group.as_raw())))
        .unwrap();
    let owners = || fs::metadata(&file).map(|found| (found.uid(), found.gid())).unwrap();
    let before = owners();
    write("none", "", file.path()).1.text();
    assert_eq!(owners(), before);
}

#[test]
fn metrics_and_the_page_name_only_what_an_ordinary_user_is_shown() {
    let snapshot = seen_by_root("jobs,reservations");
    let names = |arguments: &str| {
        let printed = from(&snapshot, arguments).text();
        ["n2", "secret", "club", "ana_"].map(|name| printed.contains(name))
    };
    assert_eq!(names("html"), [true, false, false, false]);
    assert_eq!(names("metrics --per node"), [true, false, false, false]);
    assert_eq!(names("metrics --all --per node"), [true, true, true, false]);
    assert_eq!(names("metrics -p club --per reservation"), [false, false, true, false]);
    assert_eq!(names("metrics --per node,reservation"), [true, false, false, true]);
    assert!(from(&snapshot, "metrics").text().contains(r#"reservation="private-1"} 1"#));

    for (private_data, view) in
        [("nodes", "html"), ("partitions", "html"), ("partitions", "metrics")]
    {
        from(seen_by_root(private_data), view).fails(2, &[private_data, "--all"]);
        from(seen_by_root(private_data), &format!("{view} --all")).text();
    }
}
