//! `cinfo problems`.

use serde_json::json;

use crate::{
    cluster::Cluster,
    reading::{assert_has, column, row},
};

const AS_IN_JSON: &str = "TZ=UTC SLURM_TIME_FORMAT=%FT%TZ";

#[test]
#[ignore = "needs a cluster"]
fn problems_agree_with_sinfo_and_squeue() {
    let cluster = Cluster::loaded();
    let problems = &cluster.view("problems")["problems"];
    assert_eq!(column(problems, "nodes"), ["c6", "c5", "c3", "c8"]);
    assert_eq!(column(problems, "state"), ["down", "offline", "offline", "maintenance"]);
    for [nodes, reason, user, since] in
        cluster.cells(&format!("{AS_IN_JSON} sinfo -h -R -o '%N|%E|%u|%H'"))
    {
        let expected = json!({"reason": reason, "users": [user], "since": since, "cpus": 8});
        assert_has(row(problems, "nodes", &nodes), expected);
    }
    let ends = cluster.cells::<1>(&format!("{AS_IN_JSON} squeue -h -w c3 -o %e"));
    let [last] = ends.iter().max().unwrap();
    assert_has(row(problems, "nodes", "c3"), json!({"draining": "c3", "empty_by": last}));
    assert_has(row(problems, "nodes", "c5"), json!({"draining": null, "empty_by": null}));
    assert_eq!(row(problems, "nodes", "c8")["reason"], "reservation repair");
}

#[test]
#[ignore = "needs a cluster"]
fn upcoming_maintenance_agrees_with_scontrol() {
    let cluster = Cluster::loaded();
    let upcoming = &cluster.view("problems")["maintenance"];
    assert_eq!(column(upcoming, "name"), ["upgrade"]);
    let record = &cluster.records("show reservation upgrade")[0];
    let time = |key: &str| format!("{}Z", record[key]);
    assert_has(&upcoming[0], json!({"start_time": time("StartTime"), "end_time": time("EndTime")}));
    assert_has(&upcoming[0], json!({"nodes": record["Nodes"], "node_count": 3}));
}

#[test]
#[ignore = "needs a cluster"]
fn closed_partitions_agree_with_sinfo() {
    let cluster = Cluster::loaded();
    let closed = cluster.cells("sinfo -h -o '%R|%a' | grep -v '|up'");
    let closed: Vec<_> = closed
        .iter()
        .map(|[name, state]| json!({"name": name, "state": state, "cluster": "cinfo"}))
        .collect();
    assert_eq!(cluster.view("problems")["closed_partitions"], json!(closed));
}

#[test]
#[ignore = "needs a cluster"]
fn a_reservation_of_a_whole_partition_is_listed() {
    let cluster = Cluster::loaded();
    cluster.admin(
        "scontrol create reservation=outage partitionname=bigmem nodes=all flags=part_nodes \
         users=root starttime=now+22hours duration=60",
    );
    let view = cluster.view("problems");
    cluster.admin("scontrol delete reservation=outage");
    let expected = json!({"nodes": "big1", "partitions": ["bigmem"], "maint": false});
    assert_has(row(&view["maintenance"], "name", "outage"), expected);
}
