//! The back end that runs scontrol, and Slurm's other commands for what scontrol does not tell.

use std::{
    env, io,
    path::PathBuf,
    process::Command,
    sync::mpsc::{self, Sender},
    time::Duration,
};

use jiff::{Timestamp, tz::TimeZone};

use super::{
    Parser,
    pieces::{self, Piece},
    records::Kind,
    sacctmgr, sprio,
};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError, WITHOUT_SLURM},
    model::{Cluster, JobScope, Needs, Origin, Records},
    process::{
        cleanup::Guard,
        diagnostics::{timed, trace},
    },
    source::{
        child::{self, Ended},
        live::Reader,
        wait::Wait,
    },
};

/// How long to wait for the optional commands once scontrol has answered: slurmdbd may be down.
const OPTIONAL_PATIENCE: Duration = Duration::from_secs(5);

pub struct Scontrol {
    program: PathBuf,
}

/// One command.
#[derive(Clone, Copy, PartialEq)]
enum Query {
    Show(Kind),
    Sacctmgr,
    Sprio,
}

impl Query {
    fn title(self) -> String {
        match self {
            Self::Show(kind) => format!("scontrol show {}", kind.noun()),
            Self::Sacctmgr => "sacctmgr".to_owned(),
            Self::Sprio => "sprio".to_owned(),
        }
    }

    /// Without its answer, some facts are unknown and the rest still hold.
    fn is_optional(self) -> bool {
        !matches!(self, Self::Show(_))
    }
}

enum News {
    Printed(Kind, Piece),
    /// With all that it printed, unless that has come in pieces.
    Ended(Query, io::Result<Ended<Vec<u8>>>),
}

impl Scontrol {
    pub fn find() -> Result<Self, String> {
        let program = which::which("scontrol").map_err(|_| "no such program on PATH")?;
        Ok(Self { program })
    }

