//! `cinfo who`.

use std::collections::BTreeMap;

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{assert_has, column, number, row, sorted},
};

#[test]
#[ignore = "needs a cluster"]
fn running_totals_agree_with_squeue() {
    let cluster = Cluster::loaded();
    for (by, letter) in [("user", 'u'), ("partition", 'P')] {
        let mut sums: BTreeMap<String, [u64; 2]> = BTreeMap::new();
        for [name, cpus] in cluster.cells(&format!("squeue -h -t running -o '%{letter}|%C'")) {
            let [jobs, sum] = sums.entry(name).or_default();
            (*jobs, *sum) = (*jobs + 1, *sum + number(&cpus));
        }
        let view = cluster.view(&format!("who --by {by}"));
        for (name, [jobs, cpus]) in sums {
            let expected = json!({"jobs_running": jobs, "cpus_running": cpus});
            assert_has(row(&view["who"], "name", &name), expected);
        }
    }
    let users = &cluster.view("who")["who"];
    for name in ["user1", "user2"] {
        let count = |key| row(users, "name", name)[key].as_u64().unwrap();
        let pending = cluster.count(&format!("squeue -h --array -t pending -u {name} | wc -l"));
        assert_eq!(count("jobs_queued") + count("jobs_blocked"), pending, "{name}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn it_tells_who_has_each_type_of_gpu() {
    let cluster = Cluster::loaded();
    let users = &cluster.view("who")["who"];
    let gpus = |running, queued| json!({"gpus_running": running, "gpus_queued": queued});
    assert_has(row(users, "name", "user1"), gpus(json!({"a100": 2, "t4": 1}), json!({"a100": 4})));
    assert_has(row(users, "name", "user2"), gpus(json!({"gpu": 1}), json!({"any": 4})));

    assert_eq!(column(&cluster.view("who --gpu-type a100")["who"], "name"), ["user1"]);
    let listed = cluster.cells("squeue -h -o '%i|%b' | grep a100");
    assert_eq!(
        sorted(column(&cluster.view("jobs --gpu-type a100")["jobs"], "id")),
        sorted(listed.iter().map(|[id, _]| id.as_str()))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn slow_accounts_and_qos_choose_what_they_do_in_squeue() {
    let cluster = Cluster::new(&["--accounting"]);
    for filter in ["-A mllab", "-A vision,smithlab", "-q multi", "-A vision -q scavenger"] {
        let listed = cluster.cells(&format!("squeue -h -o %i {filter}"));
        assert_eq!(
            sorted(column(&cluster.view(&format!("jobs {filter}"))["jobs"], "id")),
            sorted(listed.iter().map(|[id]| id.as_str())),
            "{filter}"
        );
    }
    let accounts = &cluster.view("who --by account")["who"];
    for name in column(accounts, "name") {
        let running = cluster.count(&format!("squeue -h -t running -A {name} | wc -l"));
        assert_eq!(row(accounts, "name", name)["jobs_running"], running, "{name}");
    }
    assert_has(row(accounts, "name", "mllab"), json!({"gpus_running": {"a100": 2, "v100": 1}}));

    for (name, account) in [("mine", "teaching"), ("theirs", "vision")] {
        cluster.admin(&format!(
            "scontrol create reservation={name} accounts={account} nodes=cn04 starttime=now+1day \
             duration=60 flags=overlap,ignore_jobs"
        ));
    }
    let reservations = &cluster.view("reservations")["reservations"];
    for name in ["mine", "theirs"] {
        let sbatch = format!("sbatch -H -A teaching -p cpu --reservation {name} -t 5 --wrap true");
        let is_taken = cluster.user(&sbatch).code == Some(0);
        assert_eq!((name, is_taken), (name, name == "mine"));
        assert_eq!(row(reservations, "name", name)["usable"], is_taken, "{name}");
    }
}
