//! The libslurm back end: each reply is copied into the model and freed whole.

mod accounting;
mod config;
mod hazards;
mod hidden_accounts;
mod history;
#[allow(unsafe_code)]
mod init;
mod jobs;
mod licenses;
mod load;
mod nodes;
mod partitions;
mod priorities;
mod quotas;
mod reader;
mod request;
mod reservations;
mod short_conf;
mod values;

pub use reader::{Libslurm, releases};
pub use request::free_spent_replies;
