//! Jobs of every shape, on a cluster with every kind of node and no queue.

use serde_json::Value;

use crate::{cluster::Cluster, trial::Trial};

const PARTITIONS: &str = "
    scontrol create partitionname=capped nodes=c10,ht1,big1 MaxCPUsPerNode=6 MaxMemPerNode=16384
    scontrol create partitionname=wide nodes=c[1-4,10],ht1 MinNodes=2 DefMemPerNode=4096
    scontrol create partitionname=lean nodes=c[2-4],ht1 MaxMemPerCPU=3072
";

const OWN_RESERVATION: &str =
    "scontrol create reservation=mine nodes=c8 users=user1 starttime=now duration=1-0";

/// Partly used nodes of every kind, reservations now and to come, and nothing queued.
const LOAD: &str = "
    run() { runuser -u $1 -- salloc --immediate --no-shell --quiet -t 180 --mem 2G ${*:2}; }
    run user2 -w c1 -n 8 --mem 16G
    run user2 -w c2 -c 3 --mem 4G
    run user1 -w c3 -c 2 --mem 26G
    run user2 -w ht1 -n 3
    run user1 -p capped -w c10 -c 2
    run user2 -w spec1 -n 1 || : 22.05 cannot use its sockets whole
    run user2 -p bigmem -c 2 --mem 24G
    run user2 -p gpu -w g2 -c 6 --mem 40G --gres gpu:a100:2
    run user1 -p gpu -w g1 -c 4 --gres gpu:a100:1
    run user2 -p gpu -w g3 -c 12 --mem 100G --gres gpu:2
    run user2 -p gpu -w g4 --gres gpu:t4:1
    run user2 -p gpu -w g5 --gres shard:3
    scontrol update nodename=c5 state=drain reason=memory
    scontrol update nodename=c6 state=down reason=power
    scontrol create reservation=cores nodes=c7 corecnt=5 users=user2 starttime=now duration=1-0
    scontrol create reservation=upgrade nodes=c[2,10],g2 users=root \
        starttime=now+6hours duration=2:00:00 flags=maint
";

#[test]
#[ignore = "needs a test cluster"]
fn a_sample_of_verdicts_agrees_with_slurm() {
    let (cluster, trial) = set_up("shapes", "", "");
    trial.assert_verdicts(
        &cluster,
        &[
            ("now", "user1 -c 4 --mem=8G"),
            ("now", "user1 -n 16 -t 60"),
            ("now", "user1 -N 2 --ntasks-per-node=4 --mem-per-cpu=2G"),
            ("now", "user1 --reservation=mine -c 8"),
            ("now", "user1 -p gpu --gres=gpu:a100:3 -c 8"),
            ("later", "user1 -p gpu --gres=gpu:a100:4"),
            ("later", "user1 -w c3 --mem=8G"),
            ("later", "user1 -w c2 -t 7:00:00"),
            ("later", "user1 -w c5"),
            ("later", "user1 -p whole -N 2"),
            ("never", "user1 -p gpu --gres=gpu:t4:3"),
            ("never", "user1 -p short -t 60"),
            ("never", "user1 -p capped -c 8"),
            ("never", "user1 -p restricted"),
        ],
    );
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_backfill_starts_a_script_only_in_the_gap_that_fit_shows() {
    let cluster = Cluster::new(&["--bare"]);
    let ran = cluster.user(
        r#"printf '%s\n' '#!/bin/sh' '#SBATCH -w c2 -p short -o /dev/null' 'sleep infinity' >job.sh
        export SBATCH_PARTITION=batch
        until_listed() { timeout 60 sh -c "until squeue -h $1 | grep -q ^c; do sleep 0.1; done"; }
        sbatch --quiet -w c1 -t 3:00:00 job.sh
        sbatch --quiet -J wide -w 'c[1-2]' --exclusive job.sh
        until_listed '-n wide -o %Y'
        for hours in 4 2; do cinfo fit --json job.sh -t $hours:00:00 || (($? == 3)); done
        for hours in 4 2; do sbatch --quiet -J $hours -t $hours:00:00 job.sh; done
        until_listed '-n 2 -o %N'
        squeue -h -n 4 -o '"%T"'
        squeue -h -n wide -o '"job %i"'"#,
    );
    let printed: Vec<Value> =
        ran.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [too_long, short, state, wide] = printed.as_slice() else { panic!("{printed:?}") };
    assert_eq!(too_long["fit"][0]["verdict"], "later");
    assert_eq!(state, "PENDING");
    assert_eq!(short["fit"][0]["verdict"], "now");
    assert_eq!(short["fit"][0]["partition"], "batch");
    assert_eq!(&short["fit"][0]["limited_by"], wide);
}

/// A new cluster with this line of slurm.conf. The commands in `then` follow the load.
pub fn set_up(name: &str, setting: &str, then: &str) -> (Cluster, Trial) {
    let cluster = cluster_with(setting);
    let load = [PARTITIONS, LOAD, then, OWN_RESERVATION].concat();
    cluster.admin(&load);
    let trial = Trial {
        name: name.to_owned(),
        recipe: format!("{setting}{load}"),
        reservations: [("mine".to_owned(), OWN_RESERVATION.to_owned())].into(),
        ..Trial::default()
    };
    (cluster, trial)
}

fn cluster_with(setting: &str) -> Cluster {
    let cluster = Cluster::new(&["--bare"]);
    if !setting.is_empty() {
        if setting.starts_with("DefMem") {
            cluster.admin("sed -i /^DefMem/d /etc/slurm/slurm.conf");
        }
        cluster.configure(setting);
        // The restarted controller starts no job on a node until that has registered again.
        cluster.admin(
            "timeout 60 sh -c 'while sinfo -h -t unknown -o %N | grep -q .; do sleep 0.1; done'",
        );
    }
    cluster
}
