//! The open library, with its layout and its functions.

use std::{
    ffi::{CStr, OsStr, c_char, c_int, c_long, c_uint, c_void},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    ptr::NonNull,
};

use libc::{FILE, time_t};
use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_LAZY};

use crate::{
    error::{Error, OpenError},
    layout::{LAYOUTS, Layout, names::*},
    long_double,
};

/// A libslurm of a known layout. It is never closed: its plugins keep pointers into it.
pub struct Library {
    pub path: PathBuf,
    /// The 5 of 24.11.5, where scontrol's plugins tell it.
    pub maintenance_release: Option<u8>,
    pub(crate) layout: &'static Layout,
    pub(crate) functions: Functions,
    handle: &'static unix::Library,
}

impl Library {
    /// `named` is the layout that the file's name promises.
    pub(crate) fn open(path: &Path, named: Option<&Layout>) -> Result<Self, OpenError> {
        let words = |error: libloading::Error| OpenError::Load(error.to_string());
        // Slurm's plugins are not linked against the library: they find its symbols in the
        // global scope, and leave those of the daemons unresolved.
        // SAFETY: libslurm's initialisers only set up its own state.
        let handle = unsafe { unix::Library::open(Some(path), RTLD_LAZY | RTLD_GLOBAL) };
        let handle = handle.map_err(words)?;
        // SAFETY: every release declares `long slurm_api_version(void)`, which needs no set-up.
        let number = unsafe {
            handle.get::<unsafe extern "C" fn() -> c_long>(b"slurm_api_version").map_err(words)?()
        };

        let (path, api_version) = (path.to_owned(), (number >> 16) as u32);
        if named.is_some_and(|layout| layout.api_version != api_version) {
            return Err(OpenError::Misnamed { path, api_version });
        }
        let Some(layout) = LAYOUTS.iter().find(|layout| layout.api_version == api_version) else {
            return Err(OpenError::UnknownApi { path, api_version });
        };
        let handle = Box::leak(Box::new(handle));
        let functions = Functions::look_up(&Symbols { handle, release: layout.release });
        let library = Self { path, maintenance_release: None, layout, functions, handle };
        long_double::follow_library(|| library.read_file().unwrap_or_default());
        Ok(library)
    }

    /// `path` may be a bare name, so the loader is asked where it found the file.
    fn read_file(&self) -> Option<Vec<u8>> {
        let symbol = self.address_of(c"slurm_api_version")?;
        // SAFETY: all zeroes is a valid `Dl_info`, and the name lasts while the library is open.
        let name = unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(symbol.as_ptr(), &raw mut found);
            borrow_string(found.dli_fname)?
        };
        std::fs::read(OsStr::from_bytes(name.to_bytes())).ok()
    }

    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    /// Whether a plugin that needs this symbol would find it.
    pub fn exports(&self, symbol: &CStr) -> bool {
        self.address_of(symbol).is_some()
    }

    pub(crate) fn address_of(&self, symbol: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: any symbol has an address.
        let address = unsafe { self.handle.get::<*mut c_void>(symbol.to_bytes_with_nul()) };
        NonNull::new(*address.ok()?)
    }

    /// The slurm.conf in the folder of SLURM_CONF, or in the one that was compiled in.
    pub fn default_conf_path(&self) -> Result<PathBuf, Error> {
        let get_path = self.functions.slurm_get_extra_conf_path()?;
        // SAFETY: it needs no set-up, and returns a new string.
        let path = unsafe { self.take_string(get_path(c"slurm.conf".as_ptr())) }?;
        Ok(OsStr::from_bytes(&path).into())
    }

    /// Copies and frees a string that libslurm made for its caller. Null is the empty string.
    ///
    /// # Safety
    /// `string` must be null, or an `xmalloc`ed C string that nothing else frees.
    pub(crate) unsafe fn take_string(&self, mut string: *mut c_char) -> Result<Vec<u8>, Error> {
        let free = self.functions.slurm_xfree()?;
        // SAFETY: the caller's promise; `slurm_xfree` accepts null.
        unsafe {
            let bytes = borrow_string(string).map(CStr::to_bytes).unwrap_or_default().to_vec();
            free((&raw mut string).cast());
            Ok(bytes)
        }
    }
}

/// # Safety
/// `string` must be null, or a C string that lives for `'s`.
pub(crate) unsafe fn borrow_string<'s>(string: *const c_char) -> Option<&'s CStr> {
    // SAFETY: it is not null, and the caller vouches for the rest.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })
}

struct Symbols {
    handle: &'static unix::Library,
    release: &'static str,
}

impl Symbols {
    /// `None` if it is missing, or if the release lies outside those that have it in this form.
    ///
    /// # Safety
    /// `F` must be the function's type in those releases.
    unsafe fn function<F: Copy>(
        &self,
        name: &CStr,
        since: Option<&str>,
        until: Option<&str>,
    ) -> Option<F> {
        let is_in_release = since.is_none_or(|first| first <= self.release)
            && until.is_none_or(|last| self.release <= last);
        // SAFETY: the caller's promise; the library is never closed.
        let look_up = || unsafe { self.handle.get::<F>(name.to_bytes_with_nul()) };
        is_in_release.then(look_up)?.ok().map(|function| *function)
    }
}

/// How `slurm_load_job` takes an id from 26.05 on. `wrapper.h` checks this against the headers.
#[repr(C)]
pub struct slurm_step_id_t {
    pub sluid: u64,
    pub job_id: u32,
    pub step_het_comp: u32,
    pub step_id: u32,
}

pub type ListDelF = Option<unsafe extern "C" fn(*mut c_void)>;

include!(concat!(env!("OUT_DIR"), "/functions.rs"));
