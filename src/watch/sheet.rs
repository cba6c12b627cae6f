//! A report as lines of text, with the place of each row among them.

use std::{io, ops::Range};

use super::arrangement::Arrangement;
use crate::{
    process::stdout::Style,
    render::{
        Format,
        grid::{Grid, TableLines},
        page, text,
    },
    report::{
        Report,
        fields::table::Table,
        page::{Block, Paragraph},
    },
};

#[derive(Default)]
pub struct Sheet {
    /// As `render` wrote them, colour codes included.
    pub lines: Vec<String>,
    /// The rows of the page's first table, which is the one that keys act on.
    pub rows: Vec<Row>,
    /// How many they are without the filter.
    pub all_rows: usize,
    /// The names of that table's columns.
    pub columns: Vec<String>,
    /// The lines of its headings, if it is at the top.
    top_headings: Option<usize>,
}

pub struct Row {
    pub identity: String,
    pub lines: Range<usize>,
}

/// How a sheet shares out the lines of a screen.
pub struct Window {
    /// The sheet's lines before and after these stay in place.
    pub scrolling: Range<usize>,
    /// How many of them show at once.
    pub height: usize,
}

/// The table that keys act on, with its position on the page.
pub fn first_table<'r, 'a>(report: &'r Report<'a>) -> Option<(usize, &'r Table<'a>)> {
    report.page.iter().enumerate().find_map(|(position, block)| match block {
        Block::Table(table) => Some((position, table)),
        _ => None,
    })
}

impl Sheet {
    pub fn of_report(
        mut report: Report,
        cluster_warnings: &[String],
        format: Format,
        arrangement: &Arrangement,
        style: Style,
    ) -> io::Result<Self> {
        let warnings = cluster_warnings.iter().chain(format.warnings(&report));
        let warnings: Vec<String> = warnings.map(|warning| format!("warning: {warning}")).collect();
        if format == Format::BareTable {
            report.page = Vec::from_iter(report.main_table.take().map(Block::Table));
        }

        let mut sheet = Self::default();
        match first_table(&report).map(|(position, table)| (position, table.clone())) {
            None => sheet.lines = lines_of(|out| page::write(out, &report.page, style))?.0,
            Some((position, all)) => {
                let table = arrangement.apply(&all);
                report.page[position] = Block::Table(table.clone());
                let write_from = |start: usize| {
                    lines_of(|out| match format {
                        Format::BareTable => Grid::new(&table, false, style).write(out),
                        _ => page::write(out, &report.page[start..], style),
                    })
                };
                // The renderer measures a table only at the top of a page.
                let (from_table, measured) = write_from(position)?;
                let below = from_table.len();
                sheet.lines = if position == 0 { from_table } else { write_from(0)?.0 };
                sheet.top_headings = (position == 0).then_some(measured.headings);
                sheet.rows = rows(&table, &measured, sheet.lines.len() - below);
                sheet.all_rows = all.rows.count();
                sheet.columns = table.columns.iter().map(|column| column.name.clone()).collect();
            }
        }
        for warning in warnings {
            sheet.lines.extend(Self::of_message(&warning, style)?.lines);
        }
        Ok(sheet)
    }

    pub fn of_message(message: &str, style: Style) -> io::Result<Self> {
        let paragraphs = message.lines().map(|line| Paragraph::Text(line.to_owned())).collect();
        let (lines, _) = lines_of(|out| page::write(out, &[Block::Prose(paragraphs)], style))?;
        Ok(Self { lines, ..Self::default() })
    }

    /// Headings stay in place, and so does a summary that leaves half the screen to the rows.
    pub fn window(&self, screen_height: usize) -> Window {
        let all = self.lines.len();
        let start = self.top_headings.filter(|&headings| headings < screen_height).unwrap_or(0);
        let end = match (self.top_headings, self.rows.last()) {
            (Some(_), Some(last)) if start + all - last.lines.end <= screen_height / 2 => {
                last.lines.end
            }
            _ => all,
        };
        let height = (screen_height - (all - (end - start))).min(end - start);
        Window { scrolling: start..end, height }
    }

    /// The row that takes `line`, or else the nearest.
    pub fn row_at(&self, line: usize) -> usize {
        self.rows.partition_point(|row| row.lines.start <= line).saturating_sub(1)
    }

    /// In terminal columns.
    pub fn width(&self) -> usize {
        let width = |line: &String| text::width(&anstream::adapter::strip_str(line).to_string());
        self.lines.iter().map(width).max().unwrap_or(0)
    }
}

fn lines_of(
    write: impl FnOnce(&mut Vec<u8>) -> io::Result<TableLines>,
) -> io::Result<(Vec<String>, TableLines)> {
    let mut bytes = Vec::new();
    let measured = write(&mut bytes)?;
    Ok((String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect(), measured))
}

fn rows(table: &Table, measured: &TableLines, first_line: usize) -> Vec<Row> {
    let mut end = first_line + measured.headings;
    let row = |(row, height): (usize, &usize)| {
        end += height;
        Row { identity: table.rows.identity(row), lines: end - height..end }
    };
    measured.rows.iter().enumerate().map(row).collect()
}
