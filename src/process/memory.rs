//! When memory goes back to the system: at the end of a single run, and between a watch's reads.

use std::{
    ptr,
    sync::atomic::{AtomicPtr, Ordering},
};

/// Ending the process is quicker than freeing a cluster record by record. The value of the last
/// call stays reachable, so that valgrind still finds real leaks.
pub fn keep_until_exit<T>(value: T) -> &'static T {
    static KEPT: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());
    let kept: &T = Box::leak(Box::new(value));
    KEPT.store(ptr::from_ref(kept).cast_mut().cast(), Ordering::Relaxed);
    kept
}

/// glibc keeps what is freed for the thread that had it. Each read has new threads, so a watch
/// would come to hold several reads' worth.
#[allow(unsafe_code)]
pub fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only gives up pages that no allocation uses.
    unsafe {
        libc::malloc_trim(0)
    };
}
