//! What a signal leaves behind.

use std::{fs, os::unix::process::ExitStatusExt, process::Command, thread, time::Duration};

use rustix::process::Signal;

use crate::{common::Ran, harness::command};

/// Ends cinfo at the earliest moment that a child can, and then hangs.
const SCONTROL: &str = r#"#!/bin/sh
echo $$ >>"$PATH/started"
read -r parent </proc/$PPID/comm
[ "$parent" != cinfo ] || kill $PPID
exec /bin/sleep 30
"#;

/// A zombie has ended, whether or not anything on this machine reaps it.
fn ends_soon(pid: &str) -> bool {
    (0..500).any(|attempt| {
        thread::sleep(Duration::from_millis(attempt.min(10)));
        fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z"))
    })
}

#[test]
fn a_child_that_has_only_just_started_ends_with_cinfo() {
    let folder = tempfile::tempdir().unwrap();
    // Another test's fork could hold a file that this process wrote, and a busy file cannot be run.
    fs::write(folder.path().join("text"), SCONTROL).unwrap();
    Ran::of(Command::new("install").args(["text", "scontrol"]).current_dir(&folder)).text();
    for _ in 0..100 {
        let status = command("jobs --backend scontrol").env("PATH", folder.path()).status();
        assert_eq!(status.unwrap().signal(), Some(Signal::TERM.as_raw()));
    }
    let started = fs::read_to_string(folder.path().join("started")).unwrap();
    assert_eq!(started.lines().find(|pid| !ends_soon(pid)), None);
}
