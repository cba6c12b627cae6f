//! Pairs of figures, padded so that their colons line up through several tables.

use super::cell::text_of;
use crate::report::fields::{table::Table, value::Value};

pub fn aligned<'t>(tables: &[&'t Table]) -> Vec<Table<'t>> {
    let columns = tables.iter().map(|table| table.columns.len()).max().unwrap_or(0);
    let mut widths = vec![[0; 2]; columns];
    for table in tables {
        for row in 0..table.rows.count() {
            for ((_, value), widths) in table.row(row).zip(&mut widths) {
                if let Value::Pair(pair) = value {
                    *widths = [0, 1].map(|side| text_of(&pair[side]).len().max(widths[side]));
                }
            }
        }
    }
    let pad = |((_, value), &[left, right]): ((_, Value<'t>), &[usize; 2])| match value {
        Value::Pair(pair) => {
            format!("{:>left$}:{:<right$}", text_of(&pair[0]), text_of(&pair[1])).into()
        }
        other => other,
    };
    let padded = |table: &&'t Table| {
        let rows =
            (0..table.rows.count()).map(|row| table.row(row).zip(&widths).map(pad).collect());
        Table::new(table.key, table.columns.to_vec(), rows.collect::<Vec<Vec<_>>>())
    };
    tables.iter().map(padded).collect()
}
