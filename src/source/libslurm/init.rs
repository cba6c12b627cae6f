//! Starting libslurm, which ends the process when it cannot start.

use std::{
    env,
    ffi::{CStr, CString},
    fs::File,
    io::Write,
    os::fd::AsRawFd,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rustix::fs::{MemfdFlags, memfd_create};
use slurm_sys::{Library, Slurm};

use super::{hazards, short_conf::ShortConf};
use crate::{
    error::SlurmCode,
    process::{
        cleanup,
        diagnostics::{say, timed, trace},
    },
};

/// Where a configless slurmd or sackd keeps its copy.
const CACHED_CONF: &str = "/run/slurm/conf/slurm.conf";

static IS_FORK: AtomicBool = AtomicBool::new(false);

/// The file that libslurm was given a shortened copy of.
static SHORTENED: OnceLock<PathBuf> = OnceLock::new();

/// cinfo leaves without running exit handlers, so an exit that reaches this one is libslurm's.
extern "C" fn explain_exit() {
    if IS_FORK.load(Ordering::Relaxed) {
        return;
    }
    let _held = cleanup::run_all();
    let about_copy = SHORTENED.get().map(|original| {
        format!(
            "\n  It read a shortened copy of {}; --full-config gives the real file and line.",
            original.display()
        )
    });
    say(format_args!(
        "libslurm could not start; its words are above.{}\n  {}",
        about_copy.unwrap_or_default(),
        SlurmCode::FailedStart.advice()
    ));
}

/// A configless libslurm forks to fetch its files; that child must not outlive a timeout.
extern "C" fn die_with_parent() {
    IS_FORK.store(true, Ordering::Relaxed);
    // SAFETY: a system call that takes no pointer, and so is safe just after a fork.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
}

/// Initialises the library, or says why it must not be used.
///
/// # Safety
/// As for [`Slurm::init`].
pub unsafe fn start(library: &'static Library, full_config: bool) -> Result<Slurm, String> {
    let short = timed("shorten the configuration", || {
        find_conf(library).and_then(|path| Ok((ShortConf::read(&path)?, path)))
    });
    let hazard = |(key, value): &(String, String)| hazards::of_setting(library, key, value);
    if let Some(why) = short.iter().flat_map(|(short, _)| &short.settings).find_map(hazard) {
        return Err(why);
    }
    let copy = match full_config {
        true => Err("as --full-config asks".to_owned()),
        false => short.and_then(|(short, path)| Ok((in_memory(short.stand_in()?)?, path))),
    };

    set_handlers();
    // SAFETY: the caller's promise.
    let init = |conf: Option<&CStr>| timed("slurm_init", || unsafe { Slurm::init(library, conf) });
    let slurm = match copy {
        Ok(((_memory, path), original)) => {
            let original = SHORTENED.get_or_init(|| original);
            let name = original.display();
            trace(format_args!("configuration: {name} without its nodes and partitions"));
            let slurm = init(Some(&path));
            // libslurm has pointed this at the copy, but looks for keys beside it.
            // SAFETY: the caller's promise.
            unsafe { env::set_var("SLURM_CONF", original) };
            slurm
        }
        Err(why) => {
            trace(format_args!("configuration: left to libslurm, whole: {why}"));
            init(None)
        }
    };
    slurm.map_err(|error| error.to_string())
}

pub fn was_shortened() -> bool {
    SHORTENED.get().is_some()
}

fn set_handlers() {
    // SAFETY: both handlers are plain functions that live as long as the process.
    unsafe {
        libc::atexit(explain_exit);
        libc::pthread_atfork(None, None, Some(die_with_parent));
    }
}

/// glibc grows a thread's heap a page at a time, with a system call for each, unless it is told
/// to pad. Pages that are never touched cost nothing.
pub fn pad_heaps() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it only sets a number in the allocator.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20)
    };
}

/// A file in memory, and a path that opens it for as long as it lives.
fn in_memory(text: &[u8]) -> Result<(File, CString), String> {
    let make = || -> std::io::Result<_> {
        let mut memory = File::from(memfd_create("slurm.conf", MemfdFlags::CLOEXEC)?);
        memory.write_all(text)?;
        let path = format!("/proc/self/fd/{}", memory.as_raw_fd());
        File::open(&path)?;
        Ok((memory, CString::new(path)?))
    };
    make().map_err(|error| format!("no file in memory: {error}"))
}

/// The file that libslurm would read, found in its order.
fn find_conf(library: &Library) -> Result<PathBuf, String> {
    if let Some(path) = env::var_os("SLURM_CONF") {
        return Ok(path.into());
    }
    let default = library.default_conf_path().map_err(|error| error.to_string())?;
    if !default.is_absolute() {
        return Err("its default path is unknown".to_owned());
    }
    let found = [&default, Path::new(CACHED_CONF)].into_iter().find(|path| path.exists());
    found.map(Path::to_owned).ok_or_else(|| "there is no file, so it must be fetched".to_owned())
}
