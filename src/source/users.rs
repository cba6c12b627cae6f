//! This machine's user database.

use nix::unistd::{Group, Uid, User};

use crate::model::Viewer;

pub fn own_uid() -> u32 {
    Uid::current().as_raw()
}

pub fn name_of(uid: u32) -> Option<String> {
    Some(User::from_uid(uid.into()).ok()??.name)
}

/// The id of a user who is given by name or by number.
pub fn uid_of(user: &str) -> Option<u32> {
    let named = User::from_name(user).ok().flatten();
    named.map(|user| user.uid.as_raw()).or_else(|| user.parse().ok())
}

/// Whoever runs cinfo. Names can cost a directory look-up each, so they are optional.
pub fn viewer(with_names: bool) -> Viewer {
    let uid = own_uid();
    let (name, groups) = if with_names { (name_of(uid), own_groups()) } else { Default::default() };
    Viewer { uid, name, groups }
}

fn own_groups() -> Vec<String> {
    let supplementary = rustix::process::getgroups().unwrap_or_default();
    let gids = supplementary.into_iter().chain([rustix::process::getgid()]);
    gids.filter_map(|gid| Some(Group::from_gid(gid.as_raw().into()).ok()??.name)).collect()
}
