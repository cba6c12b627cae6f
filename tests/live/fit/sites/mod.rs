//! Many small sites, each set up in turn on one cluster.

mod confirm;
mod gaps;
mod generator;
mod requests;
mod site;
mod varied;
