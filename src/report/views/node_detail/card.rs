//! A node as people read it: its facts in groups, with units, and without those that it lacks.

use crate::{
    model::{Cluster, Node, gpu::Gpu, time::Limit},
    report::{
        fields::{Scope, layout::value_of},
        page::{CardGroup, CardLine},
        wording::amounts::counted,
    },
};

pub fn groups<'a>(node: &'a Node, scope: Scope<'a>) -> Vec<CardGroup<'a>> {
    let field = |name| value_of(node, name, scope);
    let line = |label, name| CardLine::new(label, [field(name)]);
    let ago = |time| format!("({} ago)", Limit::between(time, scope.cluster.now).roughly());
    let when = |label, time: Option<_>| CardLine::new(label, [time.into(), time.map(ago).into()]);
    let remarks = node.status.remarks().chain(node.owner.map(|_| "held by one user"));
    let remarks: String = remarks.map(|remark| format!("{remark}; ")).collect();

    let status = vec![
        CardLine::new(
            "State",
            [field("state"), format!("({remarks}Slurm: {})", node.status.raw).into()],
        ),
        line("Reason", "reason"),
        line("Set by", "reason_user"),
        when("Since", node.reason.as_ref().and_then(|reason| reason.time)),
        line("Reservation", "reservation"),
        CardLine::new("Reserved next", [next_reservation(node, scope.cluster).into()]),
        line("Partitions", "partitions"),
        when("Booted", node.boot_time),
        line("Comment", "comment"),
    ];

    let mut resources = vec![
        CardLine::new("CPUs", [cpus(node).into()]),
        CardLine::new("Memory", [memory(node).into()]),
    ];
    resources.extend(node.gpus.iter().map(|gpu| CardLine::new("GPUs", [gpu_use(gpu).into()])));
    let free_gpus = (!node.gpus.is_empty()).then(|| field("gpus_free"));
    resources.extend([
        CardLine::new("Free GPUs", free_gpus),
        line("Other GRES", "gres_other"),
        line("Load", "load"),
    ]);

    let differs = node.available_features != node.features;
    let hardware = vec![
        CardLine::new(
            "Processor",
            [field("cpu_model"), node.cpu_mhz().map(|mhz| format!("at {mhz} MHz")).into()],
        ),
        line("Architecture", "arch"),
        CardLine::new("Layout", [layout(node).into()]),
        line("Features", "features"),
        CardLine::new("Possible features", differs.then(|| field("features_available"))),
        // Its CPU model is shown above.
        CardLine::new("Extra", node.cpu_model().is_none().then(|| field("extra"))),
    ];
    [(&*node.name, status), ("Resources", resources), ("Hardware", hardware)]
        .into_iter()
        .map(|(title, lines)| CardGroup { title, lines: lines.into_iter().flatten().collect() })
        .filter(|group| !group.lines.is_empty())
        .collect()
}

/// Such as "firmware (maintenance), in 5h".
fn next_reservation(node: &Node, cluster: &Cluster) -> Option<String> {
    let position = cluster.node_position(&node.name)?;
    let coming = cluster.reserved_nodes().filter(|(reservation, nodes)| {
        reservation.will_take_nodes(cluster.now) && nodes.binary_search(&position).is_ok()
    });
    let (next, _) = coming.min_by_key(|(reservation, _)| reservation.start)?;
    let kind = if next.is_maintenance() { " (maintenance)" } else { "" };
    Some(format!("{}{kind}, in {}", next.name, Limit::between(cluster.now, next.start).roughly()))
}

/// What is unallocated on a node that takes no job is not called free.
fn unallocated(node: &Node) -> &'static str {
    if node.is_usable() { "free" } else { "unused" }
}

fn cpus(node: &Node) -> String {
    let Node { cpus_alloc, cpus_total, .. } = node;
    let text =
        format!("{cpus_total}: {cpus_alloc} in use, {} {}", node.cpus_free(), unallocated(node));
    match cpus_total.saturating_sub(node.cpus_effective) {
        0 => text,
        kept => format!("{text}, {kept} kept for the system"),
    }
}

fn memory(node: &Node) -> String {
    let [total, used, free] =
        [node.mem_total_mib, node.mem_alloc_mib, node.mem_free_mib()].map(amount);
    let text = format!("{total}: {used} in use, {free} {}", unallocated(node));
    match node.mem_system_mib {
        0 => text,
        kept => format!("{text}, {} kept for the system", amount(kept)),
    }
}

fn amount(mib: u64) -> String {
    match mib {
        1..1024 => format!("{mib} MiB"),
        _ => format!("{} GB", mib / 1024),
    }
}

fn gpu_use(Gpu { kind, total, used }: &Gpu) -> String {
    match used {
        Some(used) => format!("{total} {kind}: {used} in use"),
        None => format!("{total} {kind}: their use is unknown"),
    }
}

fn layout(node: &Node) -> Option<String> {
    let parts = [
        (node.sockets?, "socket"),
        (node.cores_per_socket?, "core"),
        (node.threads_per_core?, "thread"),
    ];
    Some(parts.map(|(count, noun)| counted(count.into(), noun)).join(" × "))
}
