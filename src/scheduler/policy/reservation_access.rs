//! Who may use a reservation.

use super::membership::Membership;
use crate::{
    model::{AccessList, Cluster, NameList, Partition, Reservation, ReservationFlags, Text},
    scheduler::{
        obstacle::{Effect, Listed, Obstacle, Restriction},
        request::submitter::Submitter,
    },
};

/// What keeps a job out of the reservation, or may (`_valid_job_access_resv`).
pub fn obstacles(
    cluster: &Cluster,
    submitter: &Submitter,
    membership: &Membership,
    partition: Option<&Partition>,
    reservation: &Reservation,
) -> Vec<Obstacle> {
    if reservation.flags.contains(ReservationFlags::TIME_FLOAT) {
        let restriction = Restriction::FloatingReservation(reservation.name.clone());
        return Vec::from_iter(Obstacle::unless(Some(false), restriction));
    }
    if submitter.is_admin(cluster) == Some(true) {
        return Vec::new();
    }
    let check = |listed: Listed, names: &NameList| {
        let list = signed(names);
        let named = |name: Option<&Text>| name.map(|name| list.admits(name));
        let admits = match listed {
            _ if list == AccessList::Everyone => Some(true),
            Listed::Users => named(submitter.name.as_ref()),
            Listed::Groups => (submitter.groups.as_ref())
                .map(|groups| groups.iter().any(|name| list.admits(name))),
            Listed::Accounts if cluster.settings().enforces_accounts => membership.is_within(&list),
            Listed::Accounts => named(membership.account.as_ref()),
            Listed::Qos => named(membership.qos_name.as_ref()),
            Listed::Partitions => named(partition.map(|partition| &partition.name)).or(Some(true)),
        };
        Obstacle::unless(admits, Restriction::Reservation(listed, list))
    };
    let lists = [
        (Listed::Users, &reservation.users),
        (Listed::Groups, &reservation.groups),
        (Listed::Accounts, &reservation.accounts),
        (Listed::Qos, &reservation.qos),
        (Listed::Partitions, &reservation.allowed_partitions),
    ];
    lists.into_iter().filter_map(|(listed, names)| check(listed, names)).collect()
}

/// Whether the viewer may use it under some account and QOS; `None` if that cannot be told.
pub fn admits_viewer(cluster: &Cluster, reservation: &Reservation) -> Option<bool> {
    let viewer = Submitter::viewer(cluster);
    let gravest = |membership: Membership| {
        let obstacles = obstacles(cluster, &viewer, &membership, None, reservation);
        obstacles.iter().map(|obstacle| obstacle.effect).max()
    };
    match Membership::all_of(cluster, &viewer, None).into_iter().map(gravest).min()? {
        Some(Effect::Uncertain) => None,
        gravest => Some(gravest.is_none()),
    }
}

/// A reservation lists either those who may use it or, each after a `-`, those who may not.
fn signed(names: &NameList) -> AccessList {
    let barred: NameList = names.iter().filter_map(|name| name.strip_prefix('-')).collect();
    match (names.is_empty(), barred.is_empty()) {
        (true, _) => AccessList::Everyone,
        (_, true) => AccessList::Only(names.clone()),
        (_, false) => AccessList::AllBut(barred),
    }
}
