//! A small cluster that becomes another site in a few seconds.
//!
//! The hardware is fixed, so that the slurmds keep running. Only slurmctld starts anew.

use std::collections::BTreeMap;

use crate::{cluster::Cluster, trial::Trial};

pub const NODES: &str = "\
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=32768
NodeName=c[1-3] NodeAddr=nodes Port=[17001-17003] Features=intel TmpDisk=20000
NodeName=ht1 NodeAddr=nodes Port=17004 ThreadsPerCore=2 RealMemory=65536 Features=amd,smt
NodeName=DEFAULT CoresPerSocket=8 RealMemory=131072
NodeName=g[1-2] NodeAddr=nodes Port=[17021-17022] Gres=gpu:a100:4 Features=intel,nvlink
NodeName=g3 NodeAddr=nodes Port=17023 Gres=gpu:l40s:2,shard:l40s:8 Features=amd
NodeName=g4 NodeAddr=nodes Port=17024 CoresPerSocket=4 ThreadsPerCore=2 Gres=gpu:v100:4 Features=amd,smt";

/// g2 ties each GPU to a socket, as nodes do that detect their GPUs.
const GRES: &str = "\
NodeName=g1 Name=gpu Type=a100 File=/dev/gpu[0-3]
NodeName=g2 Name=gpu Type=a100 File=/dev/gpu[0-1] Cores=0-7
NodeName=g2 Name=gpu Type=a100 File=/dev/gpu[2-3] Cores=8-15
NodeName=g3 Name=gpu Type=l40s File=/dev/gpu[0-1]
NodeName=g3 Name=shard Count=8
NodeName=g4 Name=gpu Type=v100 File=/dev/gpu[0-3]";

/// For a site with `topology/block`.
const TOPOLOGY: &str = "\
BlockName=b1 Nodes=c[1-2]
BlockName=b2 Nodes=c3,ht1
BlockName=b3 Nodes=g[1-2]
BlockName=b4 Nodes=g[3-4]
BlockSizes=2";

const SCHEDULER: &str =
    "SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0,bf_window=10080";

pub const ACCOUNTING: &str = "\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=ctl
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:l40s,gres/gpu:v100";

const RESTART_SLURMDS: &str = "
    cat /run/slurmd-*.pid | xargs kill -KILL
    rm /run/slurmd-*.pid /dev/gpu?
    grep ^SelectType= /etc/slurm/slurm.conf >/run/select-type
    boot nodes";

const NO_TRES: &str = "cpu=-1,mem=-1,node=-1,billing=-1,gres/gpu=-1,gres/gpu:a100=-1";

/// Shell functions for a site's scripts. They take a user, a name for the job and its options, and
/// `many` a count before those.
const LOAD_FUNCTIONS: &str = r#"
    as() { setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"; }
    run() { [[ $(squeue -h -n "$2") ]] || as "$1" salloc --immediate --no-shell -Q -J "${@:2}"; }
    queue() { as "$1" sbatch -Q -o /dev/null -J "${@:2}" --wrap 'exec sleep infinity'; }
    many() { for number in $(seq "$1"); do queue "$2" "$3$number" "${@:4}"; done; }
"#;

#[derive(Default)]
pub struct Site {
    /// Lines of slurm.conf, with the nodes and the partitions.
    pub settings: String,
    /// More words of `SchedulerParameters`, each after a comma.
    pub scheduler: String,
    /// Commands of sacctmgr, one a line, for the university's accounts and QOS without their limits.
    pub limits: String,
    /// A script that starts the running jobs. It runs again after a job has been preempted.
    pub jobs: String,
    /// A script for what comes after: node states, reservations and the queue.
    pub then: String,
    /// As `Trial::reservations`.
    pub reservations: BTreeMap<String, String>,
}

impl Cluster {
    /// The cluster on which to set up a `Site`. Its QOS preempt each other under `preempt/qos`.
    pub fn for_sites() -> Self {
        Self::shared("sites", &["--accounting", "--bare"], |cluster| {
            cluster.admin_on(
                "ctl",
                &format!(
                    "sacctmgr --immediate modify qos multi set Preempt=normal,scavenger
                     for qos in normal owner; do sacctmgr --immediate modify qos $qos set Preempt=scavenger; done
                     echo '{GRES}' >/etc/slurm/gres.conf
                     echo '{TOPOLOGY}' >/etc/slurm/topology.conf
                     echo '{NODES}' >/etc/slurm/nodes.conf
                     site <<<'{NODES}\nPartitionName=all Nodes=ALL'
                     daemon start slurmctld"
                ),
            );
            cluster.admin_on("nodes", RESTART_SLURMDS);
        })
    }
}

impl Site {
    /// Turns the cluster into this site, and returns a trial for it.
    pub fn set_up(&self, cluster: &Cluster, name: &str) -> Trial {
        let Self { settings, scheduler, limits, jobs, then, reservations } = self;
        // select/linear refuses to start where there are shards.
        let settings = &match settings.contains("select/linear") {
            true => format!("GresTypes=gpu\n{}", settings.replace(",shard:l40s:8", "")),
            false => settings.clone(),
        };
        let accounts =
            if settings.contains(ACCOUNTING) { without_limits() + limits } else { String::new() };
        cluster.admin_on(
            "ctl",
            &format!(
                "site <<<'{SCHEDULER}{scheduler}\n{settings}'
                 xargs -r -L1 sacctmgr --immediate <<<'{accounts}' >&2
                 daemon start slurmctld"
            ),
        );
        // A slurmd cannot read the messages of a controller with another select plugin.
        let is_same = "grep -qxFf /run/select-type /etc/slurm/slurm.conf";
        cluster.admin_on("nodes", &format!("if ! {is_same}; then {RESTART_SLURMDS}; fi"));
        cluster.admin(&format!(
            "cat >restore <<'END'\n{LOAD_FUNCTIONS}{jobs}\nEND
             trial empty
             . ./restore
             {then}
             trial await-reservations"
        ));
        let abridged = settings.replace(NODES, "").replace(ACCOUNTING, "(accounting)");
        Trial {
            name: name.to_owned(),
            recipe: [&abridged, scheduler, limits, jobs, then].map(|part| part.trim()).join("\n"),
            reservations: reservations.clone(),
            // Slurm gives a job to a magnetic reservation only in a scheduler's pass.
            always_sbatch: then.contains("magnetic"),
            gpus_viewer: Some("user1"),
        }
    }
}

fn without_limits() -> String {
    let limits =
        |keys: &str, none| keys.split(' ').map(|key| format!(" {key}={none}")).collect::<String>();
    let shared = limits("GrpJobs GrpSubmitJobs MaxWall", "-1")
        + &limits("GrpTRES GrpTRESRunMins MaxTRESPerJob MaxTRESPerNode MaxTRESMinsPerJob", NO_TRES);
    let of_associations = limits("MaxJobs MaxSubmitJobs", "-1");
    let of_qos =
        limits("MaxJobsPerUser MaxJobsPerAccount MaxSubmitJobsPerUser MinPrioThresh Flags", "-1")
            + &limits("MaxTRESPerUser MaxTRESPerAccount MinTRESPerJob", NO_TRES);
    format!(
        "modify qos normal,long,multi,scavenger,owner,p_gpu,p_debug set{shared}{of_qos}
         modify account cs,mllab,vision set{shared}{of_associations}
         modify user user1,user3,user4 set{shared}{of_associations} Fairshare=1 Priority=-1
         modify user user1 set AdminLevel=None\n"
    )
}
