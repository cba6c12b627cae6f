//! Many small sites, each set up in turn on one cluster.

mod awkward;
mod named;
mod queues;
mod settings;
pub mod site;
