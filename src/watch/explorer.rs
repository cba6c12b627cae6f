//! Where the user is, and where each key leads. Nothing here reads or draws.

use std::time::{Duration, Instant};

use crossterm::event::KeyEvent;
use ratatui::layout::Size;

use super::{
    arrangement::Arrangement,
    cursor::{Cursor, Direction},
    destination::Destination,
    feed::Reply,
    keys::{self, Command, Edit},
    place::Place,
    sheet::Window,
};
use crate::{process::stdout::Style, render::text::wrap};

/// On a screen of up to this many lines, the list of views gives way to a long page.
const LOW_SCREEN: usize = 30;

/// The list of views is wrapped between them, so this joins each digit to its title meanwhile.
const NO_BREAK: char = '\u{a0}';

/// A longer filter would not fit the status line.
const MAX_FILTER_CHARS: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Browsing,
    Typing,
    Help,
}

/// What a key asks of the terminal.
pub enum Outcome {
    Stay,
    Repaint,
    Suspend,
    Quit,
}

pub struct Explorer {
    /// One for each digit.
    pub tabs: Vec<Place>,
    pub tab: usize,
    /// What Enter has opened from that tab, the deepest last.
    pub opened: Vec<Place>,
    pub mode: Mode,
    /// Why the last key did nothing.
    pub notice: Option<&'static str>,
    pub interval: Duration,
    pub colour: bool,
    size: Size,
    started_at: Instant,
}

impl Explorer {
    pub fn new(start: Destination, interval: Duration, colour: bool, size: Size) -> Self {
        let others = Destination::tabs(start.all);
        Self {
            tabs: [start].into_iter().chain(others).map(Place::new).collect(),
            tab: 0,
            opened: Vec::new(),
            mode: Mode::Browsing,
            notice: None,
            interval,
            colour,
            size,
            started_at: Instant::now(),
        }
    }

    /// The one that shows.
    pub fn place(&self) -> &Place {
        self.opened.last().unwrap_or(&self.tabs[self.tab])
    }

    fn place_mut(&mut self) -> &mut Place {
        self.opened.last_mut().unwrap_or(&mut self.tabs[self.tab])
    }

    /// When the place that shows should next be read.
    pub fn due_at(&self) -> Instant {
        self.place().due_at(self.interval).unwrap_or(self.started_at)
    }

    /// The digit and title of each view, in lines that fit the screen.
    pub fn tab_lines(&self, width: usize) -> Vec<String> {
        let label =
            |(digit, tab): (usize, &Place)| format!("{digit}{NO_BREAK}{}", tab.destination.title);
        let labels = Vec::from_iter(self.tabs.iter().enumerate().map(label)).join("  ");
        wrap(&labels, width).iter().map(|line| line.replace(NO_BREAK, " ")).collect()
    }

    /// The lines above the list of views and the status line.
    pub fn page_height(&self) -> usize {
        let height = usize::from(self.size.height);
        let (without_tabs, tabs) =
            (height.saturating_sub(1), self.tab_lines(self.size.width.into()).len());
        let shows_tabs =
            height > LOW_SCREEN || self.place().sheet.lines.len() + tabs <= without_tabs;
        if shows_tabs { without_tabs.saturating_sub(tabs) } else { without_tabs }
    }

    pub fn window(&self) -> Window {
        self.place().sheet.window(self.page_height())
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        self.place_mut().cursor.columns_left = 0;
        self.lay_out();
    }

    /// A reply for a view that has since been left is dropped.
    pub fn receive(&mut self, reply: Reply) {
        if reply.needs == self.place().needs() {
            let style = self.style();
            self.place_mut().receive(reply.read, style);
            self.settle();
        }
    }

    pub fn press(&mut self, key: KeyEvent) -> Outcome {
        self.notice = None;
        let command = keys::meaning(key, self.mode == Mode::Typing);
        if self.mode == Mode::Help {
            self.mode = Mode::Browsing;
            if !matches!(command, Some(Command::Tab(_) | Command::Suspend | Command::Quit)) {
                return Outcome::Stay;
            }
        }
        command.map_or(Outcome::Stay, |command| self.obey(command))
    }

