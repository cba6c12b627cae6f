//! A page for people: tables, cards, headings and prose.

use std::io::{self, Write};

use super::{
    card,
    grid::{Grid, TableLines},
    marks, pairs,
    text::{painted, wrap},
};
use crate::{
    process::{printable::printable, stdout::Style},
    report::{
        fields::{table::Table, value::Tone},
        page::{Block, Paragraph},
    },
};

/// Returns the lines that a table at the top of the page took, if there is one.
pub fn write(out: &mut impl Write, page: &[Block], style: Style) -> io::Result<TableLines> {
    let mut top = TableLines::default();
    let mut previous = None;
    for block in page {
        if !matches!(previous, None | Some(&(Block::Heading(_) | Block::Legend { .. }))) {
            writeln!(out)?;
        }
        match block {
            Block::Heading(title) => wrapped(out, "", title, Tone::Strong, style)?,
            Block::Table(table) => {
                let lines = Grid::new(table, true, style).write(out)?;
                if previous.is_none() {
                    top = lines;
                }
            }
            Block::WideOrNarrow { wide, narrow } => match Grid::new(wide, true, style) {
                grid if grid.fits() => _ = grid.write(out)?,
                _ => {
                    _ = write(
                        out,
                        &Vec::from_iter(narrow.iter().cloned().map(Block::Table)),
                        style,
                    )?
                }
            },
            Block::Stack(parts) => stack(out, parts, style)?,
            Block::Card { groups, .. } if style.width.is_some() && !groups.is_empty() => {
                card::write_groups(out, groups, style)?
            }
            Block::Card { table, row, .. } => card::write_fields(out, table, *row, style)?,
            Block::Facts(groups) => card::write_facts(out, groups, style)?,
            Block::Prose(paragraphs) => {
                paragraphs.iter().try_for_each(|each| paragraph(out, each, style))?
            }
            Block::Map(nodes) => marks::write_map(out, nodes, style)?,
            Block::Legend { counts, of_map } => marks::write_legend(out, counts, *of_map, style)?,
        }
        previous = Some(block);
    }
    Ok(top)
}

/// A pipe gets none, so that a script sees only the answer.
pub fn write_footer(out: &mut impl Write, lines: &[String], style: Style) -> io::Result<()> {
    if style.width.is_none() || lines.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    lines.iter().try_for_each(|line| wrapped(out, "", line, Tone::Faint, style))
}

fn stack(out: &mut impl Write, parts: &[(String, Table)], style: Style) -> io::Result<()> {
    let tables = pairs::aligned(&parts.iter().map(|(_, table)| table).collect::<Vec<_>>());
    let mut blocks = Vec::new();
    for ((title, _), table) in parts.iter().zip(&tables) {
        blocks.push(Block::Heading(title.clone()));
        blocks.extend(split(table, style).into_iter().map(Block::Table));
    }
    write(out, &blocks, style).map(drop)
}

/// As few tables as fit the terminal, each with the first column and a run of the others.
fn split<'t>(table: &'t Table, style: Style) -> Vec<Table<'t>> {
    let part = |start: usize, end: usize| {
        let chosen = || [0].into_iter().chain(start..end);
        let values = |row| chosen().map(|column| table.rows.value(row, column)).collect();
        let rows: Vec<Vec<_>> = (0..table.rows.count()).map(values).collect();
        Table::new(table.key, chosen().map(|column| table.columns[column].clone()).collect(), rows)
    };
    let (mut parts, mut start) = (Vec::new(), 1);
    for end in 2..table.columns.len() {
        if !Grid::new(&part(start, end + 1), true, style).fits() {
            parts.push(part(start, end));
            start = end;
        }
    }
    parts.push(part(start, table.columns.len()));
    parts
}

fn paragraph(out: &mut impl Write, paragraph: &Paragraph, style: Style) -> io::Result<()> {
    match paragraph {
        Paragraph::Text(text) | Paragraph::Caveat(text) => {
            wrapped(out, "", text, Tone::Plain, style)
        }
        Paragraph::Title(text, tone) => wrapped(out, "", text, *tone, style),
        Paragraph::Item(text) => wrapped(out, "- ", text, Tone::Plain, style),
        Paragraph::Command(line) => writeln!(out, "  {}", printable(line)),
    }
}

/// Writes `text` after `label`, with later lines under its start.
fn wrapped(
    out: &mut impl Write,
    label: &str,
    text: &str,
    tone: Tone,
    style: Style,
) -> io::Result<()> {
    let (text, indent) = (printable(text), label.len());
    let room = style.width.map_or(usize::MAX, |width| width.saturating_sub(indent));
    for (index, line) in wrap(&text, room).iter().enumerate() {
        let label = if index == 0 { label } else { "" };
        writeln!(out, "{label:indent$}{}", painted(line, tone, style))?;
    }
    Ok(())
}
