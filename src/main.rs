//! cinfo tells what is free, what is broken and where a job can start on a Slurm cluster.
//!
//! Data goes one way: [`cli`], [`source`], [`model`], [`report`], [`render`].

mod cleanup;
mod cli;
mod diagnostics;
mod error;
mod input;
mod manual;
mod model;
mod probe;
mod render;
mod report;
mod source;
mod stdout;
#[cfg(test)]
mod testing;
mod watch;

use std::{
    env,
    io::{self, Write},
};

use crate::{
    cli::{Request, Show},
    diagnostics::{say, timed, warn},
    error::{Exit, Result},
    model::Needs,
    source::Source,
};

fn main() {
    leave(run())
}

fn leave(outcome: Result<Exit>) -> ! {
    let exit = outcome.unwrap_or_else(|error| {
        if error.exit() != Exit::Done {
            say(&error);
        }
        error.exit()
    });
    let _held = cleanup::run_all();
    // Without exit handlers: libslurm's would wait for a call that has timed out.
    signal_hook::low_level::exit(exit as i32)
}

fn run() -> Result<Exit> {
    let mut out = stdout::buffered();
    let mut exit = Exit::Done;
    match cli::parse(env::args_os())? {
        Request::Message(message) => {
            message.print()?;
            io::stdout().flush()?;
            if message.use_stderr() {
                exit = Exit::Usage;
            }
        }
        Request::Show(request) => return show(request, &mut out),
        Request::Fields { key, format, colour } => {
            render::write(
                &mut out,
                &report::catalog::report(&key),
                format,
                stdout::style(colour),
                None,
            )?;
        }
        Request::Schema => writeln!(out, "{:#}", report::schema::schema())?,
        Request::Probe => writeln!(out, "{}", probe::this_host()?)?,
        Request::Completions(shell) => out.write_all(&manual::completions(shell))?,
        Request::Man => manual::write_page(&mut out)?,
    }
    out.flush()?;
    Ok(exit)
}

fn show(request: Show, out: &mut impl Write) -> Result<Exit> {
    diagnostics::set_verbose(request.verbose);
    let needs = Needs { all: request.all, ..request.view.needs() };
    let mut source = Source::open(request.input.clone())?;
    let cluster = timed("read, in all", || source.read(needs, true))?;
    if let Some(interval) = request.watch {
        return watch::run(&request, cluster, watch::Feed { source, needs, interval }, out);
    }
    cluster.warnings.iter().for_each(warn);
    let report = timed("report", || request.view.report(&cluster))?;
    report.warnings.iter().for_each(warn);
    let style = stdout::style(request.colour);
    timed("write", || render::write(out, &report, request.format, style, Some(cluster.origin)))?;
    // Returning would free the cluster record by record.
    leave(Ok(if report.found_nothing { Exit::NoMatch } else { Exit::Done }))
}
