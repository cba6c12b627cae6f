//! Sums that several views share. They hold figures and names, and no wording.

pub mod consumption;
pub mod gpu_holds;
pub mod gpus;
pub mod groups;
pub mod holders;
pub mod job_count;
pub mod nodes;
pub mod overlaps;
pub mod partitions;
pub mod problems;
pub mod queue;
pub mod spread;
pub mod states;
pub mod subset;
pub mod waits;
