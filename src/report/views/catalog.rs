//! Every kind of row, for `cinfo fields` and the schema.

use super::{
    fit::{answer::Answer, suggestion::Suggestion},
    job::array::ArrayTotals,
    limits::{access::Access, limit::LimitRow, share::ShareRow},
    partition_stats::ClassTotals,
    why::{explanation::Explanation, fix::Fix, priority::PriorityPart},
};
use crate::{
    model::{Job, Node, Reservation},
    report::{
        Report,
        fields::{
            About, Row, Unit,
            advice::Advice,
            layout::all_fields,
            table::{Column, Table},
            value::Value,
        },
        wording::obstacles::ObstacleRow,
    },
    scheduler::advice::budgets::Budget,
    totals::{
        gpu_holds::Stranded,
        gpus::GpuTotals,
        groups::NodeGroup,
        holders::HolderTotals,
        overlaps::Overlap,
        partitions::PartitionTotals,
        problems::{ClosedPartition, Maintenance, Problem},
        states::StateTotals,
    },
};

pub struct Entry {
    pub key: &'static str,
    pub fields: Vec<&'static About>,
    /// The fields that its table shows by default.
    pub columns: &'static [&'static str],
}

pub fn entries() -> Vec<Entry> {
    fn entry<R: Row>() -> Entry {
        let fields = all_fields::<R>().map(|field| &field.about).collect();
        Entry { key: R::KEY, fields, columns: R::COLUMNS }
    }
    fn nested<R: Row>() -> Entry {
        let fields = R::FIELDS.iter().map(|field| &field.about).collect();
        Entry { key: R::KEY, fields, columns: &[] }
    }
    vec![
        entry::<Node>(),
        entry::<StateTotals>(),
        entry::<NodeGroup>(),
        entry::<GpuTotals>(),
        entry::<Stranded>(),
        entry::<Answer>(),
        entry::<Suggestion>(),
        nested::<ObstacleRow>(),
        entry::<Explanation>(),
        nested::<Fix>(),
        nested::<PriorityPart>(),
        entry::<LimitRow>(),
        entry::<Access>(),
        entry::<Budget>(),
        entry::<ShareRow>(),
        entry::<PartitionTotals>(),
        entry::<ClassTotals>(),
        entry::<Job>(),
        entry::<ArrayTotals>(),
        nested::<Advice>(),
        entry::<HolderTotals>(),
        entry::<Problem>(),
        entry::<Maintenance>(),
        entry::<ClosedPartition>(),
        entry::<Reservation>(),
        entry::<Overlap>(),
    ]
}

/// What `cinfo fields` shows for the rows that JSON puts under `key`.
pub fn report(key: &str) -> Report<'static> {
    let columns = [
        ("name", Unit::Name),
        ("unit", Unit::Name),
        ("meaning", Unit::Prose),
        ("aliases", Unit::Prose),
    ];
    let columns = columns.map(|(name, unit)| Column::new(name, unit));
    let row = |about: &About| {
        let aliases = (!about.aliases.is_empty()).then(|| about.aliases.join(", "));
        vec![about.name.into(), about.unit.label().into(), about.meaning.into(), aliases.into()]
    };
    let fields =
        entries().into_iter().filter(|entry| entry.key == key).flat_map(|entry| entry.fields);
    let rows: Vec<Vec<Value>> = fields.map(row).collect();
    let mut report = Report::default();
    report.add_table(Table::new("fields", columns.into(), rows));
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_is_regular_explained_and_distinct() {
        for Entry { key, fields, .. } in entries() {
            let mut seen = Vec::new();
            for about in fields {
                let name = about.name;
                assert!(
                    name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')),
                    "{key}.{name}"
                );
                assert!(!about.meaning.is_empty(), "{key}.{name} has no meaning");
                assert_eq!(name.ends_with("_mib"), about.unit == Unit::Mib, "{key}.{name}");
                for spelling in about.spellings().map(str::to_lowercase) {
                    assert!(!seen.contains(&spelling), "{key} has two fields called {spelling}");
                    seen.push(spelling);
                }
            }
        }
    }
}
