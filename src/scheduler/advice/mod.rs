//! What a user could do: other requests to try, and the diagnosis of a pending job.

pub mod alternatives;
mod blockers;
pub mod budgets;
pub mod diagnosis;
pub mod entitlements;
pub mod most_gpus;
pub mod partitions;
pub mod plain;
pub mod remedies;
