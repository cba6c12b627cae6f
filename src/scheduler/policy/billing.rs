//! What `TRESBillingWeights` make of a job's resources.

use crate::model::{Config, Partition, tres};

/// The weighted amounts are summed, except that `MAX_TRES` takes the largest of those on a node
/// (`assoc_mgr_tres_weighted`). `amount_of` is given the name of a TRES.
pub fn billing(config: &Config, partition: &Partition, amount_of: impl Fn(&str) -> u64) -> u64 {
    let Some(weights) = &partition.billing_weights else { return amount_of("cpu") };
    let flags = &config.priority_flags;
    let (mut largest, mut sum) = (0_f64, 0_f64);
    for (name, weight) in weights.split(',').filter_map(|pair| pair.split_once('=')) {
        let name = name.to_ascii_lowercase();
        // `Mem=0.25G` is a quarter for each GB.
        let number = weight.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit = tres::parse_mib(&format!("1{}", &weight[number.len()..])).unwrap_or(1);
        let amount = if name == "billing" { 0 } else { amount_of(&name) };
        let cost = number.parse::<f64>().unwrap_or(0.0) * amount as f64 / unit as f64;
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
