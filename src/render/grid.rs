//! A table for people. Colour is added after the layout, so it cannot disturb it.

use std::{
    borrow::Cow,
    fmt::Write as _,
    io::{self, Write},
    iter,
};

use prettytable::format::{Alignment, FormatBuilder};

use super::{
    Style,
    cell::{ForPeople, style_of},
    fitting::{Fit, fit, heading_lines},
    text::{shorten, width},
};
use crate::report::{field::Unit, table::Table, value::Tone};

/// prettytable needs about 5 µs and 1.6 kB for a row, so longer tables are streamed.
const PRETTYTABLE_MAX_ROWS: usize = 100;

/// In a pipe, a wider cell sticks out. Padding every row to one long hostlist would take gigabytes.
const MAX_PADDED_WIDTH: usize = 100;

/// Returns the number of lines that the headings took.
pub fn write(
    out: &mut impl Write,
    table: &Table,
    has_header: bool,
    style: Style,
) -> io::Result<usize> {
    let grid = Grid::new(table, has_header, style);
    if table.rows.count() > PRETTYTABLE_MAX_ROWS || grid.sticks_out {
        grid.stream(out)?;
    } else {
        grid.draw(out)?;
    }
    Ok(grid.headings.len())
}

/// The text of every cell, and where it goes.
struct Grid {
    /// All the cells, row by row, and the end and tone of each.
    text: String,
    marks: Vec<(usize, Tone)>,
    headings: Vec<Vec<String>>,
    is_numeric: Vec<bool>,
    fit: Fit,
    sticks_out: bool,
    style: Style,
}

struct Cell<'g> {
    text: Cow<'g, str>,
    tone: Tone,
    width: usize,
    is_numeric: bool,
}

impl Grid {
    fn new(table: &Table, has_header: bool, style: Style) -> Self {
        let mut text = String::new();
        let mut marks = Vec::with_capacity(table.rows.count() * table.columns.len());
        let mut widths = vec![0; table.columns.len()];
        let mut sticks_out = false;
        for row in 0..table.rows.count() {
            for ((_, value), widest) in table.row(row).zip(&mut widths) {
                let start = text.len();
                let _ = write!(text, "{}", ForPeople(&value));
                match width(&text[start..]) {
                    MAX_PADDED_WIDTH.. if style.width.is_none() => sticks_out = true,
                    width => *widest = width.max(*widest),
                }
                marks.push((text.len(), value.tone()));
            }
        }
        let fit = fit(&table.columns, &widths, has_header, style.width);
        let (first, second): (Vec<_>, Vec<_>) = table
            .columns
            .iter()
            .map(|column| heading_lines(&column.heading, fit.folded).into())
            .unzip();
        let mut headings = vec![first, second];
        headings.retain(|line| has_header && line.iter().any(|heading| !heading.is_empty()));
        let is_numeric = table.columns.iter().map(|column| is_numeric(column.unit)).collect();
        Self { text, marks, headings, is_numeric, fit, sticks_out, style }
    }

    fn line_count(&self) -> usize {
        self.headings.len() + self.marks.len().checked_div(self.is_numeric.len()).unwrap_or(0)
    }

