//! Running cinfo in a fixed environment.

use std::{fs, process::Command};

use serde_json::Value;

use crate::common::Ran;

pub const CINFO: &str = env!("CARGO_BIN_EXE_cinfo");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// `arguments` are split as a shell would split them.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(CINFO);
    command.env_clear().env("TZ", "UTC").current_dir(ROOT);
    command.args(shlex::split(arguments).expect("the quotes match"));
    command
}

pub fn cinfo(arguments: &str) -> Ran {
    Ran::of(&mut command(arguments))
}

pub fn demo(arguments: &str) -> Ran {
    cinfo(&format!("{arguments} --demo"))
}

/// Runs it on `input`, saved to a file.
pub fn from(input: impl AsRef<[u8]>, arguments: &str) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, input).unwrap();
    Ran::of(command(arguments).arg("--from").arg(file.path()))
}

/// A one-line record: an idle node with 8 CPUs and 32 GB, but for the `Key=value` words in `changes`.
pub fn node(name: &str, changes: &str) -> String {
    let usual =
        "CPUAlloc=0 CPUTot=8 Gres=(null) RealMemory=32768 AllocMem=0 State=IDLE Partitions=main";
    format!("NodeName={name} {}\n", changed(usual, changes))
}

pub fn partition(name: &str, changes: &str) -> String {
    format!("PartitionName={name} {}\n", changed("MaxTime=1-00:00:00 State=UP", changes))
}

/// A pending job of one CPU and 1 GB. `id` may go on with the keys of an array.
pub fn job(id: &str, changes: &str) -> String {
    let usual = "UserId=user1(2001) JobState=PENDING Reason=Priority TimeLimit=01:00:00 \
                 Partition=main NumNodes=1 ReqTRES=cpu=1,mem=1G,node=1";
    format!("JobId={id} JobName=test {}\n", changed(usual, changes))
}

fn changed(usual: &str, changes: &str) -> String {
    let key = |word: &str| word.split('=').next().map(str::to_owned);
    let is_kept = |word: &&str| changes.split(' ').all(|change| key(change) != key(word));
    usual.split(' ').filter(is_kept).chain([changes]).collect::<Vec<_>>().join(" ")
}

/// One key of every row.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().expect("rows").iter().map(|row| row[key].clone()).collect()
}

/// Runs it on the university of the live tests, with its queue, as user1 saved it.
pub fn university(arguments: &str) -> Ran {
    cinfo(&format!("{arguments} --from tests/saved/university-26.05.txt --now 2026-12-26T09:50:30"))
}

/// The JSON of a command that may find nothing, and so exit with 3.
#[track_caller]
pub fn printed_json(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:#?}"))
}
