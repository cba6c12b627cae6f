//! `cinfo partitions` and `cinfo partition-stats`.

use serde_json::json;

use super::nodes::system_cpus;
use crate::{
    cluster::Cluster,
    reading::{assert_has, column, number, row, rows, sorted},
};

const BLOCKING: &str = "JobHeldUser|Dependency|BeginTime|JobArrayTaskLimit";

/// The seconds in sinfo's `[[D-]H:]M:S`; `None` for `infinite`.
fn seconds(limit: &str) -> Option<u64> {
    let parts = limit.rsplit([':', '-']).zip([1, 60, 3600, 86_400]);
    parts.map(|(part, unit)| Some(part.parse::<u64>().ok()? * unit)).sum()
}

#[test]
#[ignore = "needs a cluster"]
fn partitions_agree_with_sinfo_and_squeue() {
    let cluster = Cluster::loaded();
    let partitions = &cluster.view("partitions")["partitions"];
    let listed = cluster.cells("sinfo -h -o '%R|%P|%a|%l|%D|%C'");
    let nodes = cluster.cells::<4>("sinfo -h -N -o '%R|%T|%N|%C'");
    let jobs = cluster.cells::<3>("squeue -h --array -o '%P|%T|%r'");
    assert_eq!(sorted(column(partitions, "name")), sorted(listed.iter().map(|line| &*line[0])));

    let cpus = |states: &str, at: usize| states.split('/').map(number).nth(at).unwrap();
    for [name, label, state, limit, node_count, cpu_states] in &listed {
        let partition = row(partitions, "name", name);
        assert_has(partition, json!({"state": state, "default": label.ends_with('*')}));
        assert_has(partition, json!({"time_limit": seconds(limit)}));
        assert_has(partition, json!({"nodes_total": number(node_count)}));
        assert_has(partition, json!({"cpus_alloc": cpus(cpu_states, 0)}));
        assert_has(partition, json!({"cpus_total": cpus(cpu_states, 3)}));

        let nodes_that_are = |states: &'static [&str]| {
            nodes.iter().filter(move |[own, state, ..]| {
                own == name && states.iter().any(|start| state.starts_with(start))
            })
        };
        let idle = nodes_that_are(&["idle", "planned"]).count();
        let usable = nodes_that_are(&["idle", "planned", "mixed"]);
        let free: u64 = usable.map(|[.., node, states]| cpus(states, 1) - system_cpus(node)).sum();
        assert_has(partition, json!({"nodes_idle": idle, "cpus_free": free}));

        let jobs = jobs.iter().filter(|[own, ..]| own.split(',').any(|own| own == name));
        let (running, pending): (Vec<_>, Vec<_>) = jobs.partition(|job| job[1] == "RUNNING");
        let is_blocked =
            |[.., reason]: &&&[String; 3]| BLOCKING.split('|').any(|own| own == reason);
        let blocked = pending.iter().filter(is_blocked).count();
        assert_has(partition, json!({"jobs_running": running.len(), "jobs_blocked": blocked}));
        assert_has(partition, json!({"jobs_queued": pending.len() - blocked}));
    }
    assert_has(row(partitions, "name", "gpu"), json!({"gpus_free": 9, "gpus_total": 18}));
    assert_has(
        row(partitions, "name", "bigmem"),
        json!({"mem_per_cpu_default_mib": 12288, "mem_per_cpu_max_mib": 16384}),
    );
    let all = &cluster.view("partitions --all")["partitions"];
    assert_eq!(row(all, "name", "restricted")["restrictions"], "groups insiders");
}

#[test]
#[ignore = "needs a cluster"]
fn partition_stats_agree_with_sinfo_and_squeue() {
    let cluster = Cluster::loaded();
    let cells = &cluster.view("partition-stats")["partition-stats"];
    let sum = |key| rows(cells).iter().filter_map(|cell| cell[key].as_u64()).sum::<u64>();
    assert_eq!(sum("jobs_running"), cluster.count("squeue -h -t running | wc -l"));
    let queued = format!("squeue -h --array -t pending -o %r | grep -cvE '{BLOCKING}'");
    assert_eq!(sum("jobs_queued"), cluster.count(&queued), "a job in two partitions counts once");

    for (partition, kind, hours, mode) in [
        ("batch", "regular", 48, "by_core"),
        ("whole", "regular", 48, "by_node"),
        ("bigmem", "large_mem", 168, "by_core"),
        ("gpu", "gpu", 24, "by_core"),
        ("desktop", "gpu", 8, "by_core"),
    ] {
        let cell = rows(cells).iter().find(|cell| {
            cell["type"] == kind && cell["time_limit"] == hours * 3600 && cell["mode"] == mode
        });
        let lines = |command: &str| cluster.count(&format!("{command} -h -p {partition} | wc -l"));
        let idle = format!("sinfo -h -N -p {partition} -o %T | grep -cE 'idle|planned' || true");
        let expected = json!({
            "nodes_total": lines("sinfo -N"),
            "nodes_idle": cluster.count(&idle),
            "jobs_running": lines("squeue -t running"),
        });
        assert_has(cell.expect(partition), expected);
    }
}
