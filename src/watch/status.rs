//! The last line of the screen: where the user is, how fresh the view is, and the main keys.

use super::{
    explorer::{Explorer, Mode},
    place::Place,
};
use crate::{
    model::time::Limit,
    process::printable::printable,
    render::text::{shorten, width},
};

/// The fullest wording that fits in `room` columns.
pub fn line(explorer: &Explorer, is_reading: bool, room: usize) -> String {
    let place = explorer.place();
    let (trail, title) = (trail(explorer), &place.destination.title);
    let arranged = arranged(place, explorer.mode);
    let [state, brief_state] = state(explorer, is_reading);
    let [keys, brief_keys] = keys(explorer);
    let position = position(explorer);
    let wordings = [
        format!("{trail}{arranged}  {state}. {position}{keys}"),
        format!("{trail}{arranged}  {state}. {position}{brief_keys}"),
        format!("{trail}{arranged}  {brief_state}. {position}{brief_keys}"),
        format!("{title}{arranged}  {brief_state}. {position}{brief_keys}"),
        match place.failure {
            // That the view is stale must never be what is cut.
            Some(_) => format!("{state}. {title}{arranged}"),
            None => format!("{title}{arranged}  {brief_state}"),
        },
    ];
    let fitting = wordings.iter().find(|wording| width(wording) <= room);
    shorten(&printable(fitting.unwrap_or(&wordings[wordings.len() - 1])), room).into_owned()
}

/// Such as `4 partitions > gpu nodes > g01`.
fn trail(explorer: &Explorer) -> String {
    let places = [&explorer.tabs[explorer.tab]].into_iter().chain(&explorer.opened);
    let titles: Vec<&str> = places.map(|place| place.destination.title.as_str()).collect();
    format!("{} {}", explorer.tab, titles.join(" > "))
}

/// Such as ` /a100 (4 of 32), by state, reversed`.
fn arranged(Place { arrangement, sheet, .. }: &Place, mode: Mode) -> String {
    let caret = if mode == Mode::Typing { "_" } else { "" };
    let filter = (mode == Mode::Typing || !arrangement.filter.is_empty()).then(|| {
        format!(" /{}{caret} ({} of {})", arrangement.filter, sheet.rows.len(), sheet.all_rows)
    });
    let column = arrangement.sort_column.and_then(|column| sheet.columns.get(column));
    let parts = [
        filter,
        column.map(|name| format!(" by {name}")),
        arrangement.is_reversed.then(|| " reversed".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(",")
}

/// In full, and in brief.
fn state(explorer: &Explorer, is_reading: bool) -> [String; 2] {
    let place = explorer.place();
    let age = place.reading.as_ref().map(|reading| Limit::Seconds(reading.at.elapsed().as_secs()));
    let both = |text: String| [text.clone(), text];
    match (explorer.notice, age.map(|age| age.briefly()), &place.failure) {
        (_, Some(age), Some(cause)) => {
            both(format!("STALE, read {age} ago: {}", cause.lines().next().unwrap_or_default()))
        }
        (Some(notice), ..) => both(notice.to_owned()),
        (None, None, Some(_)) if !is_reading => both("Not read; r tries again".to_owned()),
        (None, None, _) => both("Reading".to_owned()),
        (None, Some(age), None) => {
            let (every, busy) =
                (explorer.interval.as_secs_f64(), if is_reading { "…" } else { "" });
            [format!("Every {every} s, read {age} ago{busy}"), format!("Read {age} ago{busy}")]
        }
    }
}

/// Which part of a long page shows: in rows where only they scroll, or else in lines.
fn position(explorer: &Explorer) -> String {
    let (Place { cursor, sheet, .. }, window) = (explorer.place(), explorer.window());
    let (shown, all) = (cursor.shown(&window), &window.scrolling);
    let rows = sheet.rows.first().zip(sheet.rows.last());
    if shown.is_empty() || shown == *all {
        String::new()
    } else if rows.is_some_and(|(first, last)| (first.lines.start..last.lines.end) == *all) {
        let [first, last] = [shown.start, shown.end - 1].map(|line| sheet.row_at(line) + 1);
        format!("{first}-{last} of {}; ", sheet.rows.len())
    } else {
        let (first, last) = (shown.start - all.start + 1, shown.end - all.start);
        format!("Lines {first}-{last} of {}; ", all.len())
    }
}

/// In full, and in brief.
fn keys(explorer: &Explorer) -> [&'static str; 2] {
    match (explorer.mode, explorer.opened.is_empty()) {
        (Mode::Typing, _) => ["Enter keeps it, Esc clears it", "Enter or Esc"],
        (_, true) => ["Enter opens, / filters, s sorts, ? helps, q quits", "? helps, q quits"],
        (_, false) => ["Esc goes back, ? helps, q quits", "Esc back, ? helps"],
    }
}
