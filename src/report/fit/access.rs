//! Whether a partition, and the job's reservation, let the job in at all.

use super::{request::Request, site::Site};
use crate::model::{AccessList, NameList, Partition, PartitionState, Reservation};

/// The first release that needs an accounting database to apply a partition's account lists.
const ACCOUNTS_NEED_DATABASE: (u32, u32) = (23, 2);

/// What is left in doubt, or else why the job is refused.
pub fn check(site: &Site, request: &Request, partition: &Partition) -> Result<Vec<String>, String> {
    let mut gate = Gate { site, request, doubts: Vec::new() };
    gate.partition(partition)?;
    if let Some(reservation) = site.reservation {
        gate.reservation(reservation)?;
    }
    Ok(gate.doubts)
}

struct Gate<'a> {
    site: &'a Site<'a>,
    request: &'a Request,
    doubts: Vec<String>,
}

impl Gate<'_> {
    fn partition(&mut self, partition: &Partition) -> Result<(), String> {
        let Self { site, request, .. } = *self;
        match partition.state {
            PartitionState::Up => {}
            PartitionState::Down => return Err("the partition is down".to_owned()),
            PartitionState::Drain => return Err("the partition is draining".to_owned()),
            PartitionState::Inactive => return Err("the partition is inactive".to_owned()),
        }
        if partition.needs_reservation && site.reservation.is_none() {
            return Err("only for jobs with --reservation".to_owned());
        }
        if partition.root_only {
            self.only_for("root", site.cluster.viewer_is_admin())?;
        }
        if let Some(hosts) = &partition.submit_hosts {
            self.only_for(&format!("jobs submitted on {hosts}"), None)?;
        }
        if site.cluster.viewer_is_admin() != Some(true) {
            let viewer = site.cluster.viewer.as_ref();
            let groups = viewer.map(|viewer| viewer.groups.iter().map(String::as_str));
            let admits = groups.map(|mut own| own.any(|group| partition.groups.admits(group)));
            self.listed(&partition.groups, "groups", admits)?;
        }

        let admits = |list: &AccessList, name: &Option<String>| Some(list.admits(name.as_ref()?));
        let is_enforced = site.config.enforces_accounts;
        if site.config.release.is_none_or(|own| own < ACCOUNTS_NEED_DATABASE) || is_enforced {
            let mut admits = admits(&partition.accounts, &request.account);
            // The database also admits the accounts below a listed one, and cinfo does not read it.
            if is_enforced
                && !site.predates(ACCOUNTS_NEED_DATABASE)
                && matches!(partition.accounts, AccessList::Only(_))
            {
                admits = admits.filter(|&is_listed| is_listed);
            }
            self.listed(&partition.accounts, "accounts", admits)?;
        }
        self.listed(&partition.qos, "QOS", admits(&partition.qos, &request.qos))
    }

    fn reservation(&mut self, reservation: &Reservation) -> Result<(), String> {
        let Reservation { name, users, groups, accounts, .. } = reservation;
        if reservation.end <= self.site.cluster.now && !reservation.is_flexible {
            return Err(format!("reservation {name} has ended"));
        }
        if reservation.holds_gres && self.request.all_gres().next().is_some() {
            self.doubts.push(format!("reservation {name} holds only some GRES"));
        }
        if self.site.cluster.viewer_is_admin() == Some(true) {
            return Ok(());
        }
        let viewer = self.site.cluster.viewer.as_ref();
        let user = viewer.and_then(|viewer| viewer.name.as_ref()).map(std::slice::from_ref);
        let account = self.request.account.as_ref().map(std::slice::from_ref);
        for (list, noun, own) in [
            (users, "users", user),
            (groups, "groups", viewer.map(|viewer| viewer.groups.as_slice())),
            (accounts, "accounts", account),
        ] {
            let list = signed(list);
            let admits = own.map(|own| own.iter().any(|name| list.admits(name)));
            self.listed(&list, &format!("the reservation's {noun}"), admits)?;
        }
        Ok(())
    }

    fn listed(
        &mut self,
        list: &AccessList,
        noun: &str,
        admits: Option<bool>,
    ) -> Result<(), String> {
        list.describe(noun).map_or(Ok(()), |whom| self.only_for(&whom, admits))
    }

    fn only_for(&mut self, whom: &str, admits: Option<bool>) -> Result<(), String> {
        let rule = format!("only for {whom}");
        match admits {
            Some(true) => {}
            Some(false) => return Err(rule),
            None => self.doubts.push(rule),
        }
        Ok(())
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
