//! The back end that runs scontrol, and Slurm's other commands for what scontrol does not tell.

pub mod answers;
pub mod pieces;
pub mod query;
mod sealed;
mod settings;
mod sprio;
mod user_jobs;

use std::{
    env, io,
    path::PathBuf,
    process::Command,
    sync::mpsc::{self, Sender},
    time::Duration,
};

use self::{
    answers::Answers,
    pieces::Piece,
    query::{Query, of_one_user, queries},
};
use super::{Kind, sacctmgr};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError, WITHOUT_SLURM},
    model::{Cluster, Needs},
    process::{
        cleanup::Guard,
        diagnostics::{timed, trace},
    },
    source::{
        child::{self, Ended},
        wait::Wait,
    },
};

/// How long to wait for the optional commands once scontrol has answered: slurmdbd may be down.
const OPTIONAL_PATIENCE: Duration = Duration::from_secs(5);

pub struct Scontrol {
    program: PathBuf,
    pub seal: String,
    /// The name given to `-M`.
    cluster: Option<String>,
}

enum News {
    Printed(Kind, Piece),
    /// It has printed all that is wanted of it, though it may still be running.
    Answered(Query, Vec<u8>),
    /// With its whole output, unless that came as `Printed`.
    Ended(Query, io::Result<Ended<Vec<u8>>>),
}

impl Scontrol {
    pub fn find(cluster: Option<String>) -> Result<Self, String> {
        let program = which::which("scontrol").map_err(|_| "no such program on PATH")?;
        Ok(Self { program, seal: sealed::new_seal(), cluster })
    }

    fn command(&self, query: Query, needs: &Needs) -> Command {
        let mut command = match query {
            Query::Show(_) | Query::IfAllowed(_) | Query::EachJob => Command::new(&self.program),
            other => Command::new(other.title()),
        };
        for (name, _) in env::vars_os() {
            let is_for = |program: &str| name.as_encoded_bytes().starts_with(program.as_bytes());
            if ["SCONTROL_", "SACCTMGR_", "SPRIO_", "SQUEUE_"].into_iter().any(is_for) {
                command.env_remove(name);
            }
        }
        command.env_remove("SLURM_CLUSTERS").env_remove("SLURM_TIME_FORMAT").envs([
            ("TZ", "UTC0"),
            ("LC_ALL", "C"),
            ("SLURM_BITSTR_LEN", "0"),
        ]);
        if query == Query::EachJob {
            // With these, readline adds nothing to the prompt.
            command.envs([("INPUTRC", "/dev/null"), ("TERM", "dumb")]);
        }
        if matches!(query, Query::Show(Kind::Job) | Query::EachJob) {
            command.env("SLURM_TIME_FORMAT", format!("%FT%T{}", self.seal));
        }
        match &self.cluster {
            _ if query == Query::Sacctmgr => &mut command,
            Some(cluster) => command.arg(format!("--clusters={cluster}")),
            None => command.arg("--local"),
        };
        command.args(query.arguments(needs));
        command
    }

    fn start(
        &self,
        query: Query,
        input: String,
        needs: &Needs,
        news: &Sender<News>,
    ) -> io::Result<Guard> {
        let (printed, ended) = (news.clone(), news.clone());
        let on_end = move |outcome| _ = ended.send(News::Ended(query, outcome));
        if let Query::Show(Kind::Config) | Query::IfAllowed(Kind::Config) = query {
            let read = move |stdout| {
                let (text, is_whole) = timed(query.title(), || settings::read(stdout))?;
                if is_whole {
                    _ = printed.send(News::Answered(query, text.clone()));
                }
                Ok(text)
            };
            return child::start_unbuffered(self.command(query, needs), read, on_end);
        }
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
            on_end,
        )
    }

    pub fn read(&self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        let mut answers = Answers::new(needs, self.seal.clone());
        self.ask(queries(needs), needs, wait, &mut answers)?;
        if answers.lacks_the_node {
            // All are loaded, to suggest the name that was meant.
            let needs = Needs { only_node: None, ..needs.clone() };
            self.ask([Query::Show(Kind::Node)], &needs, wait, &mut answers)?;
        }
        if of_one_user(needs).is_some() {
            self.complete_user_jobs(needs, wait, &mut answers)?;
        }
        if answers.needs_listing() {
            self.ask([Query::Squeue], needs, wait, &mut answers)?;
        }
        answers.finish()
    }

    /// Follows squeue's list with the records of those jobs, or failing that, of all.
    fn complete_user_jobs(&self, needs: &Needs, wait: &Wait, answers: &mut Answers) -> Result<()> {
        match &answers.user_jobs {
            Some(jobs) if jobs.is_empty() || needs.only_job_states => return Ok(()),
            Some(jobs) if user_jobs::commands(jobs).is_some() => {
                self.ask([Query::EachJob], needs, wait, answers)?;
                if answers.user_jobs.is_none() {
                    return Ok(());
                }
            }
            _ => {}
        }
        answers.user_jobs = None;
        self.ask([Query::Show(Kind::Job)], needs, wait, answers)
    }

    /// Runs `queries` at the same time. The optional ones must come last.
    fn ask(
        &self,
        queries: impl IntoIterator<Item = Query>,
        needs: &Needs,
        wait: &Wait,
        answers: &mut Answers,
    ) -> Result<()> {
        let (sender, news) = mpsc::channel();
        let mut running = Vec::new();
        for query in queries {
            let input = match query {
                Query::Sacctmgr => Some(sacctmgr::commands(needs)),
                Query::EachJob => answers.user_jobs.as_deref().and_then(user_jobs::commands),
                _ => None,
            };
            match self.start(query, input.unwrap_or_default(), needs, &sender) {
                Ok(guard) => running.push((query, guard)),
                Err(error) if query.is_optional() => {
                    trace(format_args!("going on without `{}`: {error}", query.title()));
                }
                Err(error) => return Err(self.cannot_start(&error)),
            }
        }
        while let Some(&(oldest, _)) = running.first() {
            let next = if oldest.is_optional() {
                news.recv_timeout(OPTIONAL_PATIENCE.min(wait.left() / 2)).ok()
            } else {
                Some(wait.receive(&news, || format!("`{}`", oldest.title()))?)
            };
            let (query, printed) = match next {
                Some(News::Printed(kind, piece)) => {
                    answers.take_piece(kind, &piece);
                    continue;
                }
                Some(News::Answered(query, text)) => {
                    (query, Ok(String::from_utf8_lossy(&text).into_owned()))
                }
                Some(News::Ended(query, outcome)) => (query, printed_by(query, outcome)),
                None => {
                    trace(format_args!("going on without `{}`, which is slow", oldest.title()));
                    break;
                }
            };
            // One that has answered is killed here, so how it then ends means nothing.
            if running.extract_if(.., |(other, _)| *other == query).count() > 0 {
                answers.take_outcome(query, printed)?;
            }
        }
        Ok(())
    }

    fn cannot_start(&self, error: &io::Error) -> Error {
        let advice = match error.kind() {
            io::ErrorKind::WouldBlock => {
                "  You may be at your limit of processes; see `ulimit -u`."
            }
            _ => WITHOUT_SLURM,
        };
        Error::Read(format!("cannot run {}: {error}\n{advice}", self.program.display()))
    }
}

/// The output of a failed run is discarded, as part of it would pass for a smaller cluster.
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
