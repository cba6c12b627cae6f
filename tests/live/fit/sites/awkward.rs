//! Requests that fit by the numbers, but that some release refuses or leaves waiting all the same.

use super::named::{ANY, FUTURE, NamedSite, PLAIN, assert_agreement};

const AWKWARD: NamedSite = NamedSite { is_exotic: true, ..PLAIN };

const LAYOUTS: &[NamedSite] = &[
    NamedSite {
        name: "awkward-counts",
        cases: &[
            (ANY, "user1 -p gpu --gres=gpu:1 --mincpus=4"),
            (ANY, "user1 --ntasks-per-node=2 --mincpus=4"),
            (ANY, "user1 -n 1 --ntasks-per-node=4"),
            (ANY, "user1 -p gpu --gpus=1 -n 2 --ntasks-per-node=4"),
            (ANY, "user1 -p gpu --gpus-per-task=1 -n 2 --ntasks-per-node=2 -N 2"),
            (ANY, "user1 -p gpu --gpus-per-task=a100:1 -n 1 --cpus-per-gpu=4"),
            (ANY, "user1 -p gpu --gres=gpu:v100:1 --ntasks-per-core=1 --cpus-per-gpu=16"),
            (ANY, "user1 -p gpu --gres=gpu:v100:1 --threads-per-core=1 -n 1 --cpus-per-gpu=2"),
            (ANY, "user1 -p gpu --gpus-per-task=v100:1 -n 2 --threads-per-core=1"),
            (ANY, "user1 -p gpu --gres=gpu:1 --cpus-per-gpu=2 -n 4"),
            (ANY, "user1 -p gpu --gpus=1 --ntasks-per-gpu=2 -c 2"),
            (ANY, "user1 -p gpu --gpus=1 -w g[1-2]"),
            (ANY, "user1 -p gpu --gpus=1 -n 4 --ntasks-per-node=2"),
            (ANY, "user1 -p gpu --gpus=6 --ntasks-per-node=2"),
            (ANY, "user1 -p gpu --gres=shard:2 --exclusive"),
            (ANY, "user1 -p gpu --gpus-per-task=1 -n 2 --ntasks-per-socket=2"),
            (ANY, "user1 -p gpu --gres=gpu:1 -n 1 --ntasks-per-socket=2"),
            (ANY, "user1 -w ht1 -N 1 -n 3 --ntasks-per-socket=1"),
            (ANY, "user1 -w c1 -N 1-2 --ntasks-per-node=1"),
            (ANY, "user1 -x ht1 -N 2 -n 3 -c 5"),
            (ANY, "user1 -x c3,ht1 -n 5 -c 3 --mem=1G"),
            (ANY, "user1 -N 2 --contiguous"),
            (ANY, "user1 -c 8 -x ht1 --core-spec=1"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-under-partition-limits",
        settings: "PartitionName=capped Nodes=c[1-3] MaxCPUsPerNode=6
                   PartitionName=gcapped Nodes=g[1-2] MaxCPUsPerNode=6
                   PartitionName=two Nodes=c[1-2],ht1 MaxNodes=2
                   PartitionName=single Nodes=g[3-4] MaxNodes=1
                   PartitionName=lean Nodes=c[1-2],g1 MaxMemPerCPU=4096 DefMemPerNode=8192",
        cases: &[
            (ANY, "user1 -p capped -n 3 -c 4"),
            (ANY, "user1 -p capped --exclusive=user"),
            (ANY, "user1 -p gcapped --gpus=2 --cpus-per-gpu=4"),
            (ANY, "user1 -p two -n 24"),
            (ANY, "user1 -p single --gpus=4"),
            (ANY, "user1 -p lean -N 2 -n 3"),
            (ANY, "user1 -p lean --gpus-per-task=1 -n 1 -c 2 --mem-per-cpu=6G"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-on-busy-nodes",
        jobs: "run user2 socket -p gpu -w g2 -c 7 -t 200; run user2 most -w c1 -c 7 -t 200",
        cases: &[
            (ANY, "user1 -p gpu -w g2 --gpus=4 --cpus-per-gpu=2"),
            (ANY, "user1 -p gpu -w g2 --gpus-per-task=1 -n 4 --cpus-per-gpu=2"),
            (ANY, "user1 -p gpu -w g2 --gres=gpu:4 -c 8"),
            (ANY, "user1 -p gpu -w g2 --gpus=4 -n 4 -c 2"),
            (ANY, "user1 -x c[2-3] -N 2 -n 4"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-whole-sockets",
        settings: "SelectTypeParameters=CR_Socket_Memory
                   PartitionName=capped Nodes=c[1-2] MaxCPUsPerNode=6",
        cases: &[
            (ANY, "user1 -c 3 --mem-per-cpu=6G"),
            (ANY, "user1 -p capped -n 2"),
            (ANY, "user1 -n 5"),
            (ANY, "user1 --ntasks-per-socket=2"),
            (ANY, "user1 -p gpu --gpus-per-task=1 -n 6 -N 2"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-cpus-multiplied-for-memory",
        settings: "SelectTypeParameters=CR_Socket_Memory
                   PartitionName=lean Nodes=c[1-3],g[1-2] MaxMemPerCPU=4096",
        cases: &[
            (ANY, "user1 -p lean -N 2 --ntasks-per-node=1 --mem-per-cpu=6G"),
            (ANY, "user1 -p lean -N 2 -n 2 --mem-per-cpu=6G"),
            (ANY, "user1 -p batch -n 12 --mem-per-cpu=6G"),
            (ANY, "user1 -p lean --ntasks-per-node=1 --mem-per-cpu=6G"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-specialised-sockets",
        settings: "SelectTypeParameters=CR_Socket_Memory\nAllowSpecResourcesUsage=YES",
        edit: ("TmpDisk=20000", "TmpDisk=20000 CoreSpecCount=2"),
        cases: &[(ANY, "user1 -w c1"), (ANY, "user1 -w c1 -c 6")],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-linear",
        settings: "SelectType=select/linear\nSelectTypeParameters=CR_Memory
                   PartitionName=lean Nodes=c1 MaxMemPerCPU=2048
                   PartitionName=mixed Nodes=c1,g1,ht1
                   PartitionName=capped Nodes=c1 MaxCPUsPerNode=4",
        edit: ("TmpDisk=20000", "TmpDisk=20000 MemSpecLimit=1024"),
        cases: &[
            (ANY, "user1 -p lean -c 2 --mem-per-cpu=3G"),
            (ANY, "user1 -p mixed -N 3 --mem=0"),
            (ANY, "user1 -p capped -c 5"),
            (ANY, "user1 -p gpu -w g2 --gres=gpu:1"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-under-qos-limits",
        has_accounting: true,
        settings: "PartitionName=single Nodes=c[1-2] MaxNodes=1",
        limits: "modify qos long set Flags=PartitionMaxNodes
                 modify qos normal set MaxTRESPerJob=cpu=2 MaxTRESMinsPerJob=cpu=100",
        cases: &[
            (ANY, "user1 -p single -q long -n 16"),
            (ANY, "user1 -N 1-3 -t 10"),
            (ANY, "user1 -t 200 --time-min=10"),
            (ANY, "user1 -c 2"),
        ],
        ..AWKWARD
    },
];

const NEIGHBOURS: &[NamedSite] = &[
    NamedSite {
        name: "awkward-preemption",
        settings: "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL
                   PartitionName=low Nodes=c[1-2] OverSubscribe=FORCE:2
                   PartitionName=owners Nodes=c[1-2] PriorityTier=9
                   PartitionName=gowners Nodes=g3 PriorityTier=9",
        jobs: "run user2 one -p low -w c1 -c 2 -t 200; run user2 two -p low -w c2 -c 2 -t 200
               for name in three four; do run user2 $name -p gpu --gres=shard:3 -t 200; done",
        cases: &[
            (ANY, "user1 -p owners -c 8 -t 10"),
            (ANY, "user1 -p gowners --gres=shard:4 -t 10"),
            (ANY, "user1 -p gowners --gres=gpu:2 -t 10"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-preemption-behind-a-higher-tier",
        settings: "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL
                   PartitionName=mid Nodes=c1 PriorityTier=5
                   PartitionName=top Nodes=c[1-2] PriorityTier=9",
        jobs: "run user2 low -w c1 --exclusive -t 200; run user2 high -p top -w c2 -t 200",
        then: "queue user3 wide -p top -N 2 --exclusive -t 600",
        cases: &[(ANY, "user1 -p mid -w c1 -t 10")],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-shared-cpus",
        settings: "PartitionName=forced Nodes=c1 OverSubscribe=FORCE:1
                   PartitionName=rows Nodes=c3 OverSubscribe=YES:4
                   PartitionName=twice Nodes=c2,ht1 OverSubscribe=FORCE:2",
        jobs: "run user2 one -p forced -c 2 -t 200; run user2 full -p twice -w c2 -c 8 -t 200
               run user2 big -p twice -w ht1 --mem=60G -t 200",
        then: "queue user3 ahead -p twice -w ht1 --mem=60G -t 600",
        cases: &[(ANY, "user1 -w c1 -t 10"), (ANY, "user1 -p twice -w c2 -t 10")],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-uncounted-memory-behind-a-queue",
        has_accounting: true,
        settings: "SelectTypeParameters=CR_CPU",
        limits: "modify qos long set MaxTRESPerJob=mem=2G",
        jobs: "run user2 half -w c1 -t 200",
        then: "queue user4 wide -N 4 --exclusive -t 600",
        cases: &[
            (ANY, "user1 -w c2 -c 8 --mem-per-cpu=6G -t 10"),
            (ANY, "user1 -q long --mem=4G -t 10"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-plans-of-an-array",
        jobs: "run user2 early -w c1 --exclusive -t 120; run user2 late -w c2 -c 2 -t 360",
        then: "queue user3 tasks -x c3,ht1 --exclusive --array=1-3 -t 300",
        cases: &[(ANY, "user1 -w c2 -t 420"), (ANY, "user1 -w c2 -t 60")],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-plans-of-an-array-past-a-reservation",
        jobs: "run user2 early -w c1 --exclusive -t 180",
        then: "scontrol create reservation=soon nodes=c[1-2] users=root starttime=now+210minutes duration=90
               queue user3 tasks -w c[1-2] --exclusive --array=1-3 -t 100",
        cases: &[(ANY, "user1 -w c2 -t 140"), (ANY, "user1 -w c2 -t 200")],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-reservation-of-some-gpus",
        releases: "23.11"..FUTURE,
        has_accounting: true,
        reservation: Some(("mine", "nodes=g1 tres=cpu=2,gres/gpu=1 users=user1")),
        cases: &[
            (ANY, "user1 -p gpu --reservation=mine --gres=gpu:1"),
            (ANY, "user1 -p gpu --reservation=mine --gres=gpu:2"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "awkward-lists-of-partitions",
        settings: "PartitionName=pair Nodes=c[1-2] PriorityTier=9 MaxTime=600
                   PartitionName=whole Nodes=c1 OverSubscribe=EXCLUSIVE
                   PartitionName=other Nodes=c[2-3] DefaultTime=700",
        jobs: "run user2 half -w c1 -c 4 -t 200",
        cases: &[
            (ANY, "user1 --partition=pair,other -N 2 -c 8 -t 300"),
            (ANY, "user1 --partition=whole,batch -w c1 -t 10"),
            (ANY, "user1 --partition=pair,other -w c3"),
            (ANY, "user1 --partition=other,pair -w c1"),
        ],
        ..AWKWARD
    },
    NamedSite {
        name: "private-jobs",
        settings: "PrivateData=jobs",
        jobs: "run user2 half -w c1 -t 200",
        then: "queue user2 wide -N 4 --exclusive -t 600",
        cases: &[("later", "user1 -w c1 -t 600"), ("now", "user1 -w c1 -t 30")],
        ..AWKWARD
    },
    NamedSite {
        name: "private-reservations",
        settings: "PrivateData=reservations",
        then: "scontrol create reservation=soon nodes=c1 users=user2 starttime=now+1hour duration=600",
        cases: &[("later", "user1 -w c1 -t 600"), ("now", "user1 -w c1 -t 30")],
        ..AWKWARD
    },
    NamedSite {
        name: "hidden-cloud-nodes",
        releases: "22.05".."23.02",
        settings: "SuspendTime=3600\nNodeName=cloud1 NodeAddr=nodes Port=17099 State=CLOUD
                   PartitionName=cloud Nodes=c1,cloud1",
        cases: &[("never", "user1 -p cloud -c 64 -t 10")],
        ..AWKWARD
    },
];

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_claim_is_false_of_an_awkward_layout() {
    assert_agreement(LAYOUTS);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_claim_is_false_beside_awkward_neighbours() {
    assert_agreement(NEIGHBOURS);
}
