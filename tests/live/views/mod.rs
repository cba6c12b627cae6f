//! Every view of the standard workload. The tests share one cluster.

mod agreement;
mod calls;
mod gpus;
mod hostlists;
mod jobs;
mod memory;
mod nodes;
mod partitions;
mod problems;
mod publish;
mod reservations;
pub mod shortcut;
mod text;
mod walkthroughs;
mod who;
