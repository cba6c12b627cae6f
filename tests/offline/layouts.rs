//! Every view at 80 and 160 columns, held against the pages in `tests/layouts`.
//!
//! After a change of layout, run these with `CINFO_REWRITE_LAYOUTS=1` and read the difference.

use std::{env, fs};

use unicode_width::UnicodeWidthStr;

use crate::{
    common::Ran,
    harness::{ROOT, demo, from, job, node, partition},
    reservations::{NOW, reservation},
};

const VIEWS: [&str; 10] = [
    "",
    "overview",
    "overview --by partition --map",
    "gpus",
    "partitions",
    "partition-stats",
    "jobs",
    "who",
    "problems",
    "reservations",
];

/// Of a longer page, only this many lines at each end are kept. All are measured.
const LINES_AT_EACH_END: usize = 35;

fn check(site: &str, more_views: &[&str], run: impl Fn(&str) -> Ran) {
    for width in [80, 160] {
        let mut pages = String::new();
        for view in VIEWS.iter().chain(more_views) {
            let ran = run(&format!("{view} --width {width}"));
            assert!(matches!(ran.code, Some(0 | 3)) && !ran.stdout.is_empty(), "{ran:#?}");
            let mut lines: Vec<&str> = ran.stdout.lines().collect();
            // A command is never broken, so that it can be pasted.
            let is_command =
                |line: &str| line.starts_with("  sbatch") || line.starts_with("  scontrol");
            let too_wide = lines.iter().find(|line| line.width() > width && !is_command(line));
            assert_eq!(too_wide, None, "`{view}` at {width} columns");
            if lines.len() > 2 * LINES_AT_EACH_END {
                lines.splice(LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END, ["[...]"]);
            }
            pages += &format!("{}\n{}\n\n", format!("$ cinfo {view}").trim_end(), lines.join("\n"));
        }
        let path = format!("{ROOT}/tests/layouts/{site}-{width}.txt");
        if env::var_os("CINFO_REWRITE_LAYOUTS").is_some() {
            fs::write(&path, &pages).unwrap();
        }
        let kept = fs::read_to_string(&path).unwrap();
        let differing = kept.lines().zip(pages.lines()).find(|(kept, printed)| kept != printed);
        assert!(kept == pages, "{path} has other lines, first {differing:#?}");
    }
}

#[test]
fn the_demo() {
    check("demo", &["node c09,d03", "fit -G a100:4 -t 2-0", "why 4145 4150", "limits"], demo);
}

#[test]
fn a_large_site_with_long_names() {
    let text = large_site();
    check(
        "large",
        &[&format!("node {}", node_name(40)), "fit -c 64 -t 3-0", "why 48220100"],
        |arguments| from(&text, &format!("{arguments} {NOW}")),
    );
}

const NODES: usize = 2000;

const GPU_MODELS: [&str; 10] = [
    "geforce_gtx_1080_ti",
    "geforce_rtx_2080_ti",
    "geforce_rtx_3090",
    "geforce_rtx_4090",
    "rtx_6000_ada_generation",
    "a100_80gb_pcie",
    "a100_80gb_pcie_1g.10gb",
    "h100_80gb_hbm3",
    "h100_80gb_hbm3_1g.10gb",
    "h200_141gb_hbm3e",
];

const PARTITIONS: [&str; 4] = [
    "general-compute-standard",
    "general-compute-long",
    "accelerated-interactive",
    "accelerated-preemptable",
];

const REASONS: [&str; 4] = [
    "Priority",
    "QOSMaxWallDurationPerJobLimit",
    "AssocGrpGRESRunMinutes",
    "Nodes_required_for_job_are_DOWN,_DRAINED_or_reserved_for_jobs_in_higher_priority_partitions",
];

fn node_name(number: usize) -> String {
    format!("datacentre-b-node{number:04}")
}

/// One of 20, for every fifth node.
fn gpu_type(number: usize) -> Option<String> {
    let (model, variant) = (GPU_MODELS[number / 5 % 10], ["", "_oem"][number / 50 % 2]);
    number.is_multiple_of(5).then(|| format!("nvidia_{model}{variant}"))
}

fn large_site() -> String {
    let mut text = String::new();
    for number in 1..=NODES {
        text += &large_node(number);
    }
    for (index, name) in PARTITIONS.iter().enumerate() {
        let accounts = "AllowAccounts=computational-biology,high-energy-physics,materials-science";
        text += &partition(
            name,
            &format!("MaxTime={}-00:00:00 {}", 1 + 7 * index, [accounts, ""][index % 2]),
        );
    }
    for number in (1..=NODES).filter(|number| number % 4 < 2) {
        text += &large_jobs(number);
    }
    let scattered: Vec<String> =
        (1..=NODES).step_by(7).map(|number| format!("{number:04}")).collect();
    let scattered = format!("datacentre-b-node[{}]", scattered.join(","));
    text + &reservation("quarterly-firmware-upgrade", (14, 18), &scattered, "MAINT")
        + &reservation("summer-school-deep-learning", (20, 23), "datacentre-b-node[0001-1500]", "")
}

/// Half of the nodes run a job, which on every other of those takes all the CPUs.
fn large_node(number: usize) -> String {
    let (cpus, state) = [(128, "ALLOCATED"), (48, "MIXED"), (0, "IDLE"), (0, "IDLE")][number % 4];
    let (gres, partitions) = match gpu_type(number) {
        Some(kind) => {
            (format!("Gres=gpu:{kind}:4 GresUsed=gpu:{kind}:{}", cpus.min(3)), &PARTITIONS[2..])
        }
        None => (String::new(), &PARTITIONS[..2]),
    };
    let trouble = match number % 37 {
        0 => {
            "+DRAIN Reason=Uncorrectable ECC errors on DIMM B3, replacement ordered under ticket 48213 \
              [operations@2026-03-08T07:00:00]"
        }
        _ => "",
    };
    let changes = format!(
        "CPUAlloc={cpus} CPUTot=128 RealMemory=1031000 AllocMem={} {gres} Partitions={} \
         ActiveFeatures=sapphire-rapids,infiniband-ndr,local-nvme State={state}{trouble}",
        cpus * 4096,
        partitions.join(",")
    );
    node(&node_name(number), &changes)
}

/// The job on a node, and for some nodes a pending one like it.
fn large_jobs(number: usize) -> String {
    let cpus = [128, 48][number % 4];
    let (gres, partition) = match gpu_type(number) {
        Some(kind) => (format!("gpu:{kind}:3"), PARTITIONS[2]),
        None => ("(null)".to_owned(), PARTITIONS[0]),
    };
    let tres = format!("cpu={cpus},mem={}G,node=1", cpus * 4);
    let running = format!(
        "JobState=RUNNING EndTime=2026-03-11T{:02}:30:00 Partition={partition} NodeList={} \
         ReqTRES={tres} AllocTRES={tres} JOB_GRES={gres}",
        number % 24,
        node_name(number)
    );
    let mut records = job(&(48_210_000 + number).to_string(), &running);
    if number.is_multiple_of(25) {
        let (id, reason) = (48_220_000 + number, REASONS[number / 100 % 4]);
        let pending =
            format!("Reason={reason} Partition={partition} ReqTRES={tres} TresPerNode=gres/{gres}");
        records += &job(&format!("{id} ArrayJobId={id} ArrayTaskId=100-999%50"), &pending);
    }
    records.replace("user1(2001)", &format!("firstname.lastname{0}(20{0})", 10 + number % 23))
}
