//! Only a partition that is up takes jobs and starts them.

use super::Case;
use crate::{
    model::PartitionState,
    scheduler::obstacle::{Cause, Obstacle},
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    match case.candidate.partition.state {
        PartitionState::Up => Vec::new(),
        PartitionState::Drain if !case.candidate.is_new() => Vec::new(),
        state => vec![Obstacle::permanent(Cause::PartitionState(state))],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{FIRST_PENDING, NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn a_draining_partition_starts_only_the_jobs_that_it_has() {
        assert_rule(check, &[
            ("", NOTHING, ""),
            ("partition main State=DOWN", NOTHING, "never PartitionState"),
            ("partition main State=DRAIN", NOTHING, "never PartitionState"),
            ("partition main State=DRAIN; pending 1", FIRST_PENDING, ""),
        ]);
    }
}
