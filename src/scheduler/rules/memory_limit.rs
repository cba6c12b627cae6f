//! `MaxMemPerNode` refuses a job that is over it. `MaxMemPerCPU` has given the job more CPUs
//! already (`_valid_pn_min_mem`).

use super::Case;
use crate::{
    model::{AllocationUnit, MemoryLimit},
    scheduler::{
        Memory,
        obstacle::{Cause, Effect, Obstacle},
        placement::candidate::Candidate,
        release_rules::Behaviour,
        request::resolved::all_memory,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let obstacle = match (candidate.job.max_memory, candidate.job.cpus_before_memory) {
        (Some(MemoryLimit::PerNode(limit @ 1..)), _) => over_limit_for_node(candidate, limit),
        // Slurm holds the CPUs first asked for against the partition, even if it lowers them.
        (_, Some(asked)) => {
            let limit = cpus_of_nodes(candidate).sum();
            (asked > limit).then(|| Obstacle::permanent(Cause::PartitionCpus { asked, limit }))
        }
        _ => None,
    };
    Vec::from_iter(obstacle)
}

fn over_limit_for_node(candidate: &Candidate, limit: u64) -> Option<Obstacle> {
    let Candidate { cluster, request, partition, job, .. } = candidate;
    let over = |asked, effect| {
        (asked > limit).then(|| Obstacle::new(effect, Cause::MemoryLimit { asked, limit }))
    };
    let each = match job.limited_memory.unwrap_or_else(|| all_memory(cluster, partition)) {
        Memory::PerNode(mib) | Memory::PerGpu(mib) => return over(mib, Effect::Permanent),
        Memory::PerCpu(mib) => mib,
    };
    let tasks = job.tasks.div_ceil((*job.asked_nodes.end()).max(1));
    let own_cpus = job.cpus_per_node().max(tasks.saturating_mul(job.cpus_per_task));
    let for_whole_node = |effect| {
        let mut cpus = cpus_of_nodes(candidate);
        let by_largest = candidate.has(Behaviour::MeasuresLargestNode);
        over(each.saturating_mul(if by_largest { cpus.max() } else { cpus.next() }?), effect)
    };
    // `MaxNodes` and the CPUs that come with GPUs add to that only once the job has been tried.
    let asked_cpus = (tasks.max(request.tasks_per_node.unwrap_or(1)))
        .saturating_mul(request.cpus_per_task.unwrap_or(1))
        .max(job.min_cpus_per_node);
    let for_own_cpus = over(each.saturating_mul(asked_cpus), Effect::Permanent)
        .or_else(|| over(each.saturating_mul(own_cpus), Effect::Uncertain));
    match job.selection.unit {
        // `select/linear` marks the job as whole only once it has been tried.
        AllocationUnit::Node => for_own_cpus.or_else(|| for_whole_node(Effect::Uncertain)),
        _ if job.is_whole_node() => for_whole_node(Effect::Permanent),
        _ => for_own_cpus,
    }
}

fn cpus_of_nodes(Candidate { cluster, partition, .. }: &Candidate) -> impl Iterator<Item = u64> {
    cluster.members(&partition.name).iter().map(|&node| cluster.node(node).cpus_total.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{Gres, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn only_a_limit_for_the_node_refuses_a_job() {
        assert_rule(check, &[
            ("partition main MaxMemPerNode=4096; SelectType = select/linear", |_| {}, "maybe MemoryLimit"),
            ("node a; node b; partition main MaxMemPerNode=4096 MaxNodes=2",
             |job| (job.tasks, job.cpus_per_task) = (Some(3), Some(4)), ""),
            ("partition main MaxMemPerNode=4096",
             |job| job.memory = Some(Memory::PerNode(4096)), ""),
            ("partition main MaxMemPerNode=4096",
             |job| job.memory = Some(Memory::PerNode(4097)), "never MemoryLimit"),
            ("partition main MaxMemPerNode=4096",
             |job| job.cpus_per_task = Some(5), "never MemoryLimit"),
            ("node a Gres=gpu:2; partition main MaxMemPerNode=4096",
             |job| (job.gres, job.memory) = (vec![Gres::gpus(None, 2)], Some(Memory::PerGpu(4096))), ""),
            ("node a Gres=gpu:2; partition main MaxMemPerNode=4096 DefMemPerNode=8192",
             |job| (job.gres, job.memory) = (vec![Gres::gpus(None, 1)], Some(Memory::PerGpu(1))), "never MemoryLimit"),
            ("node a; node b CPUTot=16; partition main MaxMemPerNode=8192 OverSubscribe=EXCLUSIVE",
             |_| {}, "never MemoryLimit"),
            ("node a; node b CPUTot=16; partition main MaxMemPerNode=8192 OverSubscribe=EXCLUSIVE; SLURM_VERSION = 22.05.8",
             |_| {}, ""),
            ("node a Gres=gpu:2; partition main MaxMemPerNode=4096 JobDefaults=DefCpuPerGPU=4",
             |job| (job.gres_per_task, job.tasks, job.nodes) = (vec![Gres::gpus(None, 1)], Some(2), Some(1..=1)), "maybe MemoryLimit"),
            ("partition main MaxMemPerNode=4096 MaxNodes=1", |job| job.tasks = Some(5), "maybe MemoryLimit"),
            ("partition main MaxMemPerCPU=1024",
             |job| job.memory = Some(Memory::PerNode(8192)), ""),
        ]);
    }
}
