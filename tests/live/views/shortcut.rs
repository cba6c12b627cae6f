//! libslurm is given slurm.conf without its nodes, and that changes no result.

use crate::{cluster::Cluster, reading::VIEWS};

const TAKEN: &str = "without its nodes and partitions";
const NOT_TAKEN: &str = "left to libslurm, whole";

#[track_caller]
fn assert_says(cluster: &Cluster, command: &str, words: &str) {
    let ran = cluster.user(&format!("{command} --verbose"));
    assert!(ran.code == Some(0) && ran.stderr.contains(words), "no '{words}' in {ran:#?}");
}

/// Asserts that the shortcut is taken unless it is turned off, and that no view shows which.
#[track_caller]
pub fn assert_invisible(cluster: &Cluster) {
    assert_says(cluster, "cinfo", &format!("/etc/slurm/slurm.conf {TAKEN}"));
    assert_says(cluster, "cinfo --full-config", NOT_TAKEN);
    assert_says(cluster, "CINFO_FULL_CONFIG=1 cinfo", NOT_TAKEN);
    for view in VIEWS {
        let options = ["", "--full-config", "--backend scontrol"];
        cluster.agreed(&options.map(|option| format!("cinfo {view} --json {option}")));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_shortcut_changes_no_view() {
    assert_invisible(&Cluster::loaded());
}

#[test]
#[ignore = "needs a cluster"]
fn other_spellings_of_the_configuration_change_nothing() {
    let cluster = Cluster::loaded();
    for (edit, outcome) in [
        // Any letter case, a continued node line, and a comment.
        (r"sed -i 's/^NodeName=\(\S*\) /nodename=\1 \\\n /; $a # NodeName=x' nodes.conf", TAKEN),
        ("sed -i 's|^Include |INCLUDE /etc/slurm/|' slurm.conf", TAKEN),
        ("mv nodes.conf cinfo.conf; sed -i s/nodes.conf/%c.conf/ slurm.conf", NOT_TAKEN),
    ] {
        let copy = "cd $(mktemp -d); cp /etc/slurm/*.conf .";
        let folder = cluster.user(&format!("{copy}; {edit}; pwd")).text();
        let edited = format!("SLURM_CONF={}/slurm.conf cinfo", folder.trim());
        assert_says(&cluster, &edited, outcome);
        cluster.agreed(&["cinfo", &edited].map(|cinfo| format!("{cinfo} partition-stats --json")));
    }
}
