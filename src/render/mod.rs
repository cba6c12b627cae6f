//! From a report to bytes.

mod card;
pub mod cell;
mod csv;
mod fitting;
mod format;
pub mod grid;
pub mod html;
pub mod json;
mod line;
mod marks;
pub mod nagios;
mod overflow;
pub mod page;
mod pairs;
mod pretty;
pub mod prometheus;
pub mod text;

pub use format::{Format, write};
