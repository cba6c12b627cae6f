//! A record of `scontrol show licenses`.

use super::fields::{Pairs, Parsed, fields};
use crate::model::License;

fields! {
    name: "LicenseName",
    total: "Total",
    used: "Used",
    free: "Free",
    reserved: "Reserved",
    remote: "Remote",
}

pub fn parse(text: &str) -> Parsed<License> {
    let mut fields = Fields::new();
    for pair in Pairs::new(text) {
        fields.fill(pair.key, pair.value)?;
    }
    // `Remote` follows the counts, so with it none of them can be cut short.
    fields.remote.present()?;
    Ok(License {
        name: fields.name.present()?.into(),
        total: fields.total.require()?,
        used: fields.used.require()?,
        free: fields.free.require()?,
        reserved: fields.reserved.parse()?.unwrap_or(0),
    })
}
