//! The user must have the job's account, and that association the job's QOS
//! (`_determine_and_validate_qos`).

use super::Case;
use crate::{
    model::{Qos, QosFlags},
    scheduler::{
        obstacle::{Cause, Doubt, Obstacle, Restriction},
        placement::candidate::Candidate,
        policy::membership::accounts_of,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, config, submitter, membership, partition, .. } = case.candidate;
    let Some((accounting, user)) = membership.accounting.zip(submitter.name.as_deref()) else {
        return Vec::from_iter(
            config.enforces_accounts.then(|| Obstacle::doubt(Doubt::UnknownAccounts)),
        );
    };
    // Another user's associations may be private, or missing from saved text.
    let is_author = cluster.is_author(submitter.uid);
    if config.enforces_accounts && !is_author && accounting.associations_of(user).next().is_none() {
        return vec![Obstacle::doubt(Doubt::UnknownAccounts)];
    }
    if accounting.lacks_usage && config.enforces_accounts && membership.account.is_none() {
        return vec![Obstacle::doubt(Doubt::UnknownUsage)];
    }
    if membership.association().is_none() && config.enforces_accounts {
        let name = membership.account.as_deref().map(String::from);
        let valid = accounts_of(accounting, user, Some(partition));
        return vec![Obstacle::permanent(Cause::Account { name, valid })];
    }

    let allowed = membership.allowed_qos(cluster);
    let is_operator = accounting.user(user).is_some_and(|user| user.is_operator);
    // sbatch refuses a list if any QOS in it is not allowed.
    let mut asked =
        case.candidate.request.qos.iter().map(String::as_str).chain(membership.qos_name.as_deref());
    let is_refused = |name: &&str| {
        let is_listed =
            allowed.as_ref().is_none_or(|all| all.iter().any(|qos| qos.eq_ignore_ascii_case(name)));
        (accounting.qos(name).is_none() && accounting.has_every_qos())
            || !(is_listed || is_operator)
    };
    if let Some(name) = asked.find(is_refused) {
        return vec![Obstacle::permanent(Cause::Qos {
            name: name.to_owned(),
            valid: allowed.unwrap_or_default(),
        })];
    }
    let needs_reservation = |qos: &Qos| {
        qos.has(QosFlags::RequiresReservation) && case.candidate.request.reservations.is_empty()
    };
    match membership.qos {
        Some(qos) if needs_reservation(qos) => Vec::from_iter(Obstacle::unless(
            Some(false),
            Restriction::QosNeedsReservation(qos.name.clone()),
        )),
        _ if accounting.lacks_usage && config.enforces_limits => {
            vec![Obstacle::doubt(Doubt::UnknownUsage)]
        }
        Some(qos) if qos.flags.is_some() && allowed.is_some() => Vec::new(),
        _ if config.enforces_qos || config.enforces_limits => {
            vec![Obstacle::doubt(Doubt::UnknownQos)]
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule, names};

    #[test]
    #[rustfmt::skip]
    fn the_account_and_qos_must_be_the_users() {
        assert_rule(check, &[
            ("", |job| job.account = Some("any".into()), ""),
            ("accounts", NOTHING, ""),
            ("accounts", |job| job.account = Some("LAB".into()), ""),
            ("accounts", |job| job.account = Some("school".into()), "never Account"),
            ("accounts", |job| job.qos = names("long"), ""),
            ("accounts", |job| job.qos = names("extra"), "never Qos"),
            ("accounts", |job| job.qos = names("long,nosuch"), "never Qos"),
        ]);
    }
}
