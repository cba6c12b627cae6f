//! The node table and the summary.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, assert_has, column, number, row, rows, sorted},
};

/// cinfo's state for sinfo's, without the marks that follow it.
fn our_state(sinfos: &str) -> &'static str {
    match sinfos.trim_end_matches(['-', '~']) {
        "idle" | "planned" => "idle",
        "mixed" => "running",
        "allocated" => "busy",
        "reserved" => "reserved",
        "maint" => "maintenance",
        "draining" | "drained" => "offline",
        "down" => "down",
        other => panic!("the workload has no {other} node"),
    }
}

/// The specialised CPUs of a node, which sinfo counts as idle although no job can have them.
pub fn system_cpus(node: &str) -> u64 {
    if node == "spec1" { 2 } else { 0 }
}

#[test]
#[ignore = "needs a cluster"]
fn the_tables_are_right() {
    let cluster = Cluster::loaded();
    let expected = "\
NODE   TYPE    PARTITION                 CPU (Free)  MEM (GB) Free  GPU (Used/Total)  STATE        FEATURES / REASON
c1     CPU     batch,short,whole                  0              0                 -  Busy         intel,avx512
c2     CPU     batch,short                        4             26                 -  Running      intel,avx512
c3     CPU     batch,short                      (5)           (29)                 -  Offline      draining; kernel update
c4     CPU     batch,whole                        0             24                 -  Busy         intel,avx512
c5     CPU     batch                            (8)           (32)                 -  Offline      drained; bad DIMM in slot 3
c6     CPU     batch                            (8)           (32)                 -  Down         power supply
c7     CPU     batch                            (8)           (32)                 -  Reserved     amd
c8     CPU     batch                            (8)           (32)                 -  Maintenance  amd
c10    CPU     batch,short,whole,closed           8             32                 -  Idle         amd
g1     a100    gpu                               12            124            2 of 4  Running      nvlink
g2     a100    gpu                               14              0            0 of 4  Running      nvlink
g3     gpu     gpu                               15            127            1 of 4  Running
g4     a40,t4  gpu,desktop                       15            127            1 of 4  Running
g5     l40s    gpu,desktop                       15            127            1 of 2  Running
ht1    CPU     batch,closed                      14             30                 -  Running      intel,smt
spec1  CPU     batch                              4             26                 -  Running

STATE        NODES  CPUS  a40  a100  gpu  l40s  t4
Idle             1     8    0     0    0     0   0
Running          8   112    2     8    4     2   2
Busy             2    16    0     0    0     0   0
Reserved         1     8    0     0    0     0   0
Maintenance      1     8    0     0    0     0   0
Offline          2    16    0     0    0     0   0
Down             1     8    0     0    0     0   0
TOTAL           16   176    2     8    4     2   2
";
    for backend in BACKENDS {
        // Which nodes backfill marks as planned differs by release.
        let script = format!(
            "cinfo -partition batch,gpu --backend {backend} | sed -E 's/planned; | +planned$//'"
        );
        assert_eq!(cluster.user(&script).text(), expected);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_node_table_has_the_clusters_name_wherever_it_is_printed() {
    let cluster = Cluster::loaded();
    let name = cluster.user("scontrol show config | awk '/^ClusterName/ { print $3 }'").text();
    assert_eq!(cluster.view("-o name")["cluster"], name.trim());
    for backend in BACKENDS {
        for options in ["-o name,cluster --no-summary", "--csv"] {
            let table = cluster.user(&format!("cinfo {options} --backend {backend}")).text();
            assert!(table.ends_with(&name), "{options}, {backend}: {table}");
        }
    }
}

#[test]
#[ignore = "needs a cluster"]
fn nodes_and_summary_agree_with_sinfo() {
    let cluster = Cluster::loaded();
    let view = cluster.view("");
    let listed = cluster.cells("sinfo -h -N -o '%N|%R|%T|%C|%m|%z'");
    for [name, _, state, cpus, memory, layout] in &listed {
        let node = row(&view["nodes"], "name", name);
        let cpus: Vec<u64> = cpus.split('/').map(number).collect();
        assert_has(node, json!({"state": our_state(state), "mem_total_mib": number(memory)}));
        assert_has(node, json!({"cpus_alloc": cpus[0], "cpus_total": cpus[3]}));
        if node["usable"] == true {
            assert_eq!(node["cpus_free"], cpus[1] - system_cpus(name), "{node}");
        }
        let ours = ["sockets", "cores_per_socket", "threads_per_core"].map(|key| &node[key]);
        assert_eq!(ours.map(ToString::to_string).join(":"), *layout);
        let partitions = listed.iter().filter(|line| line[0] == *name).map(|line| &*line[1]);
        let ours = rows(&node["partitions"]).iter().filter_map(|name| name.as_str());
        assert_eq!(sorted(ours), sorted(partitions), "{name}");
    }

    // sinfo leaves out a node that is in no partition.
    let mut nodes = cluster.cells("sinfo -h -N -o '%N|%T|%c' | sort -u");
    nodes.push(["orphan1", "idle", "8"].map(str::to_owned));
    assert_eq!(rows(&view["nodes"]).len(), nodes.len());
    assert_eq!(rows(&view["summary"]).len(), 7);
    for line in rows(&view["summary"]) {
        let alike = || nodes.iter().filter(|[_, state, _]| line["state"] == our_state(state));
        let cpus: u64 = alike().map(|[.., cpus]| number(cpus)).sum();
        assert_has(line, json!({"nodes": alike().count(), "cpus": cpus}));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_node_in_full_agrees_with_scontrol() {
    let cluster = Cluster::loaded();
    let nodes = &cluster.view("node \"$(sinfo -h -p batch,gpu -o %N)\"")["nodes"];
    assert_eq!(rows(nodes).len(), 16);
    let records = cluster.records("-d show node");
    for node in rows(nodes) {
        let record = records.iter().find(|record| node["name"] == record["NodeName"]).unwrap();
        let text = |key| record.get(key).filter(|value| !matches!(&***value, "" | "(null)"));
        let count = |key| text(key).map_or(0, |value| number(value));
        let mem_free = count("RealMemory") - count("MemSpecLimit") - count("AllocMem");
        assert_has(node, json!({"mem_alloc_mib": count("AllocMem"), "mem_free_mib": mem_free}));
        assert_has(node, json!({"cpus_effective": count("CPUEfctv"), "arch": text("Arch")}));
        assert_has(node, json!({"gres": text("Gres"), "gres_used": text("GresUsed")}));
        assert_has(node, json!({"reservation": text("ReservationName")}));
        assert_eq!(node["boot_time"], format!("{}Z", record["BootTime"]));
    }
}

#[test]
#[ignore = "needs a cluster"]
fn hidden_and_restricted_partitions_need_all() {
    let cluster = Cluster::loaded();
    for scope in ["", "--all"] {
        let listed = cluster.records(&format!("{scope} show node"));
        let expected = sorted(listed.iter().map(|record| record["NodeName"].as_str()));
        assert_eq!(sorted(column(&cluster.view(scope)["nodes"], "name")), expected);
        assert_eq!(expected.contains(&"hidden1"), scope == "--all");
        assert!(!expected.contains(&"future1"));
    }
    // They come after the slots that hidden and future nodes leave nameless.
    assert_eq!(column(&cluster.view("-p desktop")["nodes"], "name"), ["g4", "g5"]);
    assert_eq!(column(&cluster.view("--all -p restricted")["nodes"], "name"), ["c10", "spec1"]);
    for backend in BACKENDS {
        let ran = cluster.user(&format!("cinfo -p hidden --backend {backend}"));
        ran.fails(2, &["unknown partition 'hidden'", "batch"]);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn slurms_state_words_choose_what_they_do_in_sinfo() {
    let cluster = Cluster::loaded();
    for state in ["drain", "draining", "drained", "powered_down"] {
        let theirs = cluster.user(&format!("sinfo -hN -t {state} -o %N | sort -u")).text();
        assert_eq!(
            cluster.user(&format!("cinfo --state {state} --names | sort")).text(),
            theirs,
            "{state}"
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_overview_by_partition_agrees_with_sinfo() {
    let cluster = Cluster::loaded();
    let groups = &cluster.view("overview --by partition")["overview"];
    for [name, nodes, cpus] in cluster.cells("sinfo -h -p batch,gpu,short -o '%R|%D|%C'") {
        let cpus = number(cpus.rsplit('/').next().unwrap());
        assert_has(
            row(groups, "name", &name),
            json!({"nodes": number(&nodes), "cpus_total": cpus}),
        );
    }
}
