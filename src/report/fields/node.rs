//! The fields of a node.

use std::borrow::Cow;

use super::{Field, Row, Unit, value::Value};
use crate::{
    model::{Node, NodeState, gres},
    scheduler::{GpuCounts, GpuSupply},
};

pub const STATE: Unit =
    Unit::Word(&["idle", "running", "busy", "reserved", "maintenance", "offline", "down"]);

type F = Field<Node>;

impl Row for Node {
    const KEY: &'static str = "nodes";

    const COLUMNS: &'static [&'static str] =
        &["name", "type", "partitions", "cpus_free", "mem_free_gb", "gpu_use", "state", "notes"];

    const SORT_KEYS: &'static [(&'static str, &'static str)] = &[
        ("node", "name"),
        ("type", "type"),
        ("partition", "partitions"),
        ("cpu", "cpus_free"),
        ("memory", "mem_free_mib"),
        ("gpu", "gpus_free"),
        ("state", "state"),
    ];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |node, _| (&node.name).into())
            .means("The node's name in Slurm")
            .heading("NODE")
            .aliases(&["node", "NodeName"]),
        F::new("type", Unit::GpuType, |node, _| kind(node))
            .means("Its GPU types, or CPU if it has no GPU"),
        F::new("state", STATE, |node, _| node.state().into()).means("One of cinfo's seven states"),
        F::new("usable", Unit::Flag, |node, _| node.is_usable().into())
            .means("Whether it is Idle, Running or Busy"),
        F::new("partitions", Unit::List, |node, _| (&node.partitions).into())
            .means("The visible partitions that hold it")
            .heading("PARTITION")
            .aliases(&["partition"]),
        F::new("cpus_total", Unit::Count, |node, _| node.cpus_total.into())
            .means("Configured CPUs")
            .aliases(&["CPUTot", "cpus"]),
        F::new("cpus_effective", Unit::Count, |node, _| node.cpus_effective.into())
            .means("CPUs that are not kept for the system")
            .aliases(&["CPUEfctv"]),
        F::new("cpus_alloc", Unit::Count, |node, _| node.cpus_alloc.into())
            .means("CPUs that jobs hold")
            .aliases(&["CPUAlloc"]),
        F::new("cpus_free", Unit::Count, |node, _| Value::free(node.cpus_free(), node.is_usable()))
            .means("Effective CPUs less those allocated")
            .heading("CPU\n(Free)")
            .aliases(&["cpu"]),
        F::new("mem_total_mib", Unit::Mib, |node, _| node.mem_total_mib.into())
            .means("Configured memory")
            .aliases(&["RealMemory", "memory"]),
        F::new("mem_system_mib", Unit::Mib, |node, _| node.mem_system_mib.into())
            .means("Memory that is kept for the system")
            .aliases(&["MemSpecLimit"]),
        F::new("mem_alloc_mib", Unit::Mib, |node, _| node.mem_alloc_mib.into())
            .means("Memory that jobs hold")
            .aliases(&["AllocMem"]),
        F::new("mem_free_mib", Unit::Mib, |node, _| {
            Value::free(node.mem_free_mib(), node.is_usable())
        })
        .means("Memory that a job can still ask for"),
        F::new("mem_free_gb", Unit::Gb, |node, _| {
            Value::free(node.mem_free_mib() / 1024, node.is_usable())
        })
        .means("The same in units of 1024 MiB, rounded down")
        .heading("MEM (GB)\nFree"),
        F::new("mem_os_free_mib", Unit::Mib, |node, _| Value::or_unknown(node.os_free_mib))
            .means("Memory that the operating system calls free")
            .aliases(&["FreeMem"])
            .nullable(),
        F::new("gpus", Unit::GpuList, |node, _| Value::Gpus(&node.gpus))
            .means("Used and total GPUs of each type"),
        F::new("gpus_total", Unit::Count, |node, _| node.gpus_total().into())
            .means("GPUs of all types"),
        F::new("gpus_used", Unit::Count, |node, _| Value::or_unknown(node.gpus_used()))
            .means("GPUs that are allocated or carry shares")
            .nullable(),
        F::new("gpus_free", Unit::Count, |node, scope| {
            let mut all = GpuCounts::default();
            GpuSupply::new(scope.cluster)
                .on(node, scope.partitions)
                .into_iter()
                .for_each(|(_, counts)| all += counts);
            let is_unknown = all.unknown > 0 && node.is_usable() && !node.is_exhausted();
            if is_unknown { Value::Unknown } else { Value::free(all.free, node.is_usable()) }
        })
        .means("GPUs that are available to a job now")
        .aliases(&["gpu"])
        .nullable()
        .needs_partitions(),
        F::new("gpu_use", Unit::Figures, |node, _| gpu_use(node))
            .means("Used and total GPUs, as \"2 of 4\"")
            .composite("GPU\n(Used/Total)")
            .sorts_as(&["gpus_used", "gpus_total"]),
        F::new("gres", Unit::Text, |node, _| node.gres.as_ref().into())
            .means("All generic resources, as Slurm writes them")
            .nullable(),
        F::new("gres_used", Unit::Text, |node, _| node.gres_used.as_ref().into())
            .means("Those in use, as Slurm writes them")
            .aliases(&["GresUsed"])
            .nullable(),
        F::new("gres_other", Unit::Text, |node, _| other_gres(node))
            .means("Generic resources other than GPUs")
            .nullable(),
        F::new("features", Unit::List, |node, _| (&node.features).into())
            .means("Active features")
            .aliases(&["ActiveFeatures"]),
        F::new("features_available", Unit::List, |node, _| (&node.available_features).into())
            .means("Features that a job may ask for")
            .aliases(&["AvailableFeatures"]),
        F::new("sockets", Unit::Count, |node, _| Value::or_unknown(node.sockets))
            .means("Sockets")
            .nullable(),
        F::new("cores_per_socket", Unit::Count, |node, _| Value::or_unknown(node.cores_per_socket))
            .means("Cores in each socket")
            .aliases(&["CoresPerSocket", "cores"])
            .nullable(),
        F::new("threads_per_core", Unit::Count, |node, _| Value::or_unknown(node.threads_per_core))
            .means("Hardware threads in each core")
            .aliases(&["ThreadsPerCore", "threads"])
            .nullable(),
        F::new("arch", Unit::Name, |node, _| Value::or_unknown(node.arch.as_ref()))
            .means("Processor architecture")
            .aliases(&["architecture"])
            .nullable(),
        F::new("cpu_model", Unit::Text, |node, _| Value::or_unknown(node.cpu_model()))
            .means("Processor model, from the JSON in Extra")
            .nullable(),
        F::new("cpu_mhz", Unit::Mhz, |node, _| Value::or_unknown(node.cpu_mhz()))
            .means("Rated speed, from the JSON in Extra")
            .nullable(),
        F::new("load", Unit::Load, |node, _| {
            node.load_percent.map_or(Value::Unknown, Value::Hundredths)
        })
        .means("Load average at the node's last report")
        .aliases(&["CPULoad", "CPUsLoad"])
        .nullable(),
        F::new("slurm_state", Unit::Name, |node, _| (&node.status.raw).into())
            .means("Slurm's own state and flags")
            .aliases(&["StateComplete"]),
        F::new("reachable", Unit::Flag, |node, _| node.status.is_reachable().into())
            .means("Whether it is powered and responding"),
        F::new("reason", Unit::Text, |node, _| {
            node.reason.as_ref().map(|reason| &reason.text).into()
        })
        .means("Why it was taken out of service")
        .nullable(),
        F::new("reason_user", Unit::Name, |node, _| {
            node.reason.as_ref().and_then(|reason| reason.user.as_ref()).into()
        })
        .means("Who set the reason")
        .aliases(&["user"])
        .nullable(),
        F::new("reason_time", Unit::Time, |node, _| {
            node.reason.as_ref().and_then(|reason| reason.time).into()
        })
        .means("When the reason was set")
        .aliases(&["TimeStamp"])
        .nullable(),
        F::new("reservation", Unit::Name, |node, _| node.reservation.as_ref().into())
            .means("The reservation that holds it (Slurm 23.02 on)")
            .aliases(&["ReservationName"])
            .nullable(),
        F::new("boot_time", Unit::Time, |node, _| Value::or_unknown(node.boot_time))
            .means("When it last booted")
            .aliases(&["BootTime"])
            .nullable(),
        F::new("comment", Unit::Text, |node, _| node.comment.as_ref().into())
            .means("An admin's comment")
            .nullable(),
        F::new("extra", Unit::Text, |node, _| node.extra.as_ref().into())
            .means("An admin's data")
            .nullable(),
        F::new("notes", Unit::Text, |node, _| notes(node))
            .means("Remarks on the state, then reason or features")
            .composite("FEATURES /\nREASON"),
    ];

    fn hosts(&self) -> Vec<String> {
        vec![self.name.to_string()]
    }
}

