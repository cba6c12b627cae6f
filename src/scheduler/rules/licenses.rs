//! Licences must exist, and be neither in use nor reserved while the job runs (`license_job_test`).

use super::{Case, holders};
use crate::{
    model::{Job, Text, license},
    scheduler::{
        obstacle::{Cause, Doubt, Obstacle},
        placement::candidate::Candidate,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, request, job, access, reservation, .. } = case.candidate;
    let Some(pools) = cluster.licenses.loaded() else {
        return Vec::from_iter(
            (!request.licenses.is_empty()).then(|| Obstacle::doubt(Doubt::UnknownLicenses)),
        );
    };
    let obstacle = |(name, asked): &(String, u64)| {
        let pool = pools.iter().find(|pool| *pool.name == **name);
        let (limit, free) = pool.map_or((0, 0), |pool| (pool.total.into(), u64::from(pool.free)));
        let others = access.reservations.in_the_way(cluster.now, job.time);
        let reserved: u64 =
            others.iter().map(|other| count(&other.reservation.licenses, name)).sum();
        // A job in a reservation that holds the licence may have only the reservation's.
        let own = reservation
            .map(|reservation| count(&reservation.licenses, name))
            .filter(|&count| count > 0);
        let limit = own.unwrap_or(limit);
        let left = free.saturating_sub(reserved).min(limit);
        let cause = Cause::License { name: name.clone(), asked: *asked, used: limit - left, limit };
        let held = |job: &Job, _| count(&job.licenses, name);
        match asked.checked_sub(left) {
            _ if *asked > limit || pool.is_none() => Some(Obstacle::permanent(cause)),
            Some(excess @ 1..) => Some(holders::obstacle(cluster, cause, excess, held)),
            _ => None,
        }
    };
    request.licenses.iter().filter_map(obstacle).collect()
}

fn count(list: &Option<Text>, name: &str) -> u64 {
    let entries = license::counts(list.as_deref().unwrap_or_default());
    entries
        .filter(|&(listed, _)| listed == name)
        .filter_map(|(_, count)| count)
        .fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::assert_rule;

    #[test]
    #[rustfmt::skip]
    fn use_and_reservations_both_count() {
        assert_rule(check, &[
            ("LicenseName=m Total=3 Used=1 Free=2 Remote=no",
             |job| job.licenses = vec![("m".into(), 2)], ""),
            ("LicenseName=m Total=3 Used=1 Free=2 Remote=no",
             |job| job.licenses = vec![("m".into(), 3)], "later License"),
            ("LicenseName=m Total=3 Used=1 Free=2 Remote=no",
             |job| job.licenses = vec![("m".into(), 4)], "never License"),
            ("LicenseName=m Total=3 Used=1 Free=2 Remote=no; reservation r StartTime=@09:30 Licenses=m:2",
             |job| job.licenses = vec![("m".into(), 1)], "later License"),
            ("", |job| job.licenses = vec![("m".into(), 1)], "maybe UnknownLicenses"),
        ]);
    }
}
