//! What `why` says beyond the words that an obstacle has in every view.

use std::collections::BTreeMap;

use crate::{
    model::{Cluster, Flags, Job, JobIndex, MemoryLimit, NodeIndex, hostlist, time::Limit},
    report::wording::amounts::{counted, size},
    scheduler::{
        Obstacle,
        obstacle::{Cause, NodeRejection},
    },
};

/// How many items a line names before it counts the rest.
const MAX_NAMED: usize = 3;

/// Such as "8 CPUs, 64G, 2 a100 and 4h in gpu (account lab, QOS normal)".
pub fn request(job: &Job) -> String {
    let gpus = job.requested.gpus.iter().flatten().map(|(kind, count)| match kind {
        Some(kind) => format!("{count} {kind}"),
        None => counted(*count, "GPU"),
    });
    let time = job.time_limit.map(|limit| match limit {
        Limit::Unlimited => "unlimited time".to_owned(),
        limit => limit.briefly(),
    });
    let amounts = [
        (job.node_count > 1).then(|| counted(job.node_count.into(), "node")),
        job.requested.cpus.map(|cpus| counted(cpus, "CPU")),
        job.requested.mem_mib.map(size),
    ];
    let mut amounts = Vec::from_iter(amounts.into_iter().flatten().chain(gpus).chain(time));
    let last = amounts.pop().unwrap_or_else(|| "a node".to_owned());
    let amounts =
        if amounts.is_empty() { last } else { format!("{} and {last}", amounts.join(", ")) };
    let terms = [("account", &job.account), ("QOS", &job.qos), ("reservation", &job.reservation)];
    let terms =
        terms.into_iter().filter_map(|(noun, name)| Some(format!("{noun} {}", name.as_ref()?)));
    match Vec::from_iter(terms).join(", ") {
        terms if terms.is_empty() => format!("{amounts} in {}", job.partitions.as_str()),
        terms => format!("{amounts} in {} ({terms})", job.partitions.as_str()),
    }
}

/// What is behind a shortage, where counting the nodes does not tell it.
pub fn of_nodes(cluster: &Cluster, job: &Job, obstacle: &Obstacle) -> Option<String> {
    let Cause::Resources(shortage) = &obstacle.cause else { return None };
    let nodes = |wanted| shortage.rejections.iter().find(|(why, _)| *why == wanted).map(|it| &it.1);
    match nodes(NodeRejection::OutOfService) {
        Some(nodes) if shortage.needs_repair || obstacle.jobs.is_empty() => {
            Some(outages(cluster, nodes))
        }
        _ => nodes(NodeRejection::Memory).and_then(|_| all_memory(cluster, job)).map(str::to_owned),
    }
}

/// Such as "n[1-2]: fan failed, n7: powering down".
fn outages(cluster: &Cluster, nodes: &[NodeIndex]) -> String {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for node in nodes.iter().map(|&node| cluster.node(node)) {
        let reason = node.reason.as_ref().and_then(|reason| reason.text.lines().next());
        let reason = reason.or(node.status.remarks().next()).unwrap_or("down");
        by_reason.entry(reason).or_default().push(&node.name);
    }
    listed(
        by_reason.into_iter().map(|(why, names)| format!("{}: {why}", hostlist::compress(names))),
    )
}

/// Slurm records 0 both for `--mem=0` and for a job that gave no amount where there is no default.
fn all_memory(cluster: &Cluster, job: &Job) -> Option<&'static str> {
    let asked = job.submission.as_deref().filter(|asked| asked.mem_per_tres.is_none())?;
    asked.memory.filter(|&memory| memory == MemoryLimit::PerNode(0))?;
    let has_default = cluster.settings().default_memory.is_some()
        || cluster.partitions_of(job).any(|partition| partition.default_memory.is_some());
    Some(match has_default {
        true => "--mem=0 takes all of a node's memory",
        false => "here, a job with no --mem takes all of a node's memory",
    })
}

/// For a job that has its nodes, but whose script has not begun: what they are doing.
pub fn preparation(cluster: &Cluster, job: &Job) -> Option<&'static str> {
    let is_in_prolog = job.reason.as_deref() == Some("Prolog");
    let boots = Flags::POWERING_UP | Flags::POWERED_DOWN | Flags::REBOOT_ISSUED;
    let is_booting = |node: NodeIndex| cluster.node(node).status.flags.intersects(boots);
    match &*job.slurm_state {
        "CONFIGURING" if cluster.node_positions(&job.nodes).into_iter().any(is_booting) => {
            Some("booting")
        }
        "CONFIGURING" => Some("booting or in the prolog"),
        "RUNNING" if is_in_prolog => Some("in the prolog"),
        _ => None,
    }
}

/// When the first few of the running jobs end.
pub fn endings(cluster: &Cluster, jobs: &[JobIndex]) -> Option<String> {
    let running = jobs.iter().map(|&job| cluster.job(job)).filter(|job| job.state.holds_nodes());
    let running = Vec::from_iter(running);
    let ending = |job: &&Job| match cluster.end_of(job) {
        Some(end) => format!("{job} in {}", Limit::between(cluster.now, end).roughly()),
        None => format!("{job} at no set time"),
    };
    (!running.is_empty()).then(|| format!("Ending: {}.", listed(running.iter().map(ending))))
}

pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(MAX_NAMED);
    let named = items.take(MAX_NAMED).collect::<Vec<_>>().join(", ");
    if rest == 0 { named } else { format!("{named} and {}", counted(rest as u64, "other")) }
}
