//! Finds the site's Slurm headers, and the library that goes with them.

use std::{env, ffi::OsString, path::PathBuf};

/// The places that the build was told of, or found.
pub struct Site {
    pub include_dir: Option<PathBuf>,
    /// Whether SLURM_INCLUDE_DIR named the headers, so that a fault in them is an error.
    pub is_named: bool,
    /// What SLURM_LIB_DIR names.
    pub named_lib_dir: Option<PathBuf>,
    package_lib_dirs: Vec<PathBuf>,
}

impl Site {
    pub fn find() -> Result<Self, String> {
        let named = directory_variable("SLURM_INCLUDE_DIR")?;
        let named_lib_dir = directory_variable("SLURM_LIB_DIR")?;
        let package = pkg_config::Config::new().cargo_metadata(false).probe("slurm").ok();
        let (package_includes, package_lib_dirs) =
            package.map(|package| (package.include_paths, package.link_paths)).unwrap_or_default();
        let is_named = named.is_some();
        let include_dir = match is_set("CINFO_NO_SLURM_HEADERS") {
            true => None,
            false => named.or_else(|| find_headers(package_includes)),
        };
        Ok(Self { include_dir, is_named, named_lib_dir, package_lib_dirs })
    }

    /// The folder that holds the file, among those that may go with the headers.
    pub fn lib_dir_with(&self, file: &str) -> Option<PathBuf> {
        let multiarch = format!("lib/{}-linux-gnu", env::consts::ARCH);
        let beside = self.include_dir.iter().flat_map(|include_dir| {
            ["lib64", "lib", &multiarch].map(|name| include_dir.with_file_name(name))
        });
        let named = self.named_lib_dir.clone().into_iter();
        named.chain(beside).chain(self.package_lib_dirs.clone()).find(|dir| dir.join(file).exists())
    }

    /// The N of the `libslurm.so.N` that a C program built with these headers would link to.
    pub fn linked_api_version(&self) -> Option<u32> {
        let library = self.lib_dir_with("libslurm.so")?.join("libslurm.so").canonicalize().ok()?;
        let version = library.file_name()?.to_str()?.strip_prefix("libslurm.so.")?;
        version.split('.').next()?.parse().ok()
    }
}

pub fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| value != "0")
}

fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn directory_variable(name: &str) -> Result<Option<PathBuf>, String> {
    match variable(name).map(PathBuf::from) {
        Some(dir) if !dir.is_absolute() || !dir.is_dir() => {
            Err(format!("{name} is {}, which is not the absolute path of a folder", dir.display()))
        }
        dir => Ok(dir),
    }
}

/// Looks where pkg-config says, under the prefix of `scontrol`, then in the system's folders.
fn find_headers(from_package: Vec<PathBuf>) -> Option<PathBuf> {
    let beside_scontrol = which::which("scontrol")
        .ok()
        .and_then(|program| program.canonicalize().ok())
        .and_then(|program| Some(program.parent()?.with_file_name("include")));
    from_package
        .into_iter()
        .chain(beside_scontrol)
        .chain(["/usr/local/include", "/usr/include"].map(PathBuf::from))
        .find(|dir| dir.join("slurm/slurm.h").is_file())
}
