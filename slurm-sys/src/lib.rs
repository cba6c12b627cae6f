//! Raw bindings to the libslurm that the site's headers describe.
//!
//! Nothing is linked: [`open`] finds the library at run time, so a program
//! outlives an upgrade of Slurm and can say what happened. The crate is empty
//! when the `optional` feature is on and the build found no headers.

#![cfg(bindings)]

use std::{error::Error, path::Path};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

#[allow(nonstandard_style, clippy::all)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}
pub use bindings::*;

/// The release of the headers, such as "24.11".
pub const RELEASE: &str = env!("SLURM_SYS_RELEASE");

/// The only library whose structures match the bindings.
pub const SONAME: &str = concat!("libslurm.so.", env!("SLURM_SYS_ABI"));

/// Opens [`SONAME`] and checks that it is what its name says.
pub fn open() -> Result<Slurm, Box<dyn Error>> {
    // Slurm's plugins are not linked against the library: they find its symbols in the
    // global scope, and leave those of the daemons unresolved.
    // SAFETY: libslurm's initialisers only set up its own state.
    let load = |path: &Path| unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_GLOBAL) };
    let at_build = Path::new(env!("SLURM_SYS_LIB_DIR")).join(SONAME);
    let library = load(if at_build.exists() { &at_build } else { Path::new(SONAME) })?;

    // SAFETY: every release declares `long slurm_api_version(void)`, which needs no set-up.
    let abi = unsafe {
        library.get::<unsafe extern "C" fn() -> std::ffi::c_long>(b"slurm_api_version")?() >> 16
    };
    if abi.to_string() != env!("SLURM_SYS_ABI") {
        return Err(format!("{SONAME} is of another Slurm release (API {abi})").into());
    }
    // SAFETY: the library is of the release that the bindings were generated from.
    Ok(unsafe { Slurm::from_library(library) }?)
}
