//! Reads the clusters, and shows one view of them.

use std::io::Write;

use crate::{
    cli::Show,
    error::{Error, Exit, Result},
    model::Origin,
    process::{
        self,
        diagnostics::{self, say, timed, warn},
        stdout,
    },
    render::{self, Format},
    report::{View, clusters},
    source::{Input, Reading, Source},
    watch,
};

pub fn show(show: Show, out: &mut impl Write) -> Result<Exit> {
    diagnostics::set_verbose(show.verbose);
    let mut needs = show.view.needs().or_all(show.all);
    // Every JSON document names its cluster.
    needs.cluster_name |= show.format == Format::Json;
    let mut source = Source::open(show.input.clone())?;
    let reading = timed("read, in all", || source.read_all(&needs, true))?;
    if let Some(interval) = show.watch {
        return watch::run(show, reading.only()?, watch::Feed { source, needs, interval }, out);
    }
    print(&*show.view, &show, reading, out)
}

pub fn print(view: &dyn View, show: &Show, reading: Reading, out: &mut impl Write) -> Result<Exit> {
    let is_one = reading.clusters.len() + reading.failures.len() == 1;
    let Reading { clusters, failures } =
        if is_one { Reading::of(vec![reading.only()?]) } else { reading };
    let clusters = process::memory::keep_until_exit(clusters);
    let mut has_failed = name_failures(failures);
    let Some(first) = clusters.first() else {
        return Ok(Exit::Failed);
    };
    let report = if is_one {
        first.warnings.iter().for_each(warn);
        timed("report", || clusters::of_one(view, first))?
    } else if show.format == Format::Hostlist {
        return Err(Error::Usage("--hostlist takes one cluster at a time".to_owned()));
    } else {
        let (report, failures) = timed("report", || clusters::of_several(view, clusters))?;
        has_failed |= name_failures(failures);
        report
    };
    show.format.warnings(&report).for_each(warn);
    // A page and JSON tell the age themselves.
    let is_unasked = matches!(show.input, Input::Shared(..)) && first.origin == Origin::Snapshot;
    if is_unasked && !matches!(show.format, Format::Table | Format::Json) {
        say(format_args!("from a snapshot taken {} ago (CINFO_SNAPSHOT)", clusters::age(first)));
    }
    let style = stdout::style(show.style);
    timed("write", || render::write(out, &report, show.format, style, Some(first.origin)))?;
    Ok(match report.found_nothing {
        _ if has_failed || report.is_partial => Exit::Failed,
        true => Exit::NoMatch,
        false => Exit::Done,
    })
}

/// Returns whether there are any.
fn name_failures(failures: Vec<(String, Error)>) -> bool {
    failures.iter().for_each(|(name, error)| say(format_args!("{name} is left out: {error}")));
    !failures.is_empty()
}
