//! The real binary, on saved text and the demo cluster.

mod captures;
mod cases;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod docs;
#[cfg(feature = "scontrol")]
mod fallback;
mod filters;
mod fit;
mod fit_options;
mod fit_sites;
mod fit_unconfirmed;
mod formats;
mod gpus;
mod guesses;
mod harness;
mod hidden_limits;
mod history;
mod html;
mod imports;
mod input;
mod jobs;
mod layouts;
mod limits;
mod metrics;
mod newcomer;
mod nodes;
mod overview;
mod partitions;
mod privacy;
mod problems;
mod properties;
mod queue;
mod readers;
mod records;
mod reservations;
mod saved_accounting;
#[cfg(all(feature = "scontrol", target_os = "linux"))]
mod signals;
mod snapshot;
mod terminal;
mod usage;
mod who;
mod why;
