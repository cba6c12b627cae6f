//! Runs sacct, for the back end that has no libslurm.

use std::{
    env,
    io::{self, BufRead, BufReader},
    process::{ChildStdout, Command},
    sync::mpsc,
};

use jiff::{Timestamp, tz::TimeZone};

use super::{columns::Heading, rows::Runs};
use crate::{
    error::{Error, Result},
    model::{Cluster, HistoryQuery, Job},
    source::{child, users, wait::Wait},
};

const COLUMNS: &str = "JobID,JobIDRaw,JobName,User,UID,Account,QOS,Partition,Reservation,Priority,\
    Constraints,State,ExitCode,Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw,NodeList,NNodes,\
    ReqTRES,AllocTRES,WorkDir";
const STEP_COLUMNS: &str = "NTasks,TotalCPU,MaxRSS,TRESUsageInTot";

/// Columns that sacct has from a release on.
const NEWER_COLUMNS: [((u32, u32), &str); 2] =
    [((23, 2), "FailedNode"), ((24, 5), "StdOut,StdErr")];

/// `delimiter` is text that no user can have put in a job's name.
pub fn read(
    query: &HistoryQuery,
    cluster: &Cluster,
    delimiter: &str,
    wait: &Wait,
) -> Result<Vec<Job>> {
    match run(query, cluster, cluster.settings().release, delimiter, wait) {
        // This host's sacct may be older than the controller.
        Err(Error::Read(words)) if words.contains("Invalid field") => {
            run(query, cluster, None, delimiter, wait)
        }
        read => read,
    }
}

fn run(
    query: &HistoryQuery,
    cluster: &Cluster,
    release: Option<(u32, u32)>,
    delimiter: &str,
    wait: &Wait,
) -> Result<Vec<Job>> {
    let newer = NEWER_COLUMNS.iter().filter(|&&(first, _)| release >= Some(first));
    let columns = [COLUMNS].into_iter().chain(query.with_steps.then_some(STEP_COLUMNS));
    let columns = columns.chain(newer.map(|&(_, names)| names)).collect::<Vec<_>>().join(",");

    let mut sacct = Command::new("sacct");
    for (name, _) in
        env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SACCT_"))
    {
        sacct.env_remove(name);
    }
    sacct.env_remove("SLURM_CLUSTERS");
    sacct.envs([("TZ", "UTC0"), ("SLURM_TIME_FORMAT", "%s"), ("SLURM_BITSTR_LEN", "0")]);
    sacct.args(["--parsable", "--noheader", "--duplicates", "--noconvert"]);
    sacct.args([format!("--delimiter={delimiter}"), format!("--format={columns}")]);
    sacct.args(filters(query, cluster.remote_name(), cluster.now));

    let cannot_run = |error| Error::Read(format!("cannot run sacct: {error}"));
    let (heading, delimiter) = (Heading::new(columns.split(',')), delimiter.to_owned());
    let (sender, ended) = mpsc::channel();
    let parse = move |stdout| parse(stdout, &heading, &delimiter);
    let _running = child::start(&mut sacct, String::new(), parse, move |end| _ = sender.send(end))
        .map_err(cannot_run)?;
    let ended = wait.receive(&ended, || "slurmdbd to answer".to_owned())?.map_err(cannot_run)?;
    // sacct reports some failures of the query itself, and then ends with 0.
    let complaints = String::from_utf8_lossy(&ended.stderr);
    let complaint = complaints.lines().rev().find_map(|line| line.split_once("error: "));
    if !ended.status.success() || (complaint.is_some() && ended.stdout.is_empty()) {
        let words = complaint.map_or(complaints.trim(), |(_, words)| words);
        return Err(Error::Read(words.to_owned()));
    }
    Ok(ended.stdout)
}

fn filters(query: &HistoryQuery, remote: Option<&str>, now: Timestamp) -> Vec<String> {
    let list = |option, items: &[String]| {
        (!items.is_empty()).then(|| format!("--{option}={}", items.join(",")))
    };
    let uids: Vec<String> = query.uids.iter().map(u32::to_string).collect();
    let filters = [
        Some(remote.map_or("--local".to_owned(), |name| format!("--clusters={name}"))),
        list("user", &uids).or_else(|| Some("--allusers".to_owned())),
        list("jobs", &query.ids),
        list("accounts", &query.accounts),
        query.since.map(|since| format!("--starttime={}", since.start(now).strftime("%FT%T"))),
        (!query.with_steps).then(|| "--allocations".to_owned()),
    ];
    filters.into_iter().flatten().collect()
}

/// Every value ends with the delimiter, so a newline within one does not end its row.
fn parse(stdout: ChildStdout, heading: &Heading, delimiter: &str) -> io::Result<Vec<Job>> {
    let (mut lines, mut bytes) = (BufReader::with_capacity(1 << 16, stdout), Vec::new());
    let mut runs = Runs::new(TimeZone::UTC, users::name_of);
    while lines.read_until(b'\n', &mut bytes)? > 0 {
        let text = String::from_utf8_lossy(&bytes);
        let cells: Vec<&str> = text.split(delimiter).collect();
        if cells.len() > heading.width() {
            runs.add(&heading.row(cells)).map_err(io::Error::other)?;
            bytes.clear();
        }
    }
    match bytes.is_empty() {
        true => Ok(runs.finish()),
        false => Err(io::Error::other("its last row is cut off")),
    }
}
