//! Tables and `--watch` in a real terminal.

mod exploring;
mod job_control;
#[cfg(feature = "scontrol")]
mod reading;

use std::{
    fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anstream::adapter::strip_str;
use tempfile::TempDir;

use crate::{
    common::Ran,
    harness::{CINFO, node},
};

const PATIENCE: Duration = Duration::from_secs(60);

const SIZES: [(usize, usize); 2] = [(80, 24), (160, 50)];

/// A shell in a tmux server of its own, in a new folder.
struct Terminal(TempDir);

impl Terminal {
    fn new(width: usize, height: usize) -> Self {
        let terminal = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(CINFO, terminal.0.path().join("cinfo")).unwrap();
        terminal.tmux(&format!("new-session -d -x {width} -y {height} 'PS1=ready: sh'"));
        terminal.wait_for("ready:");
        terminal
    }

    fn tmux(&self, arguments: &str) -> String {
        let mut tmux = Command::new("tmux");
        tmux.current_dir(&self.0).env_remove("NO_COLOR").args([
            "-u",
            "-f",
            "/dev/null",
            "-S",
            "socket",
        ]);
        Ran::of(tmux.args(shlex::split(arguments).unwrap())).text()
    }

    fn enter(&self, line: &str) {
        self.tmux(&format!("send-keys {} Enter", shlex::try_quote(line).unwrap()));
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.0.path().join("new"), text).unwrap();
        fs::rename(self.0.path().join("new"), self.0.path().join(name)).unwrap();
    }

    fn load(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap_or_default()
    }

    /// Runs `script` in the folder, beside the terminal.
    fn run(&self, script: &str) {
        Ran::of(Command::new("sh").args(["-c", script]).current_dir(&self.0)).text();
    }

    /// The screen, once it shows `text`.
    #[track_caller]
    fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?}"), |screen| screen.contains(text))
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if holds(&self.tmux("capture-pane -p -J")) {
                // That may have been half a frame, so the screen must also be at rest.
                let screen = self.tmux("capture-pane -p -J");
                if holds(&screen) && screen == self.tmux("capture-pane -p -J") {
                    return screen;
                }
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!("no {what} in\n{}", self.tmux("capture-pane -p"));
    }

    /// Presses `keys`, as tmux names them, and waits for `text`.
    #[track_caller]
    fn press(&self, keys: &str, text: &str) -> String {
        self.tmux(&format!("send-keys {keys}"));
        self.wait_for(text)
    }

    /// Presses `keys`, and waits until the row in reverse video starts with the word `name`.
    #[track_caller]
    fn select(&self, keys: &str, name: &str) -> String {
        self.tmux(&format!("send-keys {keys}"));
        self.wait_until(&format!("selection on {name}"), |_| {
            let screen = self.tmux("capture-pane -p -e");
            let selected = screen.lines().find(|line| line.contains("[7m") || line.contains(";7m"));
            let selected = strip_str(selected.unwrap_or_default()).to_string();
            selected.split_whitespace().next() == Some(name)
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = Command::new("tmux")
            .current_dir(&self.0)
            .args(["-S", "socket", "kill-server"])
            .status();
    }
}

fn nodes(changes: &str) -> String {
    (1..=60).map(|number| node(&format!("n{number}"), changes)).collect()
}

#[test]
#[ignore = "needs tmux"]
fn every_view_fits_the_terminal() {
    for width in [80, 160] {
        let terminal = Terminal::new(width, 200);
        terminal.enter("clear; for v in '' gpus partitions partition-stats jobs problems fit; do ./cinfo --demo $v; done; echo end$?");
        let screen = terminal.wait_for("end0");
        let too_long = screen.lines().find(|line| line.trim_end().chars().count() > width);
        assert_eq!(too_long, None, "{screen}");
        assert_eq!(screen.contains('…'), width == 80, "{screen}");
    }
}

#[test]
#[ignore = "needs tmux"]
fn it_scrolls_resizes_survives_a_failed_read_and_restores_the_terminal() {
    let terminal = Terminal::new(120, 20);
    terminal.save("nodes", &nodes(""));
    terminal.enter("before=$(stty -g); ./cinfo --from nodes --watch=2; echo exit $?; [ $before = $(stty -g) ] && echo same$?");
    let screen = terminal.wait_for("1-14 of 60");
    assert!(
        screen.starts_with("NODE") && screen.contains("TOTAL") && !screen.contains("n15 "),
        "{screen}"
    );

    terminal.tmux("send-keys End");
    let screen = terminal.wait_for("47-60 of 60");
    assert!(
        screen.starts_with("NODE") && screen.contains("TOTAL") && screen.contains("n60 "),
        "{screen}"
    );
    terminal.tmux("resize-window -x 80 -y 30");
    assert!(terminal.wait_for("38-60 of 60").contains(" CPU  MEM (GB)"));

    terminal.save("nodes", "");
    assert!(terminal.wait_for("STALE, read ").contains("n60 "));
    terminal.save("nodes", &nodes("State=DOWN"));
    terminal.wait_for("Down");
    terminal.wait_for("Every 2 s");

    terminal.tmux("send-keys q");
    let screen = terminal.wait_for("same0");
    assert!(screen.contains("exit 0") && !screen.contains("TOTAL"), "{screen}");
}

#[test]
#[ignore = "needs tmux"]
fn a_signal_restores_the_terminal() {
    let terminal = Terminal::new(100, 20);
    terminal.save("run", "echo $$ >pid; exec ./cinfo gpus --demo --watch");
    terminal.enter("before=$(stty -g); sh run; [ $before = $(stty -g) ] && echo same$?");
    terminal.wait_for("q quits");
    terminal.run("kill $(cat pid)");
    terminal.wait_for("same0");
    assert_eq!(
        terminal.tmux("display-message -p '#{alternate_on} #{cursor_flag} #{wrap_flag}'"),
        "0 1 1\n"
    );
}

#[test]
#[ignore = "needs tmux"]
fn only_a_page_on_a_terminal_points_on() {
    let terminal = Terminal::new(100, 30);
    terminal.save("nodes", &node("n1", ""));
    terminal.enter("clear; ./cinfo --from nodes --names; ./cinfo --from nodes | cat; echo end$?");
    assert!(!terminal.wait_for("end0").contains("overview"));
    terminal.enter("clear; ./cinfo --from nodes");
    terminal.wait_for("`cinfo overview` fits this on one screen");
}
