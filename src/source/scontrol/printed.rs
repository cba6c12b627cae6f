//! Parses one record that libslurm has formatted as scontrol would print it.
//!
//! Partitions, reservations and the configuration are read this way from every source. Only their
//! text names the settings that cinfo does not know, and those must not pass unnoticed.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    config,
    fields::{Context, Parsed},
    partition, reservation,
};
use crate::model::{Config, Partition, Reservation, hostlist::Hostlist};

/// The partition, and the nodes that it lists.
pub fn partition(text: &str) -> Parsed<(Partition, Hostlist)> {
    partition::parse(text, &mut Context::new(TimeZone::UTC))
}

/// The times are passed separately, as their text depends on the user's zone and time format.
pub fn reservation(text: &str, start: Timestamp, end: Timestamp) -> Parsed<Reservation> {
    reservation::parse(text, Some((start, end)), &mut Context::new(TimeZone::UTC))
}

/// Each setting is a key of `scontrol show config`, with its value.
pub fn config<'a>(settings: impl IntoIterator<Item = (&'a str, &'a str)>) -> Parsed<Config> {
    let mut gathered = config::Settings::default();
    settings.into_iter().try_for_each(|(key, value)| gathered.add(key, value))?;
    Ok(gathered.config)
}
