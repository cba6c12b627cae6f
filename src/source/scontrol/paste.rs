//! What mail, chat and web pages do to text, and what people paste along with it.

use std::borrow::Cow;

use super::{
    blocks::Line,
    fields::{leading_key, unindent},
};

const NO_BREAK_SPACE: char = '\u{a0}';

/// Takes off the marks of a quotation, and restores the spaces between keys. Lines stay in place.
pub fn restore(text: &str) -> Cow<'_, str> {
    let start = text.len() - unindent(text).len();
    let quotes_record = |at: usize| {
        let is_first = text[..at].trim_end_matches([' ', '\t', '\u{feff}']).ends_with('\n');
        (is_first || at == start)
            && text[at..].lines().next().is_some_and(|line| {
                Line::new(&with_plain_spaces(unquoted(line))).starts().is_some()
            })
    };
    let is_quoted = memchr::memchr_iter(b'>', text.as_bytes()).any(quotes_record);
    if !is_quoted && !text.contains(NO_BREAK_SPACE) {
        return text.into();
    }
    let lines =
        text.split_inclusive('\n').map(|line| if is_quoted { unquoted(line) } else { line });
    lines.map(with_plain_spaces).collect::<String>().into()
}

fn unquoted(mut line: &str) -> &str {
    while let Some(rest) = unindent(line).strip_prefix('>') {
        line = rest.strip_prefix([' ', NO_BREAK_SPACE]).unwrap_or(rest);
    }
    line
}

/// Beside plain spaces, a no-break one within free text is its author's own.
fn with_plain_spaces(line: &str) -> Cow<'_, str> {
    let Some((first, rest)) = line.split_once(NO_BREAK_SPACE) else {
        return line.into();
    };
    let key = leading_key(unindent(line));
    if !line.contains(' ') || (key.is_none() && line.contains('=')) {
        return line.replace(NO_BREAK_SPACE, " ").into();
    }
    let is_free_text = matches!(key, None | Some("Reason" | "Comment" | "Extra"));
    let (mut plain, mut is_margin) = (first.to_owned(), first.trim().is_empty());
    for piece in rest.split(NO_BREAK_SPACE) {
        let next = piece.trim_start();
        let parts_keys = !is_free_text && (next.is_empty() || leading_key(next).is_some());
        plain.push(if is_margin || parts_keys { ' ' } else { NO_BREAK_SPACE });
        plain.push_str(piece);
        is_margin &= next.is_empty();
    }
    plain.into()
}

/// Such as `$ sinfo` or `(base) [me@login ~]$`.
pub fn is_prompt(line: &str) -> bool {
    let mut signs =
        line.match_indices(['$', '#', '%']).map(|(at, _)| at).take_while(|&at| at < 100);
    signs.find(|&at| line[at + 1..].chars().next().is_none_or(|next| next == ' ')).is_some_and(
        |at| {
            let before = &line[..at];
            !before.contains('=') && (before.contains('@') || !before.trim_end().contains(' '))
        },
    )
}

/// The first line of what sinfo or squeue prints.
pub fn is_table_heading(line: &str) -> bool {
    let headings = ["PARTITION", "NODELIST", "HOSTNAMES", "AVAIL", "STATE", "NODES", "JOBID"];
    let words = line.split(|c: char| c.is_whitespace() || c == '|').take(20);
    words.filter(|word| headings.contains(word)).count() > 1
}

pub fn is_json(line: &str) -> bool {
    line == "[" || ["{", "[{"].iter().any(|start| line.starts_with(start))
}

/// Why a line outside the records shows that some of them are lost.
pub fn sign_of_loss(line: &str) -> Option<&'static str> {
    let holds = |key| line.contains(key);
    if line.starts_with("slurm_load_") || line.starts_with("scontrol: fatal") {
        Some("this is an error from scontrol, so records are missing; save the output again")
    } else if holds("\x1b") && holds("NodeName") && holds("CoresPerSocket") {
        Some("this record holds terminal colour codes; save scontrol's output as it is")
    } else if [" CPUTot=", " TotalCPUs=", " JobState="].into_iter().any(holds) {
        Some("this record is cut off or has text before it; save scontrol's output as it is")
    } else {
        None
    }
}
