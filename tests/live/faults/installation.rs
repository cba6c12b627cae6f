//! libslurm or scontrol is missing, or is not what cinfo was built for.

use std::{fs, process::Command};

use crate::{cluster::Cluster, common::Ran};

/// A library that claims to be of Slurm 21.08.
const OLD_LIBRARY: &str = r#"
#![no_std]
#[unsafe(no_mangle)]
extern "C" fn slurm_api_version() -> core::ffi::c_long { 37 << 16 }
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
"#;

fn soname(cluster: &Cluster) -> String {
    cluster.user(r"cinfo --version | grep -oE 'libslurm\.so\.[0-9]+'").text().trim().to_owned()
}

/// One build falls back to scontrol; the other says how to rebuild.
#[track_caller]
fn assert_does_without_libslurm(cluster: &Cluster, environment: &str, cause: &str) {
    assert_eq!(cluster.user(&format!("{environment} cinfo --json")).json()["source"], "scontrol");
    let built_for = format!("built for Slurm {}", cluster.release);
    for cinfo in ["cinfo --backend libslurm", "cinfo-libslurm"] {
        let ran = cluster.user(&format!("{environment} {cinfo}"));
        ran.fails(1, &[cause, &built_for, "cargo clean", "--demo"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_library_is_gone() {
    let cluster = Cluster::loaded();
    let soname = soname(&cluster);
    cluster.admin(&format!("cd /usr/lib/*-linux-gnu; mv {soname} gone"));
    assert_does_without_libslurm(&cluster, "", &format!("{soname}: cannot open"));
    cluster.admin(&format!("cd /usr/lib/*-linux-gnu; mv gone {soname}"));
}

#[test]
#[ignore = "needs a cluster"]
fn the_library_is_of_another_release() {
    let cluster = Cluster::loaded();
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("old.rs"), folder.path().join("old.so"));
    fs::write(&source, OLD_LIBRARY).unwrap();
    let options = ["--crate-type=cdylib", "--edition=2024", "-Cpanic=abort", "-o"];
    Ran::of(Command::new("rustc").arg(&source).args(options).arg(&library)).text();
    cluster.admin("mkdir -p /tmp/old");
    let target = format!("{}:/tmp/old/{}", cluster.container("login"), soname(&cluster));
    Ran::of(Command::new("docker").arg("cp").arg(&library).arg(target)).text();
    assert_does_without_libslurm(&cluster, "LD_LIBRARY_PATH=/tmp/old", "another Slurm release");
}

#[test]
#[ignore = "needs a cluster"]
fn scontrol_is_missing() {
    let cluster = Cluster::loaded();
    let without_path = |command| cluster.user(&format!("cinfo=$(type -p cinfo); PATH= {command}"));
    without_path("/opt/cinfo/laptop/cinfo").fails(1, &["scontrol: no such program", "--demo"]);
    without_path("$cinfo --backend scontrol").fails(1, &["scontrol: no such program", "--from"]);
    assert_eq!(without_path("$cinfo --json").json()["source"], "libslurm");
}

#[test]
#[ignore = "needs a cluster"]
fn scontrol_that_stops_half_way_gives_no_table() {
    let cluster = Cluster::loaded();
    for (ending, cause) in [("exit 7", "exit status: 7"), ("kill -9 $$", "SIGKILL")] {
        // The first record is whole, and would pass for a cluster of one node.
        let ran = cluster.user(&format!(
            "cd $(mktemp -d)
             printf '%s\\n' '#!/bin/sh' '/usr/bin/scontrol \"$@\" | sed /^$/q' '{ending}' >scontrol
             chmod +x scontrol
             PATH=$PWD:$PATH cinfo --backend scontrol"
        ));
        ran.fails(1, &["`scontrol show", cause]);
    }
}
