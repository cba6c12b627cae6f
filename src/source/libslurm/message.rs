//! A reply from the controller, and the ways a call can fail.

use std::{
    ffi::c_int,
    io,
    ops::Deref,
    ptr::{self, NonNull},
};

use slurm_sys as sys;

use super::{Library, values::text};
use crate::{error::SlurmError, process::diagnostics::timed};

/// Owns what a `slurm_load_*` call returned.
pub struct Message<T> {
    reply: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Message<T> {
    /// Makes the one RPC that `call` stands for.
    ///
    /// # Safety
    /// `call` must be a `slurm_load_*` function writing to its argument, and `free` its partner.
    pub unsafe fn load(
        library: &Library,
        what: &'static str,
        call: impl FnOnce(*mut *mut T) -> c_int,
        free: unsafe extern "C" fn(*mut T),
    ) -> Result<Self, SlurmError> {
        let mut reply = ptr::null_mut();
        let (status, errno) = timed(format_args!("load {what}"), || {
            (call(&raw mut reply), io::Error::last_os_error().raw_os_error())
        });
        let (code, words) = match NonNull::new(reply) {
            Some(reply) if status == 0 => return Ok(Self { reply, free }),
            None if status == 0 => (0, "the controller sent an empty reply".to_owned()),
            _ => {
                // The job calls may return their code; the others leave it in errno.
                let code = if status > 0 { status } else { errno.unwrap_or(status) };
                // SAFETY: this returns a static C string for any code.
                let words = unsafe { text(library.slurm_strerror(code)) };
                (code, words.unwrap_or_default().into_owned())
            }
        };
        Err(SlurmError { code: code.into(), message: format!("cannot load the {what}: {words}") })
    }
}

// SAFETY: a reply is plain memory that belongs to no thread.
unsafe impl<T> Send for Message<T> {}

impl<T: 'static> Message<T> {
    /// A large reply takes about as long to free as cinfo takes to print it.
    pub fn free_in_background(self) {
        // If no thread can be had, the closure is dropped, and so the reply is freed here.
        let _ = std::thread::Builder::new().spawn(move || drop(self));
    }
}

impl<T> Deref for Message<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the reply is valid, and ours alone, until it is dropped.
        unsafe { self.reply.as_ref() }
    }
}

impl<T> Drop for Message<T> {
    fn drop(&mut self) {
        // SAFETY: `free` belongs to the call that made the reply, and nothing borrows from it now.
        unsafe { (self.free)(self.reply.as_ptr()) }
    }
}

/// The `show_flags` of a load from the local cluster.
pub fn show_flags(all: bool) -> u16 {
    sys::SHOW_LOCAL | if all { sys::SHOW_ALL } else { 0 }
}
