//! The tables that sacct and sstat print with `--parsable2`, read by their headings.

mod columns;
#[cfg(feature = "scontrol")]
pub mod live;
mod rows;
mod saved;
pub mod sstat;

pub use self::{rows::Runs, saved::take_tables};
