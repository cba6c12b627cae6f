//! `license_info_msg_t` to [`License`]s.

use slurm_sys::Slurm;

use super::{
    request::{send, show_flags},
    values::text,
};
use crate::{error::Result, model::License};

pub fn load(slurm: Slurm) -> Result<Vec<License>> {
    let reply = send("licences", || slurm.load_licenses(show_flags(slurm, true)))?;
    let licenses = reply.record().lic_array().filter_map(|raw| {
        Some(License {
            name: text(raw.name())?.into(),
            total: raw.total(),
            used: raw.in_use(),
            free: raw.available(),
            reserved: raw.reserved(),
        })
    });
    Ok(licenses.collect())
}
