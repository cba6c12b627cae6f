//! What every view is, and what it hands to a format.

use super::{
    fields::{table::Table, value::Value},
    page::{Block, Paragraph},
};
use crate::{
    error::Result,
    model::{Cluster, Needs},
};

pub trait View {
    /// A live source is asked for these records and no others.
    fn needs(&self) -> Needs;

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>>;
}

#[derive(Default)]
pub struct Report<'a> {
    /// What people read, in order.
    pub page: Vec<Block<'a>>,
    /// What programs read, each part under its key.
    pub keys: Vec<(&'static str, Datum<'a>)>,
    /// What programs read in place of the keys, where another tool has fixed the form.
    pub document: Option<Value<'a>>,
    /// The rows for a format that has room for only one table.
    pub main_table: Option<Table<'a>>,
    pub warnings: Vec<String>,
    /// Lines that end the page on a terminal only: what its words mean, and where to go next.
    pub footer: Vec<String>,
    /// The answer is "nowhere", which has its own exit code.
    pub found_nothing: bool,
    /// Some of what was asked for could not be read, so the run fails once it has printed the rest.
    pub is_partial: bool,
}

pub enum Datum<'a> {
    Rows(Table<'a>),
    Value(Value<'a>),
}

impl<'a> Report<'a> {
    /// Rows for people and programs alike.
    pub fn add_table(&mut self, table: Table<'a>) {
        self.show(Block::Table(table.clone()));
        self.add_data(table);
    }

    /// Rows for programs, which the page leaves out or gives in another form.
    /// The first that are added are the main table.
    pub fn add_data(&mut self, table: Table<'a>) {
        self.main_table.get_or_insert_with(|| table.clone());
        self.keys.push((table.key, Datum::Rows(table)));
    }

    pub fn add_key(&mut self, key: &'static str, value: Value<'a>) {
        self.keys.push((key, Datum::Value(value)));
    }

    pub fn show(&mut self, block: Block<'a>) {
        self.page.push(block);
    }

    /// A sentence or two that stand by themselves on the page.
    pub fn note(&mut self, text: impl Into<String>) {
        self.show(Block::Prose(vec![Paragraph::Text(text.into())]));
    }
}
