//! `assoc_mgr_info_msg_t` to [`Accounting`].

use std::{collections::BTreeMap, ffi::CString};

use slurm_sys::{
    self as sys, Record, Slurm, assoc_mgr_info_msg_t, slurmdb_assoc_rec_t, slurmdb_assoc_usage_t,
    slurmdb_qos_rec_t,
};

use super::{
    config, hidden_accounts,
    quotas::TresNames,
    request::send,
    values::{Strings, finite},
};
use crate::{
    error::{Error, Result, SlurmCode},
    model::{
        Accounting, AccountingUser, Association, NameList, Needs, PreemptMode, Qos, QosFlags,
        Records, Shares, Text, Users, with_ancestors,
    },
    source::users,
};

pub fn load(slurm: Slurm, needs: &Needs) -> Result<Records<Accounting>> {
    let names = needs.accounting.as_ref().map_or(&[][..], Users::filter);
    // A name with a NUL becomes the empty name, which matches no user either.
    let filter: Vec<_> =
        names.iter().map(|name| CString::new(&**name).unwrap_or_default()).collect();
    match send("accounting limits", || slurm.load_assoc_mgr(&filter)) {
        Ok(reply) => {
            let mut accounting = copy(slurm, reply.record(), names.is_empty())?;
            if needs.hidden_accounts
                && accounting.has_gaps()
                && let Some(cluster) =
                    reply.record().assoc_list()?.iter().find_map(|it| it.cluster())
            {
                accounting.add_hidden_accounts(hidden_accounts::load(slurm, cluster.to_owned()));
            }
            Ok(Records::Loaded(accounting))
        }
        Err(Error::Slurm(failure)) if is_unknown_viewer(slurm, failure.code) => {
            let is_about_viewer =
                names.is_empty() || names == Vec::from_iter(users::name_of(users::own_uid()));
            Ok(if is_about_viewer {
                Records::Loaded(Accounting::default())
            } else {
                Records::Refused
            })
        }
        Err(error) => Err(error),
    }
}

/// Where usage or users are private, the controller refuses a user whom accounting does not know.
fn is_unknown_viewer(slurm: Slurm, code: SlurmCode) -> bool {
    /// Slurm's "Unspecified error".
    const SLURM_ERROR: i32 = -1;
    let constants = slurm.constants();
    // Controllers before 24.05 send an empty message instead, which libslurm takes for a damaged
    // one. The controller's release and settings need not be this host's.
    let damaged = [SLURM_ERROR, constants.ESLURM_PROTOCOL_INCOMPLETE_PACKET].map(SlurmCode::from);
    let is_private = || config::load(slurm).is_ok_and(|it| it.private_usage || it.private_users);
    code == constants.ESLURM_USER_ID_MISSING.into() || (damaged.contains(&code) && is_private())
}

fn copy(
    slurm: Slurm,
    raw: Record<assoc_mgr_info_msg_t>,
    is_for_all: bool,
) -> Result<Accounting, sys::Error> {
    let mut strings = Strings::default();
    let mut name = |name| strings.share(name).unwrap_or_default();
    let qos = raw.qos_list()?;
    let tres = TresNames(raw.tres_names().map(&mut name).collect());
    let qos_names = qos.iter().map(|qos| (qos.id(), name(qos.name()))).collect();
    let users = raw.user_list()?.into_iter().map(|user| AccountingUser {
        name: strings.share(user.name()).unwrap_or_default(),
        uid: finite(user.uid()),
        default_account: strings.share(user.default_acct()),
        is_operator: user.admin_level() >= slurm.constants().SLURMDB_ADMIN_OPERATOR,
    });
    let users = users.collect();

    let mut copier = Copier { slurm, tres, qos_names, strings };
    // The controller sends every account's association, whichever users are asked about.
    let all = raw.assoc_list()?;
    let of_users = all.iter().filter(|raw| raw.user().is_some_and(|user| !user.is_empty()));
    let parents = all.iter().map(|raw| (raw.id(), Some(raw.parent_id())));
    let kept = with_ancestors(parents, of_users.map(|raw| raw.id()));
    let associations = all.into_iter().filter(|raw| is_for_all || kept.contains(&raw.id()));
    let associations = associations.map(|raw| copier.association(raw));
    Ok(Accounting {
        users,
        associations: associations.collect::<Result<_, _>>()?,
        qos: qos.into_iter().map(|raw| copier.qos(raw)).collect::<Result<_, _>>()?,
        ..Accounting::default()
    })
}

fn shares(own: u32, raw: Record<slurmdb_assoc_usage_t>) -> Option<Shares> {
    let if_set = |value: f64| (0.0..f64::from(sys::NO_VAL)).contains(&value).then_some(value);
    Some(Shares {
        of_cluster: if_set(raw.shares_norm())?,
        of_siblings: Shares::part_of(own, finite(raw.level_shares()).unwrap_or(1)),
        usage: raw.usage_raw().to_f64(),
        effective_usage: if_set(raw.usage_efctv().to_f64()),
        margin: 0.0,
    })
}

