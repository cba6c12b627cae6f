//! Prints the table of layouts for the Slurm headers in any number of include folders:
//!
//! ```sh
//! cargo run -p cinfo-slurm-sys --example layouts -- FOLDER... >slurm-sys/layouts.txt
//! ```
//!
//! Folders of one release must agree, so giving every maintenance release proves that no member
//! moved within it. With `--check` first, each folder is compared with the committed table.

#![expect(dead_code, reason = "the modules also serve the build script")]

#[path = "../build/headers.rs"]
mod headers;
#[path = "../build/interface.rs"]
mod interface;
#[path = "../build/measure.rs"]
mod measure;
#[path = "../build/table.rs"]
mod table;

use std::{env, path::PathBuf, process::ExitCode};

use headers::Headers;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let mut folders = env::args_os().skip(1).peekable();
    let is_check = folders.next_if(|first| first == "--check").is_some();
    folders.peek().ok_or("usage: layouts [--check] FOLDER...")?;

    let mut columns = if is_check { table::parse(table::COMMITTED) } else { Vec::new() };
    let mut faults = Vec::new();
    for folder in folders.map(PathBuf::from) {
        let measured = measure::measure(&Headers::at(folder.clone())?)?;
        let differences = match columns.iter().find(|column| column.release == measured.release) {
            Some(column) => column.differences(&measured),
            None if is_check => vec![format!("the table lacks Slurm {}", measured.release)],
            None => {
                columns.push(measured);
                continue;
            }
        };
        faults.extend(differences.iter().map(|line| format!("{}: {line}", folder.display())));
    }
    if !faults.is_empty() {
        return Err(faults.join("\n"));
    }
    if !is_check {
        columns.sort_by(|a, b| a.release.cmp(&b.release));
        print!("{}", table::print(&columns));
    }
    Ok(())
}
