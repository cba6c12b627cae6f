//! The table of layouts: a row for each member or constant, and a column for each release.

use std::collections::HashMap;

use crate::interface::{CONSTANTS, RECORDS};

/// The committed table.
pub const COMMITTED: &str = include_str!("../layouts.txt");

/// The cell of an item that a release lacks.
pub const ABSENT: &str = "-";

const HEADING: &str = "\
# Printed by examples/layouts.rs, for 64-bit Linux; do not edit.
# A member's cell is offset:width in bytes, where an array's width is that of one item.
";

/// One release's layout.
pub struct Column {
    pub release: String,
    pub cells: HashMap<String, String>,
}

impl Column {
    /// A line for each row in which the two differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let differing = row_names().filter(|row| self.cell(row) != other.cell(row));
        differing.map(|row| format!("{row}: {} or {}", self.cell(&row), other.cell(&row))).collect()
    }

    /// Whether it has a cell for every item of the list.
    pub fn is_complete(&self) -> bool {
        row_names().all(|row| self.cells.contains_key(&row))
    }

    pub fn cell(&self, row: &str) -> &str {
        self.cells.get(row).map_or("nothing", String::as_str)
    }
}

fn row_names() -> impl Iterator<Item = String> {
    let members = RECORDS.iter().flat_map(|record| {
        record.members.iter().map(|member| format!("{}.{}", record.name, member.name))
    });
    members.chain(CONSTANTS.iter().map(|constant| constant.name.to_owned()))
}

pub fn parse(table: &str) -> Vec<Column> {
    let mut rows = table.lines().filter(|line| !line.starts_with('#')).map(str::split_whitespace);
    let releases = rows.next().into_iter().flatten().skip(1);
    let mut columns: Vec<_> =
        releases.map(|release| Column { release: release.into(), cells: HashMap::new() }).collect();
    for mut row in rows {
        let name = row.next().unwrap_or_default();
        for (column, cell) in columns.iter_mut().zip(row) {
            column.cells.insert(name.to_owned(), cell.to_owned());
        }
    }
    columns
}

pub fn print(columns: &[Column]) -> String {
    let width = row_names().map(|name| name.len()).max().unwrap_or(0);
    let line = |name: &str, cells: Vec<&str>| {
        cells.iter().fold(format!("{name:width$}"), |line, cell| format!("{line} {cell:>7}")) + "\n"
    };
    let releases = line("release", columns.iter().map(|column| &*column.release).collect());
    row_names().fold(HEADING.to_owned() + &releases, |table, name| {
        table + &line(&name, columns.iter().map(|column| column.cell(&name)).collect())
    })
}
