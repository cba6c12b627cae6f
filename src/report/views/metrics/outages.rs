//! The series of nodes that are out of service, and of coming maintenance.

use jiff::Timestamp;

use super::series::{Label, MetricSet};
use crate::{
    report::fields::value::word_as_key,
    totals::{
        problems::{Maintenance, Problem, out_of_service},
        subset::Subset,
    },
};

pub fn by_reason(set: &mut MetricSet, subset: &Subset) {
    for problem in out_of_service(subset) {
        let (state, reason) = (word_as_key(problem.state.label()), problem.reason());
        let labels: [Label; 2] = [("state", &state), ("reason", &reason)];
        set.gauge("out_of_service_nodes", "Nodes that are down, offline or in maintenance")
            .add(&labels, problem.nodes.len() as u64);
        set.gauge("out_of_service_age_seconds", "How long the first of them has been so")
            .raise_to(&labels, age(problem.since, subset));
    }
}

pub fn by_node(set: &mut MetricSet, subset: &Subset) {
    for problem in out_of_service(subset) {
        let (state, reason) = (word_as_key(problem.state.label()), problem.reason());
        for name in &problem.nodes {
            let labels: [Label; 3] = [("node", name), ("state", &state), ("reason", &reason)];
            set.gauge("node_out_of_service", "1 if the node is down, offline or in maintenance")
                .add(&labels, 1);
            set.gauge("node_out_of_service_age_seconds", "How long the node has been so")
                .raise_to(&labels, age(since(name, &problem, subset), subset));
        }
    }
}

/// Nodes that share a reason may have been given it at different times.
fn since(name: &str, problem: &Problem, subset: &Subset) -> Option<Timestamp> {
    let node = subset.cluster.node(subset.cluster.node_position(name)?);
    node.reason.as_ref().map_or(problem.since, |reason| reason.time)
}

fn age(since: Option<Timestamp>, subset: &Subset) -> Option<f64> {
    Some(subset.cluster.now.duration_since(since?).as_secs() as f64)
}

pub fn maintenance(set: &mut MetricSet, mut coming: Vec<Maintenance>, now: Timestamp) {
    coming.retain(|work| work.start > now);
    set.gauge("maintenance_reservations", "Reservations for maintenance that have not yet begun")
        .add(&[], coming.len() as u64);
    for Maintenance { name, start, end, nodes, .. } in &coming {
        let reservation = [("reservation", &**name)];
        set.gauge("maintenance_nodes", "The nodes that the maintenance will take")
            .add(&reservation, nodes.len());
        set.gauge("maintenance_start_timestamp_seconds", "When the maintenance begins")
            .raise_to(&reservation, start.as_second() as f64);
        set.gauge("maintenance_end_timestamp_seconds", "When the maintenance ends")
            .raise_to(&reservation, (*end < Timestamp::MAX).then(|| end.as_second() as f64));
    }
}
