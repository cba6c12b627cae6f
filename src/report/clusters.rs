//! One report for any number of clusters. A view knows only one, so their reports are merged.

use std::mem::take;

use jiff::Timestamp;

use super::{
    Datum, Report, View,
    fields::{CLUSTER, value::Value},
    joined::join,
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
        is_partial: reports.iter().any(|(_, report)| report.is_partial),
        footer: reports
            .iter()
            .map(|(_, report)| &report.footer)
            .max_by_key(|lines| lines.concat().len())
            .cloned()
            .unwrap_or_default(),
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
