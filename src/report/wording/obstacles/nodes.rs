//! Why a job does not fit on a partition's nodes, in few enough words for a table.

use std::cmp::Reverse;

use crate::{
    model::Cluster,
    report::wording::amounts::size,
    scheduler::{
        Gres, Memory,
        obstacle::{NodeNeeds, NodeRejection, NodeShortage, Shortfall},
    },
};

/// The hardware that rules the job out, even with the partition empty.
pub fn hardware(cluster: &Cluster, shortage: &NodeShortage) -> String {
    let needs = &shortage.needs;
    let words = match shortage.shortfall {
        Shortfall::Required { node, rejection } => {
            let name = &cluster.node(node).name;
            match rejection {
                None => format!("{name} is not in this partition"),
                Some(NodeRejection::Excluded) => format!("{name} is also excluded"),
                Some(NodeRejection::OutsideReservation) => {
                    format!("{name} is not in the reservation")
                }
                Some(rejection) => format!("{name} lacks {}", wanted(needs, rejection)),
            }
        }
        Shortfall::Nodes { found: 0, .. } => {
            let rejections = shortage.rejections.iter().map(|&(rejection, _)| rejection);
            let of_hardware =
                rejections.clone().filter(|&rejection| rejection <= NodeRejection::Features);
            let wanted: Vec<_> = of_hardware.map(|rejection| wanted(needs, rejection)).collect();
            match rejections.max() {
                None => "it has no nodes".to_owned(),
                Some(NodeRejection::Excluded) if wanted.is_empty() => {
                    "no node is allowed".to_owned()
                }
                Some(_) if wanted.is_empty() => "no node is in the reservation".to_owned(),
                Some(NodeRejection::Excluded | NodeRejection::OutsideReservation) => {
                    format!("no allowed node has {}", wanted.join(" and "))
                }
                Some(_) => format!("no node has {}", wanted.join(" and ")),
            }
        }
        shortfall => format!("even empty, {}", amount(shortfall)),
    };
    match shortage.visible {
        Some((visible, total)) => format!("{words} ({visible} of its {total} nodes are visible)"),
        None => words,
    }
}

/// The nodes that suit the job, counted by what keeps it off them now.
pub fn resources(cluster: &Cluster, shortage: &NodeShortage) -> String {
    let needs = &shortage.needs;
    if let Shortfall::Required { node, rejection: Some(rejection) } = shortage.shortfall {
        return format!("{} is {}", cluster.node(node).name, condition(needs, rejection));
    }
    let mut counts: Vec<_> =
        shortage.rejections.iter().map(|(rejection, nodes)| (*rejection, nodes.len())).collect();
    counts.sort_by_key(|&(_, nodes)| Reverse(nodes));
    let causes = counts.iter().enumerate().map(|(index, &(rejection, nodes))| {
        let noun = match (index, nodes) {
            (0, 1) => " node",
            (0, _) => " nodes",
            _ => "",
        };
        format!("{nodes}{noun} {}", condition(needs, rejection))
    });
    let causes = causes.collect::<Vec<_>>().join(", ");
    match shortage.shortfall {
        Shortfall::Nodes { found: 0, .. } => causes,
        shortfall if causes.is_empty() => format!("{} fit", amount(shortfall)),
        shortfall => format!("{causes}; {} fit", amount(shortfall)),
    }
}

fn amount(shortfall: Shortfall) -> String {
    let (found, wanted, noun) = match shortfall {
        Shortfall::Required { .. } => return "not all the listed nodes".to_owned(),
        Shortfall::Nodes { found, wanted } => (found, wanted, "nodes"),
        Shortfall::Gpus { found, wanted } => (found, wanted, "GPUs"),
        Shortfall::Tasks { found, wanted } => (found, wanted, "tasks"),
    };
    format!("only {found} of {wanted} {noun}")
}

/// What a node that is rejected for its hardware does not have.
fn wanted(needs: &NodeNeeds, rejection: NodeRejection) -> String {
    match (rejection, needs.memory) {
        (NodeRejection::Gres, _) => {
            let any = |Gres { kind, .. }: &Gres| {
                kind.as_ref().map_or("GPUs".to_owned(), |kind| format!("{kind} GPUs"))
            };
            let each = needs.gres.iter().map(Gres::to_string);
            each.chain(needs.gpus.as_ref().map(any)).collect::<Vec<_>>().join(",")
        }
        (NodeRejection::Cpus, _) if needs.is_capped && needs.is_whole_node => {
            "all its CPUs in this partition".to_owned()
        }
        (NodeRejection::Cpus, _) if needs.is_capped => {
            format!("{} CPUs in this partition", needs.cpus)
        }
        (NodeRejection::Cpus, _) => format!("{} CPUs", needs.cpus),
        (NodeRejection::Memory, Some(Memory::PerNode(mib))) => format!("{} of memory", size(mib)),
        (NodeRejection::Memory, Some(Memory::PerCpu(mib))) => format!("{} for each CPU", size(mib)),
        (NodeRejection::Memory, Some(Memory::PerGpu(mib))) => format!("{} for each GPU", size(mib)),
        (NodeRejection::Memory, None) => "the memory".to_owned(),
        (NodeRejection::TmpDisk, _) => format!("{} of temporary disk", size(needs.tmp_disk_mib)),
        (NodeRejection::Threads, _) => format!("{} threads in a core", needs.threads_per_core),
        _ => match &needs.constraint {
            Some(constraint) => format!("the features asked for ({constraint})"),
            None => "the features asked for".to_owned(),
        },
    }
}

/// The state of a node that could otherwise take some of the job.
fn condition(needs: &NodeNeeds, rejection: NodeRejection) -> &'static str {
    match rejection {
        NodeRejection::Gres if needs.gres.iter().all(Gres::is_gpu) => "short of GPUs",
        NodeRejection::Gres => "short of GRES",
        NodeRejection::Cpus => "short of CPUs",
        NodeRejection::SharedCpus => "shared by many jobs",
        NodeRejection::Memory => "short of memory",
        NodeRejection::InUse => "in use",
        NodeRejection::Reserved => "reserved",
        NodeRejection::Planned => "planned for a job",
        NodeRejection::Completing => "completing",
        NodeRejection::OutOfService => "out of service",
        NodeRejection::TmpDisk
        | NodeRejection::Threads
        | NodeRejection::Features
        | NodeRejection::Excluded
        | NodeRejection::OutsideReservation => "ruled out",
    }
}
