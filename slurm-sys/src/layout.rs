//! Where each release keeps the members that cinfo reads, and the values of its constants.

#![allow(nonstandard_style)]

use std::ffi::{c_int, c_uint};

/// The release whose layout this build took from the site's headers, not from the table.
pub const MEASURED_RELEASE: Option<&str> = option_env!("SLURM_SYS_MEASURED");

pub struct Layout {
    /// Such as "24.11".
    pub release: &'static str,
    /// The N of `libslurm.so.N`.
    pub api_version: u32,
    pub constants: Constants,
    pub(crate) structs: Structs,
}

impl Layout {
    pub fn soname(&self) -> String {
        format!("libslurm.so.{}", self.api_version)
    }
}

/// A member's bytes within its struct.
#[derive(Clone, Copy)]
pub struct Place {
    pub offset: u16,
    /// For an array, the size of one item. It is 0 if the release lacks the member.
    pub width: u16,
}

include!(concat!(env!("OUT_DIR"), "/layouts.rs"));

#[cfg(test)]
mod tests {
    use super::*;

    /// The build leaves out a table that is older than the list, so this fails for one.
    #[test]
    fn every_release_has_a_layout() {
        let versions: Vec<_> = LAYOUTS.iter().map(|layout| layout.api_version).collect();
        assert!(versions.starts_with(&Vec::from_iter(38..=45)), "{versions:?}");
    }
}
