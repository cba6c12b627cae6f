//! The account and QOS that a job runs under.

use crate::{
    model::{AccessList, Accounting, Association, Cluster, Partition, Qos, Text, natural},
    scheduler::request::submitter::Submitter,
};

/// A part is `None` or empty where the site has no such thing, or the input does not tell it.
#[derive(Clone, Default)]
pub struct Membership<'a> {
    /// The records, if they are those of the job's owner.
    pub accounting: Option<&'a Accounting>,
    pub account: Option<Text>,
    /// The user's association with that account, then each one above it that is visible.
    pub ancestry: Vec<&'a Association>,
    pub qos_name: Option<Text>,
    pub qos: Option<&'a Qos>,
    pub partition_qos: Option<&'a Qos>,
}

impl<'a> Membership<'a> {
    /// Fills in the defaults as Slurm would (`assoc_mgr_fill_in_assoc`). With no partition, it passes
    /// over the associations that are for one partition only.
    pub fn new(
        cluster: &'a Cluster,
        submitter: &Submitter,
        partition: Option<&Partition>,
        account: Option<&str>,
        qos: Option<&str>,
    ) -> Self {
        let mut membership = Self {
            account: account.map(Text::from),
            qos_name: qos.map(Text::from),
            ..Self::default()
        };
        let Some(accounting) = cluster.accounting.loaded() else {
            return membership;
        };
        if let Some(user) = &submitter.name {
            membership.accounting = Some(accounting);
            let default = || accounting.user(user)?.default_account.clone();
            membership.account = membership.account.or_else(default);
            let association = (membership.account.as_deref())
                .and_then(|account| association(accounting, user, account, partition));
            membership.ancestry =
                association.map(|association| accounting.ancestry(association)).unwrap_or_default();
        }
        membership.qos_name = membership.qos_name.take().or_else(|| membership.default_qos());
        membership.qos = membership.qos_name.as_deref().and_then(|name| accounting.qos(name));
        membership.partition_qos =
            partition.and_then(|partition| accounting.qos(partition.partition_qos.as_deref()?));
        membership
    }

    /// Each account and QOS that the user has there, or just the defaults if those are unknown.
    pub fn all_of(
        cluster: &'a Cluster,
        submitter: &Submitter,
        partition: Option<&Partition>,
    ) -> Vec<Self> {
        let new = |account: Option<&str>, qos: Option<&str>| {
            Self::new(cluster, submitter, partition, account, qos)
        };
        let known = cluster.accounting.loaded().zip(submitter.name.as_deref());
        let accounts = known.map(|(accounting, user)| accounts_of(accounting, user, partition));
        let mut all = Vec::new();
        for account in accounts.unwrap_or_default() {
            let usual = new(Some(&account), None);
            match usual.allowed_qos(cluster) {
                Some(names) => all.extend(names.iter().map(|qos| new(Some(&account), Some(qos)))),
                None => all.push(usual),
            }
        }
        if all.is_empty() {
            all.push(new(None, None));
        }
        all
    }

    pub fn association(&self) -> Option<&'a Association> {
        self.ancestry.first().copied()
    }

    /// The QOS that the association may use; `None` if the input does not tell.
    pub fn allowed_qos(&self, cluster: &Cluster) -> Option<Vec<Text>> {
        let names: Vec<Text> = match cluster.settings().enforces_qos {
            true => self.association()?.allowed_qos.as_ref()?.iter().map(Text::from).collect(),
            false => {
                let accounting = self.accounting.filter(|it| it.has_every_qos())?;
                accounting.qos.iter().map(|qos| qos.name.clone()).collect()
            }
        };
        Some(natural::distinct(names))
    }

    /// Whether a list admits the job's account, where naming an account covers those below it.
    pub fn is_within(&self, accounts: &AccessList) -> Option<bool> {
        let account = self.account.as_deref()?;
        let of_account = || {
            let accounting = self.accounting?;
            Some(accounting.ancestry(accounting.account(account)?))
        };
        let ancestry = of_account().unwrap_or_default();
        let mut lineage = ancestry.iter().map(|above| &*above.account).chain([account]);
        let is_known = ancestry.last().is_some_and(|top| top.parent.is_none());
        match accounts {
            AccessList::Everyone => Some(true),
            AccessList::Only(_) if lineage.any(|name| accounts.admits(name)) => Some(true),
            AccessList::Only(_) => is_known.then_some(false),
            AccessList::AllBut(_) if lineage.any(|name| !accounts.admits(name)) => Some(false),
            AccessList::AllBut(_) => is_known.then_some(true),
        }
    }

    fn default_qos(&self) -> Option<Text> {
        let association = self.association()?;
        let Some(allowed) = &association.allowed_qos else {
            let [only] = self.accounting.filter(|it| it.has_every_qos())?.qos.as_slice() else {
                return None;
            };
            return Some(only.name.clone());
        };
        let only = || (allowed.iter().count() == 1).then(|| allowed.as_str().into());
        let of_root = || self.ancestry.last()?.default_qos.clone();
        association.default_qos.clone().or_else(only).or_else(of_root).or(Some("normal".into()))
    }
}

/// One for the very partition comes before one for all partitions.
fn association<'a>(
    accounting: &'a Accounting,
    user: &str,
    account: &str,
    partition: Option<&Partition>,
) -> Option<&'a Association> {
    let applies = |association: &&Association| {
        let is_here =
            |only: &Text| partition.is_some_and(|here| here.name.eq_ignore_ascii_case(only));
        association.partition.as_ref().is_none_or(is_here)
    };
    let applicable = accounting.associations_in(account, user).filter(applies);
    applicable.max_by_key(|association| association.partition.is_some())
}

/// The accounts that the user has in a partition, or with none, in any.
pub fn accounts_of(
    accounting: &Accounting,
    user: &str,
    partition: Option<&Partition>,
) -> Vec<Text> {
    let accounts = accounting.associations_of(user).map(|association| association.account.clone());
    let is_usable = |account: &Text| {
        partition.is_none() || association(accounting, user, account, partition).is_some()
    };
    natural::distinct(accounts.filter(is_usable))
}
