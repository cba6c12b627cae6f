//! SIGTSTP, put off until the program is ready to stop.

use std::{
    ffi::c_int,
    sync::atomic::{AtomicBool, Ordering},
};

static IS_ASKED: AtomicBool = AtomicBool::new(false);

/// While it lives, the signal is only noted. signal-hook cannot give a signal its usual effect back,
/// and the SIGSTOP that it offers instead would also stop a process that no shell can continue.
pub struct Deferred(libc::sighandler_t);

impl Deferred {
    pub fn begin() -> Self {
        extern "C" fn note(_: c_int) {
            IS_ASKED.store(true, Ordering::Relaxed);
        }
        IS_ASKED.store(false, Ordering::Relaxed);
        Self(set_handler(note as *const () as libc::sighandler_t))
    }

    pub fn is_asked(&self) -> bool {
        IS_ASKED.load(Ordering::Relaxed)
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        set_handler(self.0);
    }
}

/// Returns the one before.
#[allow(unsafe_code)]
fn set_handler(handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: it is a function that only sets an atomic, or the handler that that replaced.
    unsafe { libc::signal(libc::SIGTSTP, handler) }
}
