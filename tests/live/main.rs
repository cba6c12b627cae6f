//! cinfo against real Slurm in Docker, as an ordinary user, with Slurm's own commands as the oracle.
//!
//! `ci/test` runs these once for each release. Those named `slow_*` need its `--full`.

mod cluster;
#[path = "../common/mod.rs"]
mod common;
