//! `slurm_conf_t` to [`Config`], through Slurm's own words.

use slurm_sys::{Record, Slurm, slurm_conf_t};

use super::request::{send, unreadable};
use crate::{error::Result, model::Config, process::diagnostics::timed, source::scontrol::printed};

/// The settings that the controller is running with.
pub fn load(slurm: Slurm) -> Result<Config> {
    parse(&describe(send("configuration", || slurm.load_config())?.record())?)
}

/// This host's slurm.conf as `scontrol show config` would print it, which costs no RPC.
pub fn local_text(slurm: Slurm) -> Result<String> {
    timed("print this host's settings", || describe(slurm.local_config()?))
}

fn describe(raw: Record<slurm_conf_t>) -> Result<String> {
    Ok(String::from_utf8_lossy(&raw.describe()?).into_owned())
}

pub fn parse(text: &str) -> Result<Config> {
    printed::config(settings(text)).map_err(|problem| unreadable("the configuration", problem))
}

/// The key and value of each line such as `SelectType       = select/cons_tres`.
pub fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(key, value)| (key.trim_ascii_end(), value.trim_ascii()))
}
