//! A page for people: tables, cards, headings and prose.

use std::io::{self, Write};

use super::{
    cell::{style_of, text_of},
    grid, pairs,
    text::wrap,
};
use crate::{
    process::{printable::printable, stdout::Style},
    report::{
        page::{Block, Paragraph},
        table::Table,
        value::Tone,
    },
};

/// The lines that a table at the top of the page takes.
#[derive(Clone, Copy, Default)]
pub struct TopTable {
    pub headings: usize,
    pub rows: usize,
}

pub fn write(out: &mut impl Write, page: &[Block], style: Style) -> io::Result<TopTable> {
    let mut top = TopTable::default();
    let mut previous = None;
    for block in page {
        if !matches!(previous, None | Some(&Block::Heading(_))) {
            writeln!(out)?;
        }
        match block {
            Block::Heading(title) => wrapped(out, "", title, Tone::Strong, style)?,
            Block::Table(table) => {
                let headings = grid::write(out, table, true, style)?;
                if previous.is_none() {
                    top = TopTable { headings, rows: table.rows.count() };
                }
            }
            Block::Stack(parts) => stack(out, parts, style)?,
            Block::Card(table, row) => card(out, table, *row, style)?,
            Block::Prose(paragraphs) => {
                paragraphs.iter().try_for_each(|each| paragraph(out, each, style))?
            }
        }
        previous = Some(block);
    }
    Ok(top)
}

fn stack(out: &mut impl Write, parts: &[(String, Table)], style: Style) -> io::Result<()> {
    let tables = pairs::aligned(&parts.iter().map(|(_, table)| table).collect::<Vec<_>>());
    let blocks = parts.iter().zip(tables);
    let blocks =
        blocks.flat_map(|((title, _), table)| [Block::Heading(title.clone()), Block::Table(table)]);
    write(out, &blocks.collect::<Vec<_>>(), style).map(drop)
}

fn card(out: &mut impl Write, table: &Table, row: usize, style: Style) -> io::Result<()> {
    let indent = table.columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
    for (index, (column, value)) in table.row(row).enumerate() {
        let tone = if index == 0 { Tone::Strong } else { value.tone() };
        writeln!(out, "{:indent$}  {}", column.name, painted(&text_of(&value), tone, style))?;
    }
    Ok(())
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

fn painted(text: &str, tone: Tone, style: Style) -> String {
    style_of(if style.colour { tone } else { Tone::Plain }).style(text).to_string()
}
