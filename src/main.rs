//! cinfo tells what is free, what is broken and where a job can start on a Slurm cluster.
//!
//! Data goes one way: [`cli`], [`source`], [`model`], [`report`], [`render`].

mod cli;
mod error;
mod manual;
#[allow(dead_code, unused_imports)]
mod model;
mod probe;
mod process;
mod render;
mod report;
mod source;
#[cfg(test)]
mod testing;
mod watch;

use std::{
    env,
    io::{self, Write},
    mem::ManuallyDrop,
};

use crate::{
    cli::{Request, Show},
    error::{Exit, Result},
    model::Needs,
    process::{
        cleanup,
        diagnostics::{self, say, timed, warn},
        stdout,
    },
    source::Source,
};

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
    let cluster = timed("read, in all", || source.read(&needs, true))?;
    if let Some(interval) = request.watch {
        return watch::run(&request, cluster, watch::Feed { source, needs, interval }, out);
    }
    // The process is about to end, which is quicker than freeing the cluster record by record.
    let cluster = ManuallyDrop::new(cluster);
    cluster.warnings.iter().for_each(warn);
    let report = timed("report", || request.view.report(&cluster))?;
    report.warnings.iter().for_each(warn);
    let style = stdout::style(request.colour);
    timed("write", || render::write(out, &report, request.format, style, Some(cluster.origin)))?;
    Ok(if report.found_nothing { Exit::NoMatch } else { Exit::Done })
}
