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
