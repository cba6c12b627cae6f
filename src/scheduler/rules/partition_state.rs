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
