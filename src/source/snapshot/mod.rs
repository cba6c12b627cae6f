//! Snapshots: all that a user can see of a cluster, as one JSON document.

mod checks;
mod document;
mod partial;
mod reader;
mod records;
mod stored;
mod whole;

pub use document::{Document, is_snapshot};
pub use whole::{Snapshot, leave_out_partitions};

use self::stored::Stores;
use crate::model::Needs;

/// The one or more snapshots in `text`. With `needs`, they may lack other records.
/// The error says why they cannot be used.
pub fn parse(text: &str, needs: Option<&Needs>) -> Result<Vec<Snapshot>, String> {
    match needs.and_then(|needs| partial::parse(text, needs)) {
        Some(snapshot) => Ok(vec![snapshot]),
        None => document::parse(text),
    }
}

/// A view's needs as one argument, for the process that reads a cluster on its behalf.
pub fn write_needs(needs: &Needs) -> String {
    serde_json::to_string(&records::Needs::store(needs)).expect("its keys are strings")
}

pub fn parse_needs(text: &str) -> serde_json::Result<Needs> {
    serde_json::from_str(text).map(records::Needs::load)
}
