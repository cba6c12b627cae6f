//! The controller, or the way to it, fails.

use std::thread;

use crate::{
    cluster::Cluster,
    common::Ran,
    reading::{BACKENDS, column},
    terminal::Terminal,
};

/// Fails if a process outlives cinfo. It waits far less than scontrol would before giving up.
const NONE_LEFT: &str = "for _ in {1..40}; do pgrep -u user1 -x 'cinfo|scontrol' >&2 || exit 0; sleep 0.1; done; exit 1";

/// Runs `cinfo ARGUMENTS` on both back ends at once, as each may take seconds to fail.
fn on_both(cluster: &Cluster, arguments: &str) -> [Ran; 2] {
    let run = |backend| cluster.user(&format!("cinfo {arguments} --backend {backend}"));
    thread::scope(|scope| {
        BACKENDS.map(|backend| scope.spawn(move || run(backend))).map(|run| run.join().unwrap())
    })
}

#[track_caller]
fn assert_times_out(cluster: &Cluster) {
    for ran in on_both(cluster, "problems --timeout 1") {
        ran.fails(1, &["timed out after 1 s", "scontrol ping", "--timeout"]);
    }
    cluster.user(NONE_LEFT).text();
}

/// Runs `test` while the controller accepts connections but answers none.
fn while_frozen(cluster: &Cluster, test: impl FnOnce()) {
    // Otherwise it would take over.
    cluster.admin_on("backup", "daemon stop slurmctld");
    cluster.admin_on("ctl", "daemon freeze slurmctld");
    test();
    cluster.admin_on("ctl", "daemon thaw slurmctld; daemon wait slurmctld");
    cluster.admin_on("backup", "daemon start slurmctld");
}

#[test]
#[ignore = "needs a cluster"]
fn a_frozen_backup_holds_up_no_view() {
    let cluster = Cluster::loaded();
    cluster.admin_on("backup", "daemon freeze slurmctld");
    // scontrol's ping of the backup would take `MessageTimeout`, which is longer.
    let views =
        BACKENDS.map(|name| cluster.user(&format!("cinfo jobs --timeout 8 --backend {name}")));
    cluster.admin_on("backup", "daemon thaw slurmctld");
    views.into_iter().for_each(|ran| _ = ran.text());
}

#[test]
#[ignore = "needs a cluster"]
fn frozen_it_times_out_and_leaves_no_child() {
    let cluster = Cluster::loaded();
    while_frozen(&cluster, || {
        assert_times_out(&cluster);
        // A configless client forks to fetch its files.
        for backend in BACKENDS {
            let cinfo = format!("SLURM_CONF_SERVER=ctl cinfo --timeout 1 --backend {backend}");
            let ran = cluster.guest(&format!("{cinfo} 2>/tmp/said || cat /tmp/said; {NONE_LEFT}"));
            assert!(ran.text().starts_with("cinfo: timed out"));
        }
    });
}

#[test]
#[ignore = "needs a cluster"]
fn frozen_a_signal_ends_scontrol_too() {
    let cluster = Cluster::loaded();
    while_frozen(&cluster, || {
        let script = "cinfo --backend scontrol &
            until pgrep -P $! -x scontrol >/dev/null; do kill -0 $!; sleep 0.05; done
            kill $!; wait $!";
        assert_eq!(cluster.user(script).code, Some(128 + 15));
        cluster.user(NONE_LEFT).text();
    });
}

#[test]
#[ignore = "needs a cluster"]
fn frozen_a_terminal_is_told_what_cinfo_waits_for() {
    let cluster = Cluster::loaded();
    for (backend, what) in BACKENDS.into_iter().zip(["the Slurm controller", "`scontrol show"]) {
        let mut terminal = None;
        while_frozen(&cluster, || {
            let command = format!("cinfo --backend {backend}");
            let terminal = terminal.insert(Terminal::run(&cluster, &command));
            terminal.shows(&[&format!("cinfo: waiting up to 30 s for {what}")]);
        });
        let screen = terminal.unwrap().shows(&["TOTAL", "exit 0"]);
        assert!(screen.starts_with("NODE ") && !screen.contains("waiting up to"), "{screen}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn frozen_a_watch_keeps_its_last_view_and_recovers() {
    let cluster = Cluster::loaded();
    for backend in BACKENDS {
        let command = format!("cinfo --watch=2 --timeout 3 --backend {backend}");
        let terminal = Terminal::run(&cluster, &command);
        terminal.shows(&["power supply", "TOTAL", "Every 2 s"]);
        while_frozen(&cluster, || {
            terminal.shows(&["power supply", "TOTAL", "STALE", "timed out"]);
        });
        terminal.shows(&["power supply", "TOTAL", "Every 2 s"]);
        terminal.press("q");
        assert_eq!(terminal.shows(&["exit"]).trim(), "exit 0");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn cut_off_it_times_out() {
    let cluster = Cluster::loaded();
    cluster.admin_on("ctl", "cable cut");
    assert_times_out(&cluster);
    cluster.admin_on("ctl", "cable mend");
}

#[test]
#[ignore = "needs a cluster"]
fn munge_being_down_is_named() {
    let cluster = Cluster::loaded();
    cluster.admin("daemon stop munged");
    for view in ["", "jobs"] {
        for ran in on_both(&cluster, view) {
            ran.fails(1, &["authentication error", "Check that munged or sackd is running"]);
        }
    }
    cluster.admin("daemon start munged");
}

#[test]
#[ignore = "needs a cluster"]
fn slow_frozen_slurms_own_timeout_is_reported() {
    let cluster = Cluster::loaded();
    while_frozen(&cluster, || {
        for ran in on_both(&cluster, "--timeout 120") {
            ran.fails(1, &["Socket timed out", "scontrol ping"]);
        }
    });
}

#[test]
#[ignore = "needs a cluster"]
fn slow_refused_it_says_so() {
    let cluster = Cluster::new(&["--bare"]);
    cluster.admin_on("backup", "daemon stop slurmctld");
    cluster.admin_on("ctl", "daemon stop slurmctld");
    assert_times_out(&cluster);
    for ran in on_both(&cluster, "--timeout 120") {
        ran.fails(1, &["Unable to contact slurm controller", "scontrol ping"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn slow_the_backup_answers_after_a_failover() {
    let cluster = Cluster::to_change();
    let before = cluster.view("jobs");
    cluster.admin_on("ctl", "daemon stop slurmctld");
    cluster.admin("daemon wait slurmctld");
    assert_eq!(column(&cluster.view("jobs")["jobs"], "id"), column(&before["jobs"], "id"));
    cluster.wait_until("cinfo -strudel | jq -e '.t4 == {available: 1, in_use: 1}'");
    cluster.view("gpus");
}
