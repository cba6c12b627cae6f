//! Asks Slurm for each GPU that `cinfo gpus` calls free.

use std::collections::BTreeSet;

use serde_json::Value;

use super::judge::Judge;
use crate::{
    cluster::Cluster,
    reading::{BACKENDS, rows},
};

/// What salloc says if a limit refuses a job, or the partition is closed to the user.
const NOT_ENTITLED: [&str; 5] = [
    "accounting/QOS policy",
    "Invalid account",
    "Invalid qos",
    "not permitted",
    "partition configuration",
];

/// The GPUs that `cinfo gpus` called free, by what Slurm did when asked for them.
#[derive(Default)]
pub struct FreeGpus {
    pub granted: u64,
    pub beyond_limits: u64,
    pub refused: u64,
}

/// The most GPUs of one type that a job was granted on one node.
struct Grant {
    gpu_type: String,
    granted: u64,
    /// The node's other GPUs, if the user's limits or a partition's lists refused one more.
    beyond_limits: u64,
}

impl FreeGpus {
    /// Cancels the queue. Returns a complaint for each type of which Slurm grants too few.
    pub fn check(&mut self, cluster: &Cluster, viewer: &str) -> Vec<String> {
        let mut judge = Judge::of_settled(cluster);
        let view = |name| format!("cinfo gpus --json --backend {name}");
        let views: [Value; 2] =
            BACKENDS.map(|name| cluster.run("login", viewer, &view(name)).json());
        let grants = grants(&mut judge, viewer);

        let mut complaints = Vec::new();
        for (row, other_backends) in rows(&views[0]["gpus"]).iter().zip(rows(&views[1]["gpus"])) {
            let free = row["free"].as_u64().max(other_backends["free"].as_u64()).expect("a count");
            let grants = || grants.iter().filter(|grant| row["type"] == grant.gpu_type);
            let granted = free.min(grants().map(|grant| grant.granted).sum());
            let unrefuted = free.min(grants().map(|it| it.granted + it.beyond_limits).sum());
            self.granted += granted;
            self.beyond_limits += unrefuted - granted;
            self.refused += free - unrefuted;
            if unrefuted < free {
                let gpu_type = &row["type"];
                complaints
                    .push(format!("{viewer} sees {free} free {gpu_type}, and gets {granted}"));
            }
        }
        complaints
    }
}

fn grants(judge: &mut Judge, user: &str) -> Vec<Grant> {
    judge.shell.run("scancel --quiet --state pending");
    // While a reservation is magnetic, Slurm refuses every immediate job.
    for record in judge.shell.run("scontrol -o show reservation").lines() {
        if let Some((name, _)) = record.split_once(' ').filter(|_| record.contains("MAGNETIC")) {
            judge.shell.run(&format!("scontrol update {name} flags-=magnetic"));
        }
    }
    let nodes = judge.shell.run(r"sinfo -ah -N -o '%N %G' | sed -E 's/\([^)]*\)//g'");
    let mut grants = Vec::new();
    for line in BTreeSet::from_iter(nodes.lines()) {
        let (node, gres) = line.split_once(' ').unwrap_or_default();
        for gpus in gres.split(',').filter(|entry| entry.starts_with("gpu:")) {
            let (name, total) = gpus.rsplit_once(':').unwrap();
            grants.push(most_granted(judge, user, node, name, total.parse().expect("a count")));
        }
    }
    grants
}

/// `name` is `gpu` or `gpu:TYPE`.
fn most_granted(judge: &mut Judge, user: &str, node: &str, name: &str, total: u64) -> Grant {
    let mut ask = |count| ask(judge, user, node, &format!("{name}:{count}"));
    let refusal = (0..total).find_map(|granted| Some((granted, ask(granted + 1).err()?)));
    let (mut granted, mut said) = refusal.unwrap_or((total, String::new()));
    // select/linear grants GPUs that are tied to sockets only together with those of every socket.
    if granted == 0 && said.contains("node configuration is not available") {
        match ask(total) {
            Ok(()) => granted = total,
            Err(more) => said += &more,
        }
    }
    let is_limited = NOT_ENTITLED.iter().any(|words| said.contains(words));
    Grant {
        gpu_type: name.rsplit(':').next().unwrap().to_owned(),
        granted,
        beyond_limits: if is_limited { total - granted } else { 0 },
    }
}

/// Whether a job starts on the node in any partition, and otherwise all that salloc said.
fn ask(judge: &mut Judge, user: &str, node: &str, gres: &str) -> Result<(), String> {
    let mut said = String::new();
    for partition in judge.shell.run(&format!("sinfo -ah -N -n {node} -o %R")).lines() {
        let memory = least_memory(judge, partition);
        let job = format!("-p {partition} -w {node} -t 1 -c 1 {memory} --gres {gres}");
        match judge.allocate(user, &job) {
            Ok(_) => {
                judge.remove();
                return Ok(());
            }
            Err(refusal) => said += &refusal,
        }
        // GPUs that come free by preempting were not free. Another partition may need no preempting.
        let victims = judge.displaced();
        if victims.is_empty() {
            continue;
        }
        judge.restore(&victims);
        // The site's script also starts jobs that had no room before, on GPUs that were free.
        for name in judge.newly_running() {
            judge.shell.run(&format!("scancel --quiet --name {name}"));
        }
        judge.wait_for_none("-t completing");
        if !judge.displaced().is_empty() {
            judge.accept_changes();
            break;
        }
    }
    Err(said)
}

/// Even beside `--mem`, cons_tres wants `DefMemPerGPU` to be free for each GPU.
fn least_memory(judge: &mut Judge, partition: &str) -> &'static str {
    let settings =
        judge.shell.run(&format!("scontrol -a show partition {partition}")) + &judge.config;
    match settings.contains("select/cons_tres") && settings.contains("DefMemPerGPU") {
        true => "--mem-per-gpu=1",
        false => "--mem=1",
    }
}
