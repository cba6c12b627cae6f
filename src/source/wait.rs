//! Waiting for the controller, for no longer than `--timeout`.

use std::{
    io::{self, IsTerminal, Write},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use crate::error::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(1);

/// The time allowed for one read of the cluster.
pub struct Wait {
    start: Instant,
    timeout: Duration,
    announce: bool,
}

impl Wait {
    pub fn new(timeout: Duration, announce: bool) -> Self {
        Self { start: Instant::now(), timeout, announce }
    }

    #[cfg(feature = "scontrol")]
    pub fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.start.elapsed())
    }

    /// The next message. `what` names the work that is outstanding at the time.
    pub fn receive<T>(&self, channel: &Receiver<T>, what: impl Fn() -> String) -> Result<T> {
        let until = |limit: Duration| match limit.checked_sub(self.start.elapsed()) {
            Some(left) => channel.recv_timeout(left),
            None => Err(RecvTimeoutError::Timeout),
        };
        let seconds = self.timeout.as_secs_f64();
        let mut outcome = until(self.timeout.min(PATIENCE));
        if matches!(outcome, Err(RecvTimeoutError::Timeout)) && self.timeout > PATIENCE {
            let _notice = (self.announce && io::stderr().is_terminal())
                .then(|| Notice::show(&format!("cinfo: waiting up to {seconds} s for {}", what())));
            outcome = until(self.timeout);
        }
        outcome.map_err(|error| match error {
            RecvTimeoutError::Timeout => {
                Error::Timeout { after: self.timeout, waiting_for: what() }
            }
            RecvTimeoutError::Disconnected => Error::Read(format!("lost track of {}", what())),
        })
    }
}

/// A line on the terminal that is erased when it is dropped.
struct Notice;

impl Notice {
    fn show(text: &str) -> Self {
        // Without wrapping it stays one line; with the cursor at its start, others overwrite it.
        let _ = write!(io::stderr(), "\x1b[?7l{text}\x1b[?7h\r");
        Self
    }
}

impl Drop for Notice {
    fn drop(&mut self) {
        let _ = write!(io::stderr(), "\x1b[K");
    }
}
