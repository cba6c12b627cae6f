//! Undoes what mail, chat and web pages do to text: `> ` before lines, and no-break spaces.

use std::borrow::Cow;

use super::blocks::Line;
use crate::source::scontrol::fields::{leading_key, unindent};

const NO_BREAK_SPACE: char = '\u{a0}';

/// Every line keeps its number.
pub fn unquote(text: &str) -> Cow<'_, str> {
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

/// On a line that also has plain spaces, a no-break space within free text was typed, and stays.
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
