//! A whole report for people: tables, cards, headings and notes.

use std::io::{self, Write};

use super::{
    cell::{style_of, text_of},
    grid,
    text::width,
};
use crate::process::{printable::printable, stdout::Style};
use crate::report::{Report, Section, table::Table, value::Tone};

/// The lines that a table at the top of the page takes.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    pub headings: usize,
    pub rows: usize,
}

pub fn write(out: &mut impl Write, report: &Report, style: Style) -> io::Result<Opening> {
    let mut opening = Opening::default();
    let mut previous = None;
    for section in &report.sections {
        if matches!(section, Section::Key(..) | Section::Document(_) | Section::Names(_)) {
            continue;
        }
        if !matches!(previous, None | Some(&Section::Heading(_))) {
            writeln!(out)?;
        }
        match section {
            Section::Rows(_, table) => {
                let headings = grid::write(out, table, true, style)?;
                if previous.is_none() {
                    opening = Opening { headings, rows: table.rows.count() };
                }
            }
            Section::Card(table) => card(out, table, style)?,
            Section::Heading(title) => {
                writeln!(out, "{}", painted(&printable(title), Tone::Strong, style))?
            }
            Section::Note(text) => {
                text.lines().try_for_each(|line| paragraph(out, &printable(line), style))?
            }
            Section::Key(..) | Section::Document(_) | Section::Names(_) => {}
        }
        previous = Some(section);
    }
    Ok(opening)
}

fn card(out: &mut impl Write, table: &Table, style: Style) -> io::Result<()> {
    let indent = table.columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
    for (index, (column, value)) in table.row(0).enumerate() {
        let tone = if index == 0 { Tone::Strong } else { value.tone() };
        writeln!(out, "{:indent$}  {}", column.name, painted(&text_of(&value), tone, style))?;
    }
    Ok(())
}

/// Breaks between words on a terminal. An indented line is a command, and stays whole to be copied.
fn paragraph(out: &mut impl Write, text: &str, style: Style) -> io::Result<()> {
    let Some(room) = style.width.filter(|_| !text.starts_with(' ')) else {
        return writeln!(out, "{text}");
    };
    let mut used = 0;
    for word in text.split(' ') {
        let separator = match used {
            0 => "",
            _ if used + 1 + width(word) > room => "\n",
            _ => " ",
        };
        used = if separator == " " { used + 1 } else { 0 } + width(word);
        write!(out, "{separator}{word}")?;
    }
    writeln!(out)
}

fn painted(text: &str, tone: Tone, style: Style) -> String {
    style_of(if style.colour { tone } else { Tone::Plain }).style(text).to_string()
}
