//! Settings that are easy to overlook, each with jobs whose fate it decides.

use super::named::{FUTURE, NamedSite, PLAIN, assert_agreement};
use crate::{
    cluster::Cluster,
    reading::column,
    trial::{Judge, Method, Outcome, Request},
};

const SHARING: &[NamedSite] = &[
    NamedSite {
        name: "oversubscribed-by-force",
        settings: "PartitionName=one Nodes=c1 OverSubscribe=FORCE:1
                   PartitionName=four Nodes=c[1-2] OverSubscribe=FORCE:4",
        jobs: "run user2 plain -w c1 -t 200; run user2 shared -p four -w c2 -t 200",
        cases: &[
            ("later", "user1 -p one -t 10"),
            ("later", "user1 -p four -w c1 -t 10"),
            ("later", "user1 -p batch -w c2"),
            ("now", "user1 -p four -w c2 -t 10"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "mcs-labels",
        settings: "MCSPlugin=mcs/user\nMCSParameters=enforced,select",
        jobs: "run user2 theirs -p gpu -w g1 -t 200; run user1 mine -p gpu -w g2 -t 200",
        cases: &[
            ("later", "user1 -p gpu -w g1 --gres=gpu:1"),
            ("now", "user1 -p gpu -w g2 --gres=gpu:1"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "exclusive-partition",
        edit: ("Nodes=g[1-4]", "Nodes=g[2-4]"),
        settings: "PartitionName=whole Nodes=g1 OverSubscribe=EXCLUSIVE
                   PartitionName=side Nodes=g1 AllowGroups=user2",
        jobs: "run user2 small -p side -t 200",
        cases: &[("later", "user1 -p whole --gres=gpu:1 -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "exclusive-user-partition",
        edit: ("Nodes=g[1-4]", "Nodes=g[1-4] ExclusiveUser=YES"),
        jobs: "run user2 theirs -p gpu -w g1 -t 200; run user1 mine -p gpu -w g2 -t 200",
        cases: &[
            ("later", "user1 -p gpu -w g1 --gres=gpu:1"),
            ("now", "user1 -p gpu -w g2 --gres=gpu:1"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "exclusive-block",
        releases: "24.11"..FUTURE,
        settings: "TopologyPlugin=topology/block",
        jobs: "run user2 block -p gpu -w g1 --exclusive=topo -t 200",
        cases: &[
            ("later", "user1 -p gpu -w g1 --gres=gpu:1"),
            ("later", "user1 -p gpu -w g2 --gres=gpu:1"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "partition-of-exclusive-blocks",
        releases: "24.11"..FUTURE,
        settings: "TopologyPlugin=topology/block\nPartitionName=blocks Nodes=g[1-2] ExclusiveTopo=YES",
        jobs: "run user2 small -p gpu -w g1 -t 200",
        cases: &[("later", "user1 -p blocks -w g2 -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "restricted-cores",
        releases: "24.11"..FUTURE,
        edit: ("Gres=gpu:a100:4", "Gres=gpu:a100:4 RestrictedCoresPerGPU=2"),
        cases: &[
            ("never", "user1 -p gpu -w g2 -c 12"),
            ("now", "user1 -p gpu -w g2 -c 8"),
            ("now", "user1 -p gpu -w g2 -c 12 --gres=gpu:2"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "one-task-per-core",
        settings: "SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE",
        cases: &[
            ("now", "user1 -w ht1 --mincpus=8"),
            ("never", "user1 -w ht1 --mincpus=10"),
            ("now", "user1 -w ht1 --mincpus=10 -c 2"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "one-task-per-core-and-cpus-for-memory",
        releases: "22.05".."24.11",
        settings: "PartitionName=lean Nodes=ht1 MaxMemPerCPU=3072",
        cases: &[
            ("now", "user1 -p lean --ntasks-per-core=1 --mem=24G"),
            ("never", "user1 -p lean --ntasks-per-core=1 --mem=30G"),
            ("now", "user1 -p lean --mem=30G"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "suspended-gpu-job",
        settings: "SelectTypeParameters=CR_Core",
        then: "queue user2 paused -p gpu -w g1 --gres=gpu:1 -t 200; trial settle
               scontrol suspend $(squeue -h -n paused -o %i)",
        cases: &[("later", "user1 -p gpu -w g1 --exclusive")],
        ..PLAIN
    },
    NamedSite {
        name: "partition-counts-memory",
        settings: "SelectTypeParameters=CR_Core
                   PartitionName=counted Nodes=c1 SelectTypeParameters=CR_Core_Memory",
        jobs: "run user2 first -p counted --mem=30G -t 200",
        cases: &[("later", "user1 -p counted --mem=30G -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "partition-ignores-memory",
        settings: "PartitionName=uncounted Nodes=c1 SelectTypeParameters=CR_Core",
        jobs: "run user2 first -p uncounted --mem=30G -t 200",
        cases: &[("now", "user1 -p uncounted --mem=30G -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "linear",
        settings: "SelectType=select/linear\nSelectTypeParameters=CR_Memory",
        cases: &[("never", "user1 -p gpu --gpus=1"), ("now", "user1 -p gpu --gres=gpu:1")],
        ..PLAIN
    },
];

const NODE_STATES: &[NamedSite] = &[
    NamedSite {
        name: "external-node",
        releases: "25.05"..FUTURE,
        settings: "NodeName=far1 NodeAddr=nodes Port=17099 State=EXTERNAL\nPartitionName=far Nodes=far1",
        cases: &[("never", "user1 -p far -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "waiting-to-reboot-or-power-down",
        settings: "RebootProgram=/bin/true\nSuspendTime=3600",
        jobs: "run user2 one -w c1 -t 200; run user2 two -w c2 -t 200",
        then: "scontrol reboot c1; scontrol update nodename=c2 state=power_down",
        cases: &[("now", "user1 -w c1"), ("now", "user1 -w c2")],
        ..PLAIN
    },
];

const PARTITION_RULES: &[NamedSite] = &[
    NamedSite {
        name: "limits-of-all-partitions",
        settings: "EnforcePartLimits=ALL\nPartitionName=short Nodes=c1 MaxTime=30",
        cases: &[("never", "user1 -p batch,short -t 60"), ("now", "user1 -p batch,short -t 20")],
        ..PLAIN
    },
    NamedSite {
        name: "partition-needs-a-reservation",
        settings: "EnforcePartLimits=ANY\nPartitionName=short Nodes=c1 ReqResv=YES PriorityTier=9",
        cases: &[("never", "user1 -p batch,short -t 60")],
        ..PLAIN
    },
    NamedSite {
        name: "default-time-of-the-first-partition",
        settings: "PartitionName=long Nodes=c1 DefaultTime=600\nPartitionName=short Nodes=c2 MaxTime=30",
        jobs: "run user2 full -w c1 --exclusive -t 200",
        cases: &[("later", "user1 -p long,short")],
        ..PLAIN
    },
    NamedSite {
        name: "default-time-whatever-the-tier",
        settings: "PartitionName=long Nodes=c1 DefaultTime=600
                   PartitionName=short Nodes=c2 MaxTime=30 DefaultTime=10 PriorityTier=9",
        jobs: "run user2 full -w c1 --exclusive -t 200",
        cases: &[
            ("later", "user1 --partition=long,short"),
            ("now", "user1 --partition=short,long"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "list-that-begins-badly",
        settings: "PartitionName=off Nodes=c1 State=DOWN\nPartitionName=short Nodes=c2 MaxTime=30",
        cases: &[
            ("now", "user1 --partition=off,batch -t 60"),
            ("now", "user1 --partition=short,batch -t 60"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "minutes-of-a-job-with-no-time",
        has_accounting: true,
        settings: "PartitionName=bare Nodes=c1 MaxTime=45",
        limits: "modify qos normal set GrpTRESRunMins=cpu=30000",
        cases: &[("never", "user1 -p bare"), ("now", "user1 -p bare -t 45")],
        ..PLAIN
    },
    NamedSite {
        name: "limit-on-memory-that-is-not-counted",
        has_accounting: true,
        settings: "SelectTypeParameters=CR_Core",
        limits: "modify qos normal set MaxTRESPerJob=mem=10G",
        cases: &[("now", "user1 --mem=20G")],
        ..PLAIN
    },
    NamedSite {
        name: "gpus-beyond-the-cap-on-cpus",
        edit: ("Nodes=g[1-4]", "Nodes=g[1-4] MaxCPUsPerNode=6"),
        jobs: "run user2 capped -p gpu -w g1 -c 6 -t 200",
        cases: &[("later", "user1 -p gpu -w g1 --gres=gpu:1")],
        ..PLAIN
    },
    NamedSite {
        name: "cap-before-the-first-job",
        releases: "24.11".."25.11",
        settings: "PartitionName=capped Nodes=g[1-2] MaxCPUsPerNode=4",
        jobs: "run user2 other -p gpu -w g1 -c 4 -t 200",
        cases: &[("later", "user1 -p capped -w g1 -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "cap-and-cores-that-no-job-holds",
        releases: "24.11".."25.11",
        edit: ("TmpDisk=20000", "TmpDisk=20000 CoreSpecCount=2"),
        settings: "PartitionName=capped Nodes=c1,g1 MaxCPUsPerNode=4",
        then: "scontrol create reservation=cores nodes=g1 corecnt=4 users=user2 starttime=now duration=600",
        cases: &[
            ("later", "user1 -p capped -w g1 -t 10"),
            ("later", "user1 -p capped -w c1 -c 4 -t 10"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "cap-after-a-job-on-another-node",
        settings: "PartitionName=capped Nodes=g[1-2] MaxCPUsPerNode=4",
        jobs: "run user2 other -p gpu -w g1 -c 4 -t 200; run user2 first -p capped -w g2 -t 200",
        cases: &[
            ("now", "user1 -p capped -w g1 -c 4 -t 10"),
            ("now", "user1 -p capped -w g1 --gres=gpu:1 -t 10"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "cap-on-sockets-of-a-busy-node",
        releases: "24.11"..FUTURE,
        settings: "PartitionName=capped Nodes=g[1-3] MaxCPUsPerSocket=2",
        jobs: "run user2 other -p gpu -w g1 -c 8 -t 200; run user2 first -p capped -w g2 -t 200",
        cases: &[
            ("later", "user1 -p capped -w g1 -c 4 -t 10"),
            ("now", "user1 -p capped -w g1 -c 2 -t 10"),
            ("now", "user1 -p capped -w g2 -c 4 -t 10"),
            ("now", "user1 -p capped -w g3 -c 4 -t 10"),
            ("never", "user1 -p capped -w g3 -c 5 -t 10"),
            ("now", "user1 -p capped -w g3 --exclusive -t 10"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "cap-on-sockets-before-the-first-job",
        releases: "24.11".."25.11",
        settings: "PartitionName=capped Nodes=g1 MaxCPUsPerSocket=2",
        jobs: "run user2 other -p gpu -w g1 -n 4 -m block:cyclic -t 200",
        cases: &[("later", "user1 -p capped -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "cap-on-whole-sockets",
        releases: "24.11"..FUTURE,
        settings: "SelectTypeParameters=CR_Socket_Memory
                   PartitionName=capped Nodes=g[1-3] MaxCPUsPerSocket=4",
        jobs: "run user2 other -p gpu -w g[1-2] -t 200; run user2 first -p capped -w g3 -t 200",
        cases: &[("later", "user1 -p capped -w g[1-2] -N 2 -n 8 --mem 1G -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "memory-for-gpus-escapes-the-limit",
        settings: "PartitionName=lean Nodes=g1 MaxMemPerNode=24576
                   PartitionName=all Nodes=g2 MaxMemPerNode=24576 DefMemPerNode=30000",
        cases: &[
            ("now", "user1 -p lean --gres=gpu:4 --mem-per-gpu=8G -t 10"),
            ("never", "user1 -p all --gres=gpu:1 --mem-per-gpu=8G -t 10"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "partitions-for-root-or-other-hosts",
        settings: "PartitionName=roots Nodes=c1 RootOnly=YES\nPartitionName=far Nodes=c1 AllocNodes=c3",
        cases: &[("never", "user1 -p roots -t 10"), ("never", "user1 -p far -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "queue-of-a-partition-with-more-priority",
        settings: "PriorityType=priority/multifactor\nPriorityWeightPartition=10000
                   PartitionName=low Nodes=c1 PriorityJobFactor=1
                   PartitionName=mid Nodes=c1 PriorityJobFactor=5
                   PartitionName=top Nodes=c1 PriorityJobFactor=9",
        jobs: "run user2 half -w c1 -t 200",
        then: "queue user2 whole -p mid --exclusive -t 600",
        cases: &[("later", "user1 -p low -t 1-0"), ("now", "user1 -p top -t 1-0")],
        ..PLAIN
    },
    NamedSite {
        name: "jobs-too-young-to-preempt",
        settings: "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\nPreemptExemptTime=60
                   PartitionName=owners Nodes=c1 PriorityTier=9",
        jobs: "run user2 young -w c1 --exclusive -t 200",
        cases: &[("later", "user1 -p owners -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "no-default-time",
        settings: "PartitionName=strict Nodes=c1 DefaultTime=0",
        cases: &[("never", "user1 -p strict"), ("now", "user1 -p strict -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "denied-parent-account",
        releases: "23.02"..FUTURE,
        has_accounting: true,
        settings: "PartitionName=closed Nodes=c1 DenyAccounts=cs",
        cases: &[("never", "user4 -p closed -A vision -t 10"), ("now", "user2 -p closed -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "list-of-qos",
        releases: "24.11"..FUTURE,
        has_accounting: true,
        settings: "PartitionName=denies Nodes=c1 DenyQos=normal,long
                   PartitionName=allows Nodes=c1 AllowQos=long",
        cases: &[
            ("never", "user1 -p denies -q normal,long -t 10"),
            ("now", "user1 -p allows -q normal,long -t 10"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "alternate-partition",
        settings: "PartitionName=retired Nodes=c1 State=INACTIVE Alternate=batch",
        cases: &[("now", "user1 -p retired -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "allowed-qos-without-a-database",
        releases: "22.05".."23.02",
        settings: "PartitionName=picky Nodes=c1 AllowQos=high",
        cases: &[("now", "user1 -p picky -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "queue-of-a-higher-tier",
        settings: "PartitionName=owners Nodes=c[1-2] PriorityTier=9\nPartitionName=guests Nodes=c[1-2]",
        jobs: "run user2 half -p owners -w c1 -t 200",
        then: "queue user2 wide -p owners -N 2 --exclusive -t 600",
        cases: &[("later", "user1 -p guests -t 1-0"), ("now", "user1 -p guests -t 60")],
        ..PLAIN
    },
];

/// The GPUs that are free on the two nodes of the partition `pair`.
const THREE_GPUS_AND_ONE: NamedSite = NamedSite {
    settings: "PartitionName=pair Nodes=g[1,3]",
    jobs: "run user2 one -p gpu -w g1 --gres=gpu:1 -t 200
           run user2 other -p gpu -w g3 --gres=gpu:1 -t 200",
    is_exotic: true,
    ..PLAIN
};

const OPTIONS: &[NamedSite] = &[
    NamedSite {
        name: "options",
        settings: "DisableRootJobs=YES\nMaxArraySize=100",
        cases: &[
            ("never", "user1 -C 'intel|nosuch'"),
            ("never", "user1 --prefer=nosuch"),
            ("never", "root -t 10"),
            ("never", "user1 --array=1-100"),
            ("never", "user1 --array=5-1"),
            ("now", "user1 --array=98-99"),
            ("never", "user1 -p=batch"),
            ("never", "user1 -c=2"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "gpus-for-each-task",
        cases: &[
            ("now", "user1 -p gpu --gpus-per-task=1 -N 2"),
            ("never", "user1 -p gpu --gpus-per-task=1 -N 2 -c 2"),
            ("never", "user1 -p gpu --gpus-per-task=1 -N 2 --gpus=4"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "gpus-for-each-task-of-one-node",
        releases: "22.05".."23.02",
        cases: &[
            ("now", "user1 -p gpu --gpus-per-task=1 --ntasks-per-node=1"),
            ("never", "user1 -p gpu --gpus-per-task=1 --ntasks-per-node=1 --gpus=2"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "gpus-for-each-task-of-any-nodes",
        releases: "23.02"..FUTURE,
        cases: &[
            ("never", "user1 -p gpu --gpus-per-task=1 --ntasks-per-node=1"),
            ("never", "user1 -p gpu --gpus-per-task=1 --ntasks-per-node=1 -N 1-2"),
            ("now", "user1 -p gpu --gpus-per-task=1 --ntasks-per-node=1 --gpus=2"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "gpus-out-of-step-with-tasks",
        releases: "23.02"..FUTURE,
        cases: &[
            ("later", "user1 -p pair -t 10 --gpus=4 -n 12 -c 2"),
            ("now", "user1 -p pair -t 10 --gpus=4 -n 8 -c 2"),
        ],
        ..THREE_GPUS_AND_ONE
    },
    NamedSite {
        name: "gpus-out-of-step-with-tasks-per-node",
        releases: "23.02".."25.05",
        cases: &[("later", "user1 -p pair -t 10 --gpus=4 -n 4 --ntasks-per-node=2")],
        ..THREE_GPUS_AND_ONE
    },
    NamedSite {
        name: "nodes-short-of-their-tasks",
        releases: "26.05"..FUTURE,
        cases: &[
            ("later", "user1 -p pair -t 10 --gpus=4 -n 2 --ntasks-per-node=2"),
            ("never", "user1 -p gpu -t 10 --gpus-per-task=1 -n 3 --ntasks-per-node=2"),
        ],
        ..THREE_GPUS_AND_ONE
    },
    NamedSite {
        name: "variables",
        cases: &[
            ("never", "user1 SLURM_HINT=nomultithread -w ht1 -c 12"),
            ("now", "user1 -w ht1 -c 12"),
            ("never", "user1 SBATCH_GPUS_PER_SOCKET=9 -p gpu"),
        ],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "variable-of-tres",
        releases: "23.02"..FUTURE,
        cases: &[("never", "user1 SBATCH_TRES_PER_TASK=gres/gpu:9 -p gpu -n 1")],
        ..PLAIN
    },
];

const RESERVATIONS: &[NamedSite] = &[
    NamedSite {
        name: "cores-of-a-whole-partition",
        releases: "23.11"..FUTURE,
        then: "scontrol create reservation=part partition=batch nodes=ALL corecnt=4 flags=part_nodes \
                   users=user2 starttime=now duration=600",
        cases: &[("later", "user1 -t 10")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "maintenance-of-cores",
        settings: "PartitionName=one Nodes=c1",
        then: "scontrol create reservation=cores nodes=c1 corecnt=1 flags=maint users=root \
                   starttime=now duration=600",
        cases: &[("later", "user1 -p one -t 10"), ("now", "user1 -p batch -w c1 -t 10")],
        ..PLAIN
    },
    NamedSite {
        name: "reservation-for-a-partition",
        releases: "25.11"..FUTURE,
        reservation: Some(("mine", "nodes=c1,g1 AllowedPartitions=gpu")),
        cases: &[("never", "user1 -p batch --reservation=mine"), ("now", "user1 -p gpu --reservation=mine")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "reservation-for-a-qos",
        releases: "25.11"..FUTURE,
        has_accounting: true,
        reservation: Some(("mine", "nodes=c1 QOS=long")),
        cases: &[("never", "user1 --reservation=mine"), ("now", "user1 -q long --reservation=mine")],
        is_exotic: true,
        ..PLAIN
    },
    NamedSite {
        name: "floating-reservation",
        then: "scontrol create reservation=float nodes=c1 users=user1 flags=time_float \
                   starttime=now+30minutes duration=600",
        cases: &[
            ("never", "user1 --reservation=float -t 10"),
            ("now", "user1 -w c1 -t 20"),
            ("later", "user1 -w c1 -t 40"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "flexible-reservation",
        reservation: Some(("mine", "nodes=c1 users=user1 flags=flex")),
        jobs: "run user2 full -w c3 --exclusive -t 200",
        cases: &[
            ("now", "user1 --reservation=mine -N 2 -t 1-0"),
            ("now", "user1 --reservation=mine -w c2"),
            ("later", "user1 --reservation=mine -w c3"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "reservations-that-come-back",
        then: "for each in c1:hourly c2:weekly c3:weekday ht1:weekend; do
                   scontrol create reservation=${each#*:} nodes=${each%:*} flags=${each#*:} \
                       users=user2 starttime=now+30minutes duration=10
               done",
        cases: &[
            ("now", "user1 -N 4 -t 20"),
            ("later", "user1 -w c1 -t 45"),
            ("later", "user1 -w c2 -t 45"),
            ("later", "user1 -w c3 -t 45"),
            ("later", "user1 -w ht1 -t 45"),
        ],
        ..PLAIN
    },
    NamedSite {
        name: "magnetic-reservation",
        has_accounting: true,
        then: "scontrol create reservation=pull nodes=c1 accounts=mllab flags=magnetic starttime=now duration=600",
        cases: &[("now", "user1 -w c1"), ("later", "user2 -w c1")],
        ..PLAIN
    },
    NamedSite {
        name: "reservation-of-any-nodes",
        settings: "Licenses=matlab:2",
        reservation: Some(("mine", "licenses=matlab:1 users=user1 flags=any_nodes")),
        cases: &[("now", "user1 --reservation=mine -L matlab")],
        ..PLAIN
    },
    NamedSite {
        name: "overlapping-reservations",
        reservation: Some(("mine", "nodes=c1 users=user1 flags=overlap")),
        then: "scontrol create reservation=theirs nodes=c1 users=user2 starttime=now duration=600",
        cases: &[("now", "user1 --reservation=mine")],
        ..PLAIN
    },
    NamedSite {
        name: "reservation-of-a-parent-account",
        has_accounting: true,
        reservation: Some(("mine", "nodes=c1 accounts=cs")),
        cases: &[("now", "user4 --reservation=mine"), ("never", "user2 --reservation=mine")],
        ..PLAIN
    },
    NamedSite {
        name: "reservation-against-a-parent-account",
        has_accounting: true,
        reservation: Some(("mine", "nodes=c1 accounts=-cs")),
        cases: &[("never", "user4 --reservation=mine"), ("now", "user2 --reservation=mine")],
        ..PLAIN
    },
    NamedSite {
        name: "list-of-reservations",
        reservation: Some(("mine", "nodes=c1 users=user1")),
        then: "scontrol create reservation=also nodes=c2 users=user1 starttime=now duration=600",
        cases: &[("now", "user1 --reservation=also,mine")],
        ..PLAIN
    },
    NamedSite {
        name: "reservation-of-one-gpu",
        releases: "23.11"..FUTURE,
        then: "scontrol create reservation=one nodes=g1 tres=cpu=1,gres/gpu=1 users=user2 \
                   starttime=now duration=600",
        has_accounting: true,
        cases: &[("now", "user1 -p gpu -w g1 --gres=gpu:3"), ("later", "user1 -p gpu -w g1 --gres=gpu:4")],
        ..PLAIN
    },
    NamedSite {
        name: "busy-cores-in-a-reservation",
        then: "scontrol create reservation=cores nodes=c1 corecnt=4 users=user2 starttime=now duration=600
               run user2 inside --reservation=cores -c 4 -t 200",
        cases: &[("now", "user1 -w c1 -c 4"), ("later", "user1 -w c1 -c 5")],
        ..PLAIN
    },
];

#[test]
#[ignore = "needs a test cluster"]
fn a_sample_of_settings() {
    assert_agreement(&[&SHARING[..2], &RESERVATIONS[4..6]].concat());
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_ways_to_share_a_node() {
    assert_agreement(SHARING);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_node_states() {
    assert_agreement(NODE_STATES);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_rules_of_partitions() {
    assert_agreement(PARTITION_RULES);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_options_and_variables() {
    assert_agreement(OPTIONS);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_kinds_of_reservation() {
    assert_agreement(RESERVATIONS);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_start_is_foretold_where_no_gap_between_daily_reservations_is_long_enough() {
    let cluster = Cluster::for_sites();
    let then = "scontrol create reservation=nightly nodes=ALL users=root flags=daily starttime=now+1hour duration=60";
    NamedSite { then, ..PLAIN }.site().set_up(&cluster, "");
    let fit =
        |time| cluster.user(&format!("cinfo fit --json -p batch -t {time} || (($? == 3))")).json();
    let row = &fit("30:00:00")["fit"][0];
    assert!(row["verdict"] != "now" && row["estimated_start"].is_null(), "{row}");
    assert!(fit("20:00:00")["fit"][0]["estimated_start"].is_string());
    cluster.user("! salloc --immediate --no-shell -t 30:00:00").text();
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_a_powered_down_node_that_does_not_respond_is_out_of_service() {
    let cluster = Cluster::for_sites();
    let settings = "SuspendTime=3600\nPrivateData=cloud
        NodeName=cloud1 NodeAddr=nodes Port=17099 State=CLOUD\nPartitionName=cloud Nodes=cloud1";
    NamedSite { settings, ..PLAIN }.site().set_up(&cluster, "");
    assert_eq!(cluster.view("fit -p cloud")["fit"][0]["verdict"], "now");

    cluster.admin("scontrol update nodename=cloud1 state=noresp; trial settle");
    let refused = cluster.user("cinfo fit -p cloud --no-header -o verdict");
    assert_eq!(refused.stdout.split_whitespace().next(), Some("later"), "{refused:#?}");
    assert_eq!(column(&cluster.view("problems")["problems"], "nodes"), ["cloud1"]);
    let job = Request::parse("user1 -p cloud");
    assert_eq!(Judge::of_settled(&cluster).submit(&job, Method::Patient).outcome, Outcome::Pending);
}
