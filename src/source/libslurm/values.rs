//! C strings, arrays and sentinels as Rust values.

use std::{
    borrow::Cow,
    ffi::{CStr, c_char},
    slice,
};

use foldhash::HashMap;
use jiff::Timestamp;
use slurm_sys as sys;

use super::Library;
use crate::{
    model::{Interner, MemoryLimit, Text, hostlist::Hostlist, time::Limit},
    source::users,
};

/// The string without surrounding white space, which scontrol's text cannot keep either.
/// Null and empty are both `None`.
///
/// # Safety
/// `string` must be null, or a C string that lives for `'a`.
pub unsafe fn text<'a>(string: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    let bytes =
        (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_bytes().trim_ascii())?;
    (!bytes.is_empty()).then(|| encoding_rs::UTF_8.decode_without_bom_handling(bytes).0)
}

/// # Safety
/// As for [`text`].
pub unsafe fn hostlist(string: *const c_char) -> Hostlist {
    // SAFETY: the caller's promise.
    let text = unsafe { text(string) };
    // The controller wrote it, and is limited to fewer nodes than a hostlist is.
    text.and_then(|text| text.parse().ok()).unwrap_or_default()
}

/// # Safety
/// `first` must be null, or point to `count` items that live for `'a`.
pub unsafe fn array<'a, T>(first: *const T, count: u32) -> &'a [T] {
    if first.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(first, count as usize) }
}

/// The strings of one reply, each kept once.
#[derive(Default)]
pub struct Strings {
    shared: Interner,
    users: HashMap<u32, Text>,
}

impl Strings {
    /// # Safety
    /// `string` must be null or a C string.
    pub unsafe fn share(&mut self, string: *const c_char) -> Option<Text> {
        // SAFETY: the caller's promise; the text is copied at once.
        unsafe { text(string) }.map(|text| self.shared.share(&text))
    }

    pub fn user(&mut self, uid: u32) -> Text {
        let look_up = || users::name_of(uid).unwrap_or_else(|| uid.to_string()).into();
        self.users.entry(uid).or_insert_with(look_up).clone()
    }
}

/// A string that libslurm made for the caller, and that only its own allocator may free.
pub struct OwnedString<'l> {
    library: &'l Library,
    string: *mut c_char,
}

impl<'l> OwnedString<'l> {
    /// # Safety
    /// `string` must be null or an `xmalloc`ed C string that nothing else frees.
    pub unsafe fn new(library: &'l Library, string: *mut c_char) -> Self {
        Self { library, string }
    }

    pub fn bytes(&self) -> &[u8] {
        if self.string.is_null() {
            return &[];
        }
        // SAFETY: it is a C string until `self` is dropped.
        unsafe { CStr::from_ptr(self.string) }.to_bytes()
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

impl Drop for OwnedString<'_> {
    fn drop(&mut self) {
        // SAFETY: the string is ours, and `slurm_xfree` accepts null.
        unsafe { self.library.slurm_xfree((&raw mut self.string).cast()) }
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
pub fn time(value: sys::time_t) -> Option<Timestamp> {
    let is_set = (1..i64::from(sys::NO_VAL)).contains(&value);
    is_set.then(|| Timestamp::from_second(value).ok())?
}

pub fn memory_limit(value: u64) -> Option<MemoryLimit> {
    match value & !sys::MEM_PER_CPU {
        0 => None,
        _ if value >= sys::NO_VAL64 => None,
        mib if mib == value => Some(MemoryLimit::PerNode(mib)),
        mib => Some(MemoryLimit::PerCpu(mib)),
    }
}
