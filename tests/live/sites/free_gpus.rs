//! A GPU that cinfo calls free is one that Slurm hands out, and there are no others.

use std::collections::BTreeMap;

use crate::{cluster::Cluster, reading::rows};

const SALLOC: &str = "salloc --immediate --no-shell --time 10";

/// Each node's free GPUs, by cinfo.
fn promised(cluster: &Cluster) -> BTreeMap<String, u64> {
    let view = cluster.view("-p gpu");
    let free = |node: &serde_json::Value| {
        Some((node["name"].as_str()?.to_owned(), node["gpus_free"].as_u64()?))
    };
    rows(&view["nodes"]).iter().map(|node| free(node).expect("the use is known")).collect()
}

/// Takes the node's GPUs one by one until Slurm refuses, and counts them.
fn handed_out(cluster: &Cluster, node: &str) -> u64 {
    let take = format!("{SALLOC} -p gpu -w {node} --mem 1 --gres gpu:1");
    cluster.count(&format!("count=0; while {take}; do ((++count)); done; echo $count"))
}

#[test]
#[ignore = "needs a cluster"]
fn slow_under_the_standard_workload() {
    let cluster = Cluster::to_change();
    // An immediate request is refused while any job waits ahead of it.
    cluster.admin("scancel --state pending");
    let promised = promised(&cluster);
    assert_eq!(Vec::from_iter(promised.values().copied()), [2, 0, 3, 3, 1]);
    for (node, free) in promised {
        assert_eq!(handed_out(&cluster, &node), free, "{node}");
    }
    assert!(rows(&cluster.view("gpus")["gpus"]).iter().all(|supply| supply["free"] == 0));
}

/// Gives typed, untyped and mixed GPUs shards without a type, and g2 MPS.
fn share_every_gpu(cluster: &Cluster) {
    let each_slurmd =
        |verb| format!("printf 'slurmd-g%s\\n' 1 2 3 4 5 | xargs -P0 -n1 daemon {verb}");
    cluster.admin_on("backup", "daemon stop slurmctld");
    cluster.admin_on("nodes", &each_slurmd("stop"));
    cluster.admin_on(
        "ctl",
        r"daemon stop slurmctld
          rm -r /var/spool/slurmctld/*
          cd /etc/slurm
          sed -i '/^GresTypes/s/$/,mps/' slurm.conf
          sed -i -e '/^NodeName=g[34] /s/$/,shard:16/' -e '/^NodeName=g\[1-2/c\
NodeName=g1 NodeAddr=nodes Port=17021 Gres=gpu:a100:4,shard:16\
NodeName=g2 NodeAddr=nodes Port=17022 Gres=gpu:a100:4,mps:400' nodes.conf
          echo 'NodeName=g[1,3-4] Name=shard Count=16' >>gres.conf
          echo 'NodeName=g2 Name=mps Count=400' >>gres.conf
          daemon start slurmctld",
    );
    cluster.admin_on("nodes", &each_slurmd("start"));
}

#[test]
#[ignore = "needs a cluster"]
fn beside_shards_and_mps() {
    let cluster = Cluster::new(&["--bare"]);
    share_every_gpu(&cluster);
    for requests in ["SHARE:1", "SHARE:3 SHARE:2", "gpu:1 SHARE:4"] {
        cluster.wait_until("[[ $(sinfo -h -p gpu -o %T) == idle ]]");
        let take = |node, share| {
            let requests = requests.replace("SHARE", share);
            format!("for gres in {requests}; do {SALLOC} -p gpu -w {node} --gres $gres; done")
        };
        let nodes = ["g1", "g2", "g3", "g4", "g5"];
        let takes = nodes.map(|node| take(node, if node == "g2" { "mps" } else { "shard" }));
        cluster.user(&takes.join("\n")).text();

        for (node, free) in promised(&cluster) {
            let given = handed_out(&cluster, &node);
            if node == "g3" && !Cluster::runs_at_least("23.02") {
                // 22.05 also hands out untyped GPUs that carry shards, to be used twice over.
                assert!(free <= given, "{free} promised and {given} given after {requests}");
            } else {
                assert_eq!(free, given, "{node} after {requests}");
            }
        }
        cluster.user("scancel --me").text();
    }
}

#[test]
#[ignore = "needs a cluster"]
fn on_nodes_that_are_closed_to_us() {
    let cluster = Cluster::new(&["--bare"]);
    let as_other = format!("runuser -u user2 -- {SALLOC} -p gpu");
    cluster.admin(&format!(
        "{as_other} -w g1 --exclusive=user
         {as_other} -w g2 --mem 128G
         scontrol update nodename=g3 state=drain reason=fans
         scontrol create reservation=theirs nodes=g4 users=user2 starttime=now duration=60"
    ));
    cluster.wait_until("scontrol show node g4 | grep RESERVED");
    cluster.user(&format!("{SALLOC} -p gpu -w g5 --exclusive=user")).text();
    let promised = promised(&cluster);
    assert_eq!(Vec::from_iter(promised.values().copied()), [0, 0, 0, 0, 2]);

    cluster.admin("scontrol update partition=gpu state=down");
    let free_in = |partition| cluster.view(&format!("-strudel -p {partition}"))["l40s"].take();
    assert_eq!(free_in("gpu")["available"], 0);
    assert_eq!(free_in("desktop")["available"], 2);
    cluster.admin("scontrol update partition=gpu state=up");

    for (node, free) in promised {
        assert_eq!(handed_out(&cluster, &node), free, "{node}");
    }
}
