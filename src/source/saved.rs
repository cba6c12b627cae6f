//! Saved scontrol text: `--from` and `--demo`.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

use jiff::{Timestamp, tz::TimeZone};

use super::{SavedOptions, scontrol::Parser};
use crate::{
    diagnostics::timed,
    error::{Error, Result},
    model::{Cluster, JobScope, Needs, Origin},
};

/// About five times the text of 100,000 nodes.
const MAX_INPUT_MIB: u64 = 512;

const DEMO: &str = include_str!("demo.txt");
/// 2026-03-10T09:00:00Z, when the demo cluster was as its text says.
const DEMO_TIME: Timestamp = Timestamp::constant(1_773_133_200, 0);

pub fn read(options: &SavedOptions, needs: Needs) -> Result<Cluster> {
    let mut cluster = if options.files.is_empty() {
        let mut parser = Parser::new(TimeZone::UTC);
        parser.parse("the demo", DEMO, 1, None)?;
        parser.finish(Origin::Demo, options.now.unwrap_or(DEMO_TIME))
    } else {
        // scontrol writes local time, with no zone.
        let mut parser = Parser::new(TimeZone::system());
        let mut room = MAX_INPUT_MIB << 20;
        for path in &options.files {
            let stdin = path == Path::new("-");
            let name = if stdin { "standard input".into() } else { path.to_string_lossy() };
            let bytes = timed(format_args!("read {name}"), || load(path, stdin, room))
                .map_err(|error| Error::Read(format!("cannot read {name}: {error}")))?;
            room -= bytes.len() as u64;
            let text = with_plain_spacing(encoding_rs::UTF_8.decode(&bytes).0);
            timed(format_args!("parse {name}"), || parser.parse(&name, &text, 1, None))?;
        }
        parser.finish(Origin::File, options.now.unwrap_or_else(Timestamp::now))
    };
    if needs.nodes && cluster.nodes.is_empty() {
        let advice = "the input has no node records; add the output of `scontrol -d show node`";
        cluster.warnings.push(advice.to_owned());
    }
    if !needs.all {
        leave_out_hidden(&mut cluster, needs);
    }
    Ok(cluster)
}

fn load(path: &Path, stdin: bool, room: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::other(format!(
            "the input is larger than the limit of {MAX_INPUT_MIB} MiB; save fewer records"
        ))
    };
    let (reader, size): (Box<dyn Read>, u64) = if stdin {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    if size > room {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let read = reader.take(room + 1).read_to_end(&mut bytes)?;
    if read as u64 > room { Err(too_large()) } else { Ok(bytes) }
}

/// Mail and web pages turn spaces into no-break ones, and some terminals paste lines ending in CR.
fn with_plain_spacing(mut text: Cow<str>) -> Cow<str> {
    if text.contains('\u{a0}') {
        text = text.replace('\u{a0}', " ").into();
    }
    if !text.trim_end().contains('\n') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    text
}

/// Does for saved text what the controller does for a live read.
fn leave_out_hidden(cluster: &mut Cluster, needs: Needs) {
    let Some(partitions) = &mut cluster.partitions else {
        return;
    };
    let hidden: Vec<_> = partitions.extract_if(.., |partition| partition.is_hidden).collect();
    let is_shown = |name: &&str| hidden.iter().all(|partition| *partition.name != **name);
    cluster.nodes.retain_mut(|node| {
        if node.partitions.iter().all(|name| is_shown(&name)) {
            return true;
        }
        node.partitions = node.partitions.iter().filter(is_shown).collect();
        !node.partitions.is_empty()
    });
    if let Some(jobs) = &mut cluster.jobs
        && needs.jobs != Some(JobScope::Everywhere)
    {
        jobs.retain(|job| {
            job.partitions.is_empty() || job.partitions.iter().any(|name| is_shown(&name))
        });
    }
}
