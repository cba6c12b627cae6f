//! Gathers what the commands of one live read print.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    pieces::{self, Piece},
    query::Query,
    sealed::SealedJobs,
    sprio, user_jobs,
};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError},
    model::{Cluster, Job, Needs, Origin, PriorityFactors, Records},
    process::diagnostics::trace,
    source::scontrol::{Kind, Parser},
};

pub struct Answers {
    parser: Parser,
    jobs: SealedJobs,
    job_listing: String,
    priority_factors: Records<Vec<PriorityFactors>>,
    accounting_is_refused: bool,
    /// As squeue lists them, until their records have come.
    pub user_jobs: Option<Vec<Job>>,
    /// scontrol has no node of the one name that was asked for.
    pub lacks_the_node: bool,
    /// Reported only at the end: if the command then fails, that explains a bad record better.
    faults: Vec<(Kind, String)>,
}

impl Answers {
    pub fn new(needs: &Needs, seal: String) -> Self {
        Self {
            parser: Parser::new(TimeZone::UTC, needs).with_seal(seal.clone()),
            jobs: SealedJobs::new(seal),
            job_listing: String::new(),
            priority_factors: Records::if_found(None, needs.priority_factors),
            accounting_is_refused: false,
            user_jobs: None,
            lacks_the_node: false,
            faults: Vec::new(),
        }
    }

    pub fn take_piece(&mut self, kind: Kind, piece: &Piece) {
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&piece.bytes);
        if kind == Kind::Node {
            self.lacks_the_node = text.starts_with("Node ") && text.ends_with(" not found\n");
            if self.lacks_the_node {
                return;
            }
        }
        let parsed = self.parse(kind, &text, piece.first_line);
        self.faults.extend(parsed.err().map(|fault| (kind, fault)));
    }

    fn parse(&mut self, kind: Kind, text: &str, first_line: usize) -> Result<(), String> {
        let records = pieces::records(kind, text, first_line);
        if records.is_empty() {
            return Err(format!("`{}` printed no record", Query::Show(kind).title()));
        }
        for (text, line) in records {
            if kind != Kind::Job || text.is_empty() {
                self.parser.add(kind, text, line).map_err(|problem| at(kind, line, &problem))?;
            } else if let Some(whole) = self.jobs.take(text, line) {
                self.add_job(Some(&whole.text), whole.line);
            }
        }
        Ok(())
    }

    fn add_job(&mut self, text: Option<&str>, line: usize) {
        let doubt = "a job's text imitates this job's id, and squeue did not tell the real one";
        let text = text.ok_or_else(|| doubt.to_owned());
        if let Err(problem) = text.and_then(|text| self.parser.add(Kind::Job, text, line)) {
            self.parser.leave_out_job(at(Kind::Job, line, &problem));
        }
    }

    /// `printed` is the output of a command that has ended, unless that came in pieces.
    pub fn take_outcome(&mut self, query: Query, printed: Result<String>) -> Result<()> {
        match (query, printed) {
            (Query::Show(Kind::Config), Ok(text)) => {
                self.parse(Kind::Config, &text, 1).map_err(Error::Read)?
            }
            (Query::Show(_), Ok(_)) => {}
            (Query::IfAllowed(kind), Ok(text)) => self.parse(kind, &text, 1).unwrap_or_else(trace),
            (Query::Sacctmgr, Ok(text)) => self
                .parse(Kind::Sacctmgr, &text.replace("sacctmgr: ", "\n"), 1)
                .unwrap_or_else(trace),
            (Query::Sprio, Ok(text)) => {
                self.priority_factors = Records::if_found(sprio::parse(&text), true)
            }
            (Query::Squeue, Ok(text)) => self.job_listing = text,
            (Query::JobsOf(_), Ok(text)) => self.user_jobs = user_jobs::parse(&text),
            (Query::EachJob, Ok(text)) => {
                let records = user_jobs::without_prompts(&text);
                if records.starts_with("JobId=") {
                    self.user_jobs = None;
                    self.parse(Kind::Job, &records, 1).map_err(Error::Read)?;
                }
            }
            (Query::Show(Kind::Node), Err(_)) if self.lacks_the_node => {}
            (Query::Show(Kind::AssocMgr), Err(error)) if is_refusal(&error) => {
                self.accounting_is_refused = true;
                self.faults.retain(|&(kind, _)| kind != Kind::AssocMgr);
            }
            (Query::Show(Kind::Job), Err(error))
                if error.to_string().contains("Invalid job id") =>
            {
                self.faults.retain(|&(kind, _)| kind != Kind::Job);
                self.parser.add(Kind::Job, "", 1).map_err(Error::Read)?;
            }
            (Query::Show(_), Err(error)) => return Err(error),
            (_, Err(error)) => trace(error),
        }
        Ok(())
    }

    pub fn needs_listing(&self) -> bool {
        self.jobs.needs_listing()
    }

    pub fn finish(mut self) -> Result<Cluster> {
        if let Some((_, fault)) = self.faults.first() {
            return Err(Error::Read(fault.clone()));
        }
        for (text, line) in self.jobs.finish(&self.job_listing) {
            self.add_job(text.as_deref(), line);
        }
        let mut cluster = self.parser.finish(Origin::Scontrol, Timestamp::now());
        cluster.priority_factors = self.priority_factors;
        if let Some(jobs) = self.user_jobs {
            cluster.jobs = Records::Loaded(jobs);
        }
        if self.accounting_is_refused {
            cluster.accounting = Records::Refused;
        }
        Ok(cluster)
    }
}

fn at(kind: Kind, line: usize, problem: &str) -> String {
    format!("{}, line {line}: {problem}", Query::Show(kind).title())
}

/// Under `PrivateData`, old releases refuse a user who is not in accounting with an empty reply,
/// which scontrol reports as a malformed RPC.
fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Slurm(SlurmError { code, message })
        if *code == SlurmCode::AccessDenied || message.to_lowercase().contains("malformed rpc"))
}
