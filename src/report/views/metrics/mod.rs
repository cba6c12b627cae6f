//! `cinfo metrics`: the other views' figures, as series for Prometheus.

mod jobs;
mod outages;
mod resources;
mod series;

use std::time::Duration;

pub use self::series::MetricSet;
use super::gpus::Gpus;
use crate::{
    error::Result,
    model::{Cluster, Needs},
    report::{
        View,
        filters::NodeFilter,
        wording::missing::{jobs_warning, why_reservations_are_unknown},
    },
    totals::{holders::HolderKind, problems::coming_maintenance},
};

/// The `cluster` label for saved text that lacks the configuration.
const NAMELESS: &str = "unknown";

pub struct Metrics {
    pub filter: NodeFilter,
    pub details: Vec<Detail>,
}

/// What has series of its own only on request, as there may be thousands.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Node,
    User,
    Account,
    /// By name, even where reservations are private.
    Reservation,
}

impl Metrics {
    pub fn needs(&self) -> Needs {
        let gpus = Gpus::usual();
        Needs { reservations: true, ..gpus.needs() }
    }

    /// Adds a cluster's series to `set`, and returns warnings of those that are left out.
    pub fn collect(
        &self,
        set: &mut MetricSet,
        cluster: &Cluster,
        read_took: Duration,
    ) -> Result<Vec<String>> {
        let subset = self.filter.select(cluster)?;
        let mut warnings = Vec::from_iter(jobs_warning(cluster, "the series of jobs are"));
        set.cluster = cluster.name.as_deref().unwrap_or(NAMELESS).to_owned();

        if cluster.nodes.is_loaded() {
            resources::of_cluster(set, &subset);
            resources::of_gpu_types(set, &subset);
            outages::by_reason(set, &subset);
        }
        let partitions = self.filter.partition_totals(&subset);
        resources::of_partitions(set, &partitions);
        jobs::by_partition(set, &partitions, cluster);
        jobs::by_reason(set, &subset);
        match coming_maintenance(&subset, self.filter.is_set()) {
            Some(coming) => outages::maintenance(set, coming, cluster.now),
            None => warnings.push(format!(
                "the series of maintenance are unknown: {}",
                why_reservations_are_unknown(cluster)
            )),
        }

        if self.details.contains(&Detail::Node) {
            resources::of_nodes(set, &subset);
            outages::by_node(set, &subset);
        }
        if self.details.contains(&Detail::User) {
            jobs::by_holder(set, &subset, HolderKind::User, "user");
        }
        if self.details.contains(&Detail::Account) {
            jobs::by_holder(set, &subset, HolderKind::Account, "account");
        }

        set.gauge("read_timestamp_seconds", "When the cluster was as these figures say")
            .raise_to(&[], cluster.now.as_second() as f64);
        set.gauge("read_duration_seconds", "How long it took to read the cluster")
            .raise_to(&[], read_took.as_micros() as f64 / 1e6);
        Ok(warnings)
    }
}
