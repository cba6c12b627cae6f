//! libslurm or scontrol is missing, incomplete, or one of several.

use std::{fs, process::Command};

use crate::{cluster::Cluster, common::Ran, reading::number};

const LIB_DIR: &str = "/usr/lib/*-linux-gnu";

/// The N of the cluster's `libslurm.so.N`.
fn api_version(cluster: &Cluster) -> u64 {
    let file = cluster.user(&format!("realpath {LIB_DIR}/libslurm.so")).text();
    number(file.rsplit('.').nth(2).expect("libslurm.so.N.0.0"))
}

/// Puts a library at `path` on the login host that has nothing but its API version.
fn install_stub(cluster: &Cluster, path: &str, api_version: u64) {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (folder.path().join("stub.rs"), folder.path().join("stub.so"));
    let code = format!(
        "#![no_std]
         #[unsafe(no_mangle)]
         extern \"C\" fn slurm_api_version() -> core::ffi::c_long {{ {api_version} << 16 }}
         #[panic_handler]
         fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}"
    );
    fs::write(&source, code).unwrap();
    let options = ["--crate-type=cdylib", "--edition=2024", "-Cpanic=abort", "-o"];
    Ran::of(Command::new("rustc").arg(&source).args(options).arg(&library)).text();
    let target = format!("{}:{path}", cluster.container("login"));
    Ran::of(Command::new("docker").arg("cp").arg(&library).arg(target)).text();
}

/// One build falls back to scontrol; the other says why it cannot read the cluster.
#[track_caller]
fn assert_does_without_libslurm(cluster: &Cluster, environment: &str, words: &[&str]) {
    assert_eq!(cluster.user(&format!("{environment} cinfo --json")).json()["source"], "scontrol");
    for cinfo in ["cinfo --backend libslurm", "cinfo-libslurm"] {
        cluster.user(&format!("{environment} {cinfo}")).fails(1, &[words, &["--demo"]].concat());
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_library_is_gone_moved_or_misnamed() {
    let cluster = Cluster::loaded();
    let soname = format!("libslurm.so.{}", api_version(&cluster));
    cluster.admin(&format!("mkdir -p /tmp/old /tmp/moved; cd {LIB_DIR}; cp {soname} /tmp/moved"));
    cluster.admin(&format!("cd {LIB_DIR}; mv {soname} gone"));
    let cause = format!("{soname}: cannot open");
    assert_does_without_libslurm(&cluster, "", &[&cause, "CINFO_LIBSLURM"]);

    for setting in ["LD_LIBRARY_PATH=/tmp/moved", &format!("CINFO_LIBSLURM=/tmp/moved/{soname}")] {
        assert_eq!(cluster.user(&format!("{setting} cinfo --json")).json()["source"], "libslurm");
    }
    install_stub(&cluster, &format!("/tmp/old/{soname}"), 37);
    assert_does_without_libslurm(&cluster, "LD_LIBRARY_PATH=/tmp/old", &["another Slurm release"]);
    cluster.admin(&format!("cd {LIB_DIR}; mv gone {soname}"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_release_without_a_layout_is_never_read() {
    let cluster = Cluster::loaded();
    install_stub(&cluster, "/tmp/future.so", 99);
    let ran = cluster.user("CINFO_LIBSLURM=/tmp/future.so cinfo");
    ran.fails(1, &["CINFO_LIBSLURM", "API 99", "layout", "unset it"]);
    cluster.user("CINFO_LIBSLURM=/tmp/none.so cinfo").fails(1, &["/tmp/none.so: cannot open"]);
}

#[test]
#[ignore = "needs a cluster"]
fn among_several_releases_that_of_scontrol_is_taken() {
    let cluster = Cluster::loaded();
    let own = api_version(&cluster);
    // These are no libraries, so opening one would fail.
    let others = format!("cd {LIB_DIR}; for n in $(seq 38 45 | grep -vx {own}); do");
    cluster.admin(&format!("{others} echo >libslurm.so.$n; done"));
    let linked = "cd $(mktemp -d); ln -s /usr/bin/scontrol .; PATH=$PWD:$PATH";
    for environment in ["", linked] {
        let ran = cluster.user(&format!("{environment} cinfo --json"));
        assert_eq!(ran.json()["source"], "libslurm");
    }
    cluster.admin(&format!("{others} rm libslurm.so.$n; done"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_missing_symbol_fails_only_what_needs_it() {
    let cluster = Cluster::loaded();
    let without = |symbol: &str, view: &str| {
        let renamed = symbol.replace("slurm_", "slurp_");
        cluster.user(&format!(
            "cd $(mktemp -d); LC_ALL=C sed s/{symbol}/{renamed}/ {LIB_DIR}/libslurm.so >lacking.so
             CINFO_LIBSLURM=$PWD/lacking.so cinfo {view} --json"
        ))
    };
    assert_eq!(without("slurm_load_reservations", "jobs").json()["source"], "libslurm");
    without("slurm_load_reservations", "problems").fails(1, &["lacks", "slurm_load_reservations"]);
    // Without this call, a busy node would pass for a free one.
    if !Cluster::runs_at_least("25.05") {
        without("slurm_get_select_nodeinfo", "").fails(1, &["slurm_get_select_nodeinfo"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn libslurm_is_not_started_under_tls() {
    let cluster = Cluster::loaded();
    let conf = "echo TLSType=tls/s2n >/tmp/tls.conf; SLURM_CONF=/tmp/tls.conf";
    for option in ["", "--full-config"] {
        let ran = cluster.user(&format!("{conf} cinfo-libslurm {option}"));
        ran.fails(1, &["TLSType=tls/s2n", "does not export", "--features scontrol"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_limit_on_processes_gives_the_answer_or_the_cause() {
    let cluster = Cluster::loaded();
    // The limit counts a user's threads in every container, so this one is nobody else.
    let uid = 100_000 + std::process::id();
    let limited = |limit: u32| {
        let as_user = format!("setpriv --reuid {uid} --regid {uid} --clear-groups");
        let view = "cinfo problems --json --backend libslurm";
        cluster.run("login", "root", &format!("{as_user} prlimit --nproc={limit} {view}"))
    };
    limited(1).fails(1, &["cannot start a thread", "ulimit -u"]);
    // This view has four loads, so with the main thread it would like five.
    let rows = |limit| limited(limit).json()["problems"].as_array().map(Vec::len);
    assert!(rows(100) > Some(0));
    assert_eq!(rows(4), rows(100));
}

#[test]
#[ignore = "needs a cluster"]
fn scontrol_is_missing() {
    let cluster = Cluster::loaded();
    let without_path = |command| cluster.user(&format!("cinfo=$(type -p cinfo); PATH= {command}"));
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
