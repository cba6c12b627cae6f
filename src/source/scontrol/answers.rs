//! Gathers what the commands of one live read print.

use jiff::{Timestamp, tz::TimeZone};

use super::{kind::Kind, parser::Parser, pieces::Piece, query::Query, sealed::SealedJobs, sprio};
use crate::{
    error::{Error, Result, SlurmCode, SlurmError},
    model::{Cluster, Needs, Origin, PriorityFactors, Records},
    process::diagnostics::trace,
};

pub struct Answers {
    parser: Parser,
    jobs: SealedJobs,
    job_listing: String,
    priority_factors: Records<Vec<PriorityFactors>>,
    accounting_is_refused: bool,
    /// A run that fails may leave half a record, and its failure is the better explanation.
    faults: Vec<(Kind, Error)>,
}

impl Answers {
    pub fn new(needs: &Needs, seal: String) -> Self {
        Self {
            parser: Parser::new(TimeZone::UTC, needs).with_seal(seal.clone()),
            jobs: SealedJobs::new(seal),
            job_listing: String::new(),
            priority_factors: Records::if_found(None, needs.priority_factors),
            accounting_is_refused: false,
            faults: Vec::new(),
        }
    }

    pub fn take_piece(&mut self, kind: Kind, piece: &Piece) {
        let command = Query::Show(kind).title();
        let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(&piece.bytes);
        let mut note =
            |parsed: Result<()>| self.faults.extend(parsed.err().map(|fault| (kind, fault)));
        if kind == Kind::Job {
            self.jobs.take(&text, piece.first_line, |text, line| {
                note(self.parser.parse_sealed_job(&command, text, line));
            });
        } else {
            note(self.parser.parse_output(&command, kind, &text, piece.first_line));
        }
    }

    /// `printed` is what did not come in pieces.
    pub fn take_outcome(&mut self, query: Query, printed: Result<String>) -> Result<()> {
        let mut parse = |kind, text: &str| {
            self.parser.parse_output(&query.title(), kind, text, 1).unwrap_or_else(trace);
        };
        match (query, printed) {
            (Query::Show(_), Ok(_)) => {}
            (Query::IfAllowed(kind), Ok(text)) => parse(kind, &text),
            (Query::Sacctmgr, Ok(text)) => parse(Kind::Sacctmgr, &text.replace("sacctmgr: ", "\n")),
            (Query::Sprio, Ok(text)) => {
                self.priority_factors = Records::if_found(sprio::parse(&text), true)
            }
            (Query::Squeue, Ok(text)) => self.job_listing = text,
            (Query::Show(Kind::AssocMgr), Err(error)) if is_refusal(&error) => {
                self.accounting_is_refused = true;
                self.faults.retain(|&(kind, _)| kind != Kind::AssocMgr);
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
        if let Some((_, fault)) = self.faults.into_iter().next() {
            return Err(fault);
        }
        let command = Query::Show(Kind::Job).title();
        if let Some(text) = self.jobs.unsealed() {
            self.parser.parse_output(&command, Kind::Job, &text, 1)?;
        } else {
            let mut parsed = Vec::new();
            let doubtful = self.jobs.finish(&self.job_listing, |text, line| {
                parsed.push(self.parser.parse_sealed_job(&command, text, line));
            });
            parsed.into_iter().collect::<Result<()>>()?;
            for line in doubtful {
                let why =
                    "a job's text imitates this job's id, and squeue did not tell the real one";
                self.parser.leave_out_job(format!("{command}, line {line}: {why}"));
            }
        }
        let mut cluster = self.parser.finish(Origin::Scontrol, Timestamp::now());
        cluster.priority_factors = self.priority_factors;
        if self.accounting_is_refused {
            cluster.accounting = Records::Refused;
        }
        Ok(cluster)
    }
}

/// Under `PrivateData`, old releases send a user whom accounting does not know an empty reply.
fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Slurm(SlurmError { code, message })
        if *code == SlurmCode::AccessDenied || message.to_lowercase().contains("malformed rpc"))
}
