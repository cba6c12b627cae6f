//! From a report to bytes.

mod cell;
mod csv;
mod fitting;
mod grid;
mod json;
pub mod page;
pub mod text;

use std::io::Write;

use crate::{
    error::{Error, Result},
    model::{Origin, hostlist},
    process::{printable::printable, stdout::Style},
    report::{Report, Section, layout::Format, table::Table},
};

pub fn write(
    out: &mut impl Write,
    report: &Report,
    format: Format,
    style: Style,
    origin: Option<Origin>,
) -> Result<()> {
    match format {
        Format::Table => _ = page::write(out, report, style)?,
        Format::BareTable => {
            if let Some(table) = main_table(report) {
                grid::write(out, table, false, style)?;
            }
        }
        Format::Json => json::write(out, report, origin)?,
        Format::Csv { header } => {
            if let Some(table) = main_table(report) {
                csv::write(out, table, header)?;
            }
        }
        Format::Names => names(report).try_for_each(|name| writeln!(out, "{}", printable(name)))?,
        Format::Hostlist => match hostlist::compress(names(report)).as_str() {
            // An empty word would turn `sbatch -w` into a request for any node.
            "" => {
                return Err(Error::NoMatch("no node matches, so there is no hostlist".to_owned()));
            }
            list => writeln!(out, "{}", printable(list))?,
        },
    }
    Ok(out.flush()?)
}

fn main_table<'r, 'a>(report: &'r Report<'a>) -> Option<&'r Table<'a>> {
    report.sections.iter().find_map(|section| match section {
        Section::Rows(_, table) => Some(table),
        _ => None,
    })
}

fn names<'r>(report: &'r Report) -> impl Iterator<Item = &'r str> {
    let lists = report.sections.iter().filter_map(|section| match section {
        Section::Names(names) => Some(names),
        _ => None,
    });
    lists.flatten().map(String::as_str)
}
