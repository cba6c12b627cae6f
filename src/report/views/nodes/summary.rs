//! The summary below the node table.

use crate::{
    model::Text,
    report::{
        Report,
        fields::{
            Field, Row, Scope, Unit,
            layout::Layout,
            node::STATE,
            table::{Column, Table},
            value::{Tone, Value},
        },
        page::Block,
    },
    totals::states::StateTotals,
};

type F = Field<StateTotals>;

impl Row for StateTotals {
    const KEY: &'static str = "summary";

    const COLUMNS: &'static [&'static str] = &["state", "nodes", "cpus"];

    const FIELDS: &'static [F] = &[
        F::new("state", STATE, |row, _| label(row)).means("The state"),
        F::new("nodes", Unit::Count, |row, _| row.nodes.into()).means("Nodes in that state"),
        F::new("cpus", Unit::Count, |row, _| row.cpus.into()).means("Their configured CPUs"),
        F::new("gpus", Unit::CountByType, |row, _| Value::count_by_type(&row.gpus))
            .means("Their GPUs by type, used or not"),
    ];
}

pub fn add<'a>(
    report: &mut Report<'a>,
    states: Vec<StateTotals>,
    total: StateTotals,
    scope: Scope<'a>,
) {
    let rows: Vec<StateTotals> = states.iter().chain([&total]).cloned().collect();
    report.show(Block::WideOrNarrow {
        wide: with_a_column_per_type(rows.iter(), &total),
        narrow: [
            Some(Layout::<StateTotals>::usual().table(rows.clone(), scope)),
            with_a_row_per_type(&rows, &total),
        ]
        .into_iter()
        .flatten()
        .collect(),
    });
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

fn with_a_row_per_type(states: &[StateTotals], total: &StateTotals) -> Option<Table<'static>> {
    let by_state = states.iter().map(|row| Column::new(label(row).as_str(), Unit::Count));
    let columns = [Column::new("gpu type", Unit::GpuType)].into_iter().chain(by_state).collect();
    let values = |(index, (kind, _)): (usize, &(Text, u64))| {
        let counts = states.iter().map(|row| row.gpus[index].1.into());
        [kind.to_string().into()].into_iter().chain(counts).collect()
    };
    let rows: Vec<Vec<Value>> = total.gpus.iter().enumerate().map(values).collect();
    (!rows.is_empty()).then(|| Table::new(StateTotals::KEY, columns, rows))
}

fn label(row: &StateTotals) -> Value<'static> {
    row.state.map_or(Value::Word("TOTAL", Tone::Strong), Value::from)
}
