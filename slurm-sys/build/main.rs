//! Writes the layout of each release for the library to include: from bindgen for the release
//! of the site's headers, and from the committed table for the others.

mod headers;
mod interface;
mod measure;
mod rust;
mod search;
#[expect(dead_code, reason = "only the generator prints and compares tables")]
mod table;

use std::{collections::BTreeMap, env, fs, path::PathBuf, process::ExitCode};

use headers::Headers;
use search::Site;
use table::Column;

/// Slurm's structs are laid out alike on these, as the table describes them.
const TABLE_ARCHITECTURES: [&str; 3] = ["x86_64", "aarch64", "powerpc64"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build");
    match generate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error={}", error.replace('\n', " "));
            ExitCode::FAILURE
        }
    }
}

fn generate() -> Result<(), String> {
    let site = Site::find()?;
    let mut layouts = BTreeMap::new();
    let mut lib_dir = site.named_lib_dir.clone();
    if target("OS") == "linux" && !search::is_set("CINFO_NO_LIBSLURM") {
        layouts.extend(committed_layouts());
        match site_layout(&site) {
            Ok(Some((api_version, column))) => {
                println!("cargo::rustc-env=SLURM_SYS_MEASURED={}", column.release);
                lib_dir = lib_dir.or(site.lib_dir_with(&format!("libslurm.so.{api_version}")));
                layouts.insert(api_version, column);
            }
            Ok(None) => {}
            Err(fault) if site.is_named => return Err(format!("SLURM_INCLUDE_DIR: {fault}")),
            Err(fault) => println!("cargo::warning={}", fault.replace('\n', " ")),
        }
    }
    if let Some(dir) = &site.named_lib_dir
        && !layouts.is_empty()
        && !layouts.keys().any(|version| dir.join(format!("libslurm.so.{version}")).exists())
    {
        return Err(format!("SLURM_LIB_DIR is {}, which holds no known libslurm", dir.display()));
    }
    if let Some(dir) = lib_dir {
        println!("cargo::rustc-env=SLURM_SYS_LIB_DIR={}", dir.display());
    }
    println!("cargo::metadata=layouts={}", layouts.len());

    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let files = [
        ("layouts.rs", rust::layout_types() + &rust::layouts(&layouts)),
        ("accessors.rs", rust::accessors()),
        ("functions.rs", rust::functions()),
    ];
    let write = |(name, code)| fs::write(out.join(name), code);
    files.into_iter().try_for_each(write).map_err(|error| error.to_string())
}

fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).expect("cargo describes the target")
}

fn committed_layouts() -> Vec<(u32, Column)> {
    if !TABLE_ARCHITECTURES.contains(&&*target("ARCH")) || target("POINTER_WIDTH") != "64" {
        return Vec::new();
    }
    let columns = table::parse(table::COMMITTED);
    // This is no error, because the generator is built after this crate.
    if !columns.iter().all(Column::is_complete) {
        println!("cargo::warning=layouts.txt is older than interface.rs, and is not used");
        return Vec::new();
    }
    let with_version = |column: Column| Some((headers::api_version(&column.release)?, column));
    columns.into_iter().filter_map(with_version).collect()
}

/// The layout of the site's headers, if there are any, with its API version.
fn site_layout(site: &Site) -> Result<Option<(u32, Column)>, String> {
    let Some(folder) = &site.include_dir else { return Ok(None) };
    println!("cargo::rerun-if-changed={}", folder.join("slurm").display());
    let headers = Headers::at(folder.clone())?;
    let release = &headers.release;
    let known_version = headers::api_version(release);
    if clang_sys::load().is_err() {
        // The table serves a release that it knows.
        return known_version.map(|_| None).ok_or(format!(
            "libclang is needed to read the headers of Slurm {release}: install libclang-dev or \
             clang-devel, or set LIBCLANG_PATH"
        ));
    }
    let column = measure::measure(&headers)?;
    let is_new = |version: &u32| !headers::is_known_api_version(*version);
    let api_version = known_version.or_else(|| site.linked_api_version().filter(is_new));
    let api_version = api_version.ok_or(format!(
        "the libslurm.so of Slurm {release} was not found: set SLURM_LIB_DIR to its folder"
    ))?;
    Ok(Some((api_version, column)))
}
