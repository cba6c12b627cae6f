//! A pool of licences.

use super::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct License {
    pub name: Text,
    pub total: u32,
    pub used: u32,
    /// Slurm's own count, which for a remote licence allows for use outside the cluster.
    pub free: u32,
    /// Set aside by reservations.
    pub reserved: u32,
}

/// The names and counts in a list such as `matlab:2,ansys`. A count that is not a number is `None`.
pub fn counts(list: &str) -> impl Iterator<Item = (&str, Option<u64>)> {
    list.split([',', ';']).filter(|entry| !entry.is_empty()).map(|entry| {
        entry
            .split_once([':', '='])
            .map_or((entry, Some(1)), |(name, count)| (name, count.parse().ok()))
    })
}