    fn obey(&mut self, command: Command) -> Outcome {
        let (window, width, tabs) = (self.window(), self.size.width.into(), self.tabs.len());
        let columns = self.place().sheet.columns.len();
        match command {
            Command::Tab(tab) => self.switch(tab),
            Command::NextTab(Direction::Forward) => self.switch((self.tab + 1) % tabs),
            Command::NextTab(Direction::Backward) => self.switch((self.tab + tabs - 1) % tabs),
            Command::Move(motion) => {
                let Place { cursor, sheet, .. } = self.place_mut();
                cursor.go(motion, sheet, &window, width);
            }
            Command::Open => self.open(&window),
            Command::Back if !self.place().arrangement.filter.is_empty() => self.edit(Edit::Cancel),
            Command::Back => match self.opened.pop() {
                Some(_) => self.lay_out(),
                None => return Outcome::Quit,
            },
            // Before the first read, the letters that follow `/` must not be taken for commands.
            Command::StartFilter if columns == 0 && self.place().reading.is_some() => {
                self.notice = Some("There is no table to filter");
            }
            Command::SortByNextColumn | Command::Reverse if columns == 0 => {
                self.notice = Some("There is no table to sort");
            }
            Command::StartFilter => self.mode = Mode::Typing,
            Command::Edit(edit) => self.edit(edit),
            Command::SortByNextColumn => self.rearrange(|rows| rows.sort_by_next(columns)),
            Command::Reverse => self.rearrange(|rows| rows.is_reversed = !rows.is_reversed),
            Command::Reload => self.place_mut().reload(),
            Command::Help => self.mode = Mode::Help,
            Command::Repaint => return Outcome::Repaint,
            Command::Suspend => return Outcome::Suspend,
            Command::Quit => return Outcome::Quit,
        }
        Outcome::Stay
    }

    fn switch(&mut self, tab: usize) {
        self.travel(|explorer| {
            explorer.opened.clear();
            if explorer.tab != tab {
                explorer.tabs[explorer.tab].unload();
                explorer.tab = tab;
            }
        });
    }

    fn open(&mut self, window: &Window) {
        let place = self.place();
        let subject =
            place.cursor.selected(&place.sheet, window).and_then(|row| place.subject(row));
        match subject.and_then(|subject| Destination::about(subject, place.destination.all)) {
            // A job on a node's card leads to its nodes, which may be that same one.
            Some(next) if next.title != place.destination.title => {
                self.travel(|explorer| explorer.opened.push(Place::new(next)));
            }
            _ => self.notice = Some("Nothing to open here"),
        }
    }

    /// Goes to another place, which takes the last one's read if it needs the same records.
    fn travel(&mut self, go: impl FnOnce(&mut Self)) {
        let left = self.place();
        let (needs, reading) =
            (left.needs(), left.reading.clone().filter(|_| left.failure.is_none()));
        go(self);
        let place = self.place_mut();
        if let Some(reading) = reading.filter(|_| place.needs() == needs) {
            place.share(reading);
        }
        self.lay_out();
    }

    fn edit(&mut self, edit: Edit) {
        if matches!(edit, Edit::Keep | Edit::Cancel) {
            self.mode = Mode::Browsing;
        }
        let Place { arrangement: Arrangement { filter, .. }, cursor, .. } = self.place_mut();
        match edit {
            Edit::Type(_) if filter.chars().count() == MAX_FILTER_CHARS => {
                self.notice = Some("The filter is as long as it can be");
            }
            Edit::Type(letter) => filter.push(letter),
            Edit::Erase => _ = filter.pop(),
            Edit::EraseAll => filter.clear(),
            Edit::Cancel => {
                filter.clear();
                cursor.follow();
            }
            Edit::Keep => return,
        }
        self.lay_out();
    }

    /// Whoever sorts wants to see what comes first.
    fn rearrange(&mut self, change: impl FnOnce(&mut Arrangement)) {
        let place = self.place_mut();
        change(&mut place.arrangement);
        place.cursor = Cursor::default();
        self.lay_out();
    }

    fn style(&self) -> Style {
        Style { colour: self.colour, width: Some(self.size.width.into()) }
    }

    fn lay_out(&mut self) {
        let style = self.style();
        self.place_mut().lay_out(style);
        self.settle();
    }

    fn settle(&mut self) {
        let window = self.window();
        let Place { cursor, sheet, .. } = self.place_mut();
        cursor.settle(sheet, &window);
    }
}
