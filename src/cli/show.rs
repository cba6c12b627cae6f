//! A view with its options resolved, ready to run.

use std::time::Duration;

use clap::ColorChoice;

use crate::{render::Format, report::View, source::Input};

pub struct Show {
    pub view: Box<dyn View>,
    pub input: Input,
    pub all: bool,
    pub format: Format,
    pub colour: ColorChoice,
    pub watch: Option<Duration>,
    pub verbose: bool,
}
