//! Which row is selected, and which part of a sheet shows.

use std::ops::Range;

use super::sheet::{Sheet, Window};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    fn step(self, from: usize, distance: usize) -> usize {
        match self {
            Self::Backward => from.saturating_sub(distance),
            Self::Forward => from.saturating_add(distance),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Motion {
    Row(Direction),
    Page(Direction),
    Edge(Direction),
    Sideways(Direction),
}

#[derive(Default)]
pub struct Cursor {
    row: usize,
    /// The selected row's, by which it is found in the next sheet.
    identity: Option<String>,
    /// How many of the scrolling lines are above the screen.
    offset: usize,
    /// How many columns are to the left of the screen.
    pub columns_left: usize,
    /// Whether the screen goes where the selected row goes. Not until the user has moved it:
    /// someone who only watches the top of a list wants to stay there.
    follows: bool,
}

impl Cursor {
    /// The scrolling lines that show.
    pub fn shown(&self, window: &Window) -> Range<usize> {
        let start =
            window.scrolling.start + self.offset.min(window.scrolling.len() - window.height);
        start..start + window.height
    }

    /// The selected row, unless it is off the screen.
    pub fn selected(&self, sheet: &Sheet, window: &Window) -> Option<usize> {
        let (lines, shown) = (&sheet.rows.get(self.row)?.lines, self.shown(window));
        (lines.start < shown.end && shown.start < lines.end).then_some(self.row)
    }

    /// Finds the selected row in a new sheet. If it is gone, the one in its place is selected.
    pub fn settle(&mut self, sheet: &Sheet, window: &Window) {
        let is_same = |&row: &usize| Some(&sheet.rows[row].identity) == self.identity.as_ref();
        let same = (0..sheet.rows.len()).filter(is_same).min_by_key(|row| row.abs_diff(self.row));
        self.select(same.unwrap_or(self.row), sheet);
        if self.follows {
            self.reveal(Direction::Forward, sheet, window);
        } else if self.selected(sheet, window).is_none() {
            self.select(sheet.row_at(self.shown(window).start), sheet);
        }
    }

    /// Makes the next sheet show the selected row, wherever it is.
    pub fn follow(&mut self) {
        self.follows = true;
    }

    pub fn go(&mut self, motion: Motion, sheet: &Sheet, window: &Window, width: usize) {
        match motion {
            Motion::Row(direction) => {
                let next = direction.step(self.row, 1);
                // The page goes on above and below its rows, and a row may outgrow the screen.
                if next != self.row
                    && next < sheet.rows.len()
                    && self.sees(direction, sheet, window)
                {
                    self.select(next, sheet);
                    self.reveal(direction, sheet, window);
                } else {
                    self.scroll(direction, 1, window);
                }
            }
            Motion::Page(direction) => self.jump(direction, window.height, sheet, window),
            Motion::Edge(direction) => self.jump(direction, usize::MAX, sheet, window),
            Motion::Sideways(direction) => {
                let most = sheet.width().saturating_sub(width);
                self.columns_left = direction.step(self.columns_left, width / 2).min(most);
                return;
            }
        }
        self.follows = self.selected(sheet, window).is_some();
    }

    /// Whether the selected row's end in this direction is on the screen, or already passed.
    fn sees(&self, direction: Direction, sheet: &Sheet, window: &Window) -> bool {
        let (lines, shown) = (&sheet.rows[self.row].lines, self.shown(window));
        match direction {
            Direction::Backward => shown.start <= lines.start,
            Direction::Forward => lines.end <= shown.end,
        }
    }

    fn jump(&mut self, direction: Direction, lines: usize, sheet: &Sheet, window: &Window) {
        self.scroll(direction, lines, window);
        if let Some(row) = sheet.rows.get(self.row) {
            let shown = self.shown(window);
            let line = direction.step(row.lines.start, lines).min(shown.end.saturating_sub(1));
            self.select(sheet.row_at(line.max(shown.start)), sheet);
        }
    }

    fn scroll(&mut self, direction: Direction, lines: usize, window: &Window) {
        let most = window.scrolling.len() - window.height;
        self.offset = direction.step(self.offset.min(most), lines).min(most);
    }

    fn select(&mut self, row: usize, sheet: &Sheet) {
        if let Some(last) = sheet.rows.len().checked_sub(1) {
            self.row = row.min(last);
            self.identity = Some(sheet.rows[self.row].identity.clone());
        }
    }

    /// A row that is taller than the screen shows the end from which it is entered.
    fn reveal(&mut self, direction: Direction, sheet: &Sheet, window: &Window) {
        if let Some(row) = sheet.rows.get(self.row) {
            let (top, least) =
                (self.shown(window).start, row.lines.end.saturating_sub(window.height));
            let top = match direction {
                Direction::Backward => top.min(row.lines.start).max(least),
                Direction::Forward => top.max(least).min(row.lines.start),
            };
            self.offset = top.saturating_sub(window.scrolling.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        process::stdout::Style,
        render::Format,
        report::{
            Report,
            fields::{
                Unit,
                table::{Column, Table},
                value::Value,
            },
        },
        testing::seeded,
        watch::arrangement::Arrangement,
    };

    /// A row for each number of words, which wrap, between two runs of notes.
    fn sheet(above: usize, rows: &[usize], below: usize) -> Sheet {
        let row = |(row, &words): (usize, &usize)| -> Vec<Value> {
            vec![format!("n{row}").into(), "word ".repeat(words).into()]
        };
        let columns = vec![Column::new("name", Unit::Name), Column::new("note", Unit::Prose)];
        let mut report = Report::default();
        (0..above).for_each(|_| report.note("above"));
        let rows: Vec<_> = rows.iter().enumerate().map(row).collect();
        report.add_table(Table::new("rows", columns, rows));
        (0..below).for_each(|_| report.note("below"));
        let style = Style { colour: false, width: Some(40) };
        Sheet::of_report(report, &[], Format::Table, &Arrangement::default(), style).unwrap()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_arrows_reach_every_line_and_every_row(
            above in 0..3_usize,
            rows in prop::collection::vec(1..30_usize, 0..8),
            below in 0..4_usize,
            height in 1..16_usize,
        ) {
            let sheet = sheet(above, &rows, below);
            let window = sheet.window(height);
            prop_assert!(sheet.lines.len() - window.scrolling.len() + window.height <= height);
            let mut cursor = Cursor::default();
            cursor.settle(&sheet, &window);
            for direction in [Direction::Forward, Direction::Backward] {
                let mut unseen = Vec::from_iter(window.scrolling.clone());
                let mut unselected = Vec::from_iter(0..rows.len());
                for _ in 0..=2 * sheet.lines.len() {
                    unseen.retain(|line| !cursor.shown(&window).contains(line));
                    if let Some(row) = cursor.selected(&sheet, &window) {
                        let line = &sheet.lines[sheet.rows[row].lines.start];
                        prop_assert!(line.starts_with(&format!("n{row} ")), "{}", line);
                        unselected.retain(|&other| other != row);
                    }
                    cursor.go(Motion::Row(direction), &sheet, &window, 40);
                }
                prop_assert_eq!(unselected, [0; 0]);
                prop_assert_eq!(unseen, [0; 0]);
            }
        }
    }
}
