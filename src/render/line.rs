//! The lines of one row of a table.

use std::{borrow::Cow, io, iter, vec};

use super::{overflow::Fitted, text::width};
use crate::report::fields::{Unit, value::Tone};

/// What starts a cell that is written below its row.
pub const BELOW: &str = "  ↳ ";

/// A cell in its place.
pub struct PlacedCell<'g> {
    pub text: Cow<'g, str>,
    pub tone: Tone,
    pub padding: usize,
    pub unit: Unit,
}

pub enum Line<'l, 'g> {
    Cells(&'l [PlacedCell<'g>]),
    /// It runs across the columns.
    Free(&'l str),
}

/// What is left of a row's cells after its first line.
#[derive(Default)]
pub struct Excess {
    /// The later lines of cells that are wrapped in their columns, each with its position.
    wrapped: Vec<(usize, vec::IntoIter<String>)>,
    below: Vec<String>,
}

impl Excess {
    /// Returns what stands in the first line.
    pub fn take(&mut self, fitted: Fitted, position: usize) -> String {
        match fitted {
            Fitted::Lines(lines) => {
                let mut lines = lines.into_iter();
                let first = lines.next().unwrap_or_default();
                self.wrapped.push((position, lines));
                first
            }
            Fitted::Below(lines) => {
                let labels = [BELOW].into_iter().chain(iter::repeat("    "));
                self.below.extend(labels.zip(lines).map(|(label, line)| format!("{label}{line}")));
                "↴".to_owned()
            }
        }
    }

    /// Visits the lines that follow the row's first `line`, and returns how many they are.
    pub fn visit(
        mut self,
        line: &mut [PlacedCell],
        visit: &mut impl FnMut(Line) -> io::Result<()>,
    ) -> io::Result<usize> {
        let more = self.wrapped.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        for _ in 0..more {
            line.iter_mut().for_each(|cell| cell.replace(String::new()));
            for (position, lines) in &mut self.wrapped {
                line[*position].replace(lines.next().unwrap_or_default());
            }
            visit(Line::Cells(line))?;
        }
        self.below.iter().try_for_each(|text| visit(Line::Free(text)))?;
        Ok(more + self.below.len())
    }
}

impl PlacedCell<'_> {
    fn replace(&mut self, text: String) {
        self.padding = (self.padding + width(&self.text)).saturating_sub(width(&text));
        self.text = text.into();
    }
}
