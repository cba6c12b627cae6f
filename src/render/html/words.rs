//! Numbers and times as the page writes them.

use jiff::{Timestamp, tz::TimeZone};
use maud::{Markup, html};

use crate::report::wording::amounts;

/// With commas between the thousands.
pub fn number(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", self::number(number / 1000), number % 1000),
    }
}

/// `text` with each run of digits as a [`number`].
pub fn with_commas(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(String::from_iter).map(|run| run.parse().map_or(run, number)).collect()
}

/// Such as "1 node" or "2,048 nodes".
pub fn counted(count: u64, noun: &str) -> String {
    with_commas(&amounts::counted(count, noun))
}

/// What follows a count of free GPUs, if the use of some is unknown.
pub fn doubt(unknown: u64) -> Markup {
    html! { @if unknown > 0 { ", with the use of " (number(unknown)) " unknown" } }
}

/// Visitors may be anywhere, so it names its zone.
pub fn time(time: Timestamp) -> Markup {
    let local = time.to_zoned_datetime(TimeZone::system());
    html! { time datetime=(format!("{time:.0}")) { (local.strftime("%-d %b %Y, %R %Z")) } }
}
