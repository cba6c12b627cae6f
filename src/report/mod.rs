//! From a cluster to rows and sentences: one pure function for each view.
//!
//! A view knows nothing of the output format. It fills a [`Report`], which has a page for people
//! and keys for programs, and each format takes the parts that it has a place for.

mod assumptions;
pub mod catalog;
mod changes;
pub mod check;
pub mod clusters;
pub mod field;
pub mod filter;
pub mod fit;
pub mod gpus;
mod job_fields;
pub mod job_filter;
pub mod jobs;
pub mod layout;
pub mod limits;
pub mod metrics;
mod missing;
mod node_card;
pub mod node_detail;
mod node_fields;
pub mod nodes;
mod obstacles;
pub mod overview;
pub mod page;
pub mod partition_stats;
pub mod partitions;
pub mod problems;
pub mod reservations;
pub mod schema;
pub mod status;
mod summary;
pub mod table;
pub mod typos;
pub mod value;
mod view;
pub mod who;
pub mod why;

pub use view::{Datum, Report, View};
