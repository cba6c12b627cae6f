//! cinfo tells what is free, what is broken and where a job can start on a Slurm cluster.
//!
//! Data goes one way: [`cli`], [`source`], [`model`], [`totals`], [`report`], [`render`].

mod cli;
mod command;
mod error;
mod model;
mod process;
mod render;
mod report;
mod scheduler;
mod source;
#[cfg(test)]
mod testing;
mod totals;
mod watch;

use std::env;

use crate::{
    error::Exit,
    process::{cleanup, diagnostics::say},
};

fn main() {
    cleanup::run_before_panics();
    let exit = cli::parse(env::args_os()).and_then(command::run).unwrap_or_else(|error| {
        if error.exit() != Exit::Done {
            say(&error);
        }
        error.exit()
    });
    let _held = cleanup::run_all();
    // Without exit handlers: libslurm's would wait for a call that has timed out.
    signal_hook::low_level::exit(exit.code().into())
}
