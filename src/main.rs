//! cinfo tells what is free, what is broken and where a job can start on a Slurm cluster.
//!
//! Data goes one way: [`cli`], [`source`], [`model`], [`totals`], [`report`], [`render`].

mod cli;
mod error;
mod manual;
mod model;
mod probe;
mod process;
mod publish;
mod render;
mod report;
mod scheduler;
mod source;
#[cfg(test)]
mod testing;
mod totals;
mod watch;

use std::{
    env,
    io::{self, Write},
};

use crate::{
    cli::{Action, Show, TakeSnapshot},
    error::{Error, Exit, Result},
    process::{
        cleanup,
        diagnostics::{self, say, timed, warn},
        stdout,
    },
    render::{Format, replace::replace},
    report::clusters,
    source::{
        Reading, Source,
        snapshot::{Document, Snapshot},
    },
};

/// A table that fills more screens than this is too long to read.
const LONG_SCREENS: usize = 3;

fn main() {
    cleanup::run_before_panics();
    let exit = run().unwrap_or_else(|error| {
        if error.exit() != Exit::Done {
            say(&error);
        }
        error.exit()
    });
    let _held = cleanup::run_all();
    // Without exit handlers: libslurm's would wait for a call that has timed out.
    signal_hook::low_level::exit(exit.code().into())
}

fn run() -> Result<Exit> {
    let mut out = stdout::buffered();
    match cli::parse(env::args_os())? {
        Action::Message(message) => {
            message.print()?;
            io::stdout().flush()?;
        }
        Action::Mistake(message) => {
            diagnostics::say_bare(&message);
            return Ok(Exit::Usage);
        }
        Action::Show(show) => return show_view(show, &mut out),
        Action::Publish(request) => return publish::run(&request, &mut out),
        Action::CheckMistake(message) => return Ok(publish::refuse_check(&message, &mut out)),
        Action::Snapshot(request) => take_snapshot(request, &mut out)?,
        Action::Fields { key, format, style } => {
            render::write(
                &mut out,
                &report::catalog::report(&key),
                format,
                stdout::style(style),
                None,
            )?;
        }
        Action::Schema => writeln!(out, "{:#}", report::schema::schema())?,
        Action::Probe => writeln!(out, "{}", probe::this_host()?)?,
        Action::Completions(shell) => out.write_all(&manual::completions(shell))?,
        Action::Man => manual::write_page(&mut out)?,
    }
    out.flush()?;
    Ok(Exit::Done)
}

fn show_view(show: Show, out: &mut impl Write) -> Result<Exit> {
    diagnostics::set_verbose(show.verbose);
    let mut needs = show.view.needs().or_all(show.all);
    // Every JSON document names its cluster.
    needs.cluster_name |= show.format == Format::Json;
    let mut source = Source::open(show.input.clone())?;
    let reading = timed("read, in all", || source.read_all(&needs, true))?;
    if let Some(interval) = show.watch {
        return watch::run(show, reading.only()?, watch::Feed { source, needs, interval }, out);
    }
    let is_one = reading.clusters.len() + reading.failures.len() == 1;
    let Reading { clusters, failures } =
        if is_one { Reading::of(vec![reading.only()?]) } else { reading };
    let clusters = process::memory::keep_until_exit(clusters);
    let mut has_failed = name_failures(failures);
    let Some(first) = clusters.first() else {
        return Ok(Exit::Failed);
    };
    let report = if is_one {
        first.warnings.iter().for_each(warn);
        timed("report", || clusters::of_one(&*show.view, first))?
    } else if show.format == Format::Hostlist {
        return Err(Error::Usage("--hostlist takes one cluster at a time".to_owned()));
    } else {
        let (report, failures) = timed("report", || clusters::of_several(&*show.view, clusters))?;
        has_failed |= name_failures(failures);
        report
    };
    show.format.warnings(&report).for_each(warn);
    let style = stdout::style(show.style);
    timed("write", || render::write(out, &report, show.format, style, Some(first.origin)))?;
    let rows = report.main_table.as_ref().map_or(0, |table| table.rows.count());
    let is_long = stdout::size().is_some_and(|(_, lines)| rows > LONG_SCREENS * lines);
    if let Some(advice) = report.advice_if_long.filter(|_| is_long && show.format == Format::Table)
    {
        say(advice);
    }
    Ok(match report.found_nothing {
        _ if has_failed => Exit::Failed,
        true => Exit::NoMatch,
        false => Exit::Done,
    })
}

/// Returns whether there are any.
fn name_failures(failures: Vec<(String, Error)>) -> bool {
    failures.iter().for_each(|(name, error)| say(format_args!("{name} is left out: {error}")));
    !failures.is_empty()
}

fn take_snapshot(request: TakeSnapshot, out: &mut impl Write) -> Result<()> {
    diagnostics::set_verbose(request.verbose);
    let mut source = Source::open(request.input)?;
    let snapshot = match &request.needs {
        Some(needs) => Snapshot::of(source.read(needs, false)?),
        None => source.snapshot()?,
    };
    snapshot.cluster.warnings.iter().for_each(warn);
    let document = Document::of(&snapshot);
    match request.output {
        Some(path) => replace(&path, |file| Ok(render::json::write_document(file, &document)?)),
        None => Ok(render::json::write_document(out, &document)?),
    }
}
