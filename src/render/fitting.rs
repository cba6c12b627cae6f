//! Column widths that fit a terminal.

use super::text::width;
use crate::report::{field::Unit, table::Column};

pub struct Fit {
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
    folded: bool,
    gap: usize,
    /// A bar only repeats the figures beside it.
    keeps_bars: bool,
}

const SQUEEZES: [Squeeze; 4] = [
    Squeeze { least_text: 32, folded: false, gap: 2, keeps_bars: true },
    Squeeze { least_text: 16, folded: true, gap: 2, keeps_bars: true },
    Squeeze { least_text: 12, folded: true, gap: 2, keeps_bars: false },
    Squeeze { least_text: 3, folded: true, gap: 1, keeps_bars: false },
];

/// The gentlest layout that fits in `room`, or else the tightest: names and numbers are never cut.
pub fn fit(columns: &[Column], cells: &[usize], has_header: bool, room: Option<usize>) -> Fit {
    let room = room.unwrap_or(usize::MAX);
    let [gentler @ .., tightest] = SQUEEZES;
    let attempt = |squeeze| squeezed(columns, cells, has_header, room, squeeze);
    gentler
        .into_iter()
        .map(attempt)
        .find(|fit| fit.total() <= room)
        .unwrap_or_else(|| attempt(tightest))
}

fn squeezed(
    columns: &[Column],
    cells: &[usize],
    has_header: bool,
    room: usize,
    squeeze: Squeeze,
) -> Fit {
    let natural = |(column, &cells): (&Column, &usize)| {
        let lines = heading_lines(&column.heading, squeeze.folded).map(|line| width(&line));
        let heading = if has_header { lines[0].max(lines[1]) } else { 0 };
        (squeeze.keeps_bars || column.unit != Unit::Percent || columns.len() == 1)
            .then_some(cells.max(heading))
    };
    let widths = columns.iter().zip(cells).map(natural).collect();
    let mut fit = Fit { widths, gap: squeeze.gap, folded: squeeze.folded };
    let is_text =
        |&index: &usize| matches!(columns[index].unit, Unit::Text | Unit::List | Unit::GpuList);
    let text: Vec<usize> = (0..columns.len()).filter(is_text).collect();
    for &index in &text {
        fit.widths[index] = fit.widths[index].min(Some(room.max(squeeze.least_text)));
    }
    for _ in room..fit.total() {
        // Of two that are as wide, the earlier gives way.
        let widest = text.iter().rev().copied().max_by_key(|&index| fit.widths[index]);
        match widest.and_then(|index| fit.widths[index].as_mut()) {
            Some(width) if *width > squeeze.least_text => *width -= 1,
            _ => break,
        }
    }
    fit
}

impl Fit {
    fn total(&self) -> usize {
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
    lines.map(|line| super::text::printable(line).into_owned())
}
