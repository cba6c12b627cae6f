//! Text measured in terminal columns, cut or wrapped to fit, and coloured.

use std::{borrow::Cow, mem};

use textwrap::{Options, WordSeparator, WordSplitter, core::Word};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{process::stdout::Style, report::fields::value::Tone};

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

/// As [`shorten`], but it keeps both ends.
pub fn shorten_middle(text: &str, room: usize) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let head = shorten(text, room.div_ceil(2));
    let mut tails = text.char_indices().map(|(start, _)| &text[start..]);
    // No character takes more than a few bytes, which spares measuring a long text many times.
    let tail = tails.find(|tail| tail.len() <= room * 4 && width(&head) + width(tail) <= room);
    head.into_owned() + tail.unwrap_or_default()
}

pub fn painted(text: &str, tone: Tone, style: Style) -> String {
    let plain = owo_colors::Style::new();
    let paint = match tone {
        _ if !style.colour => plain,
        Tone::Plain => plain,
        Tone::Good => plain.green(),
        Tone::Active => plain.cyan(),
        Tone::Full => plain.bright_blue(),
        Tone::Special => plain.magenta(),
        Tone::Warning => plain.yellow(),
        Tone::Bad => plain.red(),
        Tone::Faint => plain.dimmed(),
        Tone::Strong => plain.bold(),
    };
    paint.style(text).to_string()
}

/// The pieces that [`wrap`] keeps whole if it can. A list may break after a comma, but a hyphen is
/// no place to break, as it may be part of an option or of a range of nodes.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let ends = text.match_indices([' ', ',']).map(|(start, _)| start + 1);
    let ends = ends.filter(|&end| !text[end..].starts_with(' ')).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[mem::replace(start, end)..end]))
}

/// `text` in lines of at most `room` columns.
pub fn wrap(text: &str, room: usize) -> Vec<Cow<'_, str>> {
    let options = Options::new(room)
        .word_separator(WordSeparator::Custom(|text| Box::new(words(text).map(Word::from))))
        .word_splitter(WordSplitter::NoHyphenation);
    let at = |room| textwrap::wrap(text, options.clone().width(room));
    // textwrap adds up characters, and some sequences are wider than their parts.
    let fits = |lines: &Vec<Cow<str>>| lines.iter().all(|line| width(line) <= room);
    (2..=room).rev().map(at).find(fits).unwrap_or_else(|| at(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_and_commas() {
        assert_eq!(wrap("one, two --long-option", 15), ["one, two", "--long-option"]);
        assert_eq!(wrap("a100:8,h100:16,t4:1", 15), ["a100:8,h100:16,", "t4:1"]);
    }

    #[test]
    fn shortening_counts_columns() {
        assert_eq!(shorten("abcdef", 6), "abcdef");
        assert_eq!(shorten("abcdefg", 6), "abcde…");
        assert_eq!(shorten("日本語です", 6), "日本…");
    }
}
