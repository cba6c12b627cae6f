//! A table, which on a phone becomes a card for each row.

use maud::{Markup, html};

use super::words::{number, time, with_commas};
use crate::{
    render::cell::text_of,
    report::fields::{
        Unit,
        table::{Column, Table},
        value::{Tone, Value},
    },
};

/// A hostlist that is longer than this is folded away.
const LONG_HOSTLIST_BYTES: usize = 120;

pub fn markup(table: &Table) -> Markup {
    html! {
        div.card.rows {
            table {
                thead {
                    tr {
                        @for column in table.columns.iter() {
                            th scope="col" class=[class(column)] { (column.heading) }
                        }
                    }
                }
                tbody {
                    @for row in 0..table.rows.count() {
                        tr {
                            @for (index, (column, value)) in table.row(row).enumerate() {
                                @let content = cell(column, &value);
                                @if index == 0 {
                                    th scope="row" { (content) }
                                } @else {
                                    td class=[class(column)] data-label=(column.heading) { (content) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn class(column: &Column) -> Option<&'static str> {
    match column.unit {
        Unit::Count | Unit::CountByType | Unit::Figures | Unit::Seconds => Some("number"),
        Unit::Hostlist | Unit::Prose | Unit::Text | Unit::Time => Some("wide"),
        _ => None,
    }
}

fn cell(column: &Column, value: &Value) -> Markup {
    let text = text_of(value);
    html! {
        @match value {
            Value::Count(count) => (number(*count)),
            Value::Time(moment) => (time(*moment)),
            Value::Unknown => "unknown",
            Value::Word(_, tone) => span class={ "badge " (tone_class(*tone)) } { (text) },
            Value::Hosts { .. } if text.len() > LONG_HOSTLIST_BYTES => {
                details { summary { "Show the names" } code { (text) } }
            }
            Value::Hosts { .. } => code { (text) },
            _ if column.unit == Unit::Figures => {
                @let figures = with_commas(&text);
                @match figures.split_once('/') {
                    Some((part, whole)) => { (part) " " span.quiet { "of " (whole) } }
                    None => (figures),
                }
            }
            _ => (text),
        }
    }
}

fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
        _ => "plain",
    }
}
