//! The Slurm releases that the bindings are known to fit.

use std::{fs, path::Path};

/// One series of Slurm. Its point releases share an ABI; no two series do.
#[derive(Clone, Copy)]
pub struct Release {
    pub name: &'static str,
    /// The N of `libslurm.so.N`: `API_CURRENT` in Slurm's `META` file.
    pub abi: u32,
}

/// Oldest first.
pub const RELEASES: [Release; 8] = [
    Release::new("22.05", 38),
    Release::new("23.02", 39),
    Release::new("23.11", 40),
    Release::new("24.05", 41),
    Release::new("24.11", 42),
    Release::new("25.05", 43),
    Release::new("25.11", 44),
    Release::new("26.05", 45),
];

impl Release {
    const fn new(name: &'static str, abi: u32) -> Self {
        Self { name, abi }
    }

    /// The release that the headers under `include_dir` describe.
    pub fn of_headers(include_dir: &Path) -> Result<Self, String> {
        let found = series(include_dir).unwrap_or_else(|| "20.11 or older".to_owned());
        let release = RELEASES.into_iter().find(|release| release.name == found);
        release.ok_or_else(|| {
            let [oldest, .., newest] = RELEASES;
            format!(
                "the headers in {} are of Slurm {found}, but cinfo binds only {} to {}",
                include_dir.display(),
                oldest.name,
                newest.name,
            )
        })
    }

    pub fn soname(self) -> String {
        format!("libslurm.so.{}", self.abi)
    }
}

/// Decodes `#define SLURM_VERSION_NUMBER 0x180b05` to "24.11".
fn series(include_dir: &Path) -> Option<String> {
    let header = fs::read_to_string(include_dir.join("slurm/slurm_version.h")).ok()?;
    let hex = header.lines().find_map(|line| line.strip_prefix("#define SLURM_VERSION_NUMBER"))?;
    let number = u32::from_str_radix(hex.trim().strip_prefix("0x")?, 16).ok()?;
    let [_, major, minor, _] = number.to_be_bytes();
    Some(format!("{major}.{minor:02}"))
}
