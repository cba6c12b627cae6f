//! One table from the tables of several clusters.

use std::cmp::Ordering;

use super::fields::{
    CLUSTER, Unit,
    table::{Column, Rows, Table},
    value::Value,
};
use crate::model::Cluster;

/// One table with the rows of all, and a column for the cluster if they have none.
pub fn join<'a>(parts: Vec<(&'a Cluster, Table<'a>)>) -> Option<Table<'a>> {
    let key = parts.first()?.1.key;
    let mut columns: Vec<Column> = Vec::new();
    for column in parts.iter().flat_map(|(_, table)| table.columns.iter()) {
        if columns.iter().all(|other| other.name != column.name) {
            columns.push(column.clone());
        }
    }
    if columns.iter().all(|column| column.name != CLUSTER) {
        columns.insert(0, Column::new(CLUSTER, Unit::Name));
    }
    let mut order = Vec::new();
    for (part, (_, table)) in parts.iter().enumerate() {
        order.extend((0..table.rows.count()).map(|row| (part, row, table.rows.place(row))));
    }
    order.sort_by(|(.., a), (.., b)| {
        let keys = a.keys.iter().zip(&b.keys);
        let mut orders = keys.map(|(own, other)| own.compare(other, a.is_reversed));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    });
    let order = order.into_iter().map(|(part, row, _)| (part, row)).collect();
    let part = |(cluster, table): (&'a Cluster, Table<'a>)| {
        let own = |column: &Column| table.columns.iter().position(|own| own.name == column.name);
        let cluster = cluster.name.as_deref().unwrap_or_default();
        Part { cluster, columns: columns.iter().map(own).collect(), table }
    };
    let cluster_column = columns.iter().position(|column| column.name == CLUSTER)?;
    let joined = Joined { parts: parts.into_iter().map(part).collect(), order, cluster_column };
    Some(Table::new(key, columns, joined))
}

struct Joined<'a> {
    parts: Vec<Part<'a>>,
    /// Each row's part, and its position there.
    order: Vec<(usize, usize)>,
    cluster_column: usize,
}

struct Part<'a> {
    cluster: &'a str,
    table: Table<'a>,
    /// Where it has each of the joined columns.
    columns: Vec<Option<usize>>,
}

impl Rows for Joined<'_> {
    fn count(&self) -> usize {
        self.order.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        let (part, row) = self.order[row];
        let Part { cluster, table, columns } = &self.parts[part];
        match columns[column] {
            _ if column == self.cluster_column => (*cluster).into(),
            Some(column) => table.rows.value(row, column),
            None => Value::Empty,
        }
    }

    /// A bare name could be that of a node or job on any of them.
    fn names(&self) -> Vec<String> {
        let names = self.parts.iter().flat_map(|Part { cluster, table, .. }| {
            table.rows.names().into_iter().map(move |name| format!("{cluster}/{name}"))
        });
        names.collect()
    }
}
