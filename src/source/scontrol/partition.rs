//! A record of `scontrol show partition`.

use super::{
    config,
    fields::{Context, Pairs, Parsed, fields, memory_limit},
};
use crate::model::{
    AccessList, OverSubscribe, Partition, PartitionState, PreemptMode,
    coverage::PARTITION_SETTINGS, hostlist::Hostlist,
};

fields! {
    name: "PartitionName",
    allow_groups: "AllowGroups",
    allow_accounts: "AllowAccounts",
    deny_accounts: "DenyAccounts",
    allow_qos: "AllowQos",
    deny_qos: "DenyQos",
    submit_hosts: "AllocNodes",
    alternate: "Alternate",
    partition_qos: "QoS",
    refuses_root: "DisableRootJobs",
    priority_tier: "PriorityTier",
    priority_job_factor: "PriorityJobFactor",
    preempt_mode: "PreemptMode",
    billing_weights: "TRESBillingWeights",
    default: "Default",
    default_time: "DefaultTime",
    exclusive: "Exclusive",
    exclusive_user: "ExclusiveUser",
    exclusive_topology: "ExclusiveTopo",
    hidden: "Hidden",
    max_nodes: "MaxNodes",
    max_time: "MaxTime",
    min_nodes: "MinNodes",
    max_cpus_per_node: "MaxCPUsPerNode",
    max_cpus_per_socket: "MaxCPUsPerSocket",
    nodes: "Nodes",
    root_only: "RootOnly",
    needs_reservation: "ReqResv",
    oversubscribe: "OverSubscribe",
    state: "State",
    total_cpus: "TotalCPUs",
    total_nodes: "TotalNodes",
    selection: "SelectTypeParameters",
    job_defaults: "JobDefaults",
    default_per_cpu: "DefMemPerCPU",
    default_per_node: "DefMemPerNode",
    max_per_cpu: "MaxMemPerCPU",
    max_per_node: "MaxMemPerNode",
}

/// The partition, and the nodes that it lists.
pub fn parse(text: &str, context: &mut Context) -> Parsed<(Partition, Hostlist)> {
    let mut fields = Fields::new();
    let mut unmodelled = Vec::new();
    for pair in Pairs::new(text) {
        unmodelled.extend(PARTITION_SETTINGS.gap_in(pair.key, pair.value));
        fields.fill(pair.key, pair.value)?;
    }
    let state = match fields.state.present()? {
        "UP" => PartitionState::Up,
        "DOWN" => PartitionState::Down,
        "DRAIN" => PartitionState::Drain,
        _ => PartitionState::Inactive,
    };
    fields.max_time.present()?;
    let max_time = fields.max_time.limit()?;
    let oversubscribe = match fields.oversubscribe.get().and_then(|text| text.split_once(':')) {
        Some(("FORCE", jobs)) => OverSubscribe::Force(jobs.parse().unwrap_or(1)),
        Some((_, jobs)) => OverSubscribe::Yes(jobs.parse().unwrap_or(1)),
        None => OverSubscribe::No,
    };
    // 26.05 has `Exclusive`; earlier releases have the other keys.
    let exclusive_topology = fields.exclusive.is("TOPO") || fields.exclusive_topology.is("YES");
    let partition = Partition {
        name: fields.name.present()?.into(),
        state,
        is_default: fields.default.is("YES"),
        is_hidden: fields.hidden.is("YES"),
        max_time: max_time.ok_or_else(|| fields.max_time.invalid("not a length of time"))?,
        default_time: fields.default_time.limit()?,
        min_nodes: fields.min_nodes.parse()?.unwrap_or(0),
        max_nodes: fields.max_nodes.cap()?,
        max_cpus_per_node: fields.max_cpus_per_node.cap()?,
        max_cpus_per_socket: fields.max_cpus_per_socket.cap()?,
        default_memory: memory_limit(fields.default_per_cpu, fields.default_per_node)?,
        max_memory: memory_limit(fields.max_per_cpu, fields.max_per_node)?,
        selection: fields.selection.get().and_then(config::selection),
        gpu_defaults: config::gpu_defaults(fields.job_defaults.get().unwrap_or_default()),
        whole_nodes: exclusive_topology
            || fields.exclusive.is("NODE")
            || fields.oversubscribe.is("EXCLUSIVE"),
        exclusive_topology,
        exclusive_user: fields.exclusive.is("USER") || fields.exclusive_user.is("YES"),
        oversubscribe,
        priority_tier: fields.priority_tier.parse()?.unwrap_or(1),
        priority_job_factor: fields.priority_job_factor.parse()?.unwrap_or(1),
        preempt_mode: fields.preempt_mode.get().and_then(PreemptMode::parse),
        partition_qos: context.text(fields.partition_qos),
        alternate: context.text(fields.alternate),
        billing_weights: context.text(fields.billing_weights),
        refuses_root: fields.refuses_root.is("YES"),
        root_only: fields.root_only.is("YES"),
        needs_reservation: fields.needs_reservation.is("YES"),
        submit_hosts: context.text(fields.submit_hosts).filter(|hosts| &**hosts != "ALL"),
        groups: AccessList::new(context.text(fields.allow_groups), None),
        accounts: AccessList::new(
            context.text(fields.allow_accounts),
            context.text(fields.deny_accounts),
        ),
        qos: AccessList::new(context.text(fields.allow_qos), context.text(fields.deny_qos)),
        total_nodes: fields.total_nodes.parse()?,
        total_cpus: fields.total_cpus.parse()?,
        unmodelled,
    };
    Ok((partition, context.hostlist(fields.nodes)?))
}
