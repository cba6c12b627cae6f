//! The part of libslurm that cinfo uses, for whichever release is found at run time.
//!
//! Every release of Slurm lays its structs out differently, so none is declared here.
//! `interface.rs` lists the members that cinfo reads, and the build gives each release a
//! [`Layout`] that says where they lie. [`Library::find`] opens the library and picks its
//! layout, [`Slurm::init`] starts it, and each [`Reply`] lends out [`Record`]s, which have a
//! method for each member.

#![cfg(target_os = "linux")]

mod calls;
mod database;
mod error;
mod find;
mod layout;
mod library;
mod long_double;
mod record;
mod scontrol;
mod words;

pub use calls::{Allocated, Reply, Slurm};
pub use database::{Database, JobCondition, Listed};
pub use error::{Error, OpenError};
pub use find::OVERRIDE;
pub use layout::{Constants, LAYOUTS, Layout, MEASURED_RELEASE, names::*};
pub use library::Library;
pub use long_double::LongDouble;
pub use record::{Items, Record};
