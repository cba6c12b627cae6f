//! Sums and sizes that a job cannot get round, however Slurm lays it out.

use super::Case;
use crate::{
    model::Node,
    scheduler::{Memory, obstacle::NodeRejection, placement::candidate::Candidate},
};

/// Whether no choice of the partition's nodes has what the options spell out. It leaves out all
/// that Slurm derives from them, as that differs from one release and layout to the next.
pub fn are_exceeded(case: &Case) -> bool {
    let Candidate { cluster, request, partition, job, .. } = case.candidate;
    let survey = case.placement.when_empty();
    let too_small = survey.rejections.iter().filter(|(_, why)| *why <= NodeRejection::Memory);
    let eligible = survey.nodes().chain(too_small.map(|&(node, _)| node));

    // `select/linear` may count a core for any number of CPUs, and ignores the cap.
    let counts_cpus = !job.selection.is_linear();
    let cpus_per_task = if counts_cpus { request.cpus_per_task.unwrap_or(1) } else { 0 };
    let cap = partition.max_cpus_per_node.filter(|_| counts_cpus).unwrap_or(u32::MAX);
    let cpus_of = |node: &Node| u64::from(node.cpus_effective.min(cap));
    let tasks_on_node = request.tasks_per_node.filter(|_| request.tasks.is_none()).unwrap_or(1);
    let mem_mib = match request.memory {
        Some(Memory::PerNode(mib)) => mib,
        Some(Memory::PerCpu(mib)) if job.selection.tracks_memory => {
            mib.saturating_mul(cpus_per_task)
        }
        _ => 0,
    };
    let takes_a_share = |node: &Node| {
        cpus_of(node) >= tasks_on_node.saturating_mul(cpus_per_task)
            && node.mem_total_mib >= mem_mib
            && request
                .gres_per_node()
                .all(|wanted| wanted.count_in(node.gres.as_deref()) >= wanted.count)
    };
    let nodes: Vec<_> = eligible.filter(|&node| takes_a_share(cluster.node(node))).collect();

    let most_nodes = request.nodes.as_ref().map_or(u64::MAX, |nodes| *nodes.end());
    let most = |amount: &dyn Fn(&Node) -> u64| {
        let mut amounts = Vec::from_iter(nodes.iter().map(|&node| amount(cluster.node(node))));
        amounts.sort_unstable();
        let largest = amounts.into_iter().rev().take(most_nodes.try_into().unwrap_or(usize::MAX));
        largest.fold(0, u64::saturating_add)
    };
    // Over `MaxMemPerCPU`, some releases start a job without the GRES of its tasks.
    let of_tasks = request.gres_per_task.iter().filter(|_| job.max_memory.is_none());
    let totals = of_tasks.map(|each| (each, job.tasks_on(job.min_nodes)));
    let mut totals = totals.chain(job.gpus.iter().map(|all| (all, 1)));

    (nodes.len() as u64) < job.min_nodes
        || job.required.iter().any(|node| !nodes.contains(node))
        || most(&cpus_of) < job.tasks.saturating_mul(cpus_per_task)
        || totals.any(|(wanted, times)| {
            most(&|node| wanted.count_in(node.gres.as_deref())) < wanted.count.saturating_mul(times)
        })
}
