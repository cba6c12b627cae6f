//! The summary below the node table.

use super::{
    Report,
    field::{Field, Row, Scope, Unit},
    layout::Layout,
    node_fields::STATE,
    page::Block,
    table::{Column, Table},
    value::{Tone, Value},
};
use crate::totals::states::StateTotals;

type F = Field<StateTotals>;

impl Row for StateTotals {
    const KEY: &'static str = "summary";

    const COLUMNS: &'static [&'static str] = &["state", "nodes", "cpus"];

    const FIELDS: &'static [F] = &[
        F::new("state", STATE, |row, _| label(row)).means("The state"),
        F::new("nodes", Unit::Count, |row, _| row.nodes.into()).means("Nodes in that state"),
        F::new("cpus", Unit::Count, |row, _| row.cpus.into()).means("Their configured CPUs"),
        F::new("gpus", Unit::CountByType, |row, _| {
            let present = row.gpus.iter().filter(|&&(_, count)| count > 0);
            Value::Object(
                present.map(|(kind, count)| (kind.clone(), Value::Count(*count))).collect(),
            )
        })
        .means("Their GPUs by type, used or not"),
    ];
}

pub fn add<'a>(
    report: &mut Report<'a>,
    states: Vec<StateTotals>,
    total: StateTotals,
    scope: Scope<'a>,
) {
    report.show(Block::Table(with_a_column_per_type(states.iter().chain([&total]), &total)));
    report.main_table.get_or_insert_with(|| with_a_column_per_type(states.iter(), &total));
    report.add_data(Layout::<StateTotals>::complete().table(states, scope));
}

fn with_a_column_per_type<'t>(
    rows: impl Iterator<Item = &'t StateTotals>,
    total: &StateTotals,
) -> Table<'static> {
    let fixed = &StateTotals::FIELDS[..StateTotals::COLUMNS.len()];
    let fixed = fixed.iter().map(|field| Column::from(&field.about));
    let by_type = total
        .gpus
        .iter()
        .map(|(kind, _)| Column::new(&format!("gpus_{kind}"), Unit::Count).headed(kind));
    let values = |row: &StateTotals| {
        let counts =
            [row.nodes, row.cpus].into_iter().chain(row.gpus.iter().map(|&(_, count)| count));
        [label(row)].into_iter().chain(counts.map(Value::Count)).collect()
    };
    let rows: Vec<Vec<Value>> = rows.map(values).collect();
    Table::new(StateTotals::KEY, fixed.chain(by_type).collect(), rows)
}

fn label(row: &StateTotals) -> Value<'static> {
    row.state.map_or(Value::Word("TOTAL", Tone::Strong), Value::from)
}
