//! A table for people. Colour is added after the layout, so it cannot disturb it.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::{
    cell::{self, style_of},
    fitting::{ColumnWidths, fit, heading_lines},
    pretty::PrettyTable,
    text::{shorten, width},
};
use crate::process::stdout::Style;
use crate::report::{
    field::Unit,
    table::Table,
    value::{Tone, Value},
};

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
    if PrettyTable::can_draw(table.rows.count(), grid.sticks_out) {
        grid.draw(out)?;
    } else {
        grid.stream(out)?;
    }
    Ok(grid.headings.marks.len() / table.columns.len().max(1))
}

/// The text of every cell, and where it goes.
struct Grid {
    headings: Cells,
    body: Cells,
    is_numeric: Vec<bool>,
    fit: ColumnWidths,
    sticks_out: bool,
    style: Style,
}

/// Cells in reading order, in two allocations.
#[derive(Default)]
struct Cells {
    text: String,
    marks: Vec<Mark>,
}

struct Mark {
    bytes: u32,
    width: u16,
    tone: Tone,
}

/// A cell in its place.
struct PlacedCell<'g> {
    text: Cow<'g, str>,
    tone: Tone,
    padding: usize,
    is_numeric: bool,
}

impl Cells {
    /// Returns the cell's width.
    fn push(&mut self, value: &Value, tone: Tone) -> usize {
        let start = self.text.len();
        cell::append(&mut self.text, value);
        let text = &self.text[start..];
        let width = u16::try_from(width(text)).unwrap_or(u16::MAX);
        self.marks.push(Mark { bytes: text.len() as u32, width, tone });
        width.into()
    }
}

impl Grid {
    fn new(table: &Table, has_header: bool, style: Style) -> Self {
        let mut body = Cells::default();
        body.marks.reserve(table.rows.count() * table.columns.len());
        let mut widths = vec![0; table.columns.len()];
        let mut sticks_out = false;
        for row in 0..table.rows.count() {
            for (column, widest) in widths.iter_mut().enumerate() {
                let value = table.rows.value(row, column);
                match body.push(&value, value.tone()) {
                    MAX_PADDED_WIDTH.. if style.width.is_none() => sticks_out = true,
                    width => *widest = width.max(*widest),
                }
            }
        }

        let fit = fit(&table.columns, &widths, has_header, style.width);
        let lines =
            table.columns.iter().map(|column| heading_lines(&column.heading, fit.folded).into());
        let (first, second): (Vec<String>, Vec<String>) = lines.unzip();
        let is_shown = |line: &Vec<String>| has_header && line.iter().any(|text| !text.is_empty());
        let mut headings = Cells::default();
        for heading in [first, second].into_iter().filter(is_shown).flatten() {
            headings.push(&heading.into(), Tone::Strong);
        }
        let is_numeric = table.columns.iter().map(|column| is_numeric(column.unit)).collect();
        Self { headings, body, is_numeric, fit, sticks_out, style }
    }

    fn for_each_line(
        &self,
        mut visit: impl FnMut(&[PlacedCell]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut line = Vec::new();
        for cells in [&self.headings, &self.body] {
            let mut rest = cells.text.as_str();
            for marks in cells.marks.chunks(self.is_numeric.len().max(1)) {
                line.clear();
                for ((mark, room), &is_numeric) in
                    marks.iter().zip(&self.fit.widths).zip(&self.is_numeric)
                {
                    let text;
                    (text, rest) = rest.split_at(mark.bytes as usize);
                    let Some(room) = *room else { continue };
                    let (text, padding) = match room.checked_sub(mark.width.into()) {
                        Some(padding) => (text.into(), padding),
                        None if self.style.width.is_none() => (text.into(), 0),
                        None => {
                            let cut = shorten(text, room);
                            let padding = room.saturating_sub(width(&cut));
                            (cut, padding)
                        }
                    };
                    line.push(PlacedCell { text, tone: mark.tone, padding, is_numeric });
                }
                visit(&line)?;
            }
        }
        Ok(())
    }

    fn draw(&self, out: &mut impl Write) -> io::Result<()> {
        let mut table = PrettyTable::new(self.fit.gap);
        self.for_each_line(|cells| {
            table.push(cells.iter().map(|cell| (&*cell.text, cell.is_numeric)));
            Ok(())
        })?;
        let mut lines = table.lines(self.fit.widths.iter().flatten().copied()).into_iter();
        self.for_each_line(|cells| self.finish(out, cells, &lines.next().unwrap_or_default()))
    }

    fn stream(&self, out: &mut impl Write) -> io::Result<()> {
        let widest = self.fit.widths.iter().flatten().max().unwrap_or(&0);
        let spaces = " ".repeat(widest + self.fit.gap);
        let mut text = String::new();
        self.for_each_line(|cells| {
            text.clear();
            for cell in cells {
                let before = if cell.is_numeric { cell.padding } else { 0 };
                text.extend([
                    &spaces[..before],
                    &cell.text,
                    &spaces[..cell.padding - before + self.fit.gap],
                ]);
            }
            self.finish(out, cells, &text)
        })
    }

    /// Writes a laid-out line. Only spaces stand between its cells, so each is found in turn.
    fn finish(&self, out: &mut impl Write, cells: &[PlacedCell], line: &str) -> io::Result<()> {
        let mut rest = line.trim_ascii_end();
        for cell in cells.iter().filter(|_| self.style.colour) {
            let text = cell.text.trim_ascii();
            if let Some((padding, after)) = rest.split_once(text).filter(|_| !text.is_empty()) {
                write!(out, "{padding}{}", style_of(cell.tone).style(text))?;
                rest = after;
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
    use crate::{report::table::Column, testing::seeded};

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
        Grid::new(
            &Table::new("rows", columns, rows.iter().map(row).collect::<Vec<_>>()),
            has_header,
            style,
        )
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
