//! The scontrol back end, with scripts in place of Slurm's commands.

use std::{fs, process::Command};

use serde_json::json;
use tempfile::TempDir;

use crate::{
    common::Ran,
    harness::{column, command, job, node, partition},
};

/// It prints the file that is named after the kind of record.
const SCONTROL: &str = "for kind; do :; done; cat $kind";

const CONFIG: &str = "Configuration data as of 2026-03-10T09:00:00\nClusterName = tern\n\
                      PrivateData = none\nX11Parameters = (null)\n";

struct Site(TempDir);

impl Site {
    fn new(scontrol: &str) -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        site.save("node", &node("n1", ""));
        site.save("partition", &partition("main", ""));
        site.save("job", &job("1", ""));
        site.save("config", CONFIG);
        site.program("scontrol", scontrol);
        site
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn program(&self, name: &str, script: &str) {
        // Another test's fork could hold a file that this process wrote, and a busy file cannot be run.
        self.save("text", &format!("#!/bin/sh\n{script}\n"));
        Ran::of(Command::new("install").args(["text", name]).current_dir(&self.0)).text();
    }

    fn cinfo(&self, arguments: &str) -> Ran {
        let path = format!("{}:/usr/bin:/bin", self.0.path().display());
        let mut cinfo = command(&format!("{arguments} --backend scontrol"));
        Ran::of(cinfo.current_dir(&self.0).env("PATH", path).env("SLURM_CONF", "config"))
    }
}

#[test]
fn the_ping_after_the_settings_is_not_awaited() {
    // Like scontrol, grep holds back what it prints to a pipe.
    for ping in ["{ cat config; sleep 600; } | grep ''", "cat config; exit 1"] {
        let site = Site::new(&format!("case $* in *config) {ping};; *) {SCONTROL};; esac"));
        let ran = site.cinfo("jobs --json --timeout 60");
        assert_eq!(column(&ran.json()["jobs"], "id"), json!(["1"]), "{ping}");
    }
}

#[test]
fn settings_that_stop_half_way_are_not_taken() {
    let site =
        Site::new(&format!("case $* in *config) head -3 config; exit 1;; *) {SCONTROL};; esac"));
    site.cinfo("jobs").fails(1, &["`scontrol show config` failed"]);
}

#[test]
fn squeue_tells_the_real_jobs_if_a_wrapper_drops_the_format_of_times() {
    let site = Site::new(SCONTROL);
    let imitating = job("1", &format!("Comment=x\n\n{}", job("99", "")));
    site.save("job", &format!("{imitating}\n{}\n", job("2", "")));
    site.program("squeue", "echo '1|2001'; echo '2|2001'");
    assert_eq!(site.cinfo("jobs --names").text(), "1\n2\n");
}
