//! What a running job uses now. Only its nodes know, and libslurm does not export what decodes
//! their answers, so both back ends run sstat.

use std::process::Command;

use jiff::tz::TimeZone;

use super::{columns::Heading, rows::Runs};
use crate::{
    error::{Error, Result},
    model::{Job, Step, hostlist::Hostlist},
    source::{child, wait::Wait},
};

const COLUMNS: &str = "JobID,NTasks,MaxRSS,TRESUsageInTot,NodeList";

/// Gives the job's running steps their present use.
pub fn measure(job: &mut Job, wait: &Wait) -> Result<()> {
    let mut sstat = Command::new("sstat");
    sstat.args(["--parsable2", "--noheader", "--allsteps", "--noconvert"]);
    sstat.args([format!("--format={COLUMNS}"), format!("--jobs={}", job.number)]);
    let ended = child::run(&mut sstat, String::new(), wait, "the job's nodes to answer sstat")?
        .map_err(|error| Error::Read(format!("cannot run sstat: {error}")))?;

    let (heading, mut reader) =
        (Heading::new(COLUMNS.split(',')), Runs::new(TimeZone::UTC, |_| None));
    let steps = &mut job.run.get_or_insert_default().steps;
    for line in String::from_utf8_lossy(&ended.stdout).lines() {
        let row = heading.row(line.split('|'));
        let nodes = row.nodes.parse::<Hostlist>().ok().and_then(|list| list.len().try_into().ok());
        let live = Step { is_running: true, nodes, ..reader.step(&row) };
        match steps.iter_mut().find(|step| step.id == live.id) {
            Some(step) => *step = Step { name: step.name.clone(), start: step.start, ..live },
            None => steps.push(live),
        }
    }
    Ok(())
}
