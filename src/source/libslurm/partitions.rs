//! `partition_info_msg_t` to [`Partition`]s, by parsing the text that libslurm prints.

use slurm_sys::Slurm;

use super::request::{send, show_flags, unreadable};
use crate::{
    error::Result,
    model::{Partition, hostlist::Hostlist},
    source::scontrol::printed,
};

/// Each partition with its nodes.
pub fn load(slurm: Slurm, all: bool) -> Result<Vec<(Partition, Hostlist)>> {
    let reply = send("partitions", || slurm.load_partitions(show_flags(slurm, all)))?;
    let parse = |text: Vec<u8>| {
        printed::partition(&String::from_utf8_lossy(&text))
            .map_err(|problem| unreadable("a partition", problem))
    };
    reply.record().partition_array().map(|raw| parse(raw.describe()?)).collect()
}
