//! What a user may use: each account and QOS, the partitions that take them, and their limits.

use foldhash::HashMap;

use crate::{
    model::{Cluster, Measure, Partition, QosFlags, QuotaScope, Text, time::Limit},
    scheduler::{
        obstacle::Effect,
        placement::candidate::Candidate,
        policy::{
            membership::Membership,
            quotas::{self, AppliedQuota},
        },
        queue::Queue,
        request::{Request, submitter::Submitter},
        rules::{ACCESS_RULES, Case},
    },
};

pub struct Entitlement<'a> {
    pub account: Text,
    /// `None` where the input does not tell.
    pub qos: Option<Text>,
    pub is_default_account: bool,
    pub is_default_qos: bool,
    pub partitions: Vec<(&'a Partition, Vec<AppliedQuota<'a>>)>,
}

/// The defaults come first.
pub fn of<'a>(cluster: &'a Cluster, submitter: &Submitter) -> Vec<Entitlement<'a>> {
    let queue = Queue::new(cluster);
    let mut entitlements: Vec<Entitlement> = Vec::new();
    let mut positions = HashMap::default();
    for partition in cluster.partitions.iter() {
        let usual = |account| Membership::new(cluster, submitter, Some(partition), account, None);
        for membership in Membership::all_of(cluster, submitter, Some(partition)) {
            let Some(account) = membership.association().map(|association| &association.account)
            else {
                continue;
            };
            let key = (account.clone(), membership.qos_name.clone());
            let position = *positions.entry(key).or_insert_with(|| {
                entitlements.push(Entitlement {
                    account: account.clone(),
                    qos: membership.qos_name.clone(),
                    is_default_account: usual(None).account.as_ref() == Some(account),
                    is_default_qos: usual(Some(account)).qos_name == membership.qos_name,
                    partitions: Vec::new(),
                });
                entitlements.len() - 1
            });

            let request = Request { account: Some(account.to_string()), ..Request::default() };
            let candidate = Candidate::new(
                cluster,
                submitter,
                &request,
                partition,
                membership.qos_name.as_deref(),
                None,
            );
            let case = Case::new(&candidate, &queue);
            if ACCESS_RULES
                .iter()
                .flat_map(|rule| rule(&case))
                .all(|obstacle| obstacle.effect < Effect::Permanent)
            {
                entitlements[position]
                    .partitions
                    .push((partition, quotas::applicable(cluster, submitter, &membership)));
            }
        }
    }
    entitlements.sort_by_key(|it| (!it.is_default_account, it.account.clone(), !it.is_default_qos));
    entitlements
}

/// The longest walltime in each partition that takes the user's jobs, under the defaults or else the
/// first account and QOS that it admits. Where a submit plugin may choose those, it is the longest of all.
pub fn time_limits<'a>(cluster: &'a Cluster, submitter: &Submitter) -> HashMap<&'a str, Limit> {
    let is_chosen_by_plugin = Request::default().meets_submit_plugin(cluster);
    let mut limits: HashMap<&str, Limit> = HashMap::default();
    for Entitlement { qos, partitions, .. } in of(cluster, submitter) {
        let record = qos.and_then(|name| cluster.accounting.loaded()?.qos(&name));
        let is_lifted = record.is_some_and(|qos| qos.has(QosFlags::PartitionTimeLimit));
        for (partition, quotas) in partitions {
            let on_walltime = quotas.iter().filter(|quota| {
                (quota.scope, quota.measure) == (QuotaScope::Job, &Measure::WallMinutes)
            });
            let own = on_walltime.map(|quota| Limit::Seconds(quota.limit.saturating_mul(60)));
            let limit =
                own.fold(if is_lifted { Limit::Unlimited } else { partition.max_time }, Limit::min);
            let kept = limits.entry(&partition.name).or_insert(limit);
            if is_chosen_by_plugin {
                *kept = limit.max(*kept);
            }
        }
    }
    limits
}
