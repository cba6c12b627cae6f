//! The filter and the order that keys give to a table's rows.

use std::{cmp::Ordering, rc::Rc};

use crate::{
    render::cell,
    report::fields::{
        Subject,
        table::{Rows, Table},
        value::Value,
    },
};

#[derive(Default)]
pub struct Arrangement {
    /// Words that a row's cells must all contain, in any letter case.
    pub filter: String,
    /// With none, the rows keep the view's order.
    pub sort_column: Option<usize>,
    pub is_reversed: bool,
}

impl Arrangement {
    /// After the last of `columns` comes the view's own order.
    pub fn sort_by_next(&mut self, columns: usize) {
        let next = self.sort_column.map_or(0, |column| column + 1);
        (self.sort_column, self.is_reversed) = ((next < columns).then_some(next), false);
    }

    pub fn apply<'a>(&self, table: &Table<'a>) -> Table<'a> {
        let mut order = self.matching_rows(table);
        match self.sort_column.filter(|&column| column < table.columns.len()) {
            Some(column) => order = self.sorted(order, table, column),
            None if self.is_reversed => order.reverse(),
            None => {}
        }
        Table { rows: Rc::new(Arranged { all: table.rows.clone(), order }), ..table.clone() }
    }

    fn matching_rows(&self, table: &Table) -> Vec<usize> {
        let filter = self.filter.to_lowercase();
        let words: Vec<&str> = filter.split_whitespace().collect();
        let matches = |&row: &usize| {
            let mut text = String::new();
            for (_, value) in table.row(row) {
                cell::append(&mut text, &value);
                text.push(' ');
            }
            let text = text.to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        (0..table.rows.count()).filter(|row| words.is_empty() || matches(row)).collect()
    }

    fn sorted(&self, rows: Vec<usize>, table: &Table, column: usize) -> Vec<usize> {
        let mut keyed: Vec<_> =
            rows.into_iter().map(|row| (row, table.rows.sort_keys(row, column))).collect();
        keyed.sort_by(|(_, a), (_, b)| {
            let mut orders = a.iter().zip(b).map(|(a, b)| a.compare(b, self.is_reversed));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        keyed.into_iter().map(|(row, _)| row).collect()
    }
}

struct Arranged<'a> {
    all: Rc<dyn Rows + 'a>,
    order: Vec<usize>,
}

impl Rows for Arranged<'_> {
    fn count(&self) -> usize {
        self.order.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        self.all.value(self.order[row], column)
    }

    fn identity(&self, row: usize) -> String {
        self.all.identity(self.order[row])
    }

    fn subject(&self, row: usize) -> Subject {
        self.all.subject(self.order[row])
    }
}
