//! The habits that clap cannot read: options before a command, `help` or a guess as a command, long
//! options with one dash, `--watch 5`, and the words after `fit`'s script.

use std::{ffi::OsString, mem::take};

use clap::{Arg, Command};

use super::{fit, guesses};

const SINGLE_DASH: [&str; 6] =
    ["-no-nodes", "-no-summary", "-sort", "-partition", "-strudel", "-help"];

/// After one of these commands, a number that follows `--watch` is a job id.
const TAKE_JOB_IDS: [&str; 3] = ["job", "jobs", "why"];

pub fn for_clap(root: &Command, arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<OsString> = arguments.into_iter().collect();
    let subcommand = put_command_first(root, &mut words).map(built);
    let command = subcommand.as_ref().unwrap_or(root);
    let is_fit = command.get_name() == "fit";

    let mut words = words.into_iter().peekable();
    let mut respelt = Vec::from_iter(words.by_ref().take(1 + usize::from(subcommand.is_some())));
    // It keeps what goes to the end, behind `--`.
    let mut speller = fit::respell::Speller::default();
    while let Some(word) = words.next().map(with_two_dashes) {
        let text = word.to_string_lossy().into_owned();
        if is_fit && let Some(line) = speller.unquoted(&text) {
            words = Vec::from_iter(line.into_iter().chain(words)).into_iter().peekable();
            continue;
        }
        if is_fit && let Some(options) = speller.in_full(&text, &mut words) {
            respelt.extend(options);
            continue;
        }
        match takes_next(command, &text) {
            _ if text == "--" => speller.operands.extend(words.by_ref()),
            _ if text == "--watch" && !TAKE_JOB_IDS.contains(&command.get_name()) => {
                let seconds = words.next_if(is_number);
                respelt.push(seconds.map_or(word, |it| format!("--watch={}", it.display()).into()));
            }
            Some(has_value) => {
                respelt.push(word);
                respelt.extend(words.next_if(|_| has_value));
            }
            None if is_fit => respelt.extend(speller.keep(word)),
            None => respelt.push(word),
        }
    }
    let operands = speller.operands;
    respelt.extend((!operands.is_empty()).then(|| "--".into()).into_iter().chain(operands));
    respelt
}

/// Moves the command's name in front of the options, and turns `help` into `-h`.
fn put_command_first<'c>(root: &'c Command, words: &mut Vec<OsString>) -> Option<&'c Command> {
    let (mut index, mut may_guess) = (1, true);
    loop {
        let word = with_two_dashes(words.get(index).filter(|word| *word != "--")?.clone());
        if word == "help" {
            words.remove(index);
            let is_topic = words.get(index).is_some_and(|next| next == "numbers");
            words.extend((!is_topic).then(|| "-h".into()));
        } else if let Some(subcommand) = root.find_subcommand(&word) {
            words[1..=index].rotate_right(1);
            return Some(subcommand);
        } else if word.as_encoded_bytes().starts_with(b"-") {
            // Until the command is known, the option may belong to any of them.
            let in_command = |command: &Command| takes_next(command, word.to_str()?);
            let in_any = || root.get_subcommands().find_map(|command| in_command(&built(command)));
            index += 1 + usize::from(in_command(root).or_else(in_any) == Some(true));
        } else {
            let is_interval = words[index - 1] == "--watch" && is_number(&word);
            let is_replaced =
                !is_interval && take(&mut may_guess) && guesses::replace(words, index);
            index += usize::from(!is_replaced);
        }
    }
}

/// A command has no options until it is built, and clap must build the original itself.
fn built(command: &Command) -> Command {
    let mut built = command.clone();
    built.build();
    built
}

fn with_two_dashes(word: OsString) -> OsString {
    let text = word.to_string_lossy();
    match SINGLE_DASH.contains(&text.split('=').next().unwrap_or_default()) {
        true => format!("-{text}").into(),
        false => word,
    }
}

fn is_number(word: &OsString) -> bool {
    word.to_string_lossy().parse::<f64>().is_ok_and(f64::is_finite)
}

/// Whether the word after `word` is its value; `None` if `command` has no such option.
fn takes_next(command: &Command, word: &str) -> Option<bool> {
    // A flag of sbatch's is an option that takes no value, which only its count of values tells.
    let may_have_value = |option: &Arg| {
        option.get_num_args().map_or(option.get_action().takes_values(), |it| it.takes_values())
    };
    let wants_value = |option: &Arg| may_have_value(option) && !option.is_require_equals_set();
    if let Some(long) = word.strip_prefix("--") {
        let name = long.split('=').next()?;
        let find = |is_it: &dyn Fn(&str) -> bool| {
            command.get_arguments().find(|option| {
                let aliases = option.get_all_aliases().unwrap_or_default();
                option.get_long().into_iter().chain(aliases).any(is_it)
            })
        };
        let option =
            find(&|known| known == name).or_else(|| find(&|known| known.starts_with(name)))?;
        return Some(wants_value(option) && name == long);
    }
    let mut letters = word.strip_prefix('-')?.chars();
    loop {
        let letter = letters.next()?;
        let option = command.get_arguments().find(|option| option.get_short() == Some(letter))?;
        let is_last = letters.as_str().is_empty();
        if is_last || may_have_value(option) {
            return Some(is_last && wants_value(option));
        }
    }
}
