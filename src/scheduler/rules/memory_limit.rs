//! `MaxMemPerNode` refuses a job that is over it. `MaxMemPerCPU` has given the job more CPUs.

use super::Case;
use crate::{
    model::{AllocationUnit, MemoryLimit},
    scheduler::{
        Memory,
        candidate::Candidate,
        obstacle::{Cause, Obstacle},
        resolved::all_memory,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let cpus = || {
        cluster
            .members(&partition.name)
            .iter()
            .map(|&node| u64::from(cluster.node(node).cpus_total))
    };
    let cause = match (job.max_memory, job.cpus_before_memory) {
        (Some(MemoryLimit::PerNode(limit @ 1..)), _) => {
            let spread = job.tasks.div_ceil(job.max_nodes.max(1)).saturating_mul(job.cpus_per_task);
            let asked = match job.limited_memory.unwrap_or_else(|| all_memory(cluster, partition)) {
                Memory::PerNode(mib) | Memory::PerGpu(mib) => mib,
                Memory::PerCpu(mib)
                    if job.is_whole_node() && job.selection.unit != AllocationUnit::Node =>
                {
                    mib.saturating_mul(cpus().max().unwrap_or(0))
                }
                Memory::PerCpu(mib) => mib.saturating_mul(job.cpus_per_node().max(spread)),
            };
            (asked > limit).then_some(Cause::MemoryLimit { asked, limit })
        }
        // Slurm holds the CPUs first asked for against the partition, even if it lowers them.
        (_, Some(asked)) => {
            let limit = cpus().sum();
            (asked > limit).then_some(Cause::PartitionCpus { asked, limit })
        }
        _ => None,
    };
    Vec::from_iter(cause.map(Obstacle::permanent))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{Gres, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn only_a_limit_for_the_node_refuses_a_job() {
        assert_rule(check, &[
            ("partition main MaxMemPerNode=4096; SelectType = select/linear", |_| {}, ""),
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
            ("partition main MaxMemPerCPU=1024",
             |job| job.memory = Some(Memory::PerNode(8192)), ""),
        ]);
    }
}
