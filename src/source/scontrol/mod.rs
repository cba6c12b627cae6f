//! Parsers of scontrol's text, from 20.02 on. They take each record just as scontrol printed it.

pub mod assoc_mgr;
pub mod config;
mod distinct;
pub mod fields;
mod job;
mod kind;
mod license;
#[cfg(feature = "scontrol")]
pub mod live;
mod node;
mod parser;
mod partition;
#[cfg(libslurm)]
pub mod printed;
mod reservation;
pub mod sacctmgr;
mod scheduler_parameters;

pub use kind::Kind;
pub use parser::Parser;
