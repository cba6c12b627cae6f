//! Requests for memory that `select/linear` may mishandle.

use super::{Case, Quirk};
use crate::scheduler::{
    obstacle::Doubt,
    placement::{candidate::Candidate, survey::Survey},
};

pub const QUIRKS: &[Quirk] = &[
    (Doubt::CpusForMemoryUnderLinear, may_be_taken_for_gres),
    (Doubt::AllMemoryUnderLinear, may_want_memory_of_another_node),
];

/// `select/linear` refuses a job whose `TresPerTask` seems to hold more than CPUs.
fn may_be_taken_for_gres(case: &Case, _: &Survey) -> bool {
    let Candidate { request, job, .. } = case.candidate;
    job.selection.is_linear()
        && request.cpus_per_task.is_some()
        && case.candidate.may_garble_tres_per_task()
}

/// `select/linear` takes "all memory" to be the `RealMemory` of the first node that it looks at,
/// and wants that much of every node, even beside a `MemSpecLimit`.
fn may_want_memory_of_another_node(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, job, .. } = case.candidate;
    let is_linear = job.selection.is_linear();
    if !(is_linear && job.selection.tracks_memory && job.memory.is_none()) {
        return false;
    }
    let first_open = available.nodes().min();
    let may_be_first = case.placement.when_empty().nodes().filter(|&node| Some(node) <= first_open);
    let wanted = may_be_first.map(|node| cluster.node(node).mem_total_mib).max().unwrap_or(0);
    let has_enough = |node| cluster.node(node).mem_effective_mib() >= wanted;
    !case.placement.surveyor.fits_on(available, has_enough)
}

#[cfg(test)]
mod tests {
    use crate::scheduler::{Memory, rules::awkward_requests::check, testing::assert_rule};

    #[test]
    #[rustfmt::skip]
    fn select_linear_may_mishandle_memory() {
        assert_rule(check, &[
            ("partition main MaxMemPerCPU=2048; SelectType = select/linear",
             |job| (job.cpus_per_task, job.memory) = (Some(2), Some(Memory::PerCpu(3072))), "maybe CpusForMemoryUnderLinear"),
            ("node a RealMemory=65536; node b; SelectType = select/linear; SelectTypeParameters = CR_MEMORY",
             |job| (job.nodes, job.memory) = (Some(2..=2), Some(Memory::PerNode(0))), "maybe AllMemoryUnderLinear"),
            ("node a; node b RealMemory=65536; SelectType = select/linear; SelectTypeParameters = CR_MEMORY",
             |job| (job.nodes, job.memory) = (Some(2..=2), Some(Memory::PerNode(0))), ""),
            ("node a MemSpecLimit=1024; SelectType = select/linear; SelectTypeParameters = CR_MEMORY",
             |job| job.memory = Some(Memory::PerNode(0)), "maybe AllMemoryUnderLinear"),
            ("node a RealMemory=65536; node b",
             |job| (job.nodes, job.memory) = (Some(2..=2), Some(Memory::PerNode(0))), ""),
        ]);
    }
}
