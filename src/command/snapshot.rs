//! Reads a cluster, and stores it.

use std::io::Write;

use crate::{
    cli::TakeSnapshot,
    error::Result,
    process::{
        diagnostics::{self, warn},
        replace::{Readers, is_owner_only, replace},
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
        None => source.snapshot(request.since)?,
    };
    snapshot.cluster.warnings.iter().for_each(warn);
    let document = Document::of(&snapshot);
    let Some(path) = request.output else {
        return Ok(render::json::write_document(out, &document)?);
    };
    // slurmdbd has a PrivateData of its own, which the controller does not tell.
    let cluster = &snapshot.cluster;
    let is_private = cluster.settings().has_private_data() || cluster.history.is_loaded();
    let readers = match (request.is_public, is_private) {
        (true, _) => Readers::Others,
        (false, true) => Readers::OwnerOnly,
        (false, false) => Readers::AsBefore,
    };
    // Only the run that closes the file says so, or cron would send a mail every minute.
    let is_being_closed = readers == Readers::OwnerOnly && !is_owner_only(&path);
    replace(&path, readers, |file| render::json::write_document(file, &document))?;
    if is_being_closed && is_owner_only(&path) {
        warn(format_args!(
            "{} holds private records (PrivateData) or past runs, so only its owner can read it; see --public",
            path.display()
        ));
    }
    Ok(())
}
