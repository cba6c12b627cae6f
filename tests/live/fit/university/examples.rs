//! Everyday requests whose answer depends on the site's accounts and QOS.

use crate::{cluster::Cluster, trial::Trial};

#[test]
#[ignore = "needs a test cluster"]
fn limits_and_preemption_decide() {
    let cluster = Cluster::university().changed();
    cluster.admin("scontrol create partitionname=outsiders nodes=hm01 DenyAccounts=cs");
    // Lists of accounts cover their children from 23.02.
    let child_of_denied = if Cluster::runs_at_least("23.02") { "never" } else { "now" };
    let anywhere = cluster.view("fit -G a100:2 -t 4:00:00");
    assert_eq!([&anywhere["fit"][0]["partition"], &anywhere["fit"][0]["verdict"]], ["gpu", "now"]);

    let trial = Trial { name: "university".into(), always_sbatch: true, ..Trial::default() };
    let cases = trial.assert_verdicts(
        &cluster,
        &[
            ("now", "user2 -p smithlab -A smithlab --gres=gpu:h100:4 -c 16 --mem 200G -t 1-0"),
            ("now", "user1 -p gpu -G a100:2 -t 4:00:00"),
            (
                "never",
                "user1 -p gpu -A mllab -q normal --gres=gpu:a100:4 -c 8 --mem 64G -t 4:00:00",
            ),
            ("never", "user1 -p gpu -A mllab -q normal --gres=gpu:1 -c 8 --mem 64G -t 5-0"),
            ("now", "user1 -p gpu -A mllab -q long --gres=gpu:1 -c 8 --mem 64G -t 5-0"),
            ("never", "user1 -p gpu -A mllab -q normal -c 2 --mem 4G -t 60"),
            ("never", "user1 -p cpu -A nosuch -c 2"),
            (child_of_denied, "user4 -p outsiders -t 10"),
            ("now", "user4 -p debug --gpus-per-task=1 -n 1 --cpus-per-gpu=4 -t 10"),
        ],
    );
    assert_eq!(cases[0].submission.preempted, 1);
    assert_eq!(cases[0].row().unwrap()["preempts"], 1);
    assert!(!cases[3].suggestions.is_empty(), "five days of one GPU can be had another way");
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_every_task_of_an_array_ahead_delays_the_estimate() {
    let cluster = Cluster::university().changed();
    let job = "-p gpu --gres=gpu:a100:1 -c 8 --mem 64G -t 12:00:00";
    cluster.admin(&format!(
        "runuser -u user4 -- sbatch -Q -o /dev/null -q multi --array=1-200 {job} --wrap 'exec sleep infinity'
         trial settle"
    ));
    let waiting = cluster.count("squeue -h -r -t pending | wc -l");
    assert_eq!(waiting, 194);
    // Sixteen A100s take twelve hours for each round of tasks, and some are free only after 20 hours.
    let rounds = waiting as i64 / 16;
    let row = &cluster.user(&format!("cinfo fit --json {job} || (($? == 3))")).json()["fit"][0];
    assert_eq!([&row["verdict"], &row["queued"]], [&serde_json::json!("later"), &waiting.into()]);
    let start: jiff::Timestamp =
        row["estimated_start"].as_str().expect("an estimate").parse().unwrap();
    let hours = start.duration_since(jiff::Timestamp::now()).as_hours();
    assert!((rounds * 12..=rounds * 12 + 32).contains(&hours), "in {hours} hours");
}
