//! A job's own reservation must admit it, and be under way.

use super::Case;
use crate::{
    model::{ReservationFlags, tres},
    scheduler::{
        candidate::Candidate,
        obstacle::{Cause, Doubt, Obstacle},
        reservation_access,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, submitter, membership, partition, request, reservation, .. } =
        case.candidate;
    let Some(own) = reservation else {
        return Vec::new();
    };
    let (name, is_bound) = (own.name.clone(), !own.flags.contains(ReservationFlags::FLEX));
    if is_bound && own.end <= cluster.now && own.period().is_none() {
        return vec![Obstacle::permanent(Cause::ReservationEnded(name))];
    }
    let mut obstacles =
        reservation_access::obstacles(cluster, submitter, membership, Some(partition), own);
    let holds_gres = tres::generic(own.tres.as_deref().unwrap_or_default()).next().is_some();
    if holds_gres && !own.cores.is_empty() && request.all_gres().next().is_some() {
        obstacles.push(Obstacle::doubt(Doubt::ReservationHoldsSomeGres(name.clone())));
    }
    if is_bound && cluster.now < own.start {
        obstacles.push(Obstacle::temporary(
            Cause::ReservationNotBegun(name),
            Vec::new(),
            Some(own.start),
        ));
    }
    obstacles
}
