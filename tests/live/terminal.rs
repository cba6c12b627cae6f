//! A real terminal on the login host, and `--watch` on it.

use crate::{cluster::Cluster, patience::eventually, reading::BACKENDS};

const TMUX: &str = "tmux -u -L cinfo-test";

pub struct Terminal<'a>(&'a Cluster);

impl<'a> Terminal<'a> {
    /// Runs `command` as user1. When it ends, the screen stays and shows `exit CODE`.
    pub fn run(cluster: &'a Cluster, command: &str) -> Self {
        let script = format!("{command}; echo exit $?; sleep infinity");
        cluster.user(&format!("{TMUX} new-session -d -x 160 -y 50 bash -c '{script}'")).text();
        Self(cluster)
    }

    /// The screen, once it shows all of `words`.
    #[track_caller]
    pub fn shows(&self, words: &[&str]) -> String {
        eventually(|| {
            let screen = self.0.user(&format!("{TMUX} capture-pane -p")).text();
            match words.iter().find(|word| !screen.contains(**word)) {
                Some(missing) => Err(format!("no '{missing}' on the screen:\n{screen}")),
                None => Ok(screen),
            }
        })
    }

    pub fn press(&self, key: &str) {
        self.0.user(&format!("{TMUX} send-keys {key}")).text();
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.0.user(&format!("{TMUX} kill-server"));
    }
}

/// One process, and so one libslurm, answers the differing needs of every view in turn.
#[test]
#[ignore = "needs a cluster"]
fn a_watch_leads_from_view_to_view() {
    let cluster = Cluster::loaded();
    let held = cluster.user("squeue --noheader --name held --format %i").text();
    let held = held.trim();
    for backend in BACKENDS {
        let terminal = Terminal::run(&cluster, &format!("cinfo --watch --backend {backend}"));
        terminal.shows(&["TOTAL"]);
        for (keys, words) in [
            ("4 / desktop Enter", &["/desktop (1 of "][..]),
            ("Enter / g4 Enter", &["desktop nodes /g4 (1 of "]),
            ("Enter", &["Jobs on g4", "second-type"]),
            ("7", &["7 problems  Every", "power supply"]),
            ("5 / JobHeldUser Enter", &["(1 of "]),
            ("Enter", &[&format!("scontrol release {held}")]),
            ("q", &["exit 0"]),
        ] {
            terminal.press(keys);
            terminal.shows(words);
        }
    }
}
