//! Runs `metrics`, `check` and `html`: one read, and one document for another program.

use std::{
    io::{self, Write},
    mem::ManuallyDrop,
    path::Path,
    time::{Duration, Instant},
};

use crate::{
    cli::{Document, Publish},
    error::{Exit, Result},
    model::{Cluster, Needs},
    process::{
        diagnostics::{self, timed, warn},
        replace::replace,
    },
    render::{html, nagios, prometheus},
    report::{
        check::{Health, Severity},
        metrics::MetricSet,
    },
    source::Source,
};

pub fn run(publish: &Publish, out: &mut dyn Write) -> Result<Exit> {
    diagnostics::set_verbose(publish.verbose);
    let file = publish.output.as_deref();
    match &publish.document {
        Document::Metrics(metrics) => {
            let (cluster, took) = read(publish, metrics.needs())?;
            let mut set = MetricSet::default();
            timed("report", || metrics.collect(&mut set, &cluster, took))?.iter().for_each(warn);
            deliver(file, out, |out| prometheus::write(out, set))
        }
        Document::Html(status) => {
            let (cluster, _) = read(publish, status.needs())?;
            let page = timed("report", || status.page(&cluster))?;
            page.warnings.iter().for_each(warn);
            deliver(file, out, |out| html::write(out, &page))
        }
        Document::Check(check) => {
            let health = read(publish, check.needs()).and_then(|(read, _)| check.health(&read));
            let health = health.unwrap_or_else(|error| Health::unknown(&error.to_string()));
            Ok(answer_check(&health, out))
        }
    }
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

/// The cluster is never freed, as the process is about to end.
fn read(publish: &Publish, needs: Needs) -> Result<(ManuallyDrop<Cluster>, Duration)> {
    let start = Instant::now();
    let mut source = Source::open(publish.input.clone())?;
    let needs = Needs { all: publish.all, ..needs };
    let cluster = timed("read, in all", || source.read(&needs, true))?;
    cluster.warnings.iter().for_each(warn);
    Ok((ManuallyDrop::new(cluster), start.elapsed()))
}

fn deliver(
    file: Option<&Path>,
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Exit> {
    timed("write", || match file {
        Some(path) => replace(path, |file| Ok(write(file)?)),
        None => Ok(write(out).and_then(|()| out.flush())?),
    })?;
    Ok(Exit::Done)
}
