//! One record, with a line for each of its facts.

use std::io::{self, Write};

use super::{
    cell::text_of,
    text::{painted, wrap},
};
use crate::{
    process::{printable::printable, stdout::Style},
    report::{
        fields::{table::Table, value::Tone},
        page::{CardGroup, CardLine},
    },
};

pub fn write_fields(
    out: &mut impl Write,
    table: &Table,
    row: usize,
    style: Style,
) -> io::Result<()> {
    let indent = table.columns.iter().map(|column| column.name.len()).max().unwrap_or(0);
    for (index, (column, value)) in table.row(row).enumerate() {
        let tone = if index == 0 { Tone::Strong } else { value.tone() };
        write_line(out, &format!("{:indent$}  ", column.name), &[(text_of(&value), tone)], style)?;
    }
    Ok(())
}

pub fn write_groups(out: &mut impl Write, groups: &[CardGroup], style: Style) -> io::Result<()> {
    let lines = groups.iter().flat_map(|group| &group.lines);
    let indent = lines.map(|line| line.label.len()).max().unwrap_or(0);
    for group in groups {
        writeln!(out, "{}", painted(&printable(group.title), Tone::Strong, style))?;
        write_lines(out, &group.lines, indent, style)?;
    }
    Ok(())
}

pub fn write_facts(out: &mut impl Write, groups: &[Vec<CardLine>], style: Style) -> io::Result<()> {
    let indent = groups.iter().flatten().map(|line| line.label.len()).max().unwrap_or(0);
    for (index, lines) in groups.iter().filter(|lines| !lines.is_empty()).enumerate() {
        out.write_all(if index > 0 { b"\n" } else { b"" })?;
        write_lines(out, lines, indent, style)?;
    }
    Ok(())
}

fn write_lines(
    out: &mut impl Write,
    lines: &[CardLine],
    indent: usize,
    style: Style,
) -> io::Result<()> {
    lines.iter().try_for_each(|line| {
        let parts = Vec::from_iter(line.values.iter().map(|value| (text_of(value), value.tone())));
        write_line(out, &format!("  {:indent$}  ", line.label), &parts, style)
    })
}

/// Only the first part has its colour, and only if it fits on the first line.
fn write_line(
    out: &mut impl Write,
    label: &str,
    parts: &[(String, Tone)],
    style: Style,
) -> io::Result<()> {
    let text = parts.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>().join(" ");
    let lines = match style.width {
        Some(width) => wrap(&text, width.saturating_sub(label.len())),
        None => vec![text.as_str().into()],
    };
    let (first, tone) = &parts[0];
    match lines[0].strip_prefix(first) {
        Some(rest) => writeln!(out, "{label}{}{rest}", painted(first, *tone, style))?,
        None => writeln!(out, "{label}{}", lines[0])?,
    }
    lines[1..].iter().try_for_each(|line| writeln!(out, "{:1$}{line}", "", label.len()))
}
