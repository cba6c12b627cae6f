//! The `#SBATCH` lines of a batch script.

use std::path::Path;

use super::{
    settings::{Given, Setting},
    table::{self, OPTIONS, SbatchOption, Takes},
};
use crate::{
    error::{Error, Result},
    process::{input, printable::excerpt},
};

pub const HETEROGENEOUS: &str =
    "cinfo cannot judge a heterogeneous job; try each component's options alone";

/// Slurm's own default limit.
const MAX_SCRIPT_MIB: u64 = 4;
/// Far more than any real script has. It bounds the work on one that is not.
const MAX_DIRECTIVE_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub settings: Vec<Setting>,
    /// Options that sbatch does not have unless a plugin adds them.
    pub unknown: Vec<String>,
    pub warnings: Vec<String>,
}

pub fn read(path: &Path) -> Result<Script> {
    let name = input::name(path);
    let fail = |why: String| Error::Read(format!("cannot read the script {name}: {why}"));
    let is_job_id = name.split(['_', '+']).all(|part| part.parse::<u32>().is_ok());
    let hint = if is_job_id {
        format!("\n  For a job in the queue, try `cinfo why {name}`.")
    } else {
        String::new()
    };
    let bytes =
        input::read(path, MAX_SCRIPT_MIB << 20).map_err(|error| fail(format!("{error}{hint}")))?;
    let bytes = bytes.ok_or_else(|| {
        fail(format!("it is past the limit of {MAX_SCRIPT_MIB} MiB; give only its #SBATCH lines"))
    })?;
    let text = input::text(&bytes);
    if text.trim().is_empty() || text.contains('\0') {
        return Err(Error::Read(format!("{name} is empty or is not text; give a batch script")));
    }
    let mut script =
        parse(&text).map_err(|(line, why)| Error::Usage(format!("{name}, line {line}: {why}")))?;
    if !bytes.starts_with(b"#!") {
        script.warnings.push(format!("sbatch will refuse {name} until its first two bytes are #!"));
    } else if bytes.windows(2).any(|pair| pair == b"\r\n") {
        script.warnings.push(format!("sbatch will refuse {name} until it has Unix line ends"));
    }
    Ok(Script { text: text.into_owned(), ..script })
}

/// The error has the number of its line.
fn parse(text: &str) -> Result<Script, (usize, String)> {
    let mut script = Script::default();
    let mut words = Vec::new();
    let (mut has_begun, mut bytes) = (false, 0);
    let mut passed_over = None;
    for (line, number) in text.lines().zip(1..) {
        match line.strip_prefix("#SBATCH").or(line.strip_prefix("#SLURM")) {
            Some(directive) if !has_begun => {
                bytes += directive.len();
                if bytes > MAX_DIRECTIVE_BYTES {
                    return Err((
                        number,
                        format!(
                            "the #SBATCH lines are past the limit of {} KiB",
                            MAX_DIRECTIVE_BYTES / 1024
                        ),
                    ));
                }
                let found = split(directive).map_err(|why| (number, why))?;
                words.extend(found.into_iter().map(|word| (number, word)));
            }
            _ if line.trim_start().starts_with("#SBATCH") => _ = passed_over.get_or_insert(number),
            _ if !has_begun && ["#PBS", "#BSUB"].iter().any(|other| line.starts_with(other)) => {
                script.unknown.extend(line.split_whitespace().next().map(String::from));
            }
            _ => has_begun |= line.trim_start().starts_with(|first| first != '#'),
        }
    }
    if let Some(line) = passed_over {
        script.warnings.push(format!("like sbatch, cinfo ignores #SBATCH that is indented or follows a command, as on line {line}"));
    } else if words.is_empty() {
        script.warnings.push("the script has no #SBATCH options".to_owned());
    }

    let mut words = words.into_iter().peekable();
    while let Some((line, word)) = words.next() {
        let Some(options) = options_in(&word).map_err(|why| (line, why))? else {
            // Whether it takes a value is not known, so one on its line is taken to be its own.
            words.next_if(|(own, next)| *own == line && !next.starts_with('-'));
            script.unknown.extend(word.split('=').next().map(excerpt));
            continue;
        };
        for (option, joined) in options {
            let value = match (option.takes, joined) {
                (Takes::Value, None) => Some(
                    words
                        .next()
                        .ok_or_else(|| (line, format!("{} needs a value", excerpt(&word))))?
                        .1,
                ),
                (_, joined) => joined.map(String::from),
            };
            script.settings.push(Setting { option, value, given: Given::OnScriptLine(line) });
        }
    }
    Ok(script)
}

/// Splits as sbatch does, which differs from a shell: `#` ends the line even within a word.
fn split(directive: &str) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = directive.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', _) => word.get_or_insert_default().extend(letters.next()),
            (_, Some(open)) if letter == open => quote = None,
            ('"' | '\'', None) => quote = Some(letter),
            ('#', None) => break,
            (_, None) if letter.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    match quote {
        Some(open) => Err(format!("a {open} is not closed")),
        None => Ok(words.into_iter().chain(word).collect()),
    }
}

/// An option, with the value that is joined on to it.
pub type Found<'a> = (&'static SbatchOption, Option<&'a str>);

/// Reads a word as getopt does; `None` for a long option that is not in the table.
pub fn options_in(word: &str) -> Result<Option<Vec<Found<'_>>>, String> {
    if ["hetjob", "packjob", ":"].iter().any(|separator| separator.eq_ignore_ascii_case(word)) {
        return Err(HETEROGENEOUS.to_owned());
    }
    if let Some(long) = word.strip_prefix("--").filter(|long| !long.is_empty()) {
        let (name, value) =
            long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
        return Ok(abbreviated(name)?.map(|option| vec![(option, value)]));
    }
    let stray = || format!("'{}' is not an option of sbatch; correct or remove it", excerpt(word));
    let mut letters =
        word.strip_prefix('-').filter(|rest| !rest.is_empty()).ok_or_else(stray)?.chars();
    let mut found = Vec::new();
    while let Some(letter) = letters.next() {
        let option =
            OPTIONS.iter().find(|option| option.short == Some(letter)).ok_or_else(stray)?;
        if option.takes != Takes::Nothing {
            found.push((option, Some(letters.as_str()).filter(|rest| !rest.is_empty())));
            break;
        }
        found.push((option, None));
    }
    Ok(Some(found))
}

fn abbreviated(name: &str) -> Result<Option<&'static SbatchOption>, String> {
    if let exact @ Some(_) = table::named(name) {
        return Ok(exact);
    }
    match OPTIONS.iter().filter(|option| option.long.starts_with(name)).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [only] => Ok(Some(only)),
        [first, second, ..] => Err(format!(
            "--{name} could be --{} or --{}; write it in full",
            first.long, second.long
        )),
    }
}
