//! The real binary, on saved text and the demo cluster.

#[path = "../common/mod.rs"]
mod common;
mod harness;
