//! What `--watch` asks of the controller, for which a script stands in.

use super::{SIZES, Terminal, nodes};
use crate::harness::{job, partition};

/// It notes each question, and answers none while the file `frozen` is there.
const SCONTROL: &str = r#"#!/bin/sh
for kind; do :; done
echo $kind >>asked
while [ -e frozen ]; do sleep 0.1; done
if [ -e lost ]; then echo "slurm_load_$kind error: Unable to contact slurm controller (connect failure)" >&2; exit 1; fi
cat $kind
"#;

fn watching((width, height): (usize, usize), interval: u32) -> Terminal {
    let terminal = Terminal::new(width, height);
    terminal.save("scontrol", SCONTROL);
    terminal.save("node", &nodes(""));
    terminal.save("partition", &partition("main", ""));
    terminal.save("job", &job("4711", ""));
    terminal.save("config", "Configuration data as of 2026-03-10T09:00:00\nPrivateData = none\n");
    terminal.run("chmod +x scontrol; touch slurm.conf");
    terminal.enter(&format!(
        "PATH=$PWD:$PATH SLURM_CONF=slurm.conf ./cinfo --backend scontrol --timeout 600 \
         --watch={interval}; echo exit $?"
    ));
    terminal.wait_for("? helps");
    terminal
}

/// The reads of jobs and of nodes, in alphabetical order. Smaller records come along with those.
fn asked(terminal: &Terminal) -> String {
    let asked = terminal.load("asked");
    let mut kinds = Vec::from_iter(asked.lines().filter(|kind| ["job", "node"].contains(kind)));
    kinds.sort_unstable();
    kinds.join(" ")
}

#[test]
#[ignore = "needs tmux"]
fn it_reads_only_the_visible_view_one_read_at_a_time_and_keys_never_wait() {
    for size in SIZES {
        let terminal = watching(size, 1000);
        // The same records serve both.
        terminal.press("2", "\n2 nodes  ");
        assert_eq!(asked(&terminal), "node");

        terminal.run("touch frozen");
        terminal.tmux("send-keys r");
        terminal.wait_until("second read", |_| asked(&terminal) == "node node");
        terminal.select("r r j", "n2");
        terminal.press("4", "4 partitions  Reading");
        terminal.press("5", "5 jobs  Reading");
        assert_eq!(asked(&terminal), "node node");

        terminal.run("rm frozen");
        terminal.wait_for("4711");
        assert_eq!(asked(&terminal), "job node node");

        terminal.run("touch frozen");
        terminal.tmux("send-keys r");
        terminal.wait_until("last read", |_| asked(&terminal).contains("job job"));
        terminal.press("q", "exit 0");
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_lost_controller_leaves_the_last_view_until_it_is_back() {
    for size in SIZES {
        let terminal = watching(size, 2);
        terminal.run("touch lost");
        terminal.wait_for("STALE, read ");
        assert!(terminal.select("j", "n2").contains("STALE"));
        let screen = terminal.press("5", "Unable to contact");
        assert!(!screen.contains("n2 "), "{screen}");
        terminal.wait_for("Not read");

        terminal.run("rm lost");
        terminal.wait_for("4711");
        assert!(terminal.select("0", "n2").contains("Every 2 s"));
    }
}
