//! Everything that goes to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use super::printable::printable;

static VERBOSE: AtomicBool = AtomicBool::new(false);

pub fn set_verbose(verbose: bool) {
    VERBOSE.store(verbose, Ordering::Relaxed);
}

pub fn is_verbose() -> bool {
    VERBOSE.load(Ordering::Relaxed)
}

/// Messages quote users' text, so they are made safe like any other output.
pub fn say(message: impl Display) {
    say_bare(&format!("cinfo: {message}"));
}

/// As [`say`], without the program's name.
pub fn say_bare(message: &str) {
    let lines: Vec<_> = message.lines().map(printable).collect();
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

pub fn warn(message: impl Display) {
    say(format_args!("warning: {message}"));
}

/// Says `message` under `--verbose`.
pub fn trace(message: impl Display) {
    if is_verbose() {
        say(message);
    }
}

/// Runs `work`, and says under `--verbose` how long it took.
pub fn timed<T>(phase: impl Display, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    trace(format_args!("{:8.2} ms  {phase}", start.elapsed().as_secs_f64() * 1e3));
    result
}
