//! `--watch`: a view that is read again and again. On a terminal it leads to the other views.
//!
//! One thread reads the cluster. The main one takes keys, and draws the lines that `render` makes
//! of a report, so the screen shows what the plain command would print.

mod arrangement;
mod cursor;
mod destination;
mod draw;
mod explorer;
mod feed;
mod keys;
mod place;
mod sheet;
mod status;
mod terminal;

use std::{
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use crossterm::event::{self, Event};

pub use self::feed::Feed;
use self::{
    destination::Destination,
    explorer::{Explorer, Outcome},
    feed::{Reader, Reply},
    terminal::Terminal,
};
use crate::{
    cli::Show,
    error::{Error, Exit, Result},
    model::Cluster,
    process::diagnostics::{say, warn},
    process::stdout,
    render::{self, Format},
    report::clusters,
};

/// How often the age of the view is brought up to date.
const TICK: Duration = Duration::from_secs(1);

/// How often to look for the end of a read, between waits for a key.
const POLL: Duration = Duration::from_millis(20);

/// How often to look for a signal, which does not end a wait for a key.
const SIGNAL_POLL: Duration = Duration::from_millis(200);

pub fn run(request: Show, first: Cluster, feed: Feed, out: &mut impl Write) -> Result<Exit> {
    // A mistake in the request is reported at once, as without --watch.
    request.view.report(&first)?;
    if request.format == Format::Json || !io::stdout().is_terminal() {
        append(&request, first, feed, out)
    } else {
        explore(request, first, feed)
    }
}

/// Prints one report after another, until the output is closed.
fn append(request: &Show, first: Cluster, mut feed: Feed, out: &mut impl Write) -> Result<Exit> {
    let mut read = Ok(first);
    let mut warned = Vec::new();
    loop {
        let printed = read.and_then(|cluster| {
            let report = clusters::of_one(&*request.view, &cluster)?;
            let warnings = cluster.warnings.iter().chain(request.format.warnings(&report));
            let warnings: Vec<String> = warnings.cloned().collect();
            warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(warn);
            warned = warnings;
            render::write(
                out,
                &report,
                request.format,
                stdout::style(request.style),
                Some(cluster.origin),
            )?;
            if request.format != Format::Json {
                writeln!(out)?;
            }
            Ok(out.flush()?)
        });
        match printed {
            Err(error @ Error::Write(_)) => return Err(error),
            Err(error) => say(error),
            Ok(()) => {}
        }
        read = feed.next();
    }
}

fn explore(request: Show, first: Cluster, feed: Feed) -> Result<Exit> {
    let Feed { source, needs, interval } = feed;
    let mut terminal = Terminal::take_over()?;
    let mut reader = Reader::start(source)?;
    let start = Destination::start(request.view, request.format, request.all);
    let colour = stdout::style(request.style).colour;
    let mut explorer = Explorer::new(start, interval, colour, terminal.size());
    explorer.receive(Reply { needs, read: Ok(first) });

    let mut draw_at = Instant::now();
    loop {
        if terminal.keep_up()? {
            explorer.resize(terminal.size());
            draw_at = Instant::now();
        }
        if let Some(reply) = reader.reply()? {
            explorer.receive(reply);
            draw_at = Instant::now();
        }
        let read_at = reader.free_at().map(|free_at| free_at.max(explorer.due_at()));
        if read_at.is_some_and(|time| time <= Instant::now()) {
            reader.ask(explorer.place().needs());
        }
        // Keys that are waiting come first, so that a slow terminal does not fall behind them.
        if draw_at <= Instant::now() && !event::poll(Duration::ZERO)? {
            terminal.draw(|frame| draw::screen(frame, &explorer, reader.free_at().is_none()))?;
            draw_at = Instant::now() + TICK;
        }

        let wake_at = read_at.unwrap_or_else(|| Instant::now() + POLL).min(draw_at);
        if event::poll(wake_at.saturating_duration_since(Instant::now()).min(SIGNAL_POLL))?
            && let Event::Key(key) = event::read()?
        {
            match explorer.press(key) {
                Outcome::Stay => draw_at = Instant::now(),
                Outcome::Repaint => terminal.repaint(),
                Outcome::Suspend => terminal.suspend()?,
                Outcome::Quit => return Ok(Exit::Done),
            }
        }
    }
}
