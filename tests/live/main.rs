//! cinfo against real Slurm in Docker, as an ordinary user, with Slurm's own commands as the oracle.
//!
//! `ci/test` runs these once for each release. Those named `slow_*` need its `--full`.
//! Tests run in order of name, so those that can share one cluster share a module.

mod cluster;
#[path = "../common/mod.rs"]
mod common;
mod confirm;
mod faults;
mod fit;
mod history;
mod newcomer;
mod patience;
mod reading;
mod sites;
mod snapshots;
mod terminal;
mod trial;
mod views;
mod why;
