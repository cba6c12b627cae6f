//! Other ways to find the controller and to be let in.

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, column},
    views::shortcut,
};

#[test]
#[ignore = "needs a cluster"]
fn a_configless_host_sees_the_same_cluster() {
    let cluster = Cluster::new(&["--bare", "--flat"]);
    cluster.user("salloc --no-shell -p gpu --gres gpu:t4:1").text();
    // The table of GPUs counts down to the next free one; CSV gives the time itself.
    let expected = cluster.user("cinfo; cinfo gpus --csv").text();
    for option in ["", "--full-config", "--backend scontrol"] {
        let script =
            format!("export SLURM_CONF_SERVER=ctl; cinfo {option}; cinfo gpus --csv {option}");
        assert_eq!(cluster.guest(&script).text(), expected, "{option}");
    }
    let said = cluster.guest("SLURM_CONF_SERVER=ctl cinfo --verbose").stderr;
    assert!(said.contains("it must be fetched"), "{said}");

    // Where slurmd or sackd keeps a copy of what it fetched, the shortcut applies again.
    cluster.admin_on("backup", "daemon stop slurmctld");
    cluster.admin("mkdir -p /run/slurm/conf; mv /etc/slurm/slurm.conf /run/slurm/conf");
    let ran = cluster.user("cinfo --verbose; cinfo gpus --csv");
    assert!(ran.stderr.contains("/run/slurm/conf/slurm.conf without its nodes"), "{ran:#?}");
    assert_eq!(ran.text(), expected);
}

#[test]
#[ignore = "needs a cluster"]
fn since_23_11_auth_slurm_works_as_munge_does() {
    let cluster = Cluster::new(&["--bare", "--auth-slurm"]);
    cluster.user("salloc --no-shell -p gpu --gres gpu:t4:1").text();
    shortcut::assert_invisible(&cluster);
    assert_eq!(column(&cluster.view("jobs")["jobs"], "user"), ["user1"]);
    cluster.admin("daemon stop sackd");
    for backend in BACKENDS {
        cluster.user(&format!("cinfo --backend {backend}")).fails(1, &["munged or sackd"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn slow_since_23_02_a_rate_limited_user_times_out() {
    let cluster = Cluster::new(&["--bare"]);
    cluster.configure("SlurmctldParameters=rl_enable,rl_bucket_size=2,rl_refill_period=3600");
    cluster.user("cinfo").text();
    for backend in BACKENDS {
        let ran = cluster.user(&format!("cinfo --timeout 1 --backend {backend}"));
        ran.fails(1, &["timed out after 1 s", "limiting your requests"]);
    }
}
