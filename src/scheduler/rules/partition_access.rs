//! Whom a partition is for (`_part_access_check`).

use super::Case;
use crate::{
    model::AccessList,
    scheduler::{
        obstacle::{Listed, Obstacle, Restriction},
        placement::candidate::Candidate,
        release_rules::Behaviour,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, config, submitter, request, partition, membership, .. } = candidate;
    let is_admin = submitter.is_admin(cluster);
    let mut checks = Vec::new();
    if partition.needs_reservation {
        checks.push((Some(!request.reservations.is_empty()), Restriction::NeedsReservation));
    }
    if partition.root_only {
        checks.push((is_admin, Restriction::RootOnly));
    }
    if partition.refuses_root {
        checks.push((Some(submitter.uid != Some(0)), Restriction::NotForRoot));
    }
    if let Some(hosts) = partition.submit_hosts.as_ref().filter(|_| candidate.is_new()) {
        checks.push((None, Restriction::SubmitHosts(hosts.clone())));
    }

    let mut listed = |listed, list: &AccessList, admits: Option<bool>| {
        if *list != AccessList::Everyone {
            checks.push((admits, Restriction::Partition(listed, list.clone())));
        }
    };
    if is_admin != Some(true) {
        let groups = submitter.groups.as_ref();
        listed(
            Listed::Groups,
            &partition.groups,
            groups.map(|groups| groups.iter().any(|name| partition.groups.admits(name))),
        );
    }
    let by_name = membership.account.as_ref().map(|account| partition.accounts.admits(account));
    match candidate.has(Behaviour::AccountListsFollowTheTree) {
        true if config.enforces_accounts => {
            listed(
                Listed::Accounts,
                &partition.accounts,
                membership.is_within(&partition.accounts),
            );
        }
        true if config.release.is_some() => {}
        _ => listed(Listed::Accounts, &partition.accounts, by_name),
    }
    if !config.lacks_database || candidate.has(Behaviour::QosListsNeedNoDatabase) {
        listed(
            Listed::Qos,
            &partition.qos,
            membership.qos_name.as_ref().map(|qos| partition.qos.admits(qos)),
        );
    }
    checks
        .into_iter()
        .filter_map(|(admits, restriction)| Obstacle::unless(admits, restriction))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule, names};

    #[test]
    #[rustfmt::skip]
    fn lists_follow_the_tree_of_accounts() {
        assert_rule(check, &[
            ("partition main AllowGroups=staff", NOTHING, ""),
            ("partition main AllowGroups=guests", NOTHING, "never Partition"),
            ("partition main RootOnly=YES", NOTHING, "never RootOnly"),
            ("partition main ReqResv=YES", NOTHING, "never NeedsReservation"),
            ("partition main AllocNodes=login1", NOTHING, "maybe SubmitHosts"),
            ("partition main AllowAccounts=school; accounts", NOTHING, ""),
            ("partition main DenyAccounts=school; accounts", NOTHING, "never Partition"),
            ("partition main AllowAccounts=school; SLURM_VERSION = 22.05.8; accounts",
             NOTHING, "never Partition"),
            ("partition main AllowQos=long; accounts", NOTHING, "never Partition"),
            ("partition main AllowQos=long; accounts", |job| job.qos = names("long"), ""),
            ("partition main AllowQos=long; SLURM_VERSION = 22.05.8; AccountingStorageType = (null)",
             NOTHING, ""),
        ]);
    }
}
