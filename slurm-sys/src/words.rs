//! Slurm's own words for its codes and records, as scontrol prints them.

use std::{
    ffi::c_char,
    ptr, slice,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{calls::Slurm, error::Error, layout::names::*, library::borrow_string, record::Record};

/// The `one_liner` argument that gives scontrol's default form.
const MANY_LINES: i32 = 0;

/// Several of these functions build their words in static buffers.
fn lock_buffers() -> MutexGuard<'static, ()> {
    static BUFFERS: Mutex<()> = Mutex::new(());
    BUFFERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// `call` must return null, or a string that lives until the next such call.
unsafe fn copy_word(call: impl FnOnce() -> *const c_char) -> String {
    let _buffers = lock_buffers();
    // SAFETY: the caller's promise, and the lock keeps other calls out.
    unsafe { borrow_string(call()) }.unwrap_or_default().to_string_lossy().into_owned()
}

impl Slurm {
    /// Such as `IDLE+DRAIN`.
    pub fn node_state(self, state: u32) -> Result<String, Error> {
        let describe = self.0.functions.slurm_node_state_string_complete()?;
        // SAFETY: it takes any state, and returns a new string.
        let words = unsafe { self.0.take_string(describe(state)) }?;
        Ok(String::from_utf8_lossy(&words).into_owned())
    }

    /// Such as `PENDING`.
    pub fn job_state(self, state: u32) -> Result<String, Error> {
        let describe = self.0.functions.slurm_job_state_string()?;
        // SAFETY: it takes any state, and returns a static string.
        Ok(unsafe { copy_word(|| describe(state)) })
    }

    /// Such as `Resources`.
    pub fn job_reason(self, reason: u32) -> Result<String, Error> {
        let functions = &self.0.functions;
        let describe =
            functions.slurm_job_state_reason_string().or(functions.slurm_job_reason_string())?;
        // SAFETY: it takes any number, and returns a static string.
        Ok(unsafe { copy_word(|| describe(reason)) })
    }

    /// Such as `GANG,SUSPEND`.
    pub fn preempt_mode(self, mode: u16) -> Result<String, Error> {
        let describe = self.0.functions.slurm_preempt_mode_string()?;
        // SAFETY: it takes any number, and returns a static string.
        Ok(unsafe { copy_word(|| describe(mode)) })
    }
}

impl Record<'_, partition_info_t> {
    /// The text of `scontrol show partition`.
    pub fn describe(self) -> Result<Vec<u8>, Error> {
        let print = self.library.functions.slurm_sprint_partition_info()?;
        let _buffers = lock_buffers();
        // SAFETY: it only reads the record, and returns a new string.
        unsafe { self.library.take_string(print(self.address.as_ptr(), MANY_LINES)) }
    }
}

impl Record<'_, reserve_info_t> {
    /// The text of `scontrol show reservation`, with its times in the local zone.
    pub fn describe(self) -> Result<Vec<u8>, Error> {
        let print = self.library.functions.slurm_sprint_reservation_info()?;
        let _buffers = lock_buffers();
        // SAFETY: it only reads the record, and returns a new string.
        unsafe { self.library.take_string(print(self.address.as_ptr(), MANY_LINES)) }
    }
}

impl Record<'_, slurm_conf_t> {
    /// The text of `scontrol show config`.
    pub fn describe(self) -> Result<Vec<u8>, Error> {
        const FAILED: Error = Error::CallFailed("slurm_print_ctl_conf");
        let print = self.library.functions.slurm_print_ctl_conf()?;
        let _buffers = lock_buffers();
        let (mut buffer, mut length) = (ptr::null_mut(), 0);
        // SAFETY: the call only reads the record. Closing the stream leaves `length` bytes in a
        // buffer that is ours to free.
        unsafe {
            let stream = libc::open_memstream(&raw mut buffer, &raw mut length);
            if stream.is_null() {
                return Err(FAILED);
            }
            print(stream, self.address.as_ptr());
            let is_whole = libc::fclose(stream) == 0 && !buffer.is_null();
            let text = is_whole.then(|| slice::from_raw_parts(buffer.cast(), length).to_vec());
            libc::free(buffer.cast());
            text.ok_or(FAILED)
        }
    }
}
