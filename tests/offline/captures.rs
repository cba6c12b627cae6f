//! Other sites' scontrol output, which is not ours to keep in this repository.

use std::{env, fs};

use crate::{common::Ran, harness::command};

#[test]
#[ignore = "needs a folder of captures in CINFO_CAPTURES"]
fn every_capture_is_read_whole() {
    let folder = env::var("CINFO_CAPTURES").expect("CINFO_CAPTURES names the folder");
    let mut checked = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let run = |arguments| Ran::of(command(arguments).arg("--from").arg(&path));
        let name = path.file_name().unwrap().to_string_lossy();
        let (view, first_key, rows) = match name.split('-').next().unwrap() {
            "nodes" => ("--json --all", "NodeName=", "nodes"),
            "partitions" => ("partitions --json --all", "PartitionName=", "partitions"),
            "jobs" => (
                "jobs --json --state running,suspended,completing,pending,finished",
                "JobId=",
                "jobs",
            ),
            "json" => {
                run("").fails(1, &["JSON", "line 1"]);
                continue;
            }
            _ => continue,
        };
        let text = fs::read_to_string(&path).unwrap();
        let records = text.lines().filter(|line| line.starts_with(first_key)).count();
        let ran = run(view);
        assert!(!ran.stderr.contains("left out"), "{ran:#?}");
        assert_eq!(ran.json()[rows].as_array().unwrap().len(), records, "{name}");
        checked += 1;
    }
    assert!(checked > 0);
}
