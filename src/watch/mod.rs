//! `--watch`: the same view, read again and again.

mod frame;
mod screen;

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc::{self, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use self::{
    frame::Frame,
    screen::{Event, Screen},
};
use crate::{
    cli::Show,
    error::{Error, Exit, Result},
    model::{Cluster, Needs, time::Limit},
    process::diagnostics::{say, warn},
    process::stdout,
    render::{self, Format},
    source::Source,
};

/// How often the age of the view is brought up to date.
const TICK: Duration = Duration::from_secs(1);

/// Where later reads come from.
pub struct Feed {
    pub source: Source,
    pub needs: Needs,
    pub interval: Duration,
}

impl Feed {
    /// The pause starts when a read ends, so a slow controller is asked less often.
    fn next(&mut self) -> Result<Cluster> {
        thread::sleep(self.interval);
        self.source.read(&self.needs, false)
    }
}

pub fn run(request: Show, first: Cluster, feed: Feed, out: &mut impl Write) -> Result<Exit> {
    // A mistake in the request is reported at once, as without --watch.
    request.view.report(&first)?;
    if request.format == Format::Json || !io::stdout().is_terminal() {
        append(&request, first, feed, out)
    } else {
        redraw(&request, first, feed, out)
    }
}

/// Prints one report after another, until the output is closed.
fn append(request: &Show, first: Cluster, mut feed: Feed, out: &mut impl Write) -> Result<Exit> {
    let mut read = Ok(first);
    let mut warned = Vec::new();
    loop {
        let printed = read.and_then(|cluster| {
            let report = request.view.report(&cluster)?;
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

fn redraw(request: &Show, mut cluster: Cluster, feed: Feed, out: &mut impl Write) -> Result<Exit> {
    let interval = feed.interval;
    // With no buffer, reads cannot pile up behind a stalled terminal.
    let (sender, events) = mpsc::sync_channel(0);
    let _screen = Screen::enter(sender.clone())?;
    thread::spawn(move || keep_reading(feed, &sender));

    let (mut read_at, mut failure) = (Instant::now(), None);
    let mut frame = Frame::new(request, &cluster)?;
    let mut offset = 0;
    loop {
        let age = Limit::Seconds(read_at.elapsed().as_secs()).briefly();
        let status = match &failure {
            Some(cause) => format!("STALE, read {age} ago: {cause}"),
            None => format!("Every {} s, read {age} ago", interval.as_secs_f64()),
        };
        offset = frame.draw(out, offset, &status, failure.is_some())?;
        match events.recv_timeout(TICK) {
            Ok(Event::Read(read)) => match read
                .and_then(|new| Ok((Frame::new(request, &new)?, new)))
            {
                Ok(fresh) => ((frame, cluster), read_at, failure) = (fresh, Instant::now(), None),
                Err(error) => failure = error.to_string().lines().next().map(str::to_owned),
            },
            Ok(Event::Scroll(scroll)) => offset = frame.scrolled(offset, scroll),
            Ok(Event::Resize) => frame = Frame::new(request, &cluster)?,
            Ok(Event::Quit) | Err(RecvTimeoutError::Disconnected) => return Ok(Exit::Done),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

fn keep_reading(mut feed: Feed, events: &SyncSender<Event>) {
    while events.send(Event::Read(Box::new(feed.next()))).is_ok() {}
}
