//! sbatch's options are read as getopt reads them, and given to clap in the one form that it cannot
//! misread. The two differ on `-p=batch`, `-koff`, abbreviations and values that start with a dash.

use std::{ffi::OsString, iter::Peekable};

use super::{
    script::options_in,
    table::{SbatchOption, Takes},
};

/// The options in `word`, each as `--name` or `--name=value`; `None` if they are not sbatch's.
pub fn in_full(
    word: &str,
    rest: &mut Peekable<impl Iterator<Item = OsString>>,
) -> Option<Vec<OsString>> {
    let mut found = options_in(word).ok()??;
    let next = rest.peek().map(|next| next.to_string_lossy().into_owned());
    // Only the last option of a word can have a value.
    let (last, value) = found.last_mut()?;
    let takes_next = last.takes == Takes::Value && value.is_none();
    if takes_next {
        *value = next.as_deref();
    }
    if !word.starts_with("--") && is_cinfos_letter(last, value.unwrap_or_default()) {
        return None;
    }
    rest.next_if(|_| takes_next);
    let spelt = found.into_iter().map(|(option, value)| match value {
        Some(value) => format!("--{}={value}", option.long).into(),
        None => format!("--{}", option.long).into(),
    });
    Some(spelt.collect())
}

/// `-a` and `-o` are `--all` and `--fields`, unless an array's indexes or a file's name follows.
fn is_cinfos_letter(option: &SbatchOption, value: &str) -> bool {
    let is_indexes = value.starts_with(|c: char| c.is_ascii_digit())
        && value.chars().all(|c| c.is_ascii_digit() || ",-:%".contains(c));
    match option.long {
        "array" => !is_indexes,
        "output" => !value.contains(['.', '/', '%']),
        _ => false,
    }
}
