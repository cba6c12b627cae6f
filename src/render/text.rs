//! Text measured in terminal columns, and cut or wrapped to fit.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// `text` in at most `room` columns, ending in `…` if some is missing.
pub fn shorten(text: &str, room: usize) -> Cow<'_, str> {
    if width(text) <= room {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < room
    };
    let mut kept: String = text.chars().take_while(fits).collect();
    // Some sequences are wider than their parts.
    while width(&kept) >= room && kept.pop().is_some() {}
    (kept + "…").into()
}

/// `text` in lines of at most `room` columns. A hyphen is no place to break, as it may be part of
/// an option or a hostlist.
pub fn wrap(text: &str, room: usize) -> Vec<Cow<'_, str>> {
    textwrap::wrap(text, Options::new(room.max(1)).word_splitter(WordSplitter::NoHyphenation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_counts_columns() {
        assert_eq!(shorten("abcdef", 6), "abcdef");
        assert_eq!(shorten("abcdefg", 6), "abcde…");
        assert_eq!(shorten("日本語です", 6), "日本…");
    }
}
