//! Carries out what the arguments ask for.

mod audience;
mod manual;
mod probe;
mod publish;
mod snapshot;
mod view;
mod wait;

use std::io::{self, Write};

use crate::{
    cli::Action,
    error::{Exit, Result},
    process::{diagnostics, stdout},
    render::{self, Format},
    report::views::{catalog, numbers, schema},
};

pub fn run(action: Action) -> Result<Exit> {
    let mut out = stdout::buffered();
    match action {
        Action::Message(message) => {
            message.print()?;
            io::stdout().flush()?;
        }
        Action::ShortHelp(text) => writeln!(out, "{text}")?,
        Action::Numbers(style) => {
            render::write(&mut out, &numbers::report(), Format::Table, stdout::style(style), None)?;
        }
        Action::Mistake(message) => {
            diagnostics::say_bare(&message);
            return Ok(Exit::Usage);
        }
        Action::Show(show) => return view::show(show, &mut out),
        Action::Wait(show, request) => return wait::run(show, request, &mut out),
        Action::Publish(request) => return publish::run(&request, &mut out),
        Action::CheckMistake(message) => return Ok(publish::refuse_check(&message, &mut out)),
        Action::Snapshot(request) => snapshot::take(request, &mut out)?,
        Action::Fields { key, format, style } => {
            render::write(&mut out, &catalog::report(&key), format, stdout::style(style), None)?;
        }
        Action::Schema => writeln!(out, "{:#}", schema::schema())?,
        Action::Probe => writeln!(out, "{}", probe::this_host()?)?,
        Action::Completions(shell) => out.write_all(&manual::completions(shell))?,
        Action::Man => manual::write_page(&mut out)?,
    }
    out.flush()?;
    Ok(Exit::Done)
}
