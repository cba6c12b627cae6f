//! Nodes that leave service while they run jobs.

use serde_json::json;

use crate::{
    cluster::Cluster,
    patience::eventually,
    reading::{assert_has, row, rows},
};

/// libslurm shows any node with some CPUs allocated as MIXED, even over DOWN.
#[test]
#[ignore = "needs a cluster"]
fn slow_a_node_that_fails_under_a_job_offers_no_gpu() {
    let cluster = Cluster::new(&["--bare"]);
    cluster.configure("RebootProgram=/bin/true");
    cluster.wait_until("! sinfo -h -o %T | grep -v idle");
    cluster.user("salloc --no-shell --no-kill -p gpu -N 5 --gres gpu:1").text();
    // A slurmd that is running answers the next ping, and its node is back in service.
    cluster.admin_on("nodes", "daemon stop slurmd-g1; daemon stop slurmd-g5");
    cluster.admin(
        "scontrol update nodename=g1 state=down reason=dead
         scontrol update nodename=g2 state=fail reason=dying
         scontrol reboot asap g3
         scontrol update nodename=g4 state=drain reason=later",
    );
    // The answer to an earlier ping may still be on its way.
    let (nodes, gpus) = eventually(|| {
        cluster.admin("scontrol update nodename=g5 state=noresp");
        let views = (cluster.view("-p gpu"), cluster.view("gpus"));
        let record = cluster.admin("scontrol show node g5");
        record.contains("NOT_RESPONDING").then_some(views).ok_or(record)
    });

    for (name, state) in
        [("g1", "down"), ("g2", "offline"), ("g3", "offline"), ("g4", "offline"), ("g5", "down")]
    {
        let expected = json!({"state": state, "usable": false, "gpus_free": 0});
        assert_has(row(&nodes["nodes"], "name", name), expected);
    }
    for supply in rows(&gpus["gpus"]) {
        assert_has(supply, json!({"free": 0}));
    }
}
