//! Finds Slurm's headers and library, and libclang.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use crate::release::Release;

const HEADER: &str = "slurm/slurm.h";

pub struct Installation {
    pub include_dir: PathBuf,
    /// Where to look for the library before asking the dynamic loader.
    pub lib_dir: Option<PathBuf>,
    pub release: Release,
}

impl Installation {
    pub fn header(&self) -> PathBuf {
        self.include_dir.join(HEADER)
    }
}

pub enum Problem {
    /// The machine lacks something; a build with the fallback goes on without it.
    Missing(String),
    /// An override points at the wrong place, which no build should hide.
    Misdirected(String),
}

pub fn installation() -> Result<Installation, Problem> {
    let include_override = directory_variable("SLURM_INCLUDE_DIR")?;
    let lib_override = directory_variable("SLURM_LIB_DIR")?;
    if let Some(dir) = &include_override {
        check_include_override(dir)?;
    }
    if variable("CINFO_NO_LIBSLURM").is_some_and(|value| value != "0") {
        return Err(Problem::Missing(
            "CINFO_NO_LIBSLURM hides the Slurm headers and libclang; unset it".to_owned(),
        ));
    }

    let package = pkg_config::Config::new().cargo_metadata(false).probe("slurm").ok();
    let (package_includes, package_libs) =
        package.map(|package| (package.include_paths, package.link_paths)).unwrap_or_default();
    let include_dir = include_override.or_else(|| find_headers(package_includes));
    let include_dir = match (include_dir, clang_sys::load().is_ok()) {
        (Some(dir), true) => dir,
        (dir, clang) => return Err(missing(dir.is_some(), clang)),
    };
    let release = Release::of_headers(&include_dir).map_err(Problem::Missing)?;

    let holds_library = |dir: &PathBuf| dir.join(release.soname()).exists();
    let lib_dir = match lib_override {
        Some(dir) if holds_library(&dir) => Some(dir),
        Some(dir) => {
            return Err(Problem::Misdirected(format!(
                "SLURM_LIB_DIR is {}, which lacks {}, the library of Slurm {}",
                dir.display(),
                release.soname(),
                release.name,
            )));
        }
        None => {
            let beside = ["lib64", "lib"].map(|name| include_dir.with_file_name(name));
            beside.into_iter().chain(package_libs).find(holds_library)
        }
    };
    Ok(Installation { include_dir, lib_dir, release })
}

fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn directory_variable(name: &str) -> Result<Option<PathBuf>, Problem> {
    match variable(name).map(PathBuf::from) {
        Some(dir) if !dir.is_absolute() || !dir.is_dir() => Err(Problem::Misdirected(format!(
            "{name} is {}, which is not the absolute path of a folder",
            dir.display()
        ))),
        dir => Ok(dir),
    }
}

fn check_include_override(dir: &Path) -> Result<(), Problem> {
    let fault = if dir.join(HEADER).is_file() {
        Release::of_headers(dir).err()
    } else {
        Some(format!("{} does not hold {HEADER}", dir.display()))
    };
    fault.map_or(Ok(()), |fault| {
        Err(Problem::Misdirected(format!(
            "SLURM_INCLUDE_DIR: {fault}. Correct it, or unset it and run \
             cargo build --features scontrol"
        )))
    })
}

/// Looks where pkg-config says, under the prefix of `scontrol`, then in the system's folders.
fn find_headers(from_package: Vec<PathBuf>) -> Option<PathBuf> {
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return None;
    }
    let beside_scontrol = which::which("scontrol")
        .ok()
        .and_then(|program| program.canonicalize().ok())
        .and_then(|program| Some(program.parent()?.with_file_name("include")));
    from_package
        .into_iter()
        .chain(beside_scontrol)
        .chain(["/usr/local/include", "/usr/include"].map(PathBuf::from))
        .find(|dir| dir.join(HEADER).is_file())
}

fn missing(has_headers: bool, has_clang: bool) -> Problem {
    let headers = "Slurm's headers (slurm/slurm.h) were not found: install libslurm-dev or \
                   slurm-devel, or set SLURM_INCLUDE_DIR";
    let clang = "libclang was not found: install libclang-dev or clang-devel, or set LIBCLANG_PATH";
    let lacks = [(!has_headers).then_some(headers), (!has_clang).then_some(clang)];
    Problem::Missing(lacks.into_iter().flatten().collect::<Vec<_>>().join("; "))
}
