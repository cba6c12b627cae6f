//! Finds the libslurm that goes with the site's commands.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{
    error::OpenError,
    layout::{LAYOUTS, Layout},
    library::Library,
    scontrol::Scontrol,
};

/// The variable that names the library's file, in place of any search.
pub const OVERRIDE: &str = "CINFO_LIBSLURM";

/// Where the build saw the library.
const LIB_DIR_AT_BUILD: Option<&str> = option_env!("SLURM_SYS_LIB_DIR");

impl Library {
    /// Opens the file that [`OVERRIDE`] names. Without one it looks beside scontrol, where the
    /// build saw the library, and on the loader's path. Among several releases it takes that of
    /// scontrol, or the newest if scontrol's cannot be told.
    pub fn find() -> Result<Self, OpenError> {
        if let Some(file) = env::var_os(OVERRIDE).filter(|file| !file.is_empty()) {
            return Self::open(Path::new(&file), None);
        }
        let scontrol = Scontrol::find();
        let release = scontrol.as_ref().and_then(Scontrol::release);
        let is_wanted = |layout: &&Layout| release.as_ref().is_none_or(|it| it == layout.release);
        let wanted: Vec<_> = LAYOUTS.iter().rev().filter(is_wanted).collect();
        if let (Some(release), []) = (&release, &*wanted) {
            return Err(OpenError::UnknownRelease(release.clone()));
        }
        let open = |path: &Path, layout| {
            let mut library = Self::open(path, Some(layout))?;
            library.maintenance_release = scontrol.as_ref().and_then(|it| Some(it.version?[2]));
            Ok(library)
        };

        let beside_scontrol = scontrol.iter().flat_map(|scontrol| scontrol.lib_dirs.clone());
        for dir in beside_scontrol.chain(LIB_DIR_AT_BUILD.map(PathBuf::from)) {
            for &layout in &wanted {
                let file = dir.join(layout.soname());
                match open(&file, layout) {
                    Err(_) if !file.exists() => {}
                    outcome => return outcome,
                }
            }
        }
        for &layout in &wanted {
            let soname = layout.soname();
            match open(Path::new(&soname), layout) {
                // The loader starts with the bare name only when it has found no such file.
                Err(OpenError::Load(words)) if wanted.len() > 1 && words.starts_with(&soname) => {}
                outcome => return outcome,
            }
        }
        Err(OpenError::NotFound)
    }
}
