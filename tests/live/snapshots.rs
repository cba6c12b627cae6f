//! Snapshots against live reads, and two controllers that share one slurmdbd.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, column, rows},
};

const VIEWS: [&str; 13] = [
    "",
    "--all",
    "overview",
    "node ga03",
    "gpus",
    "partitions",
    "partition-stats",
    "jobs",
    "who",
    "problems",
    "limits",
    "fit -G 1 -t 60",
    "why",
];

/// A snapshot keeps none.
pub const WITHOUT_PATHS: &str = "del(.jobs[]? | .stdout, .stderr, .workdir)";

/// A second controller, on the spare host. Its nodes share names with the first's.
const SECOND_CLUSTER: &str = r"
mkdir /var/spool/second
sed -E -e 's/^ClusterName=.*/ClusterName=second/' -e '/^SlurmctldHost=ctl|^Include nodes|^GresTypes|^AccountingStorageTRES/d' \
    -e 's|^StateSaveLocation=.*|StateSaveLocation=/var/spool/second|' -e 's|^Include |&/etc/slurm/|' \
    /etc/slurm/slurm.conf >/var/spool/second/slurm.conf
cat >>/var/spool/second/slurm.conf <<END
# The first controller tells whatever listens on the usual port here to stand down.
SlurmctldPort=6827
PrivateData=usage
NodeName=cn[01-03] NodeAddr=backup Port=[17101-17103] CPUs=512 RealMemory=9000000
PartitionName=wide Nodes=ALL Default=YES
END
daemon start munged
sacctmgr -i add cluster second
sacctmgr -i add account mllab cluster=second
sacctmgr -i add user user1 account=mllab cluster=second
cp /etc/slurm/cgroup.conf /var/spool/second
export SLURM_CONF=/var/spool/second/slurm.conf
slurmctld -i
for node in cn01 cn02 cn03; do daemon start slurmd-$node; done
";

/// One test, since the site takes a while to start.
#[test]
#[ignore = "needs a cluster"]
fn snapshots_and_several_clusters_agree_with_slurm() {
    let cluster = Cluster::new(&["--accounting"]);
    cluster.user("sbatch -o /dev/null -p gpu -G 1 -t 3-0 --wrap true").text();
    cluster.admin("scontrol update partition=highmem AllowGroups=root");
    for backend in BACKENDS {
        for view in VIEWS {
            // `fit` exits with 3 when nothing can start now.
            let run = |source: &str| {
                format!(
                    "{{ cinfo {view} --json {source} || (($? == 3)); }} | jq -c '{WITHOUT_PATHS}'"
                )
            };
            let snapshot = format!("--from <(cinfo snapshot --backend {backend})");
            cluster.agreed(&[run(&format!("--backend {backend}")), run(&snapshot)]);
        }
    }
    another_users_snapshot_answers_its_reader(&cluster);
    second_cluster_is_shown_beside_the_first(&cluster);
    an_operator_sees_private_jobs(&cluster);
}

fn another_users_snapshot_answers_its_reader(cluster: &Cluster) {
    for backend in BACKENDS {
        let take = format!("cinfo snapshot --backend {backend} --output /tmp/published.json");
        cluster.run("login", "user5", &take).text();
        for view in ["limits", "fit -G 1 -t 60", "why"] {
            let run = |source: &str| format!("cinfo {view} --json {source} || (($? == 3))");
            cluster
                .agreed(&[run(&format!("--backend {backend}")), run("--from /tmp/published.json")]);
        }
    }
}

fn an_operator_sees_private_jobs(cluster: &Cluster) {
    cluster.admin_on("backup", "daemon thaw slurmctld");
    cluster.configure("PrivateData=jobs");
    let queued = || cluster.view("partitions")["partitions"][0]["jobs_queued"].is_u64();
    assert!(!queued());
    cluster.admin("sacctmgr -i modify user user1 set AdminLevel=Operator");
    cluster.wait_until("scontrol show assoc_mgr users=user1 flags=users | grep =Operator");
    assert!(queued());
}

fn second_cluster_is_shown_beside_the_first(cluster: &Cluster) {
    cluster.admin_on("backup", SECOND_CLUSTER);
    cluster.wait_until("[[ $(sinfo -M second -h -o %T/%D | tail -1) == idle/3 ]]");
    let job = cluster.user("sbatch -M second --parsable --hold -o /dev/null --wrap true").text();
    let by_sinfo = |clusters: &str| {
        let listing =
            format!("sinfo -M {clusters} -h -N -o '%V|%N|%c' | grep -v ^CLUSTER | sort -u");
        cluster.cells::<3>(&listing)
    };
    let (all, first) = (by_sinfo("all"), by_sinfo("cinfo"));
    assert_eq!(all.len(), first.len() + 3);
    let listed = |stdout: &str| {
        let cells = |line: &str| line.split(',').map(str::to_owned).collect::<Vec<_>>();
        let mut rows: Vec<_> = stdout.lines().map(cells).collect();
        rows.sort();
        rows
    };
    let nodes = "cinfo -M all --csv --no-header -o cluster,name,cpus_total";
    for backend in BACKENDS {
        let run = |view: &str| cluster.user(&format!("{view} --backend {backend}"));
        assert_eq!(listed(&run(nodes).text()), all, "{backend}");
        let jobs = run("cinfo jobs -M second --json").json();
        assert_eq!(column(&jobs["jobs"], "id"), [job.split(';').next().unwrap()]);
        assert_eq!(jobs["cluster"], "second");
        let fit = run("cinfo fit -M all -c 500 -t 5 --json").json();
        assert_eq!([&fit["fit"][0]["cluster"], &fit["fit"][0]["verdict"]], ["second", "now"]);
        let there = rows(&fit["suggestions"]).iter().find(|row| row["cluster"] == json!("second"));
        let command = there.unwrap()["command"].as_str().unwrap();
        let tried = cluster.user(&format!("{command} --test-only --wrap true"));
        assert!(tried.stderr.contains("partition wide"), "{tried:#?}");
        let sent = run("SLURM_CLUSTERS=second cinfo fit -c 500 -t 5 --json").json();
        assert_eq!([&sent["cluster"], &sent["fit"][0]["verdict"]], ["second", "now"]);
        run("cinfo -M third").fails(1, &["third"]);
    }

    for backend in BACKENDS {
        // Only the second controller keeps usage private, and it does not know user2.
        let limits = format!("cinfo limits -M second --backend {backend}");
        let ran = cluster.run("login", "user2", &limits);
        assert!(ran.stderr.contains("private") && !ran.stderr.contains("cannot load"), "{ran:#?}");
    }

    cluster.admin_on("backup", "daemon freeze slurmctld");
    for backend in BACKENDS {
        let check = cluster.user(&format!("cinfo check -M second --timeout 1 --backend {backend}"));
        assert!(check.code == Some(2) && check.stdout.contains("timed out"), "{check:#?}");
        let ran = cluster.user(&format!("{nodes} --backend {backend} --timeout 5"));
        assert_eq!(ran.code, Some(1), "{ran:#?}");
        assert_eq!(listed(&ran.stdout), first, "{ran:#?}");
        assert!(ran.stderr.contains("second is left out"), "{ran:#?}");
    }
}
