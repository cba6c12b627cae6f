//! C strings and Slurm's sentinels as Rust values.

use std::{borrow::Cow, ffi::CStr};

use foldhash::HashMap;
use jiff::Timestamp;
use slurm_sys as sys;

use crate::{
    model::{MemoryLimit, Text, hostlist::Hostlist, time::Limit},
    source::users,
};

/// The string without surrounding white space, which scontrol's text cannot keep either.
/// Null and empty are both `None`.
pub fn text(string: Option<&CStr>) -> Option<Cow<'_, str>> {
    let bytes = string?.to_bytes().trim_ascii();
    (!bytes.is_empty()).then(|| encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
}

pub fn hostlist(string: Option<&CStr>) -> Hostlist {
    // This cannot fail: a controller has fewer nodes than a hostlist may hold.
    text(string).and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// The strings of one reply, each kept once.
#[derive(Default)]
pub struct Strings {
    /// Keyed by the raw bytes, so that each is also decoded only once.
    shared: HashMap<Box<[u8]>, Option<Text>>,
    users: HashMap<u32, Text>,
}

impl Strings {
    pub fn share(&mut self, string: Option<&CStr>) -> Option<Text> {
        let bytes = string?.to_bytes();
        if let Some(known) = self.shared.get(bytes) {
            return known.clone();
        }
        self.shared.entry(bytes.into()).or_insert(text(string).map(Text::from)).clone()
    }

    pub fn user(&mut self, uid: u32) -> Text {
        let look_up = || users::name_of(uid).unwrap_or_else(|| uid.to_string()).into();
        self.users.entry(uid).or_insert_with(look_up).clone()
    }
}

/// A cache of what each numeric code means, so that libslurm is asked to name it only once.
pub struct ByCode<T>(HashMap<u32, T>);

impl<T: Clone> ByCode<T> {
    pub fn new() -> Self {
        Self(HashMap::default())
    }

    pub fn get<E>(&mut self, code: u32, ask: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if let Some(known) = self.0.get(&code) {
            return Ok(known.clone());
        }
        Ok(self.0.entry(code).or_insert(ask()?).clone())
    }
}

/// A count that is neither unset nor unlimited.
pub fn finite(value: u32) -> Option<u32> {
    (value < sys::NO_VAL).then_some(value)
}

pub fn minutes(value: u32) -> Option<Limit> {
    match value {
        sys::NO_VAL => None,
        sys::INFINITE => Some(Limit::Unlimited),
        minutes => Some(Limit::Seconds(u64::from(minutes) * 60)),
    }
}

/// Zero and "infinite" are both no time.
pub fn time(value: impl Into<i64>) -> Option<Timestamp> {
    let value = value.into();
    let is_set = (1..i64::from(sys::NO_VAL)).contains(&value);
    is_set.then(|| Timestamp::from_second(value).ok())?
}

pub fn memory(value: u64) -> Option<MemoryLimit> {
    match value & !sys::MEM_PER_CPU {
        _ if value >= sys::NO_VAL64 => None,
        mib if mib == value => Some(MemoryLimit::PerNode(mib)),
        mib => Some(MemoryLimit::PerCpu(mib)),
    }
}
