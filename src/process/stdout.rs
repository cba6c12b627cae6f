//! Standard output, and what it can show.

use std::io::{self, BufWriter, Write};

use clap::ColorChoice;

/// What the screen can show.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colour: bool,
    /// `None` in a pipe, where nothing is cut.
    pub width: Option<usize>,
}

/// What a pipe holds, so that each write fills it once.
const BUFFER_BYTES: usize = 64 * 1024;

pub fn buffered() -> impl Write {
    BufWriter::with_capacity(BUFFER_BYTES, io::stdout())
}

/// What the user asked for.
#[derive(Clone, Copy)]
pub struct StyleChoice {
    pub colour: ColorChoice,
    pub width: Option<usize>,
}

pub fn style(StyleChoice { colour, width }: StyleChoice) -> Style {
    let colour = match colour {
        ColorChoice::Auto => {
            anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == ColorChoice::Always,
    };
    Style { colour, width: width.or_else(|| Some(size()?.0)) }
}

/// The terminal's columns and lines; `None` in a pipe.
pub fn size() -> Option<(usize, usize)> {
    let (width, height) = terminal_size::terminal_size_of(io::stdout())?;
    Some((width.0.into(), height.0.into()))
}
