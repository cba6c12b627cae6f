//! Reads a cluster, and stores it.

use std::io::Write;

use crate::{
    cli::TakeSnapshot,
    error::Result,
    process::{
        diagnostics::{self, warn},
        replace::replace,
    },
    render,
    source::{
        Source,
        snapshot::{Document, Snapshot},
    },
};

pub fn take(request: TakeSnapshot, out: &mut impl Write) -> Result<()> {
    diagnostics::set_verbose(request.verbose);
    let mut source = Source::open(request.input)?;
    let snapshot = match &request.needs {
        Some(needs) => Snapshot::of(source.read(needs, false)?),
        None => source.snapshot()?,
    };
    snapshot.cluster.warnings.iter().for_each(warn);
    let document = Document::of(&snapshot);
    match request.output {
        Some(path) => replace(&path, |file| render::json::write_document(file, &document))?,
        None => render::json::write_document(out, &document)?,
    }
    Ok(())
}
