//! Users' text, made safe to show on a terminal.

use std::borrow::Cow;

const EXCERPT_CHARACTERS: usize = 60;

/// Whether a terminal would act on `c`, or reorder the line because of it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with a visible mark for anything that a terminal would act on.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_plain_ascii(text) || !text.contains(is_unsafe) {
        return text.into();
    }
    let harmless = |c| match c {
        '\t' | '\n' | '\r' => ' ',
        _ if is_unsafe(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

/// As much of a user's text as a message quotes, made [`printable`].
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_CHARACTERS) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}

pub fn is_plain_ascii(text: &str) -> bool {
    // With no early exit, this compiles to vector instructions.
    text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_acts_on_a_terminal_survives() {
        assert_eq!(printable("a\x1b[2J\u{9b}b\u{202e}\nc\x7f é"), "a�[2J�b� c� é");
    }
}
