//! `cinfo metrics`, `cinfo check` and `cinfo html`, against sinfo and squeue.

use crate::{cluster::Cluster, reading::BACKENDS};

/// The sum of the series whose lines have all of `parts`.
fn sum(metrics: &str, parts: &[&str]) -> u64 {
    let lines = metrics.lines().filter(|line| parts.iter().all(|part| line.contains(part)));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
#[ignore = "needs a cluster"]
fn metrics_check_and_page_agree_with_slurm() {
    let cluster = Cluster::loaded();
    let name = cluster.user("scontrol show config | awk '/^ClusterName/ { print $3 }'").text();
    let name = name.trim();
    let nodes = cluster.count("scontrol -o show node | wc -l");
    let out = cluster.count("sinfo -h -N -t down,drain,fail,maint -o %N | sort -u | wc -l");
    let pending = cluster.count("squeue -h -r -t pending | wc -l");
    let running = cluster.count("squeue -h -r -t running | wc -l");
    assert!(out > 0 && pending > 0 && running > 0);
    for backend in BACKENDS {
        let metrics = cluster.user(&format!("cinfo metrics --backend {backend}")).text();
        assert_eq!(sum(&metrics, &[&format!("cinfo_nodes{{cluster=\"{name}\"")]), nodes);
        assert_eq!(sum(&metrics, &["cinfo_out_of_service_nodes{"]), out);
        assert_eq!(sum(&metrics, &["cinfo_jobs_pending{"]), pending);
        assert_eq!(sum(&metrics, &["cinfo_jobs{", "\"running\""]), running);

        let check = cluster.user(&format!("cinfo check --critical 0 --backend {backend}"));
        let start = format!("SLURM CRITICAL - {out} of {nodes} nodes out of service");
        assert!(check.code == Some(2) && check.stdout.starts_with(&start), "{check:#?}");

        let page = cluster.user(&format!("cinfo html --backend {backend}")).text();
        assert!(page.contains(&format!("<h1>{name} status</h1>")) && !page.contains("user1"));
        assert_eq!(page.matches(" title=").count() as u64, nodes);
    }
}
