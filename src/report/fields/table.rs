//! Columns and rows, whatever kind of row they came from.

use std::rc::Rc;

use super::{About, Subject, Unit, value::Value};

/// It is cheap to clone.
#[derive(Clone)]
pub struct Table<'a> {
    /// The kind of row, as JSON names it.
    pub key: &'static str,
    pub columns: Rc<[Column]>,
    pub rows: Rc<dyn Rows + 'a>,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub heading: String,
    pub unit: Unit,
    /// Its place in the order in which a narrow terminal drops columns.
    pub drop_rank: Option<usize>,
}

/// Values are worked out on demand, so a long table is never held twice.
pub trait Rows {
    fn count(&self) -> usize;

    fn value(&self, row: usize, column: usize) -> Value<'_>;

    /// What `--sort` compares when it is given this column.
    fn sort_keys(&self, row: usize, column: usize) -> Vec<Value<'_>> {
        vec![self.value(row, column)]
    }

    /// Where a row belongs among those of other clusters.
    fn place(&self, _row: usize) -> Place<'_> {
        Place::default()
    }

    /// What tells a row from the others in a later read, whichever columns are shown.
    fn identity(&self, row: usize) -> String {
        self.value(row, 0).as_str().to_owned()
    }

    fn subject(&self, _row: usize) -> Subject {
        Subject::Nodes(Vec::new())
    }

    /// What `--names` prints.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// What `--hostlist` prints.
    fn hosts(&self) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Default)]
pub struct Place<'a> {
    pub keys: Vec<Value<'a>>,
    pub is_reversed: bool,
}

impl<'a> Table<'a> {
    pub fn new(key: &'static str, columns: Vec<Column>, rows: impl Rows + 'a) -> Self {
        Self { key, columns: columns.into(), rows: Rc::new(rows) }
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&Column, Value<'_>)> {
        let columns = self.columns.iter().enumerate();
        columns.map(move |(index, column)| (column, self.rows.value(row, index)))
    }
}

impl Rows for Vec<Vec<Value<'_>>> {
    fn count(&self) -> usize {
        self.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        self[row][column].clone()
    }
}

impl Column {
    pub fn new(name: &str, unit: Unit) -> Self {
        Self { name: name.to_owned(), heading: name.to_ascii_uppercase(), unit, drop_rank: None }
    }

    pub fn headed(self, heading: &str) -> Self {
        Self { heading: heading.to_owned(), ..self }
    }
}

impl From<&About> for Column {
    fn from(about: &About) -> Self {
        let column = Self::new(about.name, about.unit);
        match about.heading {
            Some(heading) => column.headed(heading),
            None => column,
        }
    }
}
