//! scontrol's text, from 20.02 on, and running scontrol to get it.

mod assoc_mgr;
mod config;
mod fields;
mod job;
mod license;
mod node;
mod parser;
mod partition;
#[cfg(feature = "scontrol")]
mod pieces;
#[cfg(libslurm)]
pub mod printed;
mod records;
mod reservation;
#[cfg(feature = "scontrol")]
mod run;
mod sacctmgr;
#[cfg(feature = "scontrol")]
mod sprio;
#[cfg(test)]
mod tests;

pub use parser::Parser;
#[cfg(feature = "scontrol")]
pub use run::Scontrol;
