//! Sentences and phrases that several views share.

pub mod amounts;
pub mod assumptions;
pub mod changes;
pub mod glossary;
pub mod missing;
pub mod obstacles;
pub mod outcome;
pub mod waits;
