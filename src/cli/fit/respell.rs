//! Where sbatch reads its arguments differently from clap.

use std::ffi::OsString;

use clap::Arg;

use super::table::OPTIONS;

/// getopt reads `-p=batch` as the partition `=batch`, where clap would drop the sign.
pub fn with_equals_sign_kept(option: &Arg, word: &str) -> Option<OsString> {
    let letter = option
        .get_short()
        .filter(|_| OPTIONS.iter().any(|sbatch| option.get_id() == sbatch.long))?;
    let value = word.strip_prefix('-')?.strip_prefix(letter)?.strip_prefix('=')?;
    Some(format!("-{letter}=={value}").into())
}
