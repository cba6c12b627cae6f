//! What `TRESBillingWeights` make of a job's resources.

use crate::model::{Config, Partition, tres};

/// The weighted amounts are summed, except that `MAX_TRES` takes the largest of those on a node
/// (`assoc_mgr_tres_weighted`). `amount_of` is given the name of a TRES.
pub fn billing(config: &Config, partition: &Partition, amount_of: impl Fn(&str) -> u64) -> u64 {
    let Some(weights) = &partition.billing_weights else { return amount_of("cpu") };
    let flags = &config.priority_flags;
    let (mut largest, mut sum) = (0_f64, 0_f64);
    for (name, weight) in tres::weights(weights) {
        let cost = if name == "billing" { 0.0 } else { weight * amount_of(&name) as f64 };
        let is_of_node = matches!(name.as_str(), "cpu" | "mem" | "node");
        match flags.contains("MAX_TRES_GRES") {
            true if is_of_node => largest = largest.max(cost),
            false if flags.contains("MAX_TRES") && (is_of_node || name.starts_with("gres/")) => {
                largest = largest.max(cost);
            }
            _ => sum += cost,
        }
    }
    (largest + sum) as u64
}
