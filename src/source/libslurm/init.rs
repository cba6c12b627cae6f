//! Starting libslurm, which ends the process when it cannot start.

use std::{
    env,
    ffi::{CString, OsStr},
    fs::File,
    io::Write,
    os::{fd::AsRawFd, unix::ffi::OsStrExt},
    path::{Path, PathBuf},
    ptr,
    sync::{
        Once, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use rustix::fs::{MemfdFlags, memfd_create};

use super::{Library, short_conf, values::OwnedString};
use crate::{
    error::SlurmCode,
    process::cleanup,
    process::diagnostics::{say, timed, trace},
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
        "libslurm could not start; its words are above.{}\n  After an upgrade of Slurm, rebuild \
         cinfo.\n  {}",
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

/// Initialises the library. No other thread may use the environment during the first call.
pub fn once(library: &Library, full_config: bool) {
    static INIT: Once = Once::new();
    INIT.call_once(|| {
        // SAFETY: both handlers are plain functions that live as long as the process.
        unsafe {
            libc::atexit(explain_exit);
            libc::pthread_atfork(None, None, Some(die_with_parent));
        }
        let short = match full_config {
            true => Err("as --full-config asks".to_owned()),
            false => timed("shorten the configuration", || ShortConf::make(library)),
        };
        match short {
            Ok(short) => {
                trace(format_args!(
                    "configuration: {} without its nodes and partitions",
                    short.original.display()
                ));
                let original = SHORTENED.get_or_init(|| short.original);
                start(library, short.path.as_ptr());
                // libslurm has pointed this at the copy, but looks for keys beside it.
                // SAFETY: the only other thread is waiting for this one.
                unsafe { env::set_var("SLURM_CONF", original) };
            }
            Err(why) => {
                trace(format_args!("configuration: left to libslurm, whole: {why}"));
                start(library, ptr::null());
            }
        }
    });
}

fn start(library: &Library, conf: *const libc::c_char) {
    // SAFETY: `conf` is null or a C string, and this is the only call, made before any load.
    timed("slurm_init", || unsafe { library.slurm_init(conf) });
}

/// The configuration without its node and partition lines, in memory.
struct ShortConf {
    original: PathBuf,
    path: CString,
    _memory: File,
}

impl ShortConf {
    fn make(library: &Library) -> Result<Self, String> {
        let original = find_conf(library)?;
        let text = short_conf::shorten(&original)?;
        let in_memory = || -> std::io::Result<_> {
            let mut memory = File::from(memfd_create("slurm.conf", MemfdFlags::CLOEXEC)?);
            memory.write_all(&text)?;
            let path = format!("/proc/self/fd/{}", memory.as_raw_fd());
            File::open(&path)?;
            Ok((CString::new(path)?, memory))
        };
        let (path, _memory) = in_memory().map_err(|error| format!("no file in memory: {error}"))?;
        Ok(Self { original, path, _memory })
    }
}

/// The file that libslurm would read, found in its order.
fn find_conf(library: &Library) -> Result<PathBuf, String> {
    if let Some(path) = env::var_os("SLURM_CONF") {
        return Ok(path.into());
    }
    // SAFETY: with SLURM_CONF unset, this returns a new string: the name in the compiled-in folder.
    let default = unsafe {
        OwnedString::new(library, library.slurm_get_extra_conf_path(c"slurm.conf".as_ptr()))
    };
    let default = Path::new(OsStr::from_bytes(default.bytes()));
    if !default.is_absolute() {
        return Err("its default path is unknown".to_owned());
    }
    let found = [default, Path::new(CACHED_CONF)].into_iter().find(|path| path.exists());
    found.map(Path::to_owned).ok_or_else(|| "there is no file, so it must be fetched".to_owned())
}
