//! The rules. Each is a function that returns every obstacle of its kind.

mod account;
mod accounting_limits;
mod backfill_doubts;
mod bounds;
mod case;
mod features;
pub mod gates;
mod hardware;
mod hidden_limits;
mod hidden_records;
mod holders;
mod job_count;
pub mod layout;
mod licenses;
mod memory_limit;
mod node_limits;
mod not_modelled;
mod partition_access;
mod partition_list;
mod partition_state;
mod queue_order;
mod reservation;
mod reservation_gaps;
mod resources;
mod running_jobs;
mod shortage;
pub mod slurms_test;
pub mod submit_plugin;
mod time_limit;

pub use self::case::Case;
use super::obstacle::Obstacle;

/// Obstacles are reported in this order. The rules that ask the nodes come late, as a caller that
/// wants only the verdict stops at the first obstacle.
pub const RULES: &[fn(&Case) -> Vec<Obstacle>] = &[
    gates::check,
    not_modelled::check_request,
    account::check,
    partition_state::check,
    partition_access::check,
    reservation::check,
    time_limit::check,
    node_limits::check,
    memory_limit::check,
    partition_list::check,
    job_count::check,
    hidden_records::check,
    hardware::check,
    features::check,
    accounting_limits::check,
    hidden_limits::check,
    licenses::check,
    reservation_gaps::check,
    resources::check,
    queue_order::check,
    not_modelled::check_site,
    running_jobs::check,
    backfill_doubts::check,
    layout::check,
    submit_plugin::check,
];

/// Those of them that say whether a user may use a partition at all.
pub const ACCESS_RULES: &[fn(&Case) -> Vec<Obstacle>] = &[account::check, partition_access::check];
