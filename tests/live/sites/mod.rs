//! Clusters that are set up or used in other ways. Each test starts its own.

mod access;
mod dynamic;
mod free_gpus;
mod hidden_limits;
mod jobs;
mod privacy;
mod shares;
mod states;
