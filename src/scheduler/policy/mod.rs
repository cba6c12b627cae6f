//! What the site grants a job: its account and QOS, limits, reservations, priority and preemption.

pub mod billing;
pub mod fair_share;
pub mod membership;
pub mod plugin_qos;
pub mod preemption;
pub mod priority;
pub mod quotas;
pub mod reservation_access;
