//! Users, accounts and QOS, as the controller holds them.

use bitflags::bitflags;
use foldhash::{HashMap, HashSet};

use super::{
    NameList, PreemptMode, Quota, Text, Usage,
    association_index::{AssociationIndex, Positions},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accounting {
    /// Those that were asked for and that Slurm knows.
    pub users: Vec<AccountingUser>,
    /// Those users' associations, and those of the accounts above them. Where usage is private,
    /// the accounts are those that slurmdbd shows: all, or none.
    pub associations: Vec<Association>,
    pub qos: Vec<Qos>,
    /// Some are from sacctmgr's tables alone, which tell neither use nor the tree of accounts.
    pub lacks_usage: bool,
    pub index: AssociationIndex,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccountingUser {
    pub name: Text,
    pub uid: Option<u32>,
    pub default_account: Option<Text>,
    /// An `AdminLevel` of operator or above, which may use any QOS.
    pub is_operator: bool,
}

/// A place in the tree of accounts: an account, or a user in one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Association {
    pub id: u32,
    /// `None` for the root.
    pub parent: Option<u32>,
    pub account: Text,
    pub user: Option<Text>,
    /// The one partition that it applies to, if it is not for all.
    pub partition: Option<Text>,
    /// Its QOS by name; `None` where the source does not tell them or the default.
    pub allowed_qos: Option<NameList>,
    pub default_qos: Option<Text>,
    /// The fair-share factor of its jobs' priority, from 0 to 1.
    pub fair_share: Option<f64>,
    pub shares: Option<Shares>,
    /// What `PriorityWeightAssoc` weighs.
    pub priority: u32,
    pub quotas: Vec<Quota>,
    pub usage: Usage,
    /// An account that the controller keeps back, of which slurmdbd has told only the limits.
    pub is_use_hidden: bool,
}

impl Association {
    /// scontrol prints the figures of fair share to two places.
    pub const PRINTED_MARGIN: f64 = 0.005;
}

/// What an association's fair share is worked out from, as sshare shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shares {
    /// `NormShares`.
    pub of_cluster: f64,
    /// Its part of the shares of all those that have the same parent.
    pub of_siblings: f64,
    /// `RawUsage`.
    pub usage: f64,
    /// `EffectvUsage`; `None` until the controller has needed it.
    pub effective_usage: Option<f64>,
    /// How far rounding may have moved `of_cluster`, `effective_usage` and the factor.
    pub margin: f64,
}

impl Shares {
    /// `Fairshare=parent` is stored as more shares than any level has.
    pub fn part_of(own: u32, of_level: u32) -> f64 {
        (f64::from(own) / f64::from(of_level.max(1))).min(1.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Qos {
    pub name: Text,
    pub priority: u32,
    /// `MinPrioThreshold`: backfill keeps nothing for its jobs of a lower priority.
    pub min_priority: Option<u32>,
    /// `None` where the source does not tell them, nor the two factors or whom it preempts.
    pub flags: Option<QosFlags>,
    /// The QOS whose jobs it may preempt.
    pub preempts: NameList,
    /// What happens to its own jobs when they are preempted; `None` follows the cluster.
    pub preempt_mode: Option<PreemptMode>,
    /// `None` is 1.
    pub usage_factor: Option<f64>,
    /// Scales an association's `GrpTRES` and `MaxTRES`.
    pub limit_factor: Option<f64>,
    pub quotas: Vec<Quota>,
    pub usage: Usage,
    /// By user id.
    pub usage_by_user: Vec<(u32, Usage)>,
    pub usage_by_account: Vec<(Text, Usage)>,
}

bitflags! {
    /// The flags that bear on a start, named as sacctmgr prints them.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct QosFlags: u32 {
        const DenyOnLimit = 1;
        const EnforceUsageThreshold = 1 << 1;
        const NoReserve = 1 << 2;
        const OverPartQOS = 1 << 3;
        const PartitionMaxNodes = 1 << 4;
        const PartitionMinNodes = 1 << 5;
        const PartitionTimeLimit = 1 << 6;
        const Relative = 1 << 7;
        const RequiresReservation = 1 << 8;
        const UsageFactorSafe = 1 << 9;
        const NoDecay = 1 << 10;
    }
}

impl Accounting {
    /// Saved text may hold some of the QOS, or none.
    pub fn has_every_qos(&self) -> bool {
        !self.lacks_usage && !self.qos.is_empty()
    }

    pub fn user(&self, name: &str) -> Option<&AccountingUser> {
        self.users.iter().find(|user| user.name.eq_ignore_ascii_case(name))
    }

    pub fn qos(&self, name: &str) -> Option<&Qos> {
        self.qos.iter().find(|qos| qos.name.eq_ignore_ascii_case(name))
    }

    pub fn associations_of<'a>(&'a self, user: &str) -> impl Iterator<Item = &'a Association> {
        let positions = self.positions().by_user.get(&user.to_ascii_lowercase());
        let all = positions.into_iter().flatten().map(|&position| &self.associations[position]);
        all.filter(|entry| entry.user.is_some())
    }

    /// A user's with one account, each for another partition.
    pub fn associations_in<'a>(
        &'a self,
        account: &str,
        user: &str,
    ) -> impl Iterator<Item = &'a Association> + use<'a> {
        let names = (user.to_ascii_lowercase(), account.to_ascii_lowercase());
        let positions = self.positions().by_names.get(&names);
        positions.into_iter().flatten().map(|&position| &self.associations[position])
    }

    /// The account's own association.
    pub fn account(&self, name: &str) -> Option<&Association> {
        self.associations_in(name, "").next()
    }

    fn positions(&self) -> &Positions {
        let all = self.associations.iter();
        let names = all.map(|it| (it.id, it.user.as_deref().unwrap_or_default(), &*it.account));
        self.index.0.get_or_init(|| Positions::of(names))
    }

    /// Keeps these users, their associations and those above them, and what slurmdbd has told.
    pub fn retain_users(&mut self, names: &[String]) {
        let names: HashSet<String> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
        let is_named = |name: &Text| names.contains(&name.to_ascii_lowercase());
        self.users.retain(|user| is_named(&user.name));
        let all = &self.associations;
        let kept = with_ancestors(
            all.iter().map(|entry| (entry.id, entry.parent)),
            all.iter().filter(|entry| entry.user.as_ref().is_some_and(is_named)).map(|it| it.id),
        );
        self.associations.retain(|entry| entry.is_use_hidden || kept.contains(&entry.id));
        self.index = AssociationIndex::default();
    }

    /// `association`, then each one above it as far as they are known.
    pub fn ancestry<'a>(&'a self, association: &'a Association) -> Vec<&'a Association> {
        let parent = |child: &&Association| {
            Some(&self.associations[*self.positions().by_id.get(&child.parent?)?])
        };
        // The bound keeps a loop in edited text from running for ever.
        std::iter::successors(Some(association), parent).take(self.associations.len()).collect()
    }
}

/// The ids of the `chosen` associations and of all above them, given each one's id and parent.
pub fn with_ancestors(
    parents: impl Iterator<Item = (u32, Option<u32>)>,
    chosen: impl Iterator<Item = u32>,
) -> HashSet<u32> {
    let parents: HashMap<u32, Option<u32>> = parents.collect();
    let mut kept = HashSet::default();
    for id in chosen {
        let mut next = Some(id);
        while let Some(id) = next.filter(|&id| kept.insert(id)) {
            next = parents.get(&id).copied().flatten();
        }
    }
    kept
}

impl Qos {
    pub fn has(&self, flag: QosFlags) -> bool {
        self.flags.is_some_and(|flags| flags.contains(flag))
    }
}
