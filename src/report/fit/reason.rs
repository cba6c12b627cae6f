//! Why a job does not fit, in few enough words for a table.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    pool::Shortfall,
    request::{Gres, Sharing},
    room::Lack,
    shape::size,
    trial::{Survey, Trial},
};
use crate::model::MemoryLimit;

/// The hardware that rules the job out, given the partition at its `best`.
pub fn never(trial: &Trial, best: &Survey, shortfall: Shortfall) -> String {
    match shortfall {
        Shortfall::Required => match missing_node(trial, best) {
            (name, None) => format!("{name} is not in this partition"),
            (name, Some(Lack::Excluded)) => format!("{name} is also excluded"),
            (name, Some(Lack::OutsideReservation)) => format!("{name} is not in the reservation"),
            (name, Some(lack)) => format!("{name} lacks {}", wanted(trial, lack)),
        },
        Shortfall::Nodes(0) => {
            let lacks: Vec<Lack> = tally(best).into_keys().collect();
            let of_hardware = lacks.iter().filter(|&&lack| lack <= Lack::Features);
            let wanted: Vec<_> = of_hardware.map(|&lack| wanted(trial, lack)).collect();
            match lacks.last() {
                None => "it has no nodes".to_owned(),
                Some(Lack::Excluded) if wanted.is_empty() => "no node is allowed".to_owned(),
                Some(_) if wanted.is_empty() => "no node is in the reservation".to_owned(),
                Some(Lack::Excluded | Lack::OutsideReservation) => {
                    format!("no allowed node has {}", wanted.join(" and "))
                }
                Some(_) => format!("no node has {}", wanted.join(" and ")),
            }
        }
        _ => format!("even empty, {}", amount(trial, shortfall)),
    }
}

/// What is short, given the capable nodes as they are `now`.
pub fn later(trial: &Trial, now: &Survey, shortfall: Shortfall) -> String {
    if let Some(own) = trial.site.reservation
        && now.lacks.iter().any(|&(_, lack)| lack == Lack::OutsideReservation)
    {
        return format!("reservation {} has not begun", own.name);
    }
    if shortfall == Shortfall::Required
        && let (name, Some(lack)) = missing_node(trial, now)
    {
        return format!("{name} is {}", condition(trial, lack));
    }
    let mut lacks: Vec<_> = tally(now).into_iter().collect();
    lacks.sort_by_key(|&(_, nodes)| Reverse(nodes));
    let causes = lacks.iter().enumerate().map(|(index, &(lack, nodes))| {
        let noun = match (index, nodes) {
            (0, 1) => " node",
            (0, _) => " nodes",
            _ => "",
        };
        format!("{nodes}{noun} {}", condition(trial, lack))
    });
    let causes = causes.collect::<Vec<_>>().join(", ");
    match shortfall {
        Shortfall::Nodes(0) => causes,
        _ if causes.is_empty() => format!("{} fit", amount(trial, shortfall)),
        _ => format!("{causes}; {} fit", amount(trial, shortfall)),
    }
}

fn tally(survey: &Survey) -> BTreeMap<Lack, u64> {
    let mut nodes = BTreeMap::new();
    survey.lacks.iter().for_each(|&(_, lack)| *nodes.entry(lack).or_default() += 1);
    nodes
}

/// The first required node that offers nothing; it has no lack if it was not surveyed.
fn missing_node<'a>(trial: &Trial<'a>, survey: &Survey) -> (&'a str, Option<Lack>) {
    let is_missing =
        |node: &&usize| survey.offers.binary_search_by_key(*node, |offer| offer.0).is_err();
    trial.shape.required.iter().find(is_missing).map_or(("a listed node", None), |&node| {
        let lack = survey.lacks.iter().find(|lack| lack.0 == node);
        (&trial.node(node).name, lack.map(|&(_, lack)| lack))
    })
}

fn amount(trial: &Trial, shortfall: Shortfall) -> String {
    let shape = &trial.shape;
    let (found, wanted, noun) = match shortfall {
        Shortfall::Required => (0, shape.min_nodes, "nodes"),
        Shortfall::Nodes(found) => (found, shape.min_nodes, "nodes"),
        Shortfall::Gpus(found) => (found, shape.gpus, "GPUs"),
        Shortfall::Tasks(found) => (found, shape.tasks, "tasks"),
    };
    format!("only {found} of {wanted} {noun}")
}

/// What a node with this lack does not have.
fn wanted(trial: &Trial, lack: Lack) -> String {
    let Trial { request, shape, partition, .. } = trial;
    let is_capped = partition.max_cpus_per_node.or(partition.max_cpus_per_socket).is_some();
    match (lack, shape.memory) {
        (Lack::Gres, _) => {
            let any = |Gres { kind, .. }: &Gres| {
                kind.as_ref().map_or("GPUs".to_owned(), |kind| format!("{kind} GPUs"))
            };
            let each = request.gres_per_node().map(Gres::to_string);
            each.chain(request.gpus.as_ref().map(any)).collect::<Vec<_>>().join(",")
        }
        (Lack::Cpus, _) if is_capped && shape.sharing == Sharing::Nobody => {
            "all its CPUs in this partition".to_owned()
        }
        (Lack::Cpus, _) if is_capped => format!("{} CPUs in this partition", shape.cpus_per_node()),
        (Lack::Cpus, _) => format!("{} CPUs", shape.cpus_per_node()),
        (Lack::Memory, Some(MemoryLimit::PerNode(mib))) => format!("{} of memory", size(mib)),
        (Lack::Memory, Some(MemoryLimit::PerCpu(mib))) => format!("{} for each CPU", size(mib)),
        _ => "the features".to_owned(),
    }
}

/// The state of a node that could otherwise take some of the job.
fn condition(trial: &Trial, lack: Lack) -> &'static str {
    match lack {
        Lack::Gres if trial.request.all_gres().all(Gres::is_gpu) => "short of GPUs",
        Lack::Gres => "short of GRES",
        Lack::Cpus => "short of CPUs",
        Lack::Memory => "short of memory",
        Lack::InUse => "in use",
        Lack::Reserved => "reserved",
        Lack::Planned => "planned for a job",
        Lack::Completing => "completing",
        Lack::OutOfService => "out of service",
        Lack::Features | Lack::Excluded | Lack::OutsideReservation => "ruled out",
    }
}
