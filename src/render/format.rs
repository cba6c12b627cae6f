//! The output formats, and which part of a report each takes.

use std::io::Write;

use super::{csv, grid::Grid, json, page};
use crate::{
    error::{Error, Result},
    model::{Origin, hostlist},
    process::{printable::printable, stdout::Style},
    report::{
        Report,
        fields::table::Table,
        page::{Block, Paragraph},
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// The page for people.
    Table,
    /// The main table's rows and nothing else.
    BareTable,
    Json,
    Csv {
        header: bool,
    },
    Names,
    Hostlist,
}

impl Format {
    /// What belongs on standard error beside the output.
    pub fn warnings<'r>(self, report: &'r Report) -> impl Iterator<Item = &'r String> {
        let unprinted = report.page.iter().filter(move |_| self != Self::Table);
        let paragraphs = unprinted.flat_map(|block| match block {
            Block::Prose(paragraphs) => paragraphs.as_slice(),
            _ => &[],
        });
        let caveats = paragraphs.filter_map(|paragraph| match paragraph {
            Paragraph::Caveat(text) => Some(text),
            _ => None,
        });
        report.warnings.iter().chain(caveats)
    }
}

pub fn write(
    out: &mut impl Write,
    report: &Report,
    format: Format,
    style: Style,
    origin: Option<Origin>,
) -> Result<()> {
    match (format, &report.main_table) {
        (Format::Table, _) => {
            page::write(out, &report.page, style)?;
            page::write_footer(out, &report.footer, style)?;
        }
        (Format::Json, _) => json::write(out, report, origin)?,
        (Format::Hostlist, table) => write_hostlist(out, table.as_ref())?,
        (Format::BareTable, Some(table)) => _ = Grid::new(table, false, style).write(out)?,
        (Format::Csv { header }, Some(table)) => csv::write(out, table, header)?,
        (Format::Names, Some(table)) => {
            table.rows.names().iter().try_for_each(|name| writeln!(out, "{}", printable(name)))?
        }
        (_, None) => {}
    }
    Ok(out.flush()?)
}

fn write_hostlist(out: &mut impl Write, table: Option<&Table>) -> Result<()> {
    let hosts = table.map(|table| table.rows.hosts()).unwrap_or_default();
    // An empty word would turn `sbatch -w` into a request for any node.
    if hosts.is_empty() {
        return Err(Error::NoMatch("no node matches, so there is no hostlist".to_owned()));
    }
    let list = hostlist::compress(hosts.iter().map(String::as_str));
    Ok(writeln!(out, "{}", printable(&list))?)
}
