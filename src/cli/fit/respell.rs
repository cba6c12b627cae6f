//! Where sbatch reads its arguments differently from clap.

use std::ffi::OsString;

use clap::{Arg, Command};

use super::table::OPTIONS;

/// `arguments` are those after `fit`. Words after the script that are not options of `fit` are
/// the script's own, and go to the end, behind `--`.
pub fn for_clap(fit: &Command, arguments: Vec<OsString>) -> Vec<OsString> {
    // It has no options until it is built, and clap must build the original itself.
    let mut fit = fit.clone();
    fit.build();
    let (mut options, mut script) = (Vec::new(), Vec::new());
    let mut words = arguments.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        match option_in(&fit, &text) {
            _ if text == "--" => script.extend(words.by_ref()),
            Some((option, has_value)) => {
                options.push(with_equals_sign_kept(option, &text).unwrap_or(word));
                let wants_value =
                    option.get_action().takes_values() && !option.is_require_equals_set();
                options.extend((wants_value && !has_value).then(|| words.next()).flatten());
            }
            None if matches!(text.as_str(), "-h" | "--help") => options.push(word),
            // clap explains an unknown option, unless it follows the script.
            None if script.is_empty() && text.starts_with('-') && text != "-" => options.push(word),
            None => script.push(word),
        }
    }
    options.into_iter().chain((!script.is_empty()).then(|| "--".into())).chain(script).collect()
}

/// The last option that a word names, and whether its value is joined on.
fn option_in<'c>(fit: &'c Command, word: &str) -> Option<(&'c Arg, bool)> {
    if let Some(long) = word.strip_prefix("--").filter(|long| !long.is_empty()) {
        let (name, value) =
            long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        let find = |is_it: &dyn Fn(&str) -> bool| {
            let names = |option: &'c Arg| {
                option.get_long().into_iter().chain(option.get_all_aliases().unwrap_or_default())
            };
            fit.get_arguments().find(|option| names(option).any(is_it))
        };
        let option =
            find(&|known| known == name).or_else(|| find(&|known| known.starts_with(name)))?;
        return Some((option, value.is_some()));
    }
    let mut letters = word.strip_prefix('-')?.chars();
    let mut last = None;
    while let Some(letter) = letters.next() {
        let option = fit.get_arguments().find(|option| option.get_short() == Some(letter))?;
        last = Some((option, !letters.as_str().is_empty()));
        if option.get_action().takes_values() {
            break;
        }
    }
    last
}

/// getopt reads `-p=batch` as the partition `=batch`, where clap would drop the sign.
fn with_equals_sign_kept(option: &Arg, word: &str) -> Option<OsString> {
    let letter = option
        .get_short()
        .filter(|_| OPTIONS.iter().any(|sbatch| option.get_id() == sbatch.long))?;
    let value = word.strip_prefix('-')?.strip_prefix(letter)?.strip_prefix('=')?;
    Some(format!("-{letter}=={value}").into())
}
