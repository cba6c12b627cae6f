//! `slurm_conf_t` to [`Config`], by parsing the text that libslurm prints.

use std::sync::OnceLock;

use slurm_sys::{Record, Slurm, slurm_conf_t};

use super::request::{send, unreadable};
use crate::{error::Result, model::Config, process::diagnostics::timed, source::scontrol::printed};

/// The settings that the controller is running with.
pub fn load(slurm: Slurm) -> Result<Config> {
    parse(&describe(send("configuration", || slurm.load_config())?.record())?)
}

/// This host's settings, which are worked out once.
pub fn local(slurm: Slurm) -> Result<&'static Config> {
    static LOCAL: OnceLock<Config> = OnceLock::new();
    match LOCAL.get() {
        Some(known) => Ok(known),
        None => parse(&local_text(slurm)?).map(|config| LOCAL.get_or_init(|| config)),
    }
}

/// This host's slurm.conf as `scontrol show config` would print it, which costs no RPC.
pub fn local_text(slurm: Slurm) -> Result<String> {
    timed("print this host's settings", || describe(slurm.local_config()?))
}

fn describe(raw: Record<slurm_conf_t>) -> Result<String> {
    Ok(String::from_utf8_lossy(&raw.describe()?).into_owned())
}

fn parse(text: &str) -> Result<Config> {
    printed::config(settings(text)).map_err(|problem| unreadable("the configuration", problem))
}

/// The key and value of each line such as `SelectType       = select/cons_tres`.
pub fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(key, value)| (key.trim_ascii_end(), value.trim_ascii()))
}
