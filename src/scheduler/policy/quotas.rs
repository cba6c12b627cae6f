//! Which limits apply to a job, by Slurm's order of precedence, and how much of each is used.

use super::membership::Membership;
use crate::{
    model::{Association, Cluster, Job, Measure, Qos, QosFlags, Quota, QuotaScope, Usage},
    scheduler::{obstacle::QuotaLevel, request::submitter::Submitter},
};

#[derive(Clone, Debug)]
pub struct AppliedQuota<'a> {
    pub level: QuotaLevel,
    pub scope: QuotaScope,
    pub measure: &'a Measure,
    pub limit: u64,
    /// What counts against it; `None` for a limit on the job alone, or if use is unknown.
    pub usage: Option<&'a Usage>,
    /// It caps a group whose use is private, and so has no `usage` either.
    pub is_use_hidden: bool,
}

static UNUSED: Usage = Usage(Vec::new());

/// A partition's QOS comes before the job's, unless that has `OverPartQOS`, and both come before
/// the association. The first to set a limit decides it. Only limits on a group are also taken
/// from the accounts above (`acct_policy_set_qos_order`, `acct_policy_job_runnable_post_select`).
pub fn applicable<'a>(
    cluster: &'a Cluster,
    submitter: &Submitter,
    membership: &Membership<'a>,
) -> Vec<AppliedQuota<'a>> {
    if !cluster.settings().enforces_limits {
        return Vec::new();
    }
    let own = membership.qos.map(|qos| (qos, QuotaLevel::Qos(qos.name.clone())));
    let imposed =
        membership.partition_qos.map(|qos| (qos, QuotaLevel::PartitionQos(qos.name.clone())));
    let is_over = membership.qos.is_some_and(|qos| qos.has(QosFlags::OverPartQOS));
    let in_order = if is_over { [own, imposed] } else { [imposed, own] };

    let mut applied: Vec<AppliedQuota> = Vec::new();
    for (qos, level) in in_order.iter().flatten() {
        for Quota { scope, measure, limit } in &qos.quotas {
            if !applied.iter().any(|set| (set.scope, set.measure) == (*scope, measure)) {
                let usage = qos_usage(qos, *scope, submitter, membership);
                applied.push(AppliedQuota {
                    level: level.clone(),
                    scope: *scope,
                    measure,
                    limit: *limit,
                    usage,
                    is_use_hidden: false,
                });
            }
        }
    }

    let from_qos = applied.len();
    let factor = in_order.iter().flatten().find_map(|(qos, _)| qos.limit_factor);
    for (height, association) in membership.ancestry.iter().enumerate() {
        for quota in &association.quotas {
            let is_inherited = height == 0 || quota.scope == QuotaScope::Group;
            if is_inherited && !applied[..from_qos].iter().any(|set| overrides(set, quota)) {
                let mut quota = of_association(association, quota, factor);
                if quota.is_use_hidden {
                    quota.usage = cluster.counted_use(association, quota.measure);
                    quota.is_use_hidden = quota.usage.is_none();
                }
                applied.push(quota);
            }
        }
    }
    if cluster.accounting.loaded().is_some_and(|accounting| accounting.lacks_usage) {
        applied.iter_mut().for_each(|quota| quota.usage = None);
    }
    applied
}

/// A QOS's count of jobs for each account replaces an association's count for its user.
fn overrides(of_qos: &AppliedQuota, quota: &Quota) -> bool {
    let is_alike = of_qos.scope == quota.scope
        || (of_qos.scope, quota.scope) == (QuotaScope::Account, QuotaScope::User);
    is_alike && *of_qos.measure == quota.measure
}

fn qos_usage<'a>(
    qos: &'a Qos,
    scope: QuotaScope,
    submitter: &Submitter,
    membership: &Membership,
) -> Option<&'a Usage> {
    let usage = match scope {
        QuotaScope::Job | QuotaScope::JobMinimum | QuotaScope::Node => return None,
        QuotaScope::Group => Some(&qos.usage),
        QuotaScope::User => (qos.usage_by_user.iter())
            .find_map(|(uid, usage)| (submitter.uid == Some(*uid)).then_some(usage)),
        QuotaScope::Account => qos.usage_by_account.iter().find_map(|(name, usage)| {
            membership.account.as_ref()?.eq_ignore_ascii_case(name).then_some(usage)
        }),
    };
    Some(usage.unwrap_or(&UNUSED))
}

pub fn of_association<'a>(
    association: &'a Association,
    quota: &'a Quota,
    limit_factor: Option<f64>,
) -> AppliedQuota<'a> {
    let Quota { scope, ref measure, limit } = *quota;
    let is_scaled =
        matches!((scope, measure), (QuotaScope::Group | QuotaScope::Job, Measure::Tres(_)));
    let factor = limit_factor.filter(|&factor| is_scaled && factor > 0.0);
    let account = association.account.clone();
    AppliedQuota {
        level: match association.user {
            Some(_) => QuotaLevel::User(account),
            None => QuotaLevel::Account(account),
        },
        scope,
        measure,
        limit: factor.map_or(limit, |factor| (limit as f64 * factor) as u64),
        usage: (matches!(scope, QuotaScope::User | QuotaScope::Group)
            && !association.is_use_hidden)
            .then_some(&association.usage),
        is_use_hidden: association.is_use_hidden,
    }
}

impl AppliedQuota<'_> {
    pub fn used(&self) -> Option<u64> {
        self.usage.map(|usage| usage.of(self.measure))
    }

    /// Whether it caps what a group has spent so far.
    pub fn is_budget(&self) -> bool {
        self.scope == QuotaScope::Group && self.measure.is_cumulative()
    }

    pub fn is_on(&self, tres: &str) -> bool {
        matches!(self.measure, Measure::Tres(name) if &**name == tres)
    }

    pub fn is_on_tres_minutes(&self) -> bool {
        matches!(self.measure, Measure::TresMinutes(_) | Measure::TresRunMinutes(_))
    }

    /// Whether another job counts against it.
    pub fn covers(
        &self,
        cluster: &Cluster,
        submitter: &Submitter,
        membership: &Membership,
        job: &Job,
    ) -> bool {
        let is_same_account = job.account.is_some() && job.account == membership.account;
        match &self.level {
            QuotaLevel::Qos(name) | QuotaLevel::PartitionQos(name) => {
                let imposes = |partition| {
                    cluster
                        .partition(partition)
                        .is_some_and(|it| it.partition_qos.as_ref() == Some(name))
                };
                let is_in_scope = match self.scope {
                    QuotaScope::User => submitter.owns(job),
                    QuotaScope::Account => is_same_account,
                    _ => true,
                };
                is_in_scope
                    && (job.qos.as_ref() == Some(name) || job.partitions.iter().any(imposes))
            }
            QuotaLevel::User(_) => is_same_account && submitter.owns(job),
            QuotaLevel::Account(name) => membership.accounting.is_some_and(|accounting| {
                let of_job = job.account.as_ref().and_then(|name| accounting.account(name));
                of_job.is_some_and(|own| {
                    accounting.ancestry(own).iter().any(|above| above.account == *name)
                })
            }),
        }
    }
}