    fn command(&self, query: Query, needs: &Needs) -> Command {
        let mut command = match query {
            Query::Show(_) => Command::new(&self.program),
            other => Command::new(other.title()),
        };
        match query {
            Query::Show(kind) => {
                command.arg("--local");
                if needs.all || (kind == Kind::Job && needs.jobs == Some(JobScope::Everywhere)) {
                    command.arg("-a");
                }
                if matches!(kind, Kind::Node | Kind::Job) {
                    command.arg("-d");
                }
                command.args(["show", kind.noun()]);
                if kind == Kind::AssocMgr {
                    command.arg(format!("users={}", needs.accounting.join(",")));
                }
            }
            Query::Sacctmgr => _ = command.args(["--readonly", "--parsable2"]),
            Query::Sprio => _ = command.args(["--local", "--noheader", "--format", sprio::FORMAT]),
        }
        for (name, _) in env::vars_os() {
            let is_for = |program: &str| name.as_encoded_bytes().starts_with(program.as_bytes());
            if ["SCONTROL_", "SACCTMGR_", "SPRIO_"].into_iter().any(is_for) {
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

    fn start(&self, query: Query, needs: &Needs, news: &Sender<News>) -> io::Result<Guard> {
        let input = match query {
            Query::Sacctmgr => sacctmgr::commands(&needs.accounting),
            _ => String::new(),
        };
        let (printed, ended) = (news.clone(), news.clone());
        let read = move |stdout| match query {
            Query::Show(kind) => {
                pieces::read(stdout, kind, |piece| _ = printed.send(News::Printed(kind, piece)))
                    .map(|()| Vec::new())
            }
            _ => child::read_all(stdout),
        };
        child::start(
            &mut self.command(query, needs),
            input,
            move |stdout| timed(query.title(), || read(stdout)),
            move |outcome| _ = ended.send(News::Ended(query, outcome)),
        )
    }
}

fn queries(needs: &Needs) -> impl Iterator<Item = Query> {
    let accounting = !needs.accounting.is_empty();
    // Only the configuration tells whether the jobs shown are all the jobs.
    let config = needs.policy || needs.jobs.is_some() || needs.rules.is_some() || needs.preemption;
    let wanted = [
        (Query::Show(Kind::Node), needs.nodes),
        (Query::Show(Kind::Partition), needs.partitions),
        (Query::Show(Kind::Job), needs.jobs.is_some()),
        (Query::Show(Kind::Reservation), needs.reservations),
        (Query::Show(Kind::Setting), config),
        (Query::Show(Kind::AssocMgr), accounting),
        (Query::Show(Kind::License), needs.licenses),
        (Query::Sacctmgr, accounting),
        (Query::Sprio, needs.priority_factors),
    ];
    wanted.into_iter().filter_map(|(query, is_wanted)| is_wanted.then_some(query))
}

impl Reader for Scontrol {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        let (sender, news) = mpsc::channel();
        let mut running = Vec::new();
        for query in queries(needs) {
            match self.start(query, needs, &sender) {
                Ok(guard) => running.push((query, guard)),
                Err(error) if query.is_optional() => {
                    trace(format_args!("going on without {}: {error}", query.title()));
                }
                Err(error) => {
                    let program = self.program.display();
                    return Err(Error::Read(format!(
                        "cannot run {program}: {error}\n{WITHOUT_SLURM}"
                    )));
                }
            }
        }
        let mut parser = Parser::new(TimeZone::UTC, needs);
        let (mut priority_factors, mut accounting_is_refused) = (None, false);
        // A run that fails may leave half a record, and its failure is the better explanation.
        let mut faults = Vec::new();
        // The optional ones are last.
        while let Some(&(oldest, _)) = running.first() {
            let next = if oldest.is_optional() {
                news.recv_timeout(OPTIONAL_PATIENCE.min(wait.left() / 2)).ok()
            } else {
                Some(wait.receive(&news, || format!("`{}`", oldest.title()))?)
            };
            match next {
                None => {
                    trace(format_args!("going on without {}, which is slow", oldest.title()));
                    break;
                }
                Some(News::Printed(kind, Piece { bytes, first_line })) => {
                    let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&bytes);
                    let query = Query::Show(kind);
                    let parsed = parser.parse(&query.title(), &text, first_line, Some(kind));
                    faults.extend(parsed.err().map(|fault| (query, fault)));
                }
                Some(News::Ended(query, outcome)) => {
                    running.retain(|&(other, _)| other != query);
                    match (query, printed_by(query, outcome)) {
                        (Query::Sacctmgr, Ok(text)) => {
                            let text = text.replace("sacctmgr: ", "\n");
                            let parsed = parser.parse("sacctmgr", &text, 1, Some(Kind::Sacctmgr));
                            parsed.unwrap_or_else(trace);
                        }
                        (Query::Sprio, Ok(text)) => priority_factors = sprio::parse(&text),
                        (Query::Show(_), Ok(_)) => {}
                        (Query::Show(Kind::AssocMgr), Err(error)) if is_refusal(&error) => {
                            accounting_is_refused = true;
                            faults.retain(|(other, _)| *other != query);
                        }
                        (Query::Show(_), Err(error)) => return Err(error),
                        (_, Err(error)) => trace(error),
                    }
                }
            }
        }
        if let Some((_, fault)) = faults.into_iter().next() {
            return Err(fault);
        }
        let mut cluster = parser.finish(Origin::Scontrol, Timestamp::now());
        cluster.priority_factors = Records::if_found(priority_factors, needs.priority_factors);
        if accounting_is_refused {
            cluster.accounting = Records::Refused;
        }
        Ok(cluster)
    }
}

/// Part of a table would pass for a smaller cluster, so a run that failed has printed nothing.
fn printed_by(query: Query, outcome: io::Result<Ended<Vec<u8>>>) -> Result<String> {
    let command = query.title();
    let Ended { status, stdout, stderr } =
        outcome.map_err(|error| Error::Read(format!("`{command}` could not be read: {error}")))?;
    if status.success() {
        return Ok(String::from_utf8_lossy(&stdout).into_owned());
    }
    let words = String::from_utf8_lossy(&stderr);
    let quoted: String = words.lines().take(10).flat_map(|line| ["\n  ", line]).collect();
    let message = format!("`{command}` failed ({status}){quoted}");
    Err(SlurmError { code: SlurmCode::of_stderr(&words), message }.into())
}

/// Under `PrivateData`, old releases send a user whom accounting does not know an empty reply.
fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Slurm(SlurmError { code, message })
        if *code == SlurmCode::AccessDenied || message.to_lowercase().contains("malformed rpc"))
}
