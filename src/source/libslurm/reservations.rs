//! `reserve_info_msg_t` to [`Reservation`]s.

use jiff::Timestamp;
use slurm_sys as sys;

use super::{
    Library,
    message::Message,
    values::{Strings, array, hostlist, text, time},
};
use crate::error::SlurmError;
use crate::model::{Reservation, hostlist::count_numbers, tres};

pub fn load(library: &Library) -> Result<Vec<Reservation>, SlurmError> {
    // SAFETY: the call and its partner; the reply holds `record_count` reservations and their parts.
    unsafe {
        let call = |reply| library.slurm_load_reservations(0, reply);
        let message =
            Message::load(library, "reservations", call, library.slurm_free_reservation_info_msg)?;
        let mut strings = Strings::default();
        let records = array(message.reservation_array, message.record_count).iter();
        Ok(records.filter_map(|raw| reservation(raw, &mut strings)).collect())
    }
}

/// # Safety
/// `raw` must be part of a reply.
unsafe fn reservation(raw: &sys::reserve_info_t, strings: &mut Strings) -> Option<Reservation> {
    // SAFETY: each pointer in a reply is null or valid.
    unsafe {
        let cores = array(raw.core_spec, raw.core_spec_cnt).iter().filter_map(|held| {
            let count = text(held.core_id).and_then(|ids| count_numbers(&ids));
            Some((strings.share(held.node_name)?, count.unwrap_or(0)))
        });
        Some(Reservation {
            cores: cores.collect(),
            name: strings.share(raw.name)?,
            start: time(raw.start_time).unwrap_or(Timestamp::UNIX_EPOCH),
            end: time(raw.end_time).unwrap_or(Timestamp::MAX),
            nodes: hostlist(raw.node_list),
            holds_gres: tres::generic(&text(raw.tres_str).unwrap_or_default()).next().is_some(),
            is_maintenance: raw.flags & sys::RESERVE_FLAG_MAINT != 0,
            is_flexible: raw.flags & sys::RESERVE_FLAG_FLEX != 0,
            users: strings.share(raw.users).into(),
            accounts: strings.share(raw.accounts).into(),
            groups: strings.share(raw.groups).into(),
        })
    }
}
