//! What `PrivateData` hides could be in the job's way.

use super::Case;
use crate::scheduler::obstacle::{Doubt, Obstacle};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let cluster = case.candidate.cluster;
    let jobs = cluster.jobs_are_private().then_some(Doubt::PrivateJobs);
    let reservations = cluster.reservations_are_private().then_some(Doubt::PrivateReservations);
    jobs.into_iter().chain(reservations).map(Obstacle::doubt).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn only_jobs_and_reservations_leave_a_doubt() {
        assert_rule(check, &[
            ("PrivateData = usage,users", NOTHING, ""),
            ("PrivateData = jobs,reservations",
             NOTHING, "maybe PrivateJobs; maybe PrivateReservations"),
        ]);
    }
}
