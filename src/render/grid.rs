//! A table for people. Colour is added after the layout, so it cannot disturb it.

use std::io::{self, Write};

use super::{
    cell,
    fitting::{ColumnWidths, fit, heading_lines},
    line::{BELOW, Excess, Line, PlacedCell},
    marks::painted_marks,
    overflow::{Fitted, Overflow},
    pretty::PrettyTable,
    text::{painted, shorten, width},
};
use crate::{
    process::stdout::Style,
    report::fields::{
        Unit,
        table::Table,
        value::{Tone, Value},
    },
};

/// In a pipe, a wider cell sticks out. Padding every row to one long hostlist would take gigabytes.
const MAX_PADDED_WIDTH: usize = 100;

/// The lines that a table took.
#[derive(Clone, Default)]
pub struct TableLines {
    pub headings: usize,
    /// For each row. It is more than one only on a terminal, where a cell is wrapped.
    pub rows: Vec<usize>,
}

/// The text of every cell, and where it goes.
pub struct Grid<'t> {
    table: &'t Table<'t>,
    headings: Cells,
    body: Cells,
    fit: ColumnWidths,
    /// For each column that is narrower than one of its cells.
    overflows: Vec<Option<Overflow>>,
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

impl<'t> Grid<'t> {
    pub fn new(table: &'t Table, has_header: bool, style: Style) -> Self {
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
        let overflow = |(column, (room, widest)): (usize, (&Option<usize>, usize))| {
            room.filter(|&room| room < widest).map(|room| Overflow::of(table, column, room))
        };
        let overflows = fit.widths.iter().zip(widths).enumerate().map(overflow).collect();
        Self { table, headings, body, fit, overflows, sticks_out, style }
    }

    pub fn fits(&self) -> bool {
        self.style.width.is_none_or(|room| self.fit.total() <= room)
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<TableLines> {
        if PrettyTable::can_draw(self.table.rows.count(), self.sticks_out) {
            self.draw(out)
        } else {
            self.stream(out)
        }
    }

    fn for_each_line(
        &self,
        mut visit: impl FnMut(Line) -> io::Result<()>,
    ) -> io::Result<TableLines> {
        let columns = self.table.columns.len().max(1);
        let mut line = Vec::new();
        let mut rest = self.headings.text.as_str();
        for marks in self.headings.marks.chunks(columns) {
            self.place(&mut line, &mut rest, marks, |_, text, room| shorten(text, room).into());
            visit(Line::Cells(&line))?;
        }
        let mut lines =
            TableLines { headings: self.headings.marks.len() / columns, rows: Vec::new() };
        let mut rest = self.body.text.as_str();
        for (row, marks) in self.body.marks.chunks(columns).enumerate() {
            let mut excess = Excess::default();
            self.place(&mut line, &mut rest, marks, |column, _, room| {
                excess.take(self.fitted(row, column, room), self.position(column))
            });
            visit(Line::Cells(&line))?;
            lines.rows.push(1 + excess.visit(&mut line, &mut visit)?);
        }
        Ok(lines)
    }

    /// Makes `line` from the cells at the start of `rest`. `narrow` is given the column, text and
    /// room of each that is too wide.
    fn place<'g>(
        &self,
        line: &mut Vec<PlacedCell<'g>>,
        rest: &mut &'g str,
        marks: &[Mark],
        mut narrow: impl FnMut(usize, &str, usize) -> String,
    ) {
        line.clear();
        for (column, (mark, room)) in marks.iter().zip(&self.fit.widths).enumerate() {
            let text;
            (text, *rest) = rest.split_at(mark.bytes as usize);
            let Some(room) = *room else { continue };
            let (text, padding) = match room.checked_sub(mark.width.into()) {
                Some(padding) => (text.into(), padding),
                None if self.style.width.is_none() => (text.into(), 0),
                None => {
                    let text = narrow(column, text, room);
                    let padding = room.saturating_sub(width(&text));
                    (text.into(), padding)
                }
            };
            line.push(PlacedCell {
                text,
                tone: mark.tone,
                padding,
                unit: self.table.columns[column].unit,
            });
        }
    }

