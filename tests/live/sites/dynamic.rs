//! Nodes that come and go.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{assert_has, column, row},
};

const LAYOUT: &str =
    "CPUs=4 Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=2048 Feature=extra";

#[test]
#[ignore = "needs a cluster"]
fn slow_dynamic_and_cloud_nodes_come_and_go() {
    let cluster = Cluster::new(&["--bare"]);
    // 22.05 hides powered-down cloud nodes unless they are "private".
    let show_cloud = if Cluster::runs_at_least("23.02") { "" } else { "PrivateData=cloud" };
    cluster.configure(&format!(
        "MaxNodeCount=64\nTreeWidth=65533\n{show_cloud}\nNodeSet=extra Feature=extra\n\
         PartitionName=extra Nodes=extra"
    ));
    cluster.admin(&format!(
        "scontrol create nodename='d[1-3]' {LAYOUT} state=cloud
         scontrol delete nodename=d2"
    ));
    cluster.admin_on("nodes", &format!("slurmd -Z -N d4 --conf '{LAYOUT}'"));
    cluster.wait_until("sinfo -h -n d4 -o %T | grep -x idle");

    // d2 has left a nameless slot among them.
    let nodes = &cluster.view("-p extra")["nodes"];
    assert_eq!(column(nodes, "name"), ["d1", "d3", "d4"]);
    let asleep = json!({"state": "idle", "usable": true, "reachable": false, "cpus_free": 4});
    assert_has(row(nodes, "name", "d3"), asleep);
    assert_has(row(nodes, "name", "d4"), json!({"state": "idle", "reachable": true}));

    // The cloud node never boots, so it stays on its way up.
    cluster.user("sbatch -p cloud -c 2 -o /dev/null --wrap 'sleep 600'").text();
    cluster.wait_until("scontrol show node cloud1 | grep POWERING_UP");
    let booting = json!({"state": "running", "usable": true, "reachable": false, "cpus_free": 6});
    assert_has(&cluster.view("node cloud1")["nodes"][0], booting);
}
