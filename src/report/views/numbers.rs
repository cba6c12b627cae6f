//! `cinfo help numbers`: every state, mark and column.

use super::catalog;
use crate::report::{
    Report,
    fields::{
        About, Unit,
        table::{Column, Table},
        value::Value,
    },
    page::Block,
    wording::glossary,
};

pub fn report() -> Report<'static> {
    let mut report = Report::default();
    for (subject, terms) in glossary::ALL {
        let rows = terms.iter().map(|&(term, meaning)| (term.to_owned(), meaning));
        report.show(table(&subject.to_uppercase(), rows));
    }
    for entry in catalog::entries().into_iter().filter(|entry| !entry.columns.is_empty()) {
        let field = |name: &&str| entry.fields.iter().find(|about| about.name == *name);
        let row = |about: &&About| (Column::from(*about).heading.replace('\n', " "), about.meaning);
        let rows = entry.columns.iter().filter_map(field).map(row);
        report.show(table(&format!("COLUMN OF {}", entry.key), rows));
    }
    report.note("`cinfo fields VIEW` lists the other fields, which -o adds.");
    report
}

fn table(heading: &str, rows: impl Iterator<Item = (String, &'static str)>) -> Block<'static> {
    let columns =
        vec![Column::new("term", Unit::Name).headed(heading), Column::new("meaning", Unit::Prose)];
    let rows: Vec<Vec<Value>> =
        rows.map(|(term, meaning)| vec![term.into(), meaning.into()]).collect();
    Block::Table(Table::new("terms", columns, rows))
}
