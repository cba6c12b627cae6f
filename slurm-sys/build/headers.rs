//! A folder of Slurm's headers, and the release that they belong to.

use std::{fs, path::PathBuf};

/// Each release with the N of its `libslurm.so.N`, which is `API_CURRENT` in Slurm's `META`
/// file. The headers do not hold that number.
const API_VERSIONS: [(&str, u32); 8] = [
    ("22.05", 38),
    ("23.02", 39),
    ("23.11", 40),
    ("24.05", 41),
    ("24.11", 42),
    ("25.05", 43),
    ("25.11", 44),
    ("26.05", 45),
];

pub struct Headers {
    /// The folder that holds `slurm/`.
    pub folder: PathBuf,
    /// Such as "24.11". Its maintenance releases share one layout.
    pub release: String,
}

impl Headers {
    pub fn at(folder: PathBuf) -> Result<Self, String> {
        let file = folder.join("slurm/slurm_version.h");
        let text = fs::read_to_string(&file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let release = release_in(&text)
            .ok_or_else(|| format!("{} defines no SLURM_VERSION_NUMBER", file.display()))?;
        Ok(Self { folder, release })
    }
}

/// `None` for a release that is older or newer than this crate.
pub fn api_version(release: &str) -> Option<u32> {
    API_VERSIONS.into_iter().find(|(name, _)| *name == release).map(|(_, version)| version)
}

pub fn is_known_api_version(version: u32) -> bool {
    API_VERSIONS.iter().any(|(_, known)| *known == version)
}

/// Decodes `#define SLURM_VERSION_NUMBER 0x180b05` to "24.11".
fn release_in(header: &str) -> Option<String> {
    let hex = header.lines().find_map(|line| line.strip_prefix("#define SLURM_VERSION_NUMBER"))?;
    let number = u32::from_str_radix(hex.trim().strip_prefix("0x")?, 16).ok()?;
    let [_, major, minor, _] = number.to_be_bytes();
    Some(format!("{major}.{minor:02}"))
}
