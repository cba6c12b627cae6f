//! A reservation that repeats or floats must leave the job's nodes free for as long as it runs.

use super::Case;
use crate::{
    model::{Reservation, ReservationFlags as Flags, time::Limit},
    scheduler::{
        obstacle::{Cause, Effect, Obstacle},
        placement::reservation_windows::Other,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    let others = candidate.access.reservations.others().iter().filter(|it| it.takes_whole_nodes);
    let gaps = others.filter_map(|other| Some((longest_gap(case, other.reservation)?, other)));
    let too_short: Vec<(Limit, &Other)> =
        gaps.filter(|&(gap, _)| gap < candidate.job.time).collect();
    if too_short.is_empty() || !placement.when_empty().fits() || placement.available().is_some() {
        return Vec::new();
    }
    let capable = placement.when_empty();
    if placement.surveyor.fits_on(capable, |node| too_short.iter().all(|(_, it)| !it.holds(node))) {
        return Vec::new();
    }
    let in_the_way =
        too_short.into_iter().filter(|(_, it)| capable.nodes().any(|node| it.holds(node)));
    let widest = in_the_way.max_by_key(|&(gap, _)| gap);
    // As with a drained node, sbatch queues the job, which is then stuck until someone acts.
    let effect = if candidate.is_new() { Effect::Temporary } else { Effect::Permanent };
    Vec::from_iter(widest.map(|(gap, other)| {
        Obstacle::new(effect, Cause::ReservationGap { name: other.reservation.name.clone(), gap })
    }))
}

/// `None` for one that ends for good.
fn longest_gap(case: &Case, reservation: &Reservation) -> Option<Limit> {
    let Reservation { start, end, flags, .. } = *reservation;
    let until_start = Limit::between(case.candidate.cluster.now, start);
    if flags.contains(Flags::TIME_FLOAT) {
        return Some(until_start);
    }
    // From Friday to Monday, and from Sunday to Saturday.
    let pauses = [(Flags::WEEKDAY, 3), (Flags::WEEKEND, 6)];
    let days = pauses.into_iter().find(|&(flag, _)| flags.contains(flag)).map_or(1, |it| it.1);
    let next_start = start.checked_add(reservation.period()? * days).ok()?;
    Some(Limit::between(end, next_start).max(until_start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{assert_rule, minutes};

    #[test]
    #[rustfmt::skip]
    fn a_job_must_fit_between_two_of_its_times() {
        assert_rule(check, &[
            ("reservation r StartTime=@10:00 EndTime=@12:00", |job| job.time = minutes(23 * 60), ""),
            ("reservation r StartTime=@10:00 EndTime=@12:00 Flags=DAILY", |job| job.time = minutes(22 * 60), ""),
            ("reservation r StartTime=@10:00 EndTime=@12:00 Flags=DAILY",
             |job| job.time = minutes(23 * 60), "later ReservationGap"),
            ("reservation r StartTime=@10:00 EndTime=@12:00 Flags=WEEKDAY", |job| job.time = minutes(23 * 60), ""),
            ("reservation r StartTime=@10:00 EndTime=@12:00 Flags=TIME_FLOAT",
             |job| job.time = minutes(61), "later ReservationGap"),
        ]);
    }
}
