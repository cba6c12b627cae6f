//! A real terminal on the login host.

use crate::{cluster::Cluster, patience::eventually};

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
