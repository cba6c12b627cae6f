//! Requests that fit, but that some releases of Slurm may refuse or leave waiting all the same.

mod gpus;
mod memory;
mod neighbours;
mod sockets;
mod tasks;

use super::Case;
use crate::scheduler::{
    obstacle::{Doubt, Obstacle},
    placement::survey::Survey,
};

/// A doubt, and whether it applies to a job that could start on the surveyed nodes.
type Quirk = (Doubt, fn(&Case, &Survey) -> bool);

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Some(available) = case.placement.available() else { return Vec::new() };
    let kinds = [neighbours::QUIRKS, sockets::QUIRKS, gpus::QUIRKS, tasks::QUIRKS, memory::QUIRKS];
    let found = kinds.into_iter().flatten().find(|(_, applies)| applies(case, available));
    Vec::from_iter(found.map(|(doubt, _)| Obstacle::doubt(doubt.clone())))
}
