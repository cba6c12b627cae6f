//! From a cluster to rows and sentences: one pure function for each view.
//!
//! A view knows nothing of the output format. It fills a [`Report`], which has a page for people
//! and keys for programs, and each format takes the parts that it has a place for.

pub mod clusters;
pub mod fields;
pub mod filters;
mod joined;
pub mod page;
mod view;
pub mod views;
pub mod wording;

pub use view::{Datum, Report, View};
