//! `cinfo partitions` and `cinfo partition-stats`.

use serde_json::json;

use crate::harness::{column, from, job, node, partition};

#[test]
fn a_partition_adds_up_its_nodes_and_jobs() {
    let text = [
        node("n1", "Partitions=main,long Gres=gpu:2"),
        node("n2", "CPUAlloc=2 State=MIXED RealMemory=16384"),
        node("n3", "State=DOWN"),
        partition("main", "Default=YES AllowAccounts=a,b DenyQos=low"),
        partition("long", "MaxTime=UNLIMITED State=DOWN"),
        job("1", "JobState=RUNNING NodeList=n2"),
        job("2 ArrayJobId=2 ArrayTaskId=1-9:2%1", "Partition=main,long"),
        job("3", "Reason=Dependency"),
        job("4", "JobState=COMPLETED"),
    ];
    let rows = from(text.concat(), "partitions --json").json()["partitions"].take();
    for (key, expected) in [
        ("name", json!(["long", "main"])),
        ("state", json!(["down", "up"])),
        ("default", json!([false, true])),
        ("time_limit", json!([null, 86400])),
        ("nodes_idle", json!([1, 1])),
        ("nodes_total", json!([1, 3])),
        ("cpus_free", json!([8, 14])),
        ("cpus_total", json!([8, 24])),
        ("gpus_free", json!([0, 2])),
        ("mem_per_cpu_mib", json!([4096, 2048])),
        ("jobs_running", json!([0, 1])),
        ("jobs_queued", json!([5, 5])),
        ("jobs_blocked", json!([0, 1])),
        ("restrictions", json!([null, "accounts a,b; QOS other than low"])),
    ] {
        assert_eq!(column(&rows, key), expected, "{key}");
    }
}

#[test]
fn missing_records_are_unknown_and_never_zero() {
    let text = partition("main", "TotalCPUs=16 TotalNodes=2");
    let row = from(&text, "partitions --no-header -o nodes,cpus,jobs_running,jobs_queued").text();
    assert_eq!(row, "?/2  ?/16  ?  ?\n");
    from(&text, "partition-stats").fails(1, &["scontrol -d show node"]);
    from(node("n1", ""), "partition-stats").fails(1, &["show partition"]);
}

const HOURS: [u32; 6] = [3, 12, 24, 72, 168, 672];

/// Queued jobs, running jobs, idle nodes and total nodes, each for Regular, Large Mem and GPU.
const BLOCKS: [[&str; 3]; 4] = [
    [
        "12:170 69:7066 70:7335 386:961 59:509 5:165",
        "0:0 0:0 0:0 0:15 0:1 0:4",
        "5:14 3:8 21:1 177:110 1:5 1:1",
    ],
    [
        "8:32 10:854 84:10 15:65 0:674 1:26",
        "0:0 0:0 0:0 0:1 0:0 0:0",
        "5:0 2:13 47:20 19:18 0:3 0:0",
    ],
    ["16:9 15:8 15:8 7:0 2:0 0:0", "3:1 3:1 0:0 0:0 0:0 0:0", "0:0 0:0 0:0 0:0 0:0 0:0"],
    [
        "871:431 851:411 821:391 636:276 281:164 90:50",
        "27:12 27:12 24:11 20:3 4:3 3:2",
        "156:78 156:78 144:72 104:52 13:12 13:12",
    ],
];

/// Each partition takes the first so many of its type's idle and busy nodes, so the sets nest.
fn national_cluster() -> String {
    let (mut text, mut id) = (String::new(), 0);
    for (row, (kind, hardware)) in
        [("cpu", ""), ("large", "RealMemory=98304"), ("gpu", "Gres=gpu:4")].into_iter().enumerate()
    {
        let [queued, running, idle, total] = BLOCKS.map(|block| {
            block[row].split([' ', ':']).map(|figure| figure.parse().unwrap()).collect::<Vec<u32>>()
        });
        for number in 1..=total[0] {
            let state = if number <= idle[0] { "State=IDLE" } else { "State=ALLOCATED CPUAlloc=8" };
            text += &node(&format!("{kind}{number}"), &format!("Partitions= {state} {hardware}"));
        }
        for cell in 0..total.len() {
            let name = format!("{kind}_{}_b{}", ["bynode", "bycore"][cell % 2], cell / 2);
            let members =
                (1..=idle[cell]).chain((idle[0] + 1..).take((total[cell] - idle[cell]) as usize));
            let members: Vec<String> = members.map(|number| format!("{kind}{number}")).collect();
            text += &partition(
                &name,
                &format!("MaxTime={}:00:00 Nodes={}", HOURS[cell / 2], members.join(",")),
            );
            for _ in 0..running[cell] {
                id += 1;
                text += &job(&id.to_string(), &format!("JobState=RUNNING Partition={name}"));
            }
            if queued[cell] > 0 {
                id += 1;
                let array = format!("{id} ArrayJobId={id} ArrayTaskId=1-{}", queued[cell]);
                text += &job(&array, &format!("Partition={name},cpu_bycore_b5"));
            }
        }
    }
    text
}

#[test]
fn the_four_blocks_of_a_cluster_of_1054_nodes() {
    let text = national_cluster();
    assert_eq!(text.matches("NodeName=").count(), 1054);
    let output = from(text, "partition-stats").text();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let blocks: Vec<Vec<String>> =
        output.split("\n\n").map(|block| block.lines().skip(1).map(words).collect()).collect();
    let expected = BLOCKS.map(|[regular, large, gpu]| {
        let heading = "NODE TYPE 3 hr 12 hr 24 hr 72 hr 168 hr 672 hr".to_owned();
        [heading, format!("Regular {regular}"), format!("Large Mem {large}"), format!("GPU {gpu}")]
    });
    assert_eq!(blocks, expected);
}

#[test]
fn odd_partitions_find_their_place() {
    let text = [
        node("n1", "Partitions=mixed,twin,whole"),
        node("g1", "Partitions=mixed Gres=gpu:1"),
        partition("whole", "MaxTime=UNLIMITED OverSubscribe=EXCLUSIVE"),
        partition("mixed", "MaxTime=00:30:00"),
        partition("twin", "MaxTime=00:30:00"),
        partition("empty", "MaxTime=02:00:00"),
    ];
    let output = from(text.concat(), "partition-stats").text();
    let total = "NODE TYPE  30 min  unlimited\nRegular       0:2        1:0\n";
    assert!(output.contains(total) && output.contains("?:?"), "{output}");
    assert!(output.ends_with("counted as Regular: mixed\n"), "{output}");
}

#[test]
fn a_gpu_type_chooses_the_gpus_that_are_counted() {
    let text = node("n1", "Gres=gpu:a40:2,gpu:t4:1") + &partition("main", "");
    assert_eq!(from(text, "partitions --gpu-type t4 --no-header -o gpus").text(), "1/1\n");
}
