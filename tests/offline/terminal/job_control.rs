//! `--watch` when it is suspended, stalled, or short of threads.

use std::{fs, os::unix::fs::PermissionsExt};

use rustix::{
    fs::{Mode, OFlags},
    termios::{Action, tcflow},
};

use super::{SIZES, Terminal};

/// Watches the demo, with the process id in the file `pid`.
fn watching((width, height): (usize, usize)) -> Terminal {
    let terminal = Terminal::new(width, height);
    terminal.save("run", "echo $$ >pid; exec ./cinfo --demo --watch");
    terminal.enter("before=$(stty -g); sh run");
    terminal.wait_for("? helps");
    terminal
}

/// Waits for one of these letters of ps(1), where a process that is gone counts as a zombie.
#[track_caller]
fn wait_for_state(terminal: &Terminal, state: char) {
    let path = format!("/proc/{}/stat", terminal.load("pid").trim());
    terminal.wait_until(&format!("state {state}"), |_| {
        let stat = fs::read_to_string(&path).unwrap_or(") Z".to_owned());
        stat.contains(&format!(") {state}"))
    });
}

#[track_caller]
fn assert_restored(terminal: &Terminal) {
    terminal.enter("clear; [ $before = $(stty -g) ] && echo same$?");
    terminal.wait_for("same0");
    let modes = terminal.tmux("display-message -p '#{alternate_on} #{cursor_flag} #{wrap_flag}'");
    assert_eq!(modes, "0 1 1\n");
}

#[test]
#[ignore = "needs tmux"]
fn control_z_gives_the_terminal_to_the_shell_until_fg() {
    for size in SIZES {
        let terminal = watching(size);
        terminal.select("j", "c02");
        terminal.press("C-z", "Stopped");
        assert_restored(&terminal);
        terminal.enter("bg");
        wait_for_state(&terminal, 'S');
        assert_restored(&terminal);

        terminal.enter("fg");
        terminal.wait_for("? helps");
        terminal.select("j", "c03");
        terminal.press("C-z", "ready:");
        wait_for_state(&terminal, 'T');
        terminal.run("kill $(cat pid); kill -CONT $(cat pid)");
        wait_for_state(&terminal, 'Z');
        assert_restored(&terminal);
    }
}

#[test]
#[ignore = "needs tmux"]
fn sigtstp_from_elsewhere_gives_the_terminal_back_too() {
    let terminal = watching(SIZES[0]);
    for _ in 0..2 {
        terminal.run("kill -TSTP $(cat pid)");
        wait_for_state(&terminal, 'T');
        assert_restored(&terminal);
        terminal.enter("fg");
        terminal.wait_for("? helps");
    }
}

#[test]
#[ignore = "needs tmux"]
fn sigterm_ends_it_on_a_stalled_terminal() {
    let terminal = watching(SIZES[0]);
    let path = terminal.tmux("display-message -p '#{pane_tty}'");
    let tty = rustix::fs::open(path.trim(), OFlags::RDWR | OFlags::NOCTTY, Mode::empty()).unwrap();
    tcflow(&tty, Action::OOff).unwrap();
    terminal.run("kill $(cat pid)");
    wait_for_state(&terminal, 'Z');
    tcflow(&tty, Action::OOn).unwrap();
    terminal.enter("clear; [ $before = $(stty -g) ] && echo same$?");
    terminal.wait_for("same0");
}

#[test]
#[ignore = "needs tmux"]
fn a_limit_on_processes_is_named() {
    let terminal = Terminal::new(160, 50);
    // The limit does not bind root, and another user may not reach the build folder.
    let is_root = rustix::process::geteuid().is_root();
    let user = if is_root { "setpriv --reuid 65534 --regid 65534 --clear-groups" } else { "" };
    terminal.run("cp -L cinfo copy");
    fs::set_permissions(&terminal.0, fs::Permissions::from_mode(0o755)).unwrap();
    terminal.enter(&format!(
        "before=$(stty -g); {user} prlimit --nproc=1 ./copy --demo --watch; echo exit $?"
    ));
    let screen = terminal.wait_for("exit 1");
    assert!(screen.contains("cannot start a thread") && screen.contains("ulimit -u"), "{screen}");
    assert_restored(&terminal);
}
