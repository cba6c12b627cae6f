//! `reserve_info_msg_t` to [`Reservation`]s, by parsing the text that libslurm prints.

use jiff::Timestamp;
use slurm_sys::{Record, Slurm, reserve_info_t};

use super::{
    request::{send, unreadable},
    values::time,
};
use crate::{error::Result, model::Reservation, source::scontrol::printed};

pub fn load(slurm: Slurm) -> Result<Vec<Reservation>> {
    let reply = send("reservations", || slurm.load_reservations())?;
    reply.record().reservation_array().map(reservation).collect()
}

fn reservation(raw: Record<reserve_info_t>) -> Result<Reservation> {
    let start = time(raw.start_time()).unwrap_or(Timestamp::UNIX_EPOCH);
    let end = time(raw.end_time()).unwrap_or(Timestamp::MAX);
    printed::reservation(&String::from_utf8_lossy(&raw.describe()?), start, end)
        .map_err(|problem| unreadable("a reservation", problem))
}
