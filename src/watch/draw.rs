//! The explorer on a screen: the page, the list of views, the status line and the help.

use ansi_to_tui::IntoText;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::{Block, Clear, Padding, Paragraph},
};

use super::{
    explorer::{Explorer, Mode},
    keys::HELP,
    place::Place,
    status,
};

const HELP_WIDTH: u16 = 64;

pub fn screen(frame: &mut Frame, explorer: &Explorer, is_reading: bool) {
    let heights = [length(explorer.page_height()), Constraint::Fill(1), Constraint::Length(1)];
    let [page_area, tabs_area, status_area] = Layout::vertical(heights).areas(frame.area());
    page(frame, page_area, explorer);
    frame.render_widget(Paragraph::new(tabs(explorer, tabs_area.width)), tabs_area);

    let style = match (explorer.colour, &explorer.place().failure) {
        (false, _) => Style::new(),
        (true, None) => Style::new().reversed(),
        (true, Some(_)) => Style::new().reversed().red(),
    };
    let status = status::line(explorer, is_reading, status_area.width.into());
    frame.render_widget(Line::styled(status, style), status_area);
    if explorer.mode == Mode::Help {
        help(frame, explorer);
    }
}

fn page(frame: &mut Frame, area: Rect, explorer: &Explorer) {
    let (Place { sheet, cursor, .. }, window) = (explorer.place(), explorer.window());
    let selected =
        cursor.selected(sheet, &window).map_or(0..0, |row| sheet.rows[row].lines.clone());
    let (above, below) = (0..window.scrolling.start, window.scrolling.end..sheet.lines.len());
    for (number, area) in above.chain(cursor.shown(&window)).chain(below).zip(area.rows()) {
        let text = sheet.lines[number].to_text().unwrap_or_default();
        let is_cut = text.width() > cursor.columns_left + usize::from(area.width);
        let columns_left = u16::try_from(cursor.columns_left).unwrap_or(u16::MAX);
        frame.render_widget(Paragraph::new(text).scroll((0, columns_left)), area);
        if is_cut {
            frame.render_widget(Line::raw("…").right_aligned(), area);
        }
        if selected.contains(&number) {
            highlight(frame, area);
        }
    }
}

/// Bars are left as they are: in reverse video a full one would look empty.
fn highlight(frame: &mut Frame, line: Rect) {
    for position in line.positions() {
        let cell = &mut frame.buffer_mut()[position];
        if !cell.symbol().starts_with(|mark| ('▀'..='▟').contains(&mark)) {
            cell.set_style(Style::reset().reversed());
        }
    }
}

fn tabs(explorer: &Explorer, width: u16) -> Vec<Line<'static>> {
    let current = format!("{} {}", explorer.tab, explorer.tabs[explorer.tab].destination.title);
    let line = |line: String| match line.split_once(&current) {
        Some((before, after)) => Line::from(vec![
            Span::raw(before.to_owned()),
            current.clone().bold().underlined(),
            Span::raw(after.to_owned()),
        ]),
        None => Line::raw(line),
    };
    explorer.tab_lines(width.into()).into_iter().map(line).collect()
}

fn help(frame: &mut Frame, explorer: &Explorer) {
    let key = |(keys, effect)| Line::from(vec![format!("{keys:22}").bold(), Span::raw(effect)]);
    let mut lines = Vec::from_iter(HELP.map(key));
    lines.push(Line::default());
    lines.extend(tabs(explorer, HELP_WIDTH - 4));
    let area = frame.area().centered(Constraint::Length(HELP_WIDTH), length(lines.len() + 2));
    let border = Block::bordered().title(" Keys ").padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(border), area);
}

fn length(lines: usize) -> Constraint {
    Constraint::Length(u16::try_from(lines).unwrap_or(u16::MAX))
}
