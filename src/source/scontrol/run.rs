//! The back end that runs scontrol.

use std::{
    env, io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, Output, Stdio},
    sync::mpsc::{self, Sender},
    thread,
};

use jiff::{Timestamp, tz::TimeZone};
use rustix::process::{Pid, Signal, kill_process_group};

use super::{
    Parser,
    pieces::{self, Piece},
    records::Kind,
};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError, WITHOUT_SLURM},
    model::{Cluster, JobScope, Needs, Origin},
    process::cleanup::Guard,
    process::diagnostics::timed,
    source::{live::Reader, wait::Wait},
};

pub struct Scontrol {
    program: PathBuf,
}

enum News {
    Printed(Piece),
    Ended(io::Result<Output>),
}

impl Scontrol {
    pub fn find() -> Result<Self, String> {
        let program = which::which("scontrol").map_err(|_| "no such program on PATH")?;
        Ok(Self { program })
    }

    fn command(&self, kind: Kind, needs: &Needs) -> Command {
        let mut command = Command::new(&self.program);
        command.arg("--local");
        if needs.all || (kind == Kind::Job && needs.jobs == Some(JobScope::Everywhere)) {
            command.arg("-a");
        }
        if matches!(kind, Kind::Node | Kind::Job) {
            command.arg("-d");
        }
        command.args(["show", kind.noun()]);
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"SCONTROL_") {
                command.env_remove(name);
            }
        }
        command.env_remove("SLURM_CLUSTERS").env_remove("SLURM_TIME_FORMAT").envs([
            ("TZ", "UTC0"),
            ("LC_ALL", "C"),
            ("SLURM_BITSTR_LEN", "0"),
        ]);
        command
    }

    /// Starts one run. Dropping the guard ends it, with whatever a wrapper script has started.
    fn start(&self, kind: Kind, needs: &Needs, news: Sender<(Kind, News)>) -> Result<Guard> {
        let mut command = self.command(kind, needs);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).spawn().map_err(|error| {
            Error::Read(format!("cannot run {}: {error}\n{WITHOUT_SLURM}", self.program.display()))
        })?;
        let group = Pid::from_child(&child);
        let stdout = child.stdout.take().expect("it is piped");
        thread::spawn(move || {
            let tell = |what| _ = news.send((kind, what));
            let (read, output) = thread::scope(|scope| {
                let output = scope.spawn(|| timed(title(kind), || child.wait_with_output()));
                (pieces::read(stdout, kind, |piece| tell(News::Printed(piece))), output.join())
            });
            tell(News::Ended(read.and(output.expect("waiting does not panic"))));
        });
        Ok(Guard::new(move || _ = kill_process_group(group, Signal::KILL)))
    }
}

impl Reader for Scontrol {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        let wanted = [
            (Kind::Node, needs.nodes),
            (Kind::Partition, needs.partitions),
            (Kind::Job, needs.jobs.is_some()),
            (Kind::Reservation, needs.reservations),
            // Only the configuration tells whether the jobs shown are all the jobs.
            (Kind::Setting, needs.policy || needs.jobs.is_some()),
        ];
        let (sender, news) = mpsc::channel();
        let mut running = Vec::new();
        for (kind, _) in wanted.into_iter().filter(|&(_, wanted)| wanted) {
            running.push((kind, self.start(kind, needs, sender.clone())?));
        }
        let mut parser = Parser::new(TimeZone::UTC, needs);
        // A run that fails may leave half a record, and its failure is the better explanation.
        let mut parsed = Ok(());
        while let Some(&(oldest, _)) = running.first() {
            match wait.receive(&news, || format!("`{}`", title(oldest)))? {
                (kind, News::Printed(Piece { bytes, first_line })) => {
                    let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
                    parsed = parsed
                        .and_then(|()| parser.parse(&title(kind), &text, first_line, Some(kind)));
                }
                (kind, News::Ended(output)) => {
                    check_success(&title(kind), output)?;
                    running.retain(|&(other, _)| other != kind);
                }
            }
        }
        parsed?;
        Ok(parser.finish(Origin::Scontrol, Timestamp::now()))
    }
}

fn title(kind: Kind) -> String {
    format!("scontrol show {}", kind.noun())
}

/// Part of a table would pass for a smaller cluster.
fn check_success(command: &str, output: io::Result<Output>) -> Result<()> {
    let output =
        output.map_err(|error| Error::Read(format!("`{command}` could not be read: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let words = String::from_utf8_lossy(&output.stderr);
    let quoted: String = words.lines().take(10).flat_map(|line| ["\n  ", line]).collect();
    let message = format!("`{command}` failed ({}){quoted}", output.status);
    Err(SlurmError { code: SlurmCode::of_stderr(&words), message }.into())
}
