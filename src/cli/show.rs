//! A view with its options resolved, ready to run.

use std::time::Duration;

use crate::{process::stdout::StyleChoice, render::Format, report::View, source::Input};

pub struct Show {
    pub view: Box<dyn View>,
    pub input: Input,
    pub all: bool,
    pub format: Format,
    pub style: StyleChoice,
    pub watch: Option<Duration>,
    pub verbose: bool,
}
