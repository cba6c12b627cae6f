//! What cinfo tells user1 of the university that they can get, against what Slurm then gives.

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, row, rows},
};

/// Submits a job, waits until Slurm shows this state or reason, and cancels it.
fn assert_fate(cluster: &Cluster, sbatch: &str, fate: &str) {
    let id = cluster.user(&format!("{sbatch} --parsable -J tried --wrap 'sleep 600'")).text();
    cluster.wait_until(&format!("squeue -h -j {} -o '%T %r' | grep {fate}", id.trim()));
    cluster.user("scancel -n tried").text();
    cluster.wait_until("[[ -z $(squeue -h -n tried) ]]");
}

#[test]
#[ignore = "needs a cluster"]
fn what_a_user_is_offered_is_granted() {
    let cluster = Cluster::university().changed();
    let gpus = cluster.view("gpus --me");
    let a100 = row(&gpus["gpus"], "type", "a100");
    assert_eq!([&a100["free"], &a100["mine"]], [6, 2]);
    assert_fate(&cluster, "sbatch -p gpu --gres=gpu:a100:3 -t 60", "QOSMaxGRESPerUser");
    for command in rows(&gpus["gpus"]).iter().filter_map(|row| row["mine_command"].as_str()) {
        assert_fate(&cluster, command, "RUNNING");
    }

    let partitions = cluster.view("partitions");
    for (name, minutes) in [("cpu", 2 * 24 * 60), ("debug", 30)] {
        assert_eq!(row(&partitions["partitions"], "name", name)["my_time_limit"], minutes * 60);
        assert_fate(&cluster, &format!("sbatch -p {name} -t {minutes}"), "RUNNING");
        assert_fate(&cluster, &format!("sbatch -p {name} -t {}", minutes + 1), "QOSMaxWall");
    }

    for program in ["srun", "salloc"] {
        let fit = format!(
            "cinfo fit --json --confirm {program} -G l40s:1 -t 2h printenv SLURM_JOB_PARTITION"
        );
        let answer = cluster.user(&fit).json();
        assert_eq!(answer["fit"][0]["confirmed"], true);
        let command = answer["suggestions"][0]["command"].as_str().unwrap();
        assert!(command.starts_with(program), "{command}");
        assert_eq!(cluster.user(&format!("timeout 60 {command}")).stdout, "gpu\n");
    }

    cluster.user("sbatch -H --array 1-3 --wrap true").text();
    cluster.wait_until("[[ -z $(squeue -h -u user1 -t running,completing) ]]");
    for backend in BACKENDS {
        let page = cluster.user(&format!("cinfo overview --backend {backend}")).text();
        assert!(page.contains("Your jobs: 3 blocked;"), "{page}");
        assert!(page.contains("Next maintenance: monthly, in "), "{page}");
    }
}

/// Slurm refuses the largest job that the model finds, as its nodes are on two islands.
#[test]
#[ignore = "needs a cluster"]
fn slow_gpus_are_offered_at_the_centre_once_slurm_confirms_them() {
    let mut cluster = Cluster::new(&["--centre"]);
    cluster.viewer = "user3".into();
    let gpus = cluster.view("gpus --me");
    assert_eq!(row(&gpus["gpus"], "type", "a100")["mine"], 4);
    for row in rows(&gpus["gpus"]) {
        assert_fate(&cluster, row["mine_command"].as_str().unwrap(), "RUNNING");
    }
    assert!(cluster.view("gpus --me --no-confirm")["gpus"][0]["mine"].is_null());
}
