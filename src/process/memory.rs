//! Memory that is left for the end of the process to free.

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
