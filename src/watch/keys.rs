//! What each key does.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::cursor::{Direction, Motion};

pub const HELP: [(&str, &str); 14] = [
    ("0-9, Tab, Shift-Tab", "change the view"),
    ("Down, Up, j, k", "move the selection"),
    ("PgDn, PgUp, Space, b", "move by a screen"),
    ("Home, End, g, G", "go to the top or the end"),
    ("Right, Left, l, h", "see the rest of long lines"),
    ("Enter", "open the selected row"),
    ("Esc", "clear the filter, go back, or quit"),
    ("/", "keep the rows that have these words"),
    ("s", "sort by the next column"),
    ("S", "reverse the order"),
    ("r", "read again now"),
    ("Ctrl-L", "repaint the screen"),
    ("Ctrl-Z", "suspend"),
    ("q, Ctrl-C", "quit"),
];

#[derive(Clone, Copy)]
pub enum Command {
    Tab(usize),
    NextTab(Direction),
    Move(Motion),
    Open,
    Back,
    StartFilter,
    Edit(Edit),
    SortByNextColumn,
    Reverse,
    Reload,
    Help,
    Repaint,
    Suspend,
    Quit,
}

/// A change to the filter that is being typed.
#[derive(Clone, Copy)]
pub enum Edit {
    Type(char),
    Erase,
    EraseAll,
    Keep,
    Cancel,
}

pub fn meaning(key: KeyEvent, is_typing: bool) -> Option<Command> {
    use Direction::{Backward, Forward};

    let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
    Some(match key.code {
        KeyCode::Char(letter) if has_control => match letter {
            'c' => Command::Quit,
            'l' => Command::Repaint,
            'z' => Command::Suspend,
            // Some terminals send Ctrl-H for Backspace.
            'h' if is_typing => Command::Edit(Edit::Erase),
            'u' if is_typing => Command::Edit(Edit::EraseAll),
            _ => return None,
        },
        KeyCode::Char(letter) if is_typing => Command::Edit(Edit::Type(letter)),
        KeyCode::Backspace if is_typing => Command::Edit(Edit::Erase),
        KeyCode::Enter if is_typing => Command::Edit(Edit::Keep),
        KeyCode::Esc if is_typing => Command::Edit(Edit::Cancel),
        KeyCode::Tab | KeyCode::BackTab if is_typing => return None,

        KeyCode::Char(digit @ '0'..='9') => Command::Tab(digit as usize - '0' as usize),
        KeyCode::Tab => Command::NextTab(Forward),
        KeyCode::BackTab => Command::NextTab(Backward),
        KeyCode::Down | KeyCode::Char('j') => Command::Move(Motion::Row(Forward)),
        KeyCode::Up | KeyCode::Char('k') => Command::Move(Motion::Row(Backward)),
        KeyCode::PageDown | KeyCode::Char(' ') => Command::Move(Motion::Page(Forward)),
        KeyCode::PageUp | KeyCode::Char('b') => Command::Move(Motion::Page(Backward)),
        KeyCode::End | KeyCode::Char('G') => Command::Move(Motion::Edge(Forward)),
        KeyCode::Home | KeyCode::Char('g') => Command::Move(Motion::Edge(Backward)),
        KeyCode::Right | KeyCode::Char('l') => Command::Move(Motion::Sideways(Forward)),
        KeyCode::Left | KeyCode::Char('h') => Command::Move(Motion::Sideways(Backward)),
        KeyCode::Enter => Command::Open,
        KeyCode::Esc => Command::Back,
        KeyCode::Char('/') => Command::StartFilter,
        KeyCode::Char('s') => Command::SortByNextColumn,
        KeyCode::Char('S') => Command::Reverse,
        KeyCode::Char('r') => Command::Reload,
        KeyCode::Char('?') => Command::Help,
        KeyCode::Char('q' | 'Q') => Command::Quit,
        _ => return None,
    })
}