    fn fitted(&self, row: usize, column: usize, room: usize) -> Fitted {
        let room_below = self.style.width.unwrap_or(usize::MAX).saturating_sub(width(BELOW));
        let overflow = self.overflows[column].unwrap_or(Overflow::Cut);
        overflow.fit(&self.table.rows.value(row, column), room, room_below)
    }

    /// A column's place among those that are shown.
    fn position(&self, column: usize) -> usize {
        self.fit.widths[..column].iter().flatten().count()
    }

    fn draw(&self, out: &mut impl Write) -> io::Result<TableLines> {
        let mut table = PrettyTable::new(self.fit.gap);
        self.for_each_line(|line| {
            if let Line::Cells(cells) = line {
                table.push(cells.iter().map(|cell| (&*cell.text, is_numeric(cell.unit))));
            }
            Ok(())
        })?;
        let mut drawn = table.lines(self.fit.widths.iter().flatten().copied()).into_iter();
        self.for_each_line(|line| match line {
            Line::Cells(cells) => self.finish(out, cells, &drawn.next().unwrap_or_default()),
            Line::Free(text) => writeln!(out, "{text}"),
        })
    }

    fn stream(&self, out: &mut impl Write) -> io::Result<TableLines> {
        let widest = self.fit.widths.iter().flatten().max().unwrap_or(&0);
        let spaces = " ".repeat(widest + self.fit.gap);
        let mut text = String::new();
        self.for_each_line(|line| {
            let cells = match line {
                Line::Cells(cells) => cells,
                Line::Free(text) => return writeln!(out, "{text}"),
            };
            text.clear();
            for cell in cells {
                let before = if is_numeric(cell.unit) { cell.padding } else { 0 };
                let after = cell.padding - before + self.fit.gap;
                text += &spaces[..before];
                text += &cell.text;
                text += &spaces[..after];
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
                let text = match (cell.unit, cell.tone) {
                    (Unit::States, Tone::Plain) => painted_marks(text, self.style),
                    (_, tone) => painted(text, tone, self.style),
                };
                write!(out, "{padding}{text}")?;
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
        Unit::Count
            | Unit::Mib
            | Unit::Gb
            | Unit::Mhz
            | Unit::Load
            | Unit::Share
            | Unit::Hours
            | Unit::Points
            | Unit::Seconds
            | Unit::Figures
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{report::fields::table::Column, testing::seeded};

    type Rows = Vec<(String, u64, String)>;

    fn rows() -> impl Strategy<Value = Rows> {
        let text = "[a-c é日\u{301}\u{fe0f}❤\x1b\n\\[m]{0,30}";
        prop::collection::vec((text, any::<u64>().prop_map(|n| n >> (n % 64)), text), 0..6)
    }

    fn table(rows: &Rows) -> Table<'static> {
        let columns = vec![
            Column::new("one", Unit::Text),
            Column::new("two", Unit::Count).headed("TWO\nlines"),
            Column::new("state", Unit::Word(&[])),
            Column::new("last", Unit::Prose),
        ];
        let row = |(one, two, last): &(String, u64, String)| {
            vec![
                one.clone().into(),
                Value::Withheld(*two),
                Value::Word("a", Tone::Good),
                last.clone().into(),
            ]
        };
        Table::new("rows", columns, rows.iter().map(row).collect::<Vec<_>>())
    }

    fn output(write: impl Fn(&mut Vec<u8>) -> io::Result<TableLines>) -> String {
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
            let table = table(&rows);
            let grid = Grid::new(&table, has_header, Style { colour, width });
            prop_assert_eq!(output(|out| grid.draw(out)), output(|out| grid.stream(out)));
        }

        #[test]
        fn colour_changes_nothing_else_and_lines_fit(rows in rows(), room in 40..100_usize) {
            let [plain, coloured] = [false, true].map(|colour| {
                let table = table(&rows);
                let grid = Grid::new(&table, true, Style { colour, width: Some(room) });
                output(|out| grid.draw(out))
            });
            prop_assert_ne!(&coloured, &plain);
            prop_assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), &*plain);
            prop_assert!(plain.lines().all(|line| width(line) <= room), "{}", plain);
        }
    }
}
