//! Jobs of the kinds that the standard workload lacks.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{assert_has, column, row},
};

#[test]
#[ignore = "needs a cluster"]
fn unusual_jobs_are_counted_rightly() {
    let cluster = Cluster::new(&["--bare"]);
    cluster.admin("scontrol update partition=closed state=up");
    cluster
        .user(
            "submit() { sbatch -o /dev/null --wrap 'sleep 600' -J \"$@\"; }
         submit exclusive -p gpu -w g1 --exclusive --gres gpu:1
         submit per-job -p gpu -w 'g[2,4]' -N 2 --gpus 3
         submit per-task -p gpu -w g3 -n 2 --gpus-per-task 1
         submit hidden -p hidden
         submit endless -p closed -w ht1
         submit suspended -w c2 -c 2
         submit range --hold -p gpu -N 2-4 --gpus-per-node a100:2
         submit per-socket --hold -p gpu --sockets-per-node 2 --gpus-per-socket 1
         submit sparse --hold --array $(seq -s, 1 7 400),1000-1100:5",
        )
        .text();
    cluster.wait_until("(($(squeue -h --all -t running | wc -l) == 6))");
    cluster.admin(
        "scontrol suspend $(squeue -h -n suspended -o %i)
         scontrol update job=$(squeue -h -n endless -o %i) timelimit=unlimited
         scontrol update nodename=ht1,hidden1 state=drain reason=later",
    );

    let jobs = &cluster.view("jobs")["jobs"];
    let job = |name| row(jobs, "name", name);
    for (name, requested, allocated) in [
        ("exclusive", 1, Some(4)),
        ("per-job", 3, Some(3)),
        ("per-task", 2, Some(2)),
        ("range", 4, None),
        ("per-socket", 2, None),
    ] {
        assert_has(job(name), json!({"gpus_requested": requested, "gpus_alloc": allocated}));
    }
    assert_has(job("range"), json!({"node_count": 2, "state": "blocked"}));
    assert_has(job("endless"), json!({"time_limit": null, "end_time": null, "time_left": null}));
    assert_has(job("suspended"), json!({"state": "suspended", "nodes": "c2"}));
    assert_eq!(job("sparse")["tasks"], cluster.count("squeue -h --array -n sparse | wc -l"));

    assert!(!column(jobs, "name").contains(&"hidden"));
    assert_eq!(row(&cluster.view("jobs --all")["jobs"], "name", "hidden")["state"], "running");
    let draining = json!({"nodes": "ht1", "draining": "ht1", "empty_by": null});
    assert_has(&cluster.view("problems")["problems"][0], draining);
    cluster.view("");
}

#[test]
#[ignore = "needs a cluster"]
fn slow_finished_jobs_show_only_when_asked_for() {
    let cluster = Cluster::new(&["--bare"]);
    cluster.configure("MinJobAge=600");
    let script = "submit() { sbatch -o /dev/null --wrap true -p gpu --gres gpu:1 -J \"$@\"; }
                  submit completed; submit cancelled --hold; scancel -n cancelled";
    cluster.user(script).text();
    cluster.wait_until("[[ -z $(squeue -h) && $(sinfo -h -p gpu -o %T) == idle ]]");

    assert_eq!(cluster.view("jobs")["jobs"], json!([]));
    assert_has(
        row(&cluster.view("partitions")["partitions"], "name", "gpu"),
        json!({"jobs_running": 0, "gpus_free": 18}),
    );
    let jobs = &cluster.view("jobs --state finished")["jobs"];
    assert_has(
        row(jobs, "name", "completed"),
        json!({"slurm_state": "COMPLETED", "gpus_alloc": 1}),
    );
    assert_has(
        row(jobs, "name", "cancelled"),
        json!({"slurm_state": "CANCELLED", "gpus_alloc": null}),
    );
}