fn kind(node: &Node) -> Value<'_> {
    match &*node.gpus {
        [] => "CPU".into(),
        [only] => (&only.kind).into(),
        several => several.iter().map(|gpu| &*gpu.kind).collect::<Vec<_>>().join(",").into(),
    }
}

fn gpu_use(node: &Node) -> Value<'_> {
    match (node.gpus_used(), node.gpus_total()) {
        (_, 0) => Value::Empty,
        (Some(used), total) => format!("{used} of {total}").into(),
        (None, total) => format!("? of {total}").into(),
    }
}

fn other_gres(node: &Node) -> Value<'_> {
    let entries = gres::split_outside(node.gres.as_deref().unwrap_or_default(), b'(', b')');
    let others: Vec<&str> =
        entries.filter(|text| gres::entries(text).any(|entry| !entry.is_gpu())).collect();
    (!others.is_empty()).then(|| others.join(",")).into()
}

fn notes(node: &Node) -> Value<'_> {
    let is_out = matches!(node.state(), NodeState::Offline | NodeState::Down);
    let text = match &node.reason {
        Some(reason) if !node.is_usable() => &reason.text,
        _ if is_out => "",
        _ => node.features.as_str(),
    };
    if node.status.flags.is_empty() && node.owner.is_none() && !is_out {
        return text.into();
    }
    // Slurm gives "Not responding" as a flag and again as the reason.
    let remarks = node.status.remarks().filter(|remark| !remark.eq_ignore_ascii_case(text));
    let remarks: Vec<&str> = remarks.chain(node.owner.map(|_| "held by one user")).collect();
    Value::Text(match (remarks.as_slice(), text) {
        ([], text) => Cow::Borrowed(text),
        (remarks, "") => remarks.join(", ").into(),
        (remarks, text) => format!("{}; {text}", remarks.join(", ")).into(),
    })
}