    fn cells(&self, line: usize) -> impl Iterator<Item = Cell<'_>> {
        self.fit.widths.iter().enumerate().filter_map(move |(column, &width)| {
            let (text, tone) = match line.checked_sub(self.headings.len()) {
                None => (self.headings[line][column].as_str(), Tone::Strong),
                Some(row) => {
                    let index = row * self.fit.widths.len() + column;
                    let start = index.checked_sub(1).map_or(0, |before| self.marks[before].0);
                    (&self.text[start..self.marks[index].0], self.marks[index].1)
                }
            };
            let text = if self.style.width.is_some() { shorten(text, width?) } else { text.into() };
            Some(Cell { text, tone, width: width?, is_numeric: self.is_numeric[column] })
        })
    }

    fn draw(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = prettytable::Table::new();
        table.set_format(FormatBuilder::new().padding(0, self.fit.gap).build());
        let convert = |cell: Cell| {
            let alignment = if cell.is_numeric { Alignment::RIGHT } else { Alignment::LEFT };
            prettytable::Cell::new_align(&cell.text, alignment)
        };
        for line in 0..self.line_count() {
            table.add_row(prettytable::Row::new(self.cells(line).map(convert).collect()));
        }
        // A last row, never shown, holds the columns at their fitted widths.
        table.add_row(self.fit.widths.iter().flatten().map(|&width| "-".repeat(width)).collect());
        let drawn = table.to_string();
        (0..self.line_count())
            .zip(drawn.lines())
            .try_for_each(|(line, text)| self.finish(out, line, text))
    }

    fn stream(&self, out: &mut impl Write) -> io::Result<()> {
        let mut text = String::new();
        for line in 0..self.line_count() {
            text.clear();
            for cell in self.cells(line) {
                let padding = cell.width.saturating_sub(width(&cell.text));
                let before = if cell.is_numeric { padding } else { 0 };
                text.extend(iter::repeat_n(' ', before));
                text.push_str(&cell.text);
                text.extend(iter::repeat_n(' ', padding - before + self.fit.gap));
            }
            self.finish(out, line, &text)?;
        }
        Ok(())
    }

    /// Writes a laid-out line. Only spaces stand between its cells, so each is found in turn.
    fn finish(&self, out: &mut impl Write, line: usize, text: &str) -> io::Result<()> {
        let mut rest = text.trim_end_matches(' ');
        if self.style.colour {
            for Cell { text, tone, .. } in self.cells(line) {
                let text = text.trim_matches(' ');
                if let Some((padding, after)) = rest.split_once(text).filter(|_| !text.is_empty()) {
                    write!(out, "{padding}{}", style_of(tone).style(text))?;
                    rest = after;
                }
            }
        }
        out.write_all(rest.as_bytes())?;
        out.write_all(b"\n")
    }
}

fn is_numeric(unit: Unit) -> bool {
    matches!(
        unit,
        Unit::Count | Unit::Mib | Unit::Gb | Unit::Mhz | Unit::Load | Unit::Seconds | Unit::Figures
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        report::{table::Column, value::Value},
        testing::seeded,
    };

    type Rows = Vec<(String, u64, String)>;

    fn rows() -> impl Strategy<Value = Rows> {
        let text = "[a-c é日\u{301}\u{fe0f}❤\x1b\n\\[m]{0,30}";
        prop::collection::vec((text, any::<u64>().prop_map(|n| n >> (n % 64)), text), 0..6)
    }

    fn grid(rows: &Rows, has_header: bool, style: Style) -> Grid {
        let columns = vec![
            Column::new("one", Unit::Text),
            Column::new("two", Unit::Count).headed("TWO\nlines"),
            Column::new("state", Unit::Word(&[])),
            Column::new("last", Unit::Text),
        ];
        let row = |(one, two, last): &(String, u64, String)| {
            vec![
                one.clone().into(),
                Value::Withheld(*two),
                Value::Word("a", Tone::Good),
                last.clone().into(),
            ]
        };
        Grid::new(&Table::new(columns, rows.iter().map(row).collect::<Vec<_>>()), has_header, style)
    }

    fn output(write: impl Fn(&mut Vec<u8>) -> io::Result<()>) -> String {
        let mut bytes = Vec::new();
        write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn both_writers_give_the_same_bytes(
            rows in rows(), has_header: bool, colour: bool, width in prop::option::of(0..100_usize)
        ) {
            let grid = grid(&rows, has_header, Style { colour, width });
            prop_assert_eq!(output(|out| grid.draw(out)), output(|out| grid.stream(out)));
        }

        #[test]
        fn colour_changes_nothing_else_and_lines_fit(rows in rows(), room in 40..100_usize) {
            let [plain, coloured] = [false, true].map(|colour| {
                let grid = grid(&rows, true, Style { colour, width: Some(room) });
                output(|out| grid.draw(out))
            });
            prop_assert_ne!(&coloured, &plain);
            prop_assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), &*plain);
            prop_assert!(plain.lines().all(|line| width(line) <= room), "{}", plain);
        }
    }
}
