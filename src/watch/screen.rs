//! The terminal while it is watched: its modes, and its keys.

use std::{
    fs::File,
    io::{self, IsTerminal},
    os::fd::AsFd,
    sync::mpsc::SyncSender,
    thread,
};

use crossterm::{
    cursor,
    event::{self, KeyCode, KeyEvent, KeyModifiers},
    execute, terminal,
};
use rustix::stdio::dup2_stderr;

use super::frame::Scroll;
use crate::{error::Result, model::Cluster, process::cleanup::Guard};

pub enum Event {
    Read(Box<Result<Cluster>>),
    Scroll(Scroll),
    Resize,
    Quit,
}

/// Restores the terminal when it is dropped, or on a signal.
pub struct Screen {
    _restore: Guard,
}

impl Screen {
    pub fn enter(events: SyncSender<Event>) -> io::Result<Self> {
        let stderr = io::stderr().as_fd().try_clone_to_owned()?;
        let _restore = Guard::new(move || {
            // The terminal may be gone, and then there is nothing to restore.
            let _ = execute!(
                io::stdout(),
                terminal::EnableLineWrap,
                cursor::Show,
                terminal::LeaveAlternateScreen
            );
            let _ = terminal::disable_raw_mode();
            let _ = dup2_stderr(stderr);
        });
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            cursor::Hide,
            terminal::DisableLineWrap
        )?;
        // libslurm prints its own errors, which would land in the middle of the table.
        if io::stderr().is_terminal() {
            dup2_stderr(File::options().write(true).open("/dev/null")?)?;
        }
        thread::spawn(move || forward_keys(&events));
        Ok(Self { _restore })
    }
}

fn forward_keys(events: &SyncSender<Event>) {
    loop {
        let event = match event::read() {
            Ok(event::Event::Key(key)) => meaning(key),
            Ok(event::Event::Resize(..)) => Some(Event::Resize),
            Ok(_) => None,
            Err(_) => Some(Event::Quit),
        };
        if event.is_some_and(|event| events.send(event).is_err()) {
            return;
        }
    }
}

fn meaning(key: KeyEvent) -> Option<Event> {
    Some(Event::Scroll(match key.code {
        KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Some(Event::Quit),
        KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return Some(Event::Quit);
        }
        KeyCode::Down | KeyCode::Char('j') => Scroll::Lines(1),
        KeyCode::Up | KeyCode::Char('k') => Scroll::Lines(-1),
        KeyCode::PageDown | KeyCode::Char(' ') => Scroll::Pages(1),
        KeyCode::PageUp | KeyCode::Char('b') => Scroll::Pages(-1),
        KeyCode::End | KeyCode::Char('G') => Scroll::Lines(isize::MAX),
        KeyCode::Home | KeyCode::Char('g') => Scroll::Lines(isize::MIN),
        _ => return None,
    }))
}
