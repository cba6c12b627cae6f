//! `PrivateData`: what the controller keeps back is unknown, never zero.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, assert_has, column, row},
};

#[track_caller]
fn assert_warns(cluster: &Cluster, arguments: &str, words: &str) {
    for backend in BACKENDS {
        let ran = cluster.user(&format!("cinfo {arguments} --backend {backend}"));
        assert!(ran.code == Some(0) && ran.stderr.contains(words), "no '{words}' in {ran:#?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn each_kind_of_record_may_be_private() {
    let cluster = Cluster::new(&["--bare"]);
    jobs_and_reservations_are_unknown(&cluster);
    partitions_and_nodes_are_named_as_the_cause(&cluster);
}

fn jobs_and_reservations_are_unknown(cluster: &Cluster) {
    cluster.configure("PrivateData=jobs,reservations");
    cluster.wait_until("! sinfo -h -o %T | grep -v idle");
    cluster.admin(
        "runuser -u user2 -- salloc --no-shell -p gpu -w g3 --gres gpu:1
         runuser -u user2 -- salloc --no-shell -w c3
         runuser -u user1 -- sbatch -o /dev/null --wrap true -p gpu -w g3 --gres gpu:4
         scontrol update nodename=c3 state=drain reason=later",
    );

    let gpus = cluster.view("gpus");
    assert_has(row(&gpus["gpus"], "type", "gpu"), json!({"free": 3, "in_use": 1, "queued": null}));
    assert_eq!(gpus["queued_untyped"], Value::Null);
    let unknown = json!({"jobs_running": null, "jobs_queued": null});
    assert_has(&cluster.view("partitions")["partitions"][0], unknown.clone());
    assert_has(&cluster.view("partition-stats")["partition-stats"][0], unknown);
    assert_eq!(column(&cluster.view("jobs")["jobs"], "user"), ["user1"]);
    let problems = cluster.view("problems");
    assert_has(row(&problems["problems"], "nodes", "c3"), json!({"empty_by": null}));
    assert_eq!(problems["maintenance"], Value::Null);

    for view in ["gpus", "partitions", "partition-stats", "jobs", "jobs -u user2", "node c3"] {
        assert_warns(cluster, view, "jobs are private");
    }
    // The controller's setting counts, even if this host's slurm.conf lacks it.
    let unaware = "cp -r /etc/slurm /tmp/unaware; : >/tmp/unaware/extra.conf
                   SLURM_CONF=/tmp/unaware/slurm.conf cinfo gpus --json";
    assert_eq!(cluster.user(unaware).json()["queued_untyped"], Value::Null);
    assert_warns(cluster, "problems", "reservations are private");
    for backend in BACKENDS {
        assert_eq!(cluster.user(&format!("cinfo jobs --me --backend {backend}")).stderr, "");
        let as_root =
            cluster.run("login", "root", &format!("cinfo gpus --json --backend {backend}"));
        assert_eq!(as_root.json()["queued_untyped"], 4);
    }
}

fn partitions_and_nodes_are_named_as_the_cause(cluster: &Cluster) {
    let refusal = ["permission denied", "PrivateData"];

    cluster.configure("PrivateData=partitions");
    let ran = cluster.user("cinfo --json");
    assert!(ran.stderr.contains("warning: partitions are private"), "{ran:#?}");
    assert_has(row(&ran.json()["nodes"], "name", "g1"), json!({"partitions": [], "gpus_total": 4}));
    // scontrol cannot show nodes without their partitions.
    cluster.user("cinfo --backend scontrol").fails(1, &refusal);
    for view in ["-p gpu", "-strudel", "partitions", "partition-stats", "fit"] {
        cluster.user(&format!("cinfo {view}")).fails(1, &["private"]);
    }

    cluster.configure("PrivateData=nodes");
    for backend in BACKENDS {
        cluster.user(&format!("cinfo --backend {backend}")).fails(1, &refusal);
    }
    // scontrol may load the nodes to show a job in detail; libslurm has no need of them.
    let jobs = &cluster.user("cinfo jobs --json").json()["jobs"];
    assert_eq!(column(jobs, "user"), ["user2", "user2", "user1"]);
}
