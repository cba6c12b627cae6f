//! The terminal while it is watched: its modes, its size, and job control.

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Write},
    os::fd::AsFd,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use crossterm::{cursor, execute, queue, style::force_color_output, terminal};
use ratatui::{
    Frame, TerminalOptions, Viewport,
    backend::CrosstermBackend,
    layout::{Rect, Size},
};
use rustix::{
    process::{Signal, getpgrp, kill_current_process_group},
    stdio::dup2_stderr,
    termios::tcgetpgrp,
};
use signal_hook::{
    consts::{SIGCONT, SIGTSTP},
    low_level::raise,
};

use crate::process::{cleanup::Guard, stdout, stop};

/// For a terminal that does not tell its size.
const USUAL_SIZE: Size = Size::new(80, 24);

/// Enough for most frames to go out in one write.
const BUFFER_BYTES: usize = 32 * 1024;

type Canvas = ratatui::Terminal<CrosstermBackend<BufWriter<Output>>>;

pub struct Terminal {
    /// `None` while the shell has the terminal.
    modes: Option<Modes>,
    /// What the screen is known to show; `None` if it must be drawn afresh.
    canvas: Option<Canvas>,
    size: Size,
    was_continued: Arc<AtomicBool>,
}

impl Terminal {
    pub fn take_over() -> io::Result<Self> {
        // Whether to use colour is already decided, and --color outranks NO_COLOR.
        force_color_output(true);
        let modes = Some(Modes::enter()?);
        let was_continued = Arc::default();
        signal_hook::flag::register(SIGCONT, Arc::clone(&was_continued))?;
        Ok(Self { modes, canvas: None, size: size(), was_continued })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Follows SIGTSTP, a return from the background and a change of size. Returns whether to draw
    /// afresh.
    pub fn keep_up(&mut self) -> io::Result<bool> {
        if self.modes.as_ref().is_some_and(|modes| modes.stop.is_asked()) {
            (self.modes, self.canvas) = (None, None);
            raise(SIGTSTP)?;
        }
        if self.was_continued.swap(false, Ordering::Relaxed) || self.modes.is_none() {
            wait_for_foreground();
            (self.modes, self.canvas) = (None, None);
            self.modes = Some(Modes::enter()?);
        }
        let size = size();
        if self.size != size {
            (self.size, self.canvas) = (size, None);
        }
        Ok(self.canvas.is_none())
    }

    pub fn repaint(&mut self) {
        self.canvas = None;
    }

    /// In raw mode Ctrl-Z is only a key, so this does what the terminal would have done.
    pub fn suspend(&mut self) -> io::Result<()> {
        (self.modes, self.canvas) = (None, None);
        Ok(kill_current_process_group(Signal::TSTP)?)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        let canvas = match (&mut self.canvas, &self.modes) {
            (Some(canvas), _) => canvas,
            (None, Some(modes)) => self.canvas.insert(blank_canvas(&modes.output, self.size)?),
            (None, None) => return Ok(()),
        };
        canvas.draw(paint).map(drop)
    }
}

fn size() -> Size {
    // It was read as two `u16`.
    stdout::size().map_or(USUAL_SIZE, |(width, height)| Size::new(width as u16, height as u16))
}

fn blank_canvas(output: &Output, size: Size) -> io::Result<Canvas> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, output.clone());
    queue!(out, terminal::Clear(terminal::ClearType::All))?;
    // Left to find the size itself, crossterm may run `tput`.
    let viewport = Viewport::Fixed(Rect::new(0, 0, size.width, size.height));
    Canvas::with_options(CrosstermBackend::new(out), TerminalOptions { viewport })
}

/// Touching the terminal from the background would stop the process again, before it could act on
/// the SIGTERM that a shell's `kill %1` sends along with SIGCONT.
fn wait_for_foreground() {
    while tcgetpgrp(io::stdout()).is_ok_and(|group| group != getpgrp()) {
        thread::sleep(Duration::from_millis(100));
    }
}

/// Raw mode and the alternate screen, until it is dropped or the process ends in any way.
struct Modes {
    output: Output,
    _restore: Guard,
    stop: stop::Deferred,
}

impl Modes {
    fn enter() -> io::Result<Self> {
        let mut output = Output { is_open: Arc::new(true.into()) };
        let (is_open, stderr) =
            (output.is_open.clone(), io::stderr().as_fd().try_clone_to_owned()?);
        let restore = move || {
            is_open.store(false, Ordering::Relaxed);
            // The terminal may be gone, and then there is nothing to restore. It may also be
            // stalled, so what needs no write comes first.
            let _ = terminal::disable_raw_mode();
            let _ = dup2_stderr(stderr);
            let _ = execute!(
                io::stdout(),
                terminal::EnableLineWrap,
                cursor::Show,
                terminal::LeaveAlternateScreen
            );
        };
        let stop = stop::Deferred::begin();
        let ((), _restore) = Guard::begin(|| Ok((terminal::enable_raw_mode()?, restore)))?;
        execute!(output, terminal::EnterAlternateScreen, cursor::Hide, terminal::DisableLineWrap)?;
        // libslurm prints its own errors, which would land in the middle of the table.
        if io::stderr().is_terminal() {
            dup2_stderr(File::options().write(true).open("/dev/null")?)?;
        }
        Ok(Self { output, _restore, stop })
    }
}

/// Standard output, until another thread restores the terminal: a frame that is being drawn at
/// that moment must not land on the shell's screen.
#[derive(Clone)]
struct Output {
    is_open: Arc<AtomicBool>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        if self.is_open.load(Ordering::Relaxed) {
            stdout.write_all(bytes)?;
            stdout.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::{env, mem, process::Command};

    use super::*;
    use crate::process::cleanup;

    const IS_CHILD: &str = "CINFO_TEST_PANICS";

    /// It runs itself again on a terminal, and panics there.
    #[test]
    #[ignore = "needs script(1)"]
    fn a_panic_restores_the_terminal_and_then_shows_its_message() {
        if env::var_os(IS_CHILD).is_some() {
            cleanup::run_before_panics();
            // A release build aborts, and so drops nothing.
            mem::forget(Terminal::take_over().unwrap());
            panic!("the message");
        }
        let line = "before=$(stty -g); \"$TESTS\" --ignored --nocapture a_panic_restores; \
                    [ $before = $(stty -g) ] && echo same modes";
        let mut script = Command::new("script");
        script.args(["-qc", line, "/dev/null"]).env("SHELL", "/bin/sh").env(IS_CHILD, "1");
        let shown = script.env("TESTS", env::current_exe().unwrap()).output().unwrap().stdout;
        let shown = String::from_utf8_lossy(&shown);
        let steps = ["\x1b[?1049h", "\x1b[?1049l", "the message\r\n", "same modes"];
        let positions = steps.map(|step| shown.find(step));
        assert!(positions[0].is_some() && positions.is_sorted(), "{shown:?}");
    }
}
