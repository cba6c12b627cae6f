//! The limits of associations and QOS. One that the job alone breaks is permanent.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{Case, holders};
use crate::{
    model::NodeIndex,
    model::{Cluster, QosFlags, QuotaScope, time::Limit},
    scheduler::{
        obstacle::{Cause, Doubt, Effect, Obstacle, QuotaBreach, QuotaLevel},
        placement::{
            allocation::Allocation,
            candidate::Candidate,
            charge::{Charge, held_by},
        },
        policy::quotas::AppliedQuota,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (candidate, placement) = (case.candidate, &case.placement);
    if candidate.quotas.is_empty() {
        return Vec::new();
    }
    let charges = |survey| {
        let allocations = placement.allocations(survey).into_iter();
        Vec::from_iter(allocations.map(|allocation| Charge { candidate, allocation }))
    };
    let (when_empty, now) = (charges(placement.when_empty()), placement.available().map(charges));
    let obstacle = |quota| {
        if let Some(refusal) = short_of_a_minimum_as_asked(candidate, quota) {
            return Some(refusal);
        }
        let mildest = when_empty.iter().map(|charge| breach(charge, quota));
        let mildest = mildest.min_by_key(|breach| breach.as_ref().map(|it| it.effect)).flatten();
        let is_permanent = mildest.as_ref().is_some_and(|it| it.effect == Effect::Permanent);
        let Some(now) = now.as_ref().filter(|_| !is_permanent) else { return mildest };
        let counted = counted_nodes_that_suffice(case, quota);
        if counted.as_ref().is_some_and(|counted| are_preferred(case, counted)) {
            return None;
        }
        // Slurm chooses no more nodes than the limit, but takes no account of those in use.
        let most = now.iter().map(|charge| charge.allocation.nodes).min().max(Some(quota.limit));
        let is_narrowed = quota.is_on("node") && quota.used().unwrap_or(0) == 0;
        let now = Vec::from_iter(
            now.iter().filter(|it| !is_narrowed || Some(it.allocation.nodes) <= most),
        );
        // The nodes that are free now may cost more than others would.
        let breaches: Vec<_> = now.iter().filter_map(|charge| breach(charge, quota)).collect();
        let sure = breaches.iter().filter(|it| it.effect != Effect::Uncertain).count();
        let is_sure = sure == now.len() && counted.is_none();
        let effect = if is_sure { Effect::Temporary } else { Effect::Uncertain };
        breaches.into_iter().next().map(|breach| Obstacle { effect, ..breach })
    };
    let mut obstacles: Vec<Obstacle> = candidate.quotas.iter().filter_map(obstacle).collect();
    if obstacles.is_empty() && widest_breaks_a_limit(case) {
        obstacles.push(Obstacle::doubt(Doubt::WidestBreaksLimit));
    }
    obstacles
}

/// `DenyOnLimit` holds a minimum against what a job asks for, without the rest of a whole node.
fn short_of_a_minimum_as_asked(candidate: &Candidate, quota: &AppliedQuota) -> Option<Obstacle> {
    let is_checked = quota.scope == QuotaScope::JobMinimum
        && candidate.job.is_whole_node()
        && candidate.is_new()
        && candidate.is_denied_on_limit();
    let as_asked = || Charge { candidate, allocation: Allocation::new(candidate, &[]) };
    is_checked.then(|| breach(&as_asked(), quota)).flatten()
}

/// A limit on nodes counts each once, so a job adds nothing on those that it has counted already.
fn counted_nodes_that_suffice(case: &Case, quota: &AppliedQuota) -> Option<Vec<NodeIndex>> {
    let Candidate { cluster, submitter, membership, .. } = case.candidate;
    let is_kept = quota.is_on("node") && quota.used().is_some_and(|used| used <= quota.limit);
    // A node that is cleared by preempting may no longer be counted.
    let available =
        case.placement.available().filter(|_| is_kept && case.placement.victims().is_empty())?;
    let is_counted = |node| {
        let mut jobs = cluster.jobs_on(node).iter().map(|&job| cluster.job(job));
        jobs.any(|job| quota.covers(cluster, submitter, membership, job))
    };
    let suffice = case.placement.surveyor.fits_on(available, is_counted);
    suffice.then(|| available.nodes().filter(|&node| is_counted(node)).collect())
}

/// Slurm prefers counted nodes only to others that are configured like them.
fn are_preferred(case: &Case, counted: &[NodeIndex]) -> bool {
    let kind = |node: NodeIndex| {
        let node = case.candidate.cluster.node(node);
        let features = node.available_features.as_str();
        (node.cpus_total, node.mem_total_mib, node.weight, features, node.gres.as_deref())
    };
    let kinds: BTreeSet<_> = counted.iter().copied().map(kind).collect();
    let others = case.placement.available().map(|it| case.placement.nodes_it_may_get(it));
    others.into_iter().flatten().all(|node| kinds.contains(&kind(node)))
}

fn breach(charge: &Charge, quota: &AppliedQuota) -> Option<Obstacle> {
    let Candidate { cluster, config, submitter, membership, .. } = charge.candidate;
    let (asked, used, limit) = (charge.against(quota), quota.used(), quota.limit);
    let (level, measure) = (quota.level.clone(), quota.measure.clone());
    let cause =
        Cause::Quota(QuotaBreach { level, scope: quota.scope, measure, asked, used, limit });

    let (is_hopeless, needed) = match (quota.scope, charge.committed(quota)) {
        (QuotaScope::JobMinimum, _) => (asked < limit, 0),
        _ if asked == 0 => (false, 0),
        // No job's end brings back a spent budget.
        (_, Some(_)) if !config.enforces_safe_limits => (used? >= limit, 0),
        (_, Some(committed)) => (
            asked.saturating_add(used?) > limit,
            asked.saturating_add(used?).saturating_add(committed),
        ),
        _ => (asked > limit, asked.saturating_add(used.unwrap_or(0))),
    };
    if (is_hopeless || needed > limit) && may_be_shortened(charge, quota) {
        return Some(Obstacle::doubt(Doubt::TimeMayBeCut));
    }
    let fits_once_decayed = limit > 0 && (asked <= limit || !config.enforces_safe_limits);
    if is_hopeless
        && charge.committed(quota).is_some()
        && fits_once_decayed
        && decays(cluster, quota)
    {
        return Some(Obstacle::temporary(cause, Vec::new(), None));
    }
    if is_hopeless {
        // Slurm goes by the mean for a node, which falls if it spreads the job more widely.
        let Candidate { job, .. } = charge.candidate;
        let most_nodes = job.max_nodes.min(job.tasks.max(job.total_gpus()));
        let may_spread = quota.scope == QuotaScope::Node && most_nodes > charge.allocation.nodes;
        let effect = if may_spread { Effect::Uncertain } else { Effect::Permanent };
        return Some(Obstacle::new(effect, cause));
    }
    let excess = needed.checked_sub(limit).filter(|&excess| excess > 0)?;
    Some(holders::obstacle(cluster, cause, excess, |job, minutes| {
        let is_covered = quota.covers(cluster, submitter, membership, job);
        if is_covered { held_by(job, quota.measure, minutes) } else { 0 }
    }))
}

/// Whether what is spent of a budget comes back by itself (`_apply_decay`, `_reset_usage`).
fn decays(cluster: &Cluster, quota: &AppliedQuota) -> bool {
    let is_exempt = match &quota.level {
        QuotaLevel::Qos(name) | QuotaLevel::PartitionQos(name) => {
            let qos = cluster.accounting.loaded().and_then(|accounting| accounting.qos(name));
            qos.is_some_and(|qos| qos.has(QosFlags::NoDecay))
        }
        _ => false,
    };
    cluster.settings().usage_decays() && !is_exempt
}

/// Whether Slurm may get the job under a limit by giving it less time: sbatch does so for a job
/// that names none, and backfill for one with `--time-min`.
fn may_be_shortened(charge: &Charge, quota: &AppliedQuota) -> bool {
    let Candidate { request, partition, job, .. } = charge.candidate;
    let shortest = match request.time.or(partition.default_time) {
        None if charge.candidate.is_denied_on_limit() => Limit::Seconds(60),
        _ if request.time_min.is_some() => job.time,
        _ => return false,
    };
    let needed = charge.against_for(quota, shortest).saturating_add(quota.used().unwrap_or(0));
    quota.is_on_tres_minutes() && needed <= quota.limit
}

/// For a range of nodes, Slurm takes as many as it can and only then checks the limits.
fn widest_breaks_a_limit(case: &Case) -> bool {
    let candidate = case.candidate;
    let Some(available) = case.placement.available().filter(|_| candidate.request.has_node_range())
    else {
        return false;
    };
    let mut nodes = Vec::from_iter(available.nodes());
    nodes.sort_by_key(|node| {
        let is_required = candidate.job.required.binary_search(node).is_ok();
        Reverse((is_required, candidate.cluster.node(*node).cpus_effective))
    });
    nodes.truncate(candidate.most_nodes().try_into().unwrap_or(usize::MAX));
    Allocation::layouts(candidate, &nodes).any(|allocation| {
        let widest = Charge { candidate, allocation };
        candidate.quotas.iter().any(|quota| breach(&widest, quota).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Sharing;
    use crate::scheduler::Gres;
    use crate::scheduler::testing::{NOTHING, assert_rule};
    use crate::scheduler::{JobArray, Memory};

    #[test]
    #[rustfmt::skip]
    fn the_job_alone_is_never_and_use_is_later() {
        assert_rule(check, &[
            ("accounts user MaxWallPJ=59",
             |job| job.time_min = crate::scheduler::testing::minutes(10), "never User 60+0/59"),
            ("accounts normal MaxTRESPU=cpu=4(2)", |job| job.cpus_per_task = Some(2), ""),
            ("accounts normal MaxTRESPJ=cpu=4; node a Gres=gpu:1; SLURM_VERSION = 22.05.8",
             |job| (job.gpus, job.tasks_per_gpu, job.cpus_per_task) = (Some(Gres::gpus(None, 1)), Some(2), Some(4)), "maybe Qos 8+0/4"),
            ("accounts normal MaxTRESPJ=cpu=4; node a Gres=gpu:1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE",
             |job| (job.gres, job.cpus_per_gpu) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe Qos 8+0/4"),
            ("accounts normal MaxTRESPJ=cpu=12; node a Gres=gpu:2; node b Gres=gpu:2",
             |job| (job.gpus, job.nodes, job.cpus_per_gpu) = (Some(Gres::gpus(None, 3)), Some(2..=2), Some(4)), "maybe Qos 16+0/12"),
            ("accounts normal MaxTRESPU=cpu=4(2)",
             |job| job.cpus_per_task = Some(3), "later Qos 3+2/4"),
            ("accounts normal MaxTRESPU=cpu=4(2)",
             |job| job.cpus_per_task = Some(5), "never Qos 5+2/4"),
            ("accounts school GrpTRES=cpu=4(4)", NOTHING, "later Account 1+4/4"),
            ("accounts school MaxWallPJ=1", NOTHING, ""),
            ("accounts user MaxJobs=1(1)", NOTHING, "later User 1+1/1"),
            ("accounts user MaxWallPJ=59", NOTHING, "never User 60+0/59"),
            ("accounts normal MinTRESPJ=gres/gpu=1", NOTHING, "never Qos 0+0/1"),
            ("accounts lab GrpTRESRunMins=cpu=100(50)", NOTHING, "later Account 60+50/100"),
            ("accounts lab GrpTRESRunMins=cpu=9000(0); partition main DefaultTime=NONE",
             NOTHING, "never Account 4294967295+0/9000"),
            ("accounts lab GrpTRESRunMins=cpu=100(50)",
             |job| job.time_min = crate::scheduler::testing::minutes(10), "maybe TimeMayBeCut"),
            ("accounts lab GrpTRESRunMins=cpu=9000(0); partition open DefaultTime=NONE",
             |job| job.partitions = crate::scheduler::testing::names("open,main"), ""),
            ("accounts lab GrpTRESMins=cpu=100(99)", NOTHING, ""),
            ("accounts lab GrpTRESMins=cpu=100(100)", NOTHING, "never Account 60+100/100"),
            ("accounts normal GrpSubmitJobs=3(2)",
             |job| job.array = Some(JobArray { tasks: 2, last_index: 1 }), "later Qos 2+2/3"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn limits_are_charged_for_what_the_job_is_given() {
        assert_rule(check, &[
            ("node a Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; accounts normal MaxTRESPJ=cpu=3",
             |job| job.cpus_per_task = Some(3), "never Qos 4+0/3"),
            ("node a; node b; node c Sockets=2 CoresPerSocket=2 ThreadsPerCore=2; accounts normal MaxTRESPJ=cpu=4",
             |job| (job.nodes, job.tasks) = (Some(3..=3), Some(4)), "maybe Qos 6+0/4"),
            ("accounts normal MaxTRESPJ=cpu=4",
             |job| job.sharing = Sharing::Nobody, "never Qos 8+0/4"),
            ("node a Gres=gpu:t4:2; accounts normal MaxTRESPJ=gres/gpu:t4=1",
             |job| job.gres = vec![Gres::gpus(None, 2)], ""),
            ("node a Gres=gpu:t4:2; accounts normal MaxTRESPJ=gres/gpu:t4=1",
             |job| job.gres = vec![Gres::gpus(Some("t4".into()), 2)], "never Qos 2+0/1"),
            ("node a Gres=gpu:t4:2; accounts normal MaxTRESPJ=gres/gpu:t4=1",
             |job| job.sharing = Sharing::Nobody, "never Qos 2+0/1"),
            ("node a Gres=gpu:t4:2; node b; accounts normal MaxTRESPJ=gres/gpu:t4=1",
             |job| job.sharing = Sharing::Nobody, "maybe Qos 2+0/1"),
            ("node a CPUAlloc=2 State=MIXED; running 1 UserId=user1(2001) QOS=normal; accounts normal MaxTRESPU=node=1(1)",
             NOTHING, ""),
            ("node a CPUAlloc=2 State=MIXED; node b; running 1 UserId=user1(2001) QOS=normal; accounts normal MaxTRESPU=node=1(1)",
             NOTHING, ""),
            ("node a CPUAlloc=2 State=MIXED; node b CPUTot=16; running 1 UserId=user1(2001) QOS=normal; accounts normal MaxTRESPU=node=1(1)",
             NOTHING, "maybe Qos 1+1/1"),
            ("partition main TRESBillingWeights=CPU=2,Mem=3G; accounts normal MaxTRESPJ=billing=9",
             |job| job.cpus_per_task = Some(2), "never Qos 10+0/9"),
            ("accounts normal MaxTRESPJ=mem=1024; SelectTypeParameters = CR_CORE",
             |job| job.memory = Some(Memory::PerNode(2048)), ""),
            ("node a; node b; node c CPUTot=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2; accounts normal MaxTRESPN=cpu=8",
             |job| (job.nodes, job.cpus_per_task, job.threads_per_core) = (Some(2..=2), Some(8), Some(1)), "maybe Qos 12+0/8"),
            ("node a Gres=gpu:2; node b Gres=gpu:1; node c Gres=gpu:1; accounts normal GrpTRES=node=2(1)",
             |job| job.gpus = Some(Gres::gpus(None, 2)), "maybe Qos 2+1/2"),
            ("node a Gres=gpu:3; node b Gres=gpu:1; node c Gres=gpu:1; node d Gres=gpu:1; accounts normal GrpTRES=node=2(1)",
             |job| job.gpus = Some(Gres::gpus(None, 3)), "maybe Qos 3+1/2"),
            ("node a; node b; node c CPUTot=16; accounts normal MaxTRESPJ=cpu=16",
             |job| (job.nodes, job.sharing) = (Some(1..=2), Sharing::Nobody), "maybe WidestBreaksLimit"),
            ("node a; node b; accounts normal MaxTRESPN=cpu=4", |job| job.tasks = Some(6), "maybe Qos 6+0/4"),
            ("node a; node b; accounts normal MaxTRESPN=cpu=4", |job| job.cpus_per_task = Some(6), "never Qos 6+0/4"),
            ("node a; node b CPUTot=16; node c CPUTot=16 RealMemory=65536; accounts normal MaxTRESPJ=cpu=24",
             |job| (job.nodes, job.tasks_per_node, job.sharing) = (Some(2..=2), Some(1), Sharing::Nobody), "maybe Qos 32+0/24"),
            ("accounts normal MinTRESPJ=cpu=4", |job| job.sharing = Sharing::Nobody, ""),
            ("partition main QoS=extra; accounts extra MinTRESPJ=cpu=4",
             |job| job.sharing = Sharing::Nobody, "never PartitionQos 1+0/4"),
            ("partition main QoS=extra; accounts extra MaxWallPJ=30",
             NOTHING, "never PartitionQos 60+0/30"),
        ]);
    }
}
