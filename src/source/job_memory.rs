//! The memory that a pending job asks for, where Slurm does not tell it.

use crate::model::{MemoryLimit, Resources, gres};

/// If a job has `MemPerTres`, even as a default, newer releases report that instead of its `--mem`.
/// The job has a `--mem` of its own if its total memory is not what its GPUs would give it.
pub fn behind_mem_per_tres(
    mem_per_tres: &str,
    requested: &Resources,
    nodes: u32,
) -> Option<MemoryLimit> {
    let total = requested.mem_mib?;
    let follows_gpus = requested.gpu_count()?.checked_mul(per_gpu(mem_per_tres)?) == Some(total);
    Some(MemoryLimit::PerNode(if follows_gpus { 0 } else { total / u64::from(nodes.max(1)) }))
}

/// The MiB of a `MemPerTres` such as `gres/gpu:64000`.
pub fn per_gpu(mem_per_tres: &str) -> Option<u64> {
    Some(gres::entries(mem_per_tres).next()?.count)
}
