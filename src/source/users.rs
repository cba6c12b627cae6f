//! This machine's user database.

use crate::model::Viewer;

pub fn own_uid() -> u32 {
    uzers::get_current_uid()
}

pub fn name_of(uid: u32) -> Option<String> {
    Some(uzers::get_user_by_uid(uid)?.name().to_string_lossy().into_owned())
}

/// The id of a user who is given by name or by number.
pub fn uid_of(user: &str) -> Option<u32> {
    uzers::get_user_by_name(user).map(|user| user.uid()).or_else(|| user.parse().ok())
}

/// Whoever runs cinfo. Names can cost a directory look-up each, so they are optional.
pub fn viewer(with_names: bool) -> Viewer {
    let uid = own_uid();
    let (name, groups) = if with_names { (name_of(uid), own_groups()) } else { Default::default() };
    Viewer { uid, name, groups, is_operator: false, author: None }
}

fn own_groups() -> Vec<String> {
    let supplementary = rustix::process::getgroups().unwrap_or_default();
    let gids = supplementary.into_iter().chain([rustix::process::getgid()]);
    let groups = gids.filter_map(|gid| uzers::get_group_by_gid(gid.as_raw()));
    groups.map(|group| group.name().to_string_lossy().into_owned()).collect()
}
