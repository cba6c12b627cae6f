//! What each fuzzer does with its input. cinfo has no library, so this includes its modules.

#![allow(dead_code, unused_imports)]

#[path = "../../src/error/mod.rs"]
mod error;
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/scheduler/mod.rs"]
mod scheduler;

#[path = "../../src/process"]
mod process {
    pub mod input;
    pub mod printable;
}

#[path = "../../src/source"]
mod source {
    pub mod bounds;
    pub mod job_memory;
    pub mod node_partitions;
    pub mod paste;
    pub mod saved_text;
    pub mod scontrol;
    pub mod second_round;
    pub mod snapshot;
    pub mod users;
}

#[path = "../../src/cli/fit"]
mod fit {
    pub mod program;
    pub mod script;
    pub mod settings;
    pub mod table;
    pub mod values;
}

use std::{fs, sync::LazyLock};

use jiff::{Timestamp, tz::TimeZone};
use tempfile::NamedTempFile;

use crate::{
    model::{
        Origin,
        constraint::Constraint,
        hostlist::{self, Hostlist},
    },
    process::input,
    source::{
        saved_text,
        scontrol::Parser,
        snapshot::{self, Snapshot},
    },
};

/// An error quotes only a short piece of the input.
const MAX_MESSAGE_BYTES: usize = 2000;

fn assert_short(message: impl ToString) {
    let message = message.to_string();
    assert!(message.len() < MAX_MESSAGE_BYTES, "{message}");
}

pub fn scontrol(bytes: &[u8]) {
    let mut parser = Parser::new(TimeZone::UTC, &Snapshot::needs()).in_one_round();
    match saved_text::add(&mut parser, "the input", &input::text(bytes)) {
        Ok(()) => parser
            .finish(Origin::File, Timestamp::UNIX_EPOCH)
            .warnings
            .iter()
            .for_each(assert_short),
        Err(error) => assert_short(error),
    }
}

pub fn snapshot(bytes: &[u8]) {
    match snapshot::parse(
        &input::text(bytes),
        bytes.len().is_multiple_of(2).then(Default::default).as_ref(),
    ) {
        Ok(snapshots) => {
            snapshots.into_iter().for_each(|whole| _ = whole.select(&Snapshot::needs()))
        }
        Err(error) => assert_short(error),
    }
}

pub fn script(bytes: &[u8]) {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
    fs::write(&*FILE, bytes).unwrap();
    let script = fit::script::read(FILE.path());
    let settings = script.and_then(|script| fit::settings::Settings::new(script.settings));
    if let Err(error) = settings.and_then(|settings| settings.request()) {
        assert_short(error);
    }
}

pub fn hostlist(bytes: &[u8]) {
    let list: Hostlist = match input::text(bytes).parse() {
        Ok(list) => list,
        Err(error) => return assert_short(error),
    };
    assert_eq!(list.to_string().parse::<Hostlist>().map(|again| again.len()), Ok(list.len()));
    if list.len() < 2000 {
        let mut names = list.names();
        assert_eq!(names.len() as u64, list.len());
        let compressed = hostlist::compress(names.iter().map(String::as_str));
        // A name may be too long to stand in brackets.
        if let Ok(mut again) = compressed.parse::<Hostlist>().map(|again| again.names()) {
            for names in [&mut names, &mut again] {
                names.sort_unstable();
                names.dedup();
            }
            assert_eq!(again, names, "{compressed}");
        }
    }
}

pub fn constraint(bytes: &[u8]) {
    let constraint: Constraint = match input::text(bytes).parse() {
        Ok(constraint) => constraint,
        Err(error) => return assert_short(error),
    };
    let again: Constraint = constraint.to_string().parse().unwrap();
    let some = constraint.features().into_iter().step_by(2).collect();
    assert_eq!(again.matches(&some), constraint.matches(&some));
}
