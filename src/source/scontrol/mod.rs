//! scontrol's text, from 20.02 on, and running scontrol to get it.

#[cfg(feature = "scontrol")]
mod answers;
mod assoc_mgr;
mod blocks;
mod config;
mod distinct;
mod ending;
mod fields;
mod imitation;
mod job;
mod kind;
mod license;
mod node;
mod parser;
mod partition;
mod paste;
#[cfg(feature = "scontrol")]
mod pieces;
#[cfg(libslurm)]
pub mod printed;
#[cfg(test)]
mod properties;
#[cfg(feature = "scontrol")]
mod query;
mod records;
mod reservation;
#[cfg(feature = "scontrol")]
mod run;
mod sacctmgr;
#[cfg(feature = "scontrol")]
mod sealed;
#[cfg(feature = "scontrol")]
mod sprio;
#[cfg(test)]
mod tests;
mod wrapping;

pub use parser::Parser;
#[cfg(feature = "scontrol")]
pub use run::Scontrol;
