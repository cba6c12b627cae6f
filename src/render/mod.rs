//! From a report to bytes.

mod card;
pub mod cell;
mod csv;
mod fitting;
mod format;
pub mod grid;
mod json;
mod line;
mod marks;
mod overflow;
pub mod page;
mod pairs;
mod pretty;
pub mod text;

pub use format::{Format, write};
