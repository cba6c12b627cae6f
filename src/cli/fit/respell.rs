//! sbatch's options are read as getopt reads them, and given to clap in the one form that it cannot
//! misread. The two differ on `-p=batch`, `-koff`, abbreviations and values that start with a dash.

use std::{ffi::OsString, iter::Peekable};

use super::{
    program::Program,
    script::options_in,
    table::{SbatchOption, Takes},
};

/// Reads the words after `fit`, one at a time.
#[derive(Default)]
pub struct Speller {
    /// The program that opens a pasted line, whose meanings its options then have.
    pasted: Option<Program>,
    /// The script or the command, then its arguments.
    pub operands: Vec<OsString>,
}

impl Speller {
    /// The words of a line that was pasted in quotes, in the place of a script.
    pub fn unquoted(&self, word: &str) -> Option<Vec<OsString>> {
        let words =
            shlex::split(word).filter(|_| self.pasted.is_none() && self.operands.is_empty())?;
        let is_line = words.len() > 1 && Program::named(&words[0]).is_some();
        is_line.then(|| words.into_iter().map(OsString::from).collect())
    }

    /// The options in `word`, each as `--name` or `--name=value`; `None` if they are not the job's.
    pub fn in_full(
        &mut self,
        word: &str,
        rest: &mut Peekable<impl Iterator<Item = OsString>>,
    ) -> Option<Vec<OsString>> {
        match self.pasted {
            None if self.operands.is_empty() && Program::named(word).is_some() => {
                self.pasted = Program::named(word);
                Some(vec![format!("--program={word}").into()])
            }
            None => of_sbatch(word, rest, true),
            // What follows the command is the command's, but for cinfo's own long options.
            Some(_) if !self.operands.is_empty() => {
                let is_cinfos = word.starts_with("--") && !matches!(options_in(word), Ok(Some(_)));
                (!is_cinfos).then(|| self.operands.push(word.into())).map(|()| Vec::new())
            }
            Some(program) => match program.interactive_option(word) {
                Some(takes_next) => {
                    let words = [word.into()].into_iter().chain(rest.next_if(|_| takes_next));
                    Some(words.map(|it| format!("--as-typed={}", it.display()).into()).collect())
                }
                None => of_sbatch(word, rest, false),
            },
        }
    }

    /// Keeps a word that is no option of `fit`, if it is the script or one of its arguments. An
    /// unknown option before the script is given back, for clap to explain.
    pub fn keep(&mut self, word: OsString) -> Option<OsString> {
        let is_option = word != "-" && word.as_encoded_bytes().starts_with(b"-");
        if word == "-h" || word == "--help" || (is_option && self.operands.is_empty()) {
            return Some(word);
        }
        self.operands.push(word);
        None
    }
}

fn of_sbatch(
    word: &str,
    rest: &mut Peekable<impl Iterator<Item = OsString>>,
    has_cinfos_letters: bool,
) -> Option<Vec<OsString>> {
    let mut found = options_in(word).ok()??;
    let next = rest.peek().map(|next| next.to_string_lossy().into_owned());
    // Only the last option of a word can have a value.
    let (last, value) = found.last_mut()?;
    let takes_next = last.takes == Takes::Value && value.is_none();
    if takes_next {
        *value = next.as_deref();
    }
    if has_cinfos_letters
        && !word.starts_with("--")
        && is_cinfos_letter(last, value.unwrap_or_default())
    {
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
