//! The centre, whose controller hides the accounts above a user's own association.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, assert_has, row},
};

/// Whether each back end has a doubt or an obstacle about an account, as its kind and certainty.
fn obstacle(cluster: &Cluster, options: &str) -> Value {
    let [first, second] = BACKENDS.map(|backend| {
        let fit =
            format!("cinfo fit {options} --no-confirm --json --backend {backend} || (($? == 3))");
        let obstacles = cluster.user(&fit).json()["fit"][0]["obstacles"].take();
        let is_of_accounts =
            |it: &&Value| it["kind"] == "association_limit" || it["kind"] == "hidden";
        let found = obstacles.as_array().unwrap().iter().find(is_of_accounts);
        found.map_or(Value::Null, |it| json!([it["kind"], it["certain"]]))
    });
    assert_eq!(first, second, "{options}");
    first
}

#[test]
#[ignore = "needs a cluster"]
fn slurmdbd_tells_the_limits_that_the_controller_hides() {
    let cluster = Cluster::new(&["--centre", "--bare"]);
    let limits = cluster.view("limits");
    let expected = json!({"name": "GrpTRES", "resource": "gres/gpu", "limit": 10, "used": null});
    assert_has(row(&limits["limits"], "subject", "science"), expected);

    let gpus = |count| format!("-p gpu --gres=gpu:a100:{count} -t 60");
    assert_eq!(obstacle(&cluster, "-t 600"), Value::Null);
    assert_eq!(obstacle(&cluster, &gpus(2)), Value::Null);

    // Another account of science takes two GPUs of three, and waits for two more.
    let submit =
        |count| format!("sbatch --parsable -o /dev/null {} --wrap 'sleep 600'", gpus(count));
    cluster.admin("sacctmgr -i modify account science set GrpTRES=gres/gpu=3");
    cluster.admin(
        "until scontrol show assoc_mgr accounts=science | grep gres/gpu=3; do sleep 0.1; done",
    );
    cluster.run("login", "daemon", &format!("{0}; {0}", submit(2))).text();
    cluster.wait_until("squeue -h -o %r | grep AssocGrpGRES");
    assert_eq!(obstacle(&cluster, &gpus(2)), json!(["association_limit", true]));
    assert_eq!(obstacle(&cluster, &gpus(1)), Value::Null);
    for (count, outcome) in [(2, "AssocGrpGRES"), (1, "RUNNING")] {
        let id = cluster.user(&submit(count)).text();
        cluster.wait_until(&format!("squeue -h -j {} -o '%T %r' | grep {outcome}", id.trim()));
    }

    cluster.admin_on(
        "ctl",
        "echo PrivateData=users >>/etc/slurm/slurmdbd.conf; daemon restart slurmdbd",
    );
    // Even so, 22.05 shows a user the accounts above their own (`_cluster_get_assocs`).
    let doubt = Cluster::runs_at_least("24.11").then(|| json!(["hidden", false]));
    assert_eq!(obstacle(&cluster, "-t 600"), json!(doubt));
    cluster.admin_on("ctl", "daemon freeze slurmdbd");
    let ran = cluster.user("cinfo limits");
    assert!(ran.code == Some(0) && ran.stdout.contains("may have more limits"), "{ran:#?}");
}
