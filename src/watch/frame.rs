//! One report on a screen of a given size: what stays in place, and what scrolls.

use std::{
    io::{self, Write},
    ops::Range,
};

use crossterm::{
    cursor::MoveTo,
    queue,
    terminal::{Clear, ClearType},
};
use owo_colors::Style as Paint;

use crate::{
    cli::Show,
    error::Result,
    model::Cluster,
    process::{
        printable::printable,
        stdout::{self, Style},
    },
    render::{self, Format, grid::TableLines, page, text::shorten},
};

/// Summary and notes stay on screen only if they leave room for this many rows.
const MIN_ROWS: usize = 3;

#[derive(Clone, Copy)]
pub enum Scroll {
    Lines(isize),
    Pages(isize),
}

pub struct Frame {
    lines: Vec<String>,
    /// The lines before and after these stay in place.
    scrolling: Range<usize>,
    /// How many of them show at once.
    window: usize,
    height: usize,
    width: usize,
    colour: bool,
}

impl Frame {
    pub fn new(request: &Show, cluster: &Cluster) -> Result<Self> {
        let (width, height) = stdout::size().unwrap_or((80, 24));
        // Erasing to the end of a full line would take its last character too.
        let (width, height) = (width.saturating_sub(1), height.saturating_sub(1));
        let style = Style { width: Some(width), ..stdout::style(request.style) };
        let report = request.view.report(cluster)?;
        let mut bytes = Vec::new();
        let top = match request.format {
            Format::Table => page::write(&mut bytes, &report.page, style)?,
            format => render::write(&mut bytes, &report, format, style, None)
                .map(|()| TableLines::default())?,
        };
        let mut lines: Vec<String> =
            String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect();
        for warning in cluster.warnings.iter().chain(request.format.warnings(&report)) {
            lines.push(shorten(&printable(&format!("warning: {warning}")), width).into_owned());
        }

        let rows: usize = top.rows.iter().sum();
        let pins_summary = rows > 0 && lines.len() - rows + MIN_ROWS <= height;
        let end = if pins_summary { top.headings + rows } else { lines.len() };
        let scrolling = top.headings..end;
        let window = height.saturating_sub(lines.len() - scrolling.len()).min(scrolling.len());
        Ok(Self { lines, scrolling, window, height, width, colour: style.colour })
    }

    pub fn scrolled(&self, offset: usize, scroll: Scroll) -> usize {
        offset.saturating_add_signed(match scroll {
            Scroll::Lines(lines) => lines,
            Scroll::Pages(pages) => pages.saturating_mul(self.window.cast_signed()),
        })
    }

    /// Overwrites the screen without clearing it first, which would flicker. Returns the offset used.
    pub fn draw(
        &self,
        out: &mut impl Write,
        offset: usize,
        status: &str,
        is_stale: bool,
    ) -> io::Result<usize> {
        let offset = offset.min(self.scrolling.len() - self.window);
        let (above, below) =
            (&self.lines[..self.scrolling.start], &self.lines[self.scrolling.end..]);
        let shown = &self.lines[self.scrolling.clone()][offset..offset + self.window];
        let mut lines = above.iter().chain(shown).chain(below).map(String::as_str);

        let keys = match self.scrolling.len() {
            all if all > self.window => {
                format!("{}-{} of {all}; arrows scroll, q quits", offset + 1, offset + self.window)
            }
            _ => "q quits".to_owned(),
        };
        let status = format!("{status}. {keys}");
        let paint = match (self.colour, is_stale) {
            (false, _) => Paint::new(),
            (true, false) => Paint::new().reversed(),
            (true, true) => Paint::new().reversed().red(),
        };
        let status = paint.style(shorten(&printable(&status), self.width)).to_string();
        for (row, position) in (0..=self.height).zip(0..) {
            let line = if row == self.height { &status } else { lines.next().unwrap_or_default() };
            queue!(out, MoveTo(0, position))?;
            out.write_all(line.as_bytes())?;
            queue!(out, Clear(ClearType::UntilNewLine))?;
        }
        out.flush()?;
        Ok(offset)
    }
}
