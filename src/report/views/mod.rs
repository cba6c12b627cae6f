//! A file or folder for each view.

pub mod catalog;
pub mod check;
pub mod fit;
pub mod gpus;
pub mod job;
pub mod jobs;
pub mod limits;
pub mod metrics;
pub mod node_detail;
pub mod nodes;
pub mod numbers;
mod overlaps;
pub mod overview;
pub mod partition_stats;
pub mod partitions;
pub mod problems;
pub mod reservations;
pub mod schema;
pub mod status;
pub mod who;
pub mod why;
