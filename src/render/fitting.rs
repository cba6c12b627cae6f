//! Column widths that fit a terminal.

use super::{overflow::LEAST_WRAPPED, text::width};
use crate::{
    process::printable::printable,
    report::fields::{Unit, table::Column},
};

pub struct ColumnWidths {
    /// `None` for a column that is left out.
    pub widths: Vec<Option<usize>>,
    pub gap: usize,
    /// Headings take two lines.
    pub folded: bool,
}

/// How much is given up to make room.
#[derive(Clone, Copy)]
struct Squeeze {
    /// Free text is not cut below this.
    least_text: usize,
    /// Nor is a column of prose made narrower than this.
    least_prose: usize,
    folded: bool,
    gap: usize,
    /// How many of the dispensable columns are left out.
    dropped: usize,
}

/// Room for the largest job id, and some of its tasks.
const LEAST_ID: usize = 13;

/// Room for one of Slurm's commoner reasons, a GPU's model, or a cut hostlist and its count.
const LEAST_WORD: usize = 11;

/// To wrap prose in its column, and not below its row, is worth this many columns.
const DROPPED_FOR_PROSE: usize = 2;

const TIGHTEST: Squeeze =
    Squeeze { least_text: 3, least_prose: 3, folded: true, gap: 1, dropped: usize::MAX };

/// The gentlest layout that fits in `room`, or else the tightest: names and numbers are never cut.
pub fn fit(
    columns: &[Column],
    cells: &[usize],
    has_header: bool,
    room: Option<usize>,
) -> ColumnWidths {
    let room = room.unwrap_or(usize::MAX);
    let dispensable = columns.iter().filter_map(|column| Some(column.drop_rank? + 1)).max();
    let whole = [
        Squeeze { least_text: 32, least_prose: 32, folded: false, gap: 2, dropped: 0 },
        Squeeze { least_text: 16, least_prose: LEAST_WRAPPED, folded: true, gap: 2, dropped: 0 },
    ];
    let dropping = |least_prose, most| {
        (1..=dispensable.unwrap_or(1).min(most)).flat_map(move |dropped| {
            [(12, 2), (9, 1)].map(|(least_text, gap)| Squeeze {
                least_text,
                least_prose,
                folded: true,
                gap,
                dropped,
            })
        })
    };
    let attempt = |squeeze| squeezed(columns, cells, has_header, room, squeeze);
    let mut gentler = whole
        .into_iter()
        .chain(dropping(LEAST_WRAPPED, DROPPED_FOR_PROSE))
        .chain(dropping(LEAST_WORD, usize::MAX))
        .map(attempt);
    gentler.find(|fit| fit.total() <= room).unwrap_or_else(|| attempt(TIGHTEST))
}

fn squeezed(
    columns: &[Column],
    cells: &[usize],
    has_header: bool,
    room: usize,
    squeeze: Squeeze,
) -> ColumnWidths {
    let natural = |(column, &cells): (&Column, &usize)| {
        let lines = heading_lines(&column.heading, squeeze.folded).map(|line| width(&line));
        let heading = if has_header { lines[0].max(lines[1]) } else { 0 };
        let most = least(column, squeeze).map_or(usize::MAX, |least| least.max(room));
        column
            .drop_rank
            .is_none_or(|rank| rank >= squeeze.dropped)
            .then_some(cells.max(heading).min(most))
    };
    let widths = columns.iter().zip(cells).map(natural).collect();
    let mut fit = ColumnWidths { widths, gap: squeeze.gap, folded: squeeze.folded };
    for _ in room..fit.total() {
        let can_give = columns.iter().zip(&mut fit.widths).filter_map(|(column, width)| {
            let least = least(column, squeeze)?;
            width.as_mut().filter(|width| **width > least)
        });
        // Of two that are as wide, the earlier gives way.
        match can_give.rev().max_by_key(|width| **width) {
            Some(widest) => *widest -= 1,
            None => break,
        }
    }
    fit
}

/// How narrow a column may be cut; `None` if it is never cut.
fn least(column: &Column, squeeze: Squeeze) -> Option<usize> {
    match column.unit {
        Unit::Text | Unit::List => Some(squeeze.least_text),
        Unit::Prose | Unit::Rows(_) => Some(squeeze.least_prose),
        Unit::Hostlist | Unit::GpuType | Unit::GpuList | Unit::CountByType => {
            Some(squeeze.least_text.max(LEAST_WORD))
        }
        Unit::Id => Some(squeeze.least_text.max(LEAST_ID)),
        _ => None,
    }
}

impl ColumnWidths {
    pub fn total(&self) -> usize {
        self.widths
            .iter()
            .flatten()
            .map(|width| width + self.gap)
            .sum::<usize>()
            .saturating_sub(self.gap)
    }
}

/// The second line is empty unless the heading is `folded`.
pub fn heading_lines(heading: &str, folded: bool) -> [String; 2] {
    let lines = match heading.split_once('\n') {
        Some(lines) if folded => lines.into(),
        _ => [heading, ""],
    };
    lines.map(|line| printable(line).into_owned())
}
