//! From a report to bytes.

pub mod cell;
mod csv;
mod fitting;
mod format;
mod grid;
mod json;
pub mod page;
mod pairs;
mod pretty;
pub mod text;

pub use format::{Format, write};
