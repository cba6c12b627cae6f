//! Laying out lines with prettytable, and working around its limits.

use prettytable::{
    Cell, Row, Table,
    format::{Alignment, FormatBuilder},
};

/// prettytable needs about 5 µs and 1.6 kB for a row, so a longer table does without it.
const MAX_ROWS: usize = 100;

pub struct PrettyTable(Table);

impl PrettyTable {
    /// It pads every cell to the widest of its column, so none can stick out.
    pub fn can_draw(rows: usize, sticks_out: bool) -> bool {
        rows <= MAX_ROWS && !sticks_out
    }

    pub fn new(gap: usize) -> Self {
        let mut table = Table::new();
        table.set_format(FormatBuilder::new().padding(0, gap).build());
        Self(table)
    }

    /// Takes each cell's text, and whether it stands to the right. The text must be free of
    /// colour codes, which prettytable does not measure reliably.
    pub fn push<'t>(&mut self, cells: impl Iterator<Item = (&'t str, bool)>) {
        let cell = |(text, is_right)| {
            Cell::new_align(text, if is_right { Alignment::RIGHT } else { Alignment::LEFT })
        };
        self.0.add_row(Row::new(cells.map(cell).collect()));
    }

    /// A line for each row, with the columns at these `widths`.
    pub fn lines(mut self, widths: impl Iterator<Item = usize>) -> Vec<String> {
        let rows = self.0.len();
        // Widths cannot be set, so a last row that is never shown holds them.
        self.0.add_row(widths.map(|width| "-".repeat(width)).collect());
        self.0.to_string().lines().take(rows).map(str::to_owned).collect()
    }
}