struct Copier {
    slurm: Slurm,
    tres: TresNames,
    qos_names: BTreeMap<u32, Text>,
    strings: Strings,
}

impl Copier {
    fn association(&mut self, raw: Record<slurmdb_assoc_rec_t>) -> Result<Association, sys::Error> {
        let mut association = Association {
            id: raw.id(),
            parent: Some(raw.parent_id()).filter(|&id| id != 0),
            account: self.strings.share(raw.acct()).unwrap_or_default(),
            user: self.strings.share(raw.user()),
            partition: self.strings.share(raw.partition()),
            default_qos: self.qos_names.get(&raw.def_qos_id()).cloned(),
            quotas: self.tres.association_quotas(raw)?,
            priority: finite(raw.priority()).unwrap_or(0),
            ..Association::default()
        };
        if let Some(usage) = raw.usage() {
            association.usage = self.tres.association_usage(usage)?;
            association.shares = shares(raw.shares_raw(), usage);
            // The controller works these out for users only.
            if association.user.is_some() {
                association.allowed_qos = Some(self.qos_in(&usage.valid_qos()?));
                association.fair_share = Some(usage.fs_factor());
            }
        }
        Ok(association)
    }

    fn qos(&mut self, raw: Record<slurmdb_qos_rec_t>) -> Result<Qos, sys::Error> {
        let factor = |value: f64| (0.0..f64::from(sys::NO_VAL)).contains(&value).then_some(value);
        // A QOS that follows the cluster has the mode that Slurm prints as OFF.
        let mode = PreemptMode::parse(&self.slurm.preempt_mode(raw.preempt_mode())?);
        let mut qos = Qos {
            name: self.strings.share(raw.name()).unwrap_or_default(),
            priority: finite(raw.priority()).unwrap_or(0),
            min_priority: finite(raw.min_prio_thresh()),
            flags: Some(self.flags(raw.flags())),
            preempts: self.qos_in(&raw.preempt_bitstr()?),
            preempt_mode: mode.filter(|&mode| mode != PreemptMode::Off),
            usage_factor: factor(raw.usage_factor()),
            limit_factor: factor(raw.limit_factor()).filter(|&factor| factor > 0.0),
            quotas: self.tres.qos_quotas(raw)?,
            ..Qos::default()
        };
        if let Some(usage) = raw.usage() {
            qos.usage = self.tres.qos_usage(usage)?;
            for used in usage.user_limit_list()? {
                qos.usage_by_user.push((used.uid(), self.tres.share_of_qos(used)?));
            }
            for used in usage.acct_limit_list()? {
                let account = self.strings.share(used.acct()).unwrap_or_default();
                qos.usage_by_account.push((account, self.tres.share_of_qos(used)?));
            }
        }
        Ok(qos)
    }

    /// The names of the QOS whose ids are in ranges such as `1,3-5`, in alphabetical order.
    fn qos_in(&self, ranges: &str) -> NameList {
        let ids = |range: &str| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            Some(first.parse::<u32>().ok()?..=last.parse().ok()?)
        };
        let found = ranges.split(',').filter_map(ids).flat_map(|ids| self.qos_names.range(ids));
        let mut names: Vec<&str> = found.map(|(_, name)| &**name).collect();
        names.sort_unstable();
        names.into_iter().collect()
    }

    fn flags(&self, bits: u64) -> QosFlags {
        let constants = self.slurm.constants();
        let meanings = [
            (constants.QOS_FLAG_DENY_LIMIT, QosFlags::DenyOnLimit),
            (constants.QOS_FLAG_ENFORCE_USAGE_THRES, QosFlags::EnforceUsageThreshold),
            (constants.QOS_FLAG_NO_DECAY, QosFlags::NoDecay),
            (constants.QOS_FLAG_NO_RESERVE, QosFlags::NoReserve),
            (constants.QOS_FLAG_OVER_PART_QOS, QosFlags::OverPartQOS),
            (constants.QOS_FLAG_PART_MAX_NODE, QosFlags::PartitionMaxNodes),
            (constants.QOS_FLAG_PART_MIN_NODE, QosFlags::PartitionMinNodes),
            (constants.QOS_FLAG_PART_TIME_LIMIT, QosFlags::PartitionTimeLimit),
            (constants.QOS_FLAG_RELATIVE, QosFlags::Relative),
            (constants.QOS_FLAG_REQ_RESV, QosFlags::RequiresReservation),
            (constants.QOS_FLAG_USAGE_FACTOR_SAFE, QosFlags::UsageFactorSafe),
        ];
        meanings.into_iter().filter(|(bit, _)| bits & bit != 0).map(|(_, flag)| flag).collect()
    }
}
