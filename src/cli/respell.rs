//! The habits that clap cannot read: long options with one dash, options before a command,
//! `help` as a command, and `--watch 5`.

use std::ffi::OsString;

use clap::{Arg, Command};

const SINGLE_DASH: [&str; 6] =
    ["-no-nodes", "-no-summary", "-sort", "-partition", "-strudel", "-help"];

/// After one of these commands, a number that follows `--watch` is a job id.
const TAKE_JOB_IDS: [&str; 2] = ["jobs", "why"];

pub fn for_clap(root: &Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<OsString> = arguments.into_iter().collect();
    let mut subcommand = None;
    let mut watch = None;
    let mut index = 1;
    while let Some(argument) = arguments.get(index) {
        let mut word = argument.to_string_lossy().into_owned();
        if word == "--" {
            break;
        }
        if subcommand.is_none() && word == "help" {
            arguments.remove(index);
            arguments.push("--help".into());
            continue;
        }
        if word == "--watch" {
            watch = Some(index);
        }
        if SINGLE_DASH.contains(&word.split('=').next().unwrap_or_default()) {
            word.insert(0, '-');
            arguments[index] = word.clone().into();
        }
        if subcommand.is_none()
            && let Some(named) = root.find_subcommand(&word)
        {
            subcommand = Some(named);
            arguments[1..=index].rotate_right(1);
            watch = watch.map(|index| index + 1);
        }
        let has_value = word.starts_with('-') && has_value(root, subcommand, &word);
        index += 1 + usize::from(has_value);
    }
    if let Some(index) = watch
        && subcommand.is_none_or(|command| !TAKE_JOB_IDS.contains(&command.get_name()))
        && let Some(seconds) = arguments.get(index + 1).and_then(|word| word.to_str())
        && seconds.parse::<f64>().is_ok_and(f64::is_finite)
    {
        arguments[index] = format!("--watch={seconds}").into();
        arguments.remove(index + 1);
    }
    arguments
}

/// Until the command is known, the option may belong to any of them.
fn has_value(root: &Command, subcommand: Option<&Command>, option: &str) -> bool {
    let in_subcommand = |subcommand: &Command| {
        // It has no options until it is built, and clap must build the original itself.
        let mut built = subcommand.clone();
        built.build();
        takes_next(&built, option)
    };
    let answer = match subcommand {
        Some(subcommand) => in_subcommand(subcommand),
        None => takes_next(root, option).or_else(|| root.get_subcommands().find_map(in_subcommand)),
    };
    answer.unwrap_or(false)
}

/// Whether the word after `word` is its value; `None` if `command` has no such option.
fn takes_next(command: &Command, word: &str) -> Option<bool> {
    let wants_value =
        |option: &Arg| option.get_action().takes_values() && !option.is_require_equals_set();
    if let Some(long) = word.strip_prefix("--") {
        let is_named = |option: &&Arg| {
            option.get_long_and_visible_aliases().is_some_and(|names| names.contains(&long))
        };
        return command.get_arguments().find(is_named).map(wants_value);
    }
    let mut letters = word.strip_prefix('-')?.chars();
    while let Some(letter) = letters.next() {
        if wants_value(command.get_arguments().find(|option| option.get_short() == Some(letter))?) {
            return Some(letters.as_str().is_empty());
        }
    }
    Some(false)
}
