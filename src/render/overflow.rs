//! What becomes of a cell that is wider than its column on a terminal.

use foldhash::HashSet;

use super::{
    cell::text_of,
    text::{shorten, shorten_middle, width, words, wrap},
};
use crate::{
    model::hostlist::Hostlist,
    process::printable::printable,
    report::fields::{Unit, table::Table, value::Value},
};

/// Prose is hard to read in a column that is narrower than this.
pub const LEAST_WRAPPED: usize = 20;

#[derive(Clone, Copy)]
pub enum Overflow {
    Cut,
    Wrap,
    Abbreviate,
}

pub enum Fitted {
    /// The first stands in the row itself.
    Lines(Vec<String>),
    /// It takes whole lines below the row.
    Below(Vec<String>),
}

impl Overflow {
    pub fn of(table: &Table, column: usize, room: usize) -> Self {
        match table.columns[column].unit {
            Unit::Prose | Unit::Rows(_) | Unit::GpuList | Unit::CountByType => Self::Wrap,
            Unit::GpuType => {
                let texts = (0..table.rows.count()).map(|row| table.rows.value(row, column));
                let texts: HashSet<String> = texts.map(|value| text_of(&value)).collect();
                let short: HashSet<String> =
                    texts.iter().map(|text| abbreviate(text, room)).collect();
                if short.len() == texts.len() { Self::Abbreviate } else { Self::Wrap }
            }
            _ => Self::Cut,
        }
    }

    /// `room` is the column's width, and `room_below` that of a line below the row.
    pub fn fit(self, value: &Value, room: usize, room_below: usize) -> Fitted {
        let text = with_short_hostlist(value, room);
        let lines = |room| wrap(&text, room).into_iter().map(String::from).collect();
        let words_fit = || words(&text).all(|word| width(word.trim_end()) <= room);
        let is_readable = || room >= LEAST_WRAPPED || !text.contains(' ');
        match self {
            Self::Cut => Fitted::Lines(vec![shorten(&text, room).into_owned()]),
            Self::Abbreviate => Fitted::Lines(vec![abbreviate(&text, room)]),
            Self::Wrap if width(&text) <= room || (is_readable() && words_fit()) => {
                Fitted::Lines(lines(room))
            }
            Self::Wrap => Fitted::Below(lines(room_below)),
        }
    }
}

/// The value's text. A hostlist in it that is wider than `room` is cut, and gains its count.
pub fn with_short_hostlist(value: &Value, room: usize) -> String {
    let Value::Hosts { text, list_start } = value else {
        return text_of(value);
    };
    let (before, list) = text.split_at(*list_start);
    let (before, list) = (printable(before), printable(list));
    match list.parse::<Hostlist>() {
        Ok(hosts) if width(&list) > room && hosts.len() > 1 => {
            let count = format!("({})", hosts.len());
            format!("{before}{}{count}", shorten(&list, room.saturating_sub(count.len())))
        }
        _ => format!("{before}{list}"),
    }
}

/// Shortens text that names GPU types. The maker and the brand, which are the words before the
/// first that has a digit, go first: `nvidia_geforce_rtx_3090` becomes `…rtx_3090`.
fn abbreviate(text: &str, room: usize) -> String {
    let without_words = |most: usize| -> String {
        let shorten_type = |name: &str| {
            let is_brand = |word: &&str| {
                word.ends_with('_') && !word.contains(|letter: char| letter.is_ascii_digit())
            };
            match name.split_inclusive('_').take_while(is_brand).take(most).map(str::len).sum() {
                0 => name.to_owned(),
                dropped => format!("…{}", &name[dropped..]),
            }
        };
        text.split_inclusive([' ', ',']).map(shorten_type).collect()
    };
    let fitting = (0..3).map(without_words).find(|short| width(short) <= room);
    fitting.unwrap_or_else(|| shorten_middle(&without_words(usize::MAX), room))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_type_keeps_its_model() {
        for (name, short) in [
            ("nvidia_a100", "nvidia_a100"),
            ("nvidia_geforce_rtx_3090", "…rtx_3090"),
            ("nvidia_geforce_rtx_2080_ti", "…rtx_2080_ti"),
            ("nvidia_a100_80gb_pcie_1g.10gb", "…a100_…1g.10gb"),
        ] {
            assert_eq!(abbreviate(name, 14), short);
        }
    }

    #[test]
    fn a_cut_hostlist_has_its_count() {
        let value = Value::hostlist("n[001-050,061-100,200]".to_owned());
        assert_eq!(with_short_hostlist(&value, 14), "n[001-050…(91)");
        assert_eq!(with_short_hostlist(&value, 22), "n[001-050,061-100,200]");
    }
}
