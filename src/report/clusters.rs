//! One report for any number of clusters. A view knows only one, so their reports are merged.

use std::{cmp::Ordering, mem::take};

use jiff::Timestamp;

use super::{
    Datum, Report, View,
    fields::{
        CLUSTER, Unit,
        table::{Column, Rows, Table},
        value::Value,
    },
    page::Block,
};
use crate::{
    error::{Error, Exit, Result},
    model::{Cluster, Origin, time::Limit},
};

/// A view's report of one cluster, which says which that is and when it was read.
pub fn of_one<'a>(view: &'a dyn View, cluster: &'a Cluster) -> Result<Report<'a>> {
    let mut report = view.report(cluster)?;
    let stamp = [(CLUSTER, cluster.name.as_ref().into()), ("time", time_of(cluster).into())];
    report.keys.splice(..0, stamp.map(|(key, value)| (key, Datum::Value(value))));
    if cluster.origin == Origin::Snapshot {
        report.note(format!("From a snapshot taken {} ago.", age(cluster)));
    }
    Ok(report)
}

/// Saved text does not tell when it was saved.
fn time_of(cluster: &Cluster) -> Option<Timestamp> {
    Timestamp::from_second(cluster.now.as_second()).ok().filter(|_| cluster.origin != Origin::File)
}

pub fn age(cluster: &Cluster) -> String {
    Limit::between(cluster.now, Timestamp::now()).roughly()
}

fn name(cluster: &Cluster) -> &str {
    cluster.name.as_deref().unwrap_or_default()
}

/// The merged report, and the clusters of which the view could make none.
pub fn of_several<'a>(
    view: &'a dyn View,
    clusters: &'a [Cluster],
) -> Result<(Report<'a>, Vec<(String, Error)>)> {
    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for cluster in clusters {
        match view.report(cluster) {
            Ok(report) => reports.push((cluster, report)),
            Err(error) => failures.push((name(cluster).to_owned(), error)),
        }
    }
    if reports.is_empty() && !failures.is_empty() {
        return Err(failures.remove(0).1);
    }
    if reports.iter().any(|(_, report)| report.document.is_some()) {
        return Err(Error::Usage("-strudel takes one cluster at a time".to_owned()));
    }
    let mut merged = Report {
        found_nothing: reports.iter().all(|(_, report)| report.found_nothing),
        advice_if_long: reports.iter().find_map(|(_, report)| report.advice_if_long),
        ..Report::default()
    };
    merge_keys(&mut merged, &mut reports);
    merge_pages(&mut merged, &mut reports);
    let main_tables = reports
        .iter_mut()
        .filter_map(|(cluster, report)| Some((*cluster, report.main_table.take()?)));
    merged.main_table = join(main_tables.collect());
    for (cluster, report) in reports {
        let named = |warning| format!("{}: {warning}", name(cluster));
        merged.warnings.extend(cluster.warnings.iter().chain(&report.warnings).map(named));
    }
    // A partition, node or job that the user names may well be on only one of them.
    for (name, error) in failures.extract_if(.., |(_, error)| error.exit() != Exit::Failed) {
        let message = error.to_string();
        merged.note(format!("Not on {name}: {}", message.lines().next().unwrap_or_default()));
    }
    note_ages(&mut merged, clusters);
    Ok((merged, failures))
}

/// Gathers what has the same key, in the order in which the keys first come.
fn gather<T>(groups: &mut Vec<(&'static str, Vec<T>)>, key: &'static str, item: T) {
    match groups.iter_mut().find(|(other, _)| *other == key) {
        Some((_, items)) => items.push(item),
        None => groups.push((key, vec![item])),
    }
}

fn merge_keys<'a>(merged: &mut Report<'a>, reports: &mut [(&'a Cluster, Report<'a>)]) {
    let (mut groups, mut clusters) = (Vec::new(), Vec::new());
    for (cluster, report) in reports.iter_mut() {
        let mut own =
            vec![(CLUSTER.into(), name(cluster).into()), ("time".into(), time_of(cluster).into())];
        for (key, datum) in take(&mut report.keys) {
            if let Datum::Value(value) = &datum {
                own.push((key.into(), value.clone()));
            }
            gather(&mut groups, key, (*cluster, datum));
        }
        clusters.push(Value::Object(own));
    }
    merged.add_key(CLUSTER, Value::Empty);
    merged.add_key("time", reports.iter().filter_map(|(cluster, _)| time_of(cluster)).min().into());
    merged.add_key("clusters", Value::List(clusters));
    for (key, data) in groups {
        let (mut tables, mut sum) = (Vec::new(), Some(0_u64));
        for (cluster, datum) in data {
            match datum {
                Datum::Rows(table) => tables.push((cluster, table)),
                Datum::Value(Value::Count(count)) => sum = sum.map(|sum| sum.saturating_add(count)),
                Datum::Value(_) => sum = None,
            }
        }
        let datum = join(tables).map_or_else(|| Datum::Value(Value::or_unknown(sum)), Datum::Rows);
        merged.keys.push((key, datum));
    }
}

/// The tables that open a page are joined. The rest follows for each cluster in turn.
fn merge_pages<'a>(merged: &mut Report<'a>, reports: &mut [(&'a Cluster, Report<'a>)]) {
    let (mut groups, mut rest) = (Vec::new(), Vec::new());
    for (cluster, report) in reports {
        let mut blocks = take(&mut report.page).into_iter().peekable();
        while let Some(Block::Table(table)) =
            blocks.next_if(|block| matches!(block, Block::Table(_)))
        {
            gather(&mut groups, table.key, (*cluster, table));
        }
        if blocks.peek().is_some() {
            rest.push(Block::Heading(format!("On {}", name(cluster))));
            rest.extend(blocks);
        }
    }
    merged.page.extend(groups.into_iter().filter_map(|(_, tables)| join(tables)).map(Block::Table));
    merged.page.append(&mut rest);
}

/// Tells how old those clusters are that come from snapshots.
fn note_ages(report: &mut Report, clusters: &[Cluster]) {
    let stored = clusters.iter().filter(|cluster| cluster.origin == Origin::Snapshot);
    let ages: Vec<String> =
        stored.map(|cluster| format!("{} ago ({})", age(cluster), name(cluster))).collect();
    if !ages.is_empty() {
        report.note(format!("From snapshots taken {}.", ages.join(", ")));
    }
}

/// One table with the rows of all, and a column for the cluster if they have none.
fn join<'a>(parts: Vec<(&'a Cluster, Table<'a>)>) -> Option<Table<'a>> {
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
        Part { cluster: name(cluster), columns: columns.iter().map(own).collect(), table }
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
