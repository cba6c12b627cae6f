//! A job's own reservation must admit it, be under way, and last as long as the job.

use super::Case;
use crate::{
    model::{ReservationFlags, tres},
    scheduler::{
        obstacle::{Cause, Doubt, Obstacle},
        placement::candidate::Candidate,
        policy::reservation_access,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate {
        cluster,
        submitter,
        membership,
        partition,
        request,
        reservation,
        job,
        lacks_time,
        ..
    } = case.candidate;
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
    // A job that names no walltime, and is given none, loses nothing that it counted on.
    let own_end = job.time.after(cluster.now.max(own.start));
    if let Some(end) = cluster.kill_time(own).filter(|&end| end < own_end && !lacks_time) {
        obstacles.push(Obstacle::doubt(Doubt::OutlastsReservation { name: name.clone(), end }));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{assert_rule, names};

    #[test]
    #[rustfmt::skip]
    fn it_must_admit_the_job_and_be_under_way() {
        assert_rule(check, &[
            ("reservation r Users=user1", |job| job.reservations = names("r"), ""),
            ("reservation r Users=-user1",
             |job| job.reservations = names("r"), "never Reservation"),
            ("reservation r Accounts=school; accounts", |job| job.reservations = names("r"), ""),
            ("reservation r Accounts=-school; accounts",
             |job| job.reservations = names("r"), "never Reservation"),
            ("reservation r QOS=long; accounts",
             |job| job.reservations = names("r"), "never Reservation"),
            ("reservation r AllowedPartitions=other",
             |job| job.reservations = names("r"), "never Reservation"),
            ("reservation r Flags=TIME_FLOAT",
             |job| job.reservations = names("r"), "never FloatingReservation"),
            ("reservation r StartTime=@10:00",
             |job| job.reservations = names("r"), "later ReservationNotBegun"),
            ("reservation r StartTime=@10:00 Flags=FLEX", |job| job.reservations = names("r"), ""),
            ("reservation r EndTime=@10:00", |job| job.reservations = names("r"), ""),
            ("reservation r EndTime=@09:02",
             |job| job.reservations = names("r"), "maybe OutlastsReservation"),
            ("reservation r EndTime=@09:02 Flags=FLEX", |job| job.reservations = names("r"), ""),
            ("reservation r EndTime=@09:02; ResvOverRun = 58 min", |job| job.reservations = names("r"), ""),
            ("reservation r EndTime=@09:02; ResvOverRun = UNLIMITED", |job| job.reservations = names("r"), ""),
            ("reservation r EndTime=@08:30",
             |job| job.reservations = names("r"), "never ReservationEnded"),
        ]);
    }
}
