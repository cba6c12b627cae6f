//! Runs `metrics`, `check` and `html`: one read, and one document for another program.

use std::{
    io::{self, Write},
    path::Path,
    time::Instant,
};

use super::audience;
use crate::{
    cli::{Document, Publish},
    error::{Exit, Result},
    model::{Cluster, Needs},
    process::{
        diagnostics::{self, say, timed, warn},
        memory::keep_until_exit,
        replace::{Readers, replace},
    },
    render::{html, nagios, prometheus},
    report::views::{
        check::{Check, Health, Severity},
        metrics::{Detail, MetricSet, Metrics},
    },
    source::{Input, Reading, Source, age},
};

pub fn run(publish: &Publish, out: &mut dyn Write) -> Result<Exit> {
    diagnostics::set_verbose(publish.verbose);
    match &publish.document {
        Document::Metrics(metrics) => write_metrics(metrics, publish, out),
        Document::Html(status) => {
            let mut cluster = read_one(publish, status.needs())?;
            if !publish.all {
                audience::refuse_private_nodes(&cluster)?;
                audience::hide_partitions(
                    &mut cluster,
                    &status.filter.partitions.0,
                    &status.needs(),
                )?;
            }
            let cluster = keep_until_exit(cluster);
            let page = timed("report", || status.page(cluster))?;
            page.warnings.iter().for_each(warn);
            deliver(publish.output.as_deref(), out, |out| html::write(out, &page))
        }
        Document::Check(check) => {
            let health = health(check, publish).unwrap_or_else(|error| Health::unread(&error));
            Ok(answer_check(&health, out))
        }
    }
}

fn health(check: &Check, publish: &Publish) -> Result<Health> {
    let cluster = keep_until_exit(read_one(publish, check.needs())?);
    let mut health = check.health(cluster)?;
    if let Input::Saved(options) = &publish.input
        && let Some(complaint) = age::of_saved(cluster, options)
    {
        health.make_critical(&complaint);
    }
    Ok(health)
}

/// Answers a `check` with wrong arguments. The first paragraph of clap's `message` has the cause.
pub fn refuse_check(message: &str, out: &mut dyn Write) -> Exit {
    let cause = message.split("\n\n").next().unwrap_or(message);
    answer_check(&Health::unknown(cause.trim_start_matches("error: ")), out)
}

/// Nagios reads only standard output, and takes cinfo's usual exit codes for alarms.
fn answer_check(health: &Health, out: &mut dyn Write) -> Exit {
    let severity = match nagios::write(out, health).and_then(|()| out.flush()) {
        Ok(()) => health.severity,
        Err(_) => Severity::Unknown,
    };
    Exit::Plugin(severity as u8)
}

/// A cluster that cannot be read is left out, so that it does not take the others' series with it.
fn write_metrics(metrics: &Metrics, publish: &Publish, out: &mut dyn Write) -> Result<Exit> {
    let start = Instant::now();
    let Reading { mut clusters, mut failures } = read(publish, metrics.needs())?;
    for cluster in &mut clusters {
        if !publish.all {
            audience::hide_partitions(cluster, &metrics.filter.partitions.0, &metrics.needs())?;
        }
        if !metrics.details.contains(&Detail::Reservation) {
            audience::number_private_reservations(cluster);
        }
    }
    let (clusters, took) = (keep_until_exit(clusters), start.elapsed());
    let none_is_read = failures.pop_if(|_| clusters.is_empty());
    failures.iter().for_each(|(name, error)| say(format_args!("{name} is left out: {error}")));
    if let Some((_, error)) = none_is_read {
        return Err(error);
    }
    let mut set = MetricSet::default();
    for cluster in clusters.iter() {
        timed("report", || metrics.collect(&mut set, cluster, took))?.iter().for_each(warn);
    }
    deliver(publish.output.as_deref(), out, |out| prometheus::write(out, set))?;
    Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed })
}

fn read(publish: &Publish, needs: Needs) -> Result<Reading> {
    let mut source = Source::open(publish.input.clone())?;
    let needs = Needs { all: publish.all, ..needs };
    let reading = timed("read, in all", || source.read_all(&needs, true))?;
    reading.clusters.iter().flat_map(|cluster| &cluster.warnings).for_each(warn);
    Ok(reading)
}

fn read_one(publish: &Publish, needs: Needs) -> Result<Cluster> {
    read(publish, needs)?.only()
}

fn deliver(
    file: Option<&Path>,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Exit> {
    timed("write", || match file {
        Some(path) => replace(path, Readers::AsBefore, |file| write(file)),
        None => write(out).and_then(|()| out.flush()),
    })?;
    Ok(Exit::Done)
}
