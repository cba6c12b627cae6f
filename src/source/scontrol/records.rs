//! From text to its records, with what the reader must know about the rest.

use std::borrow::Cow;

use super::{
    blocks::{self, Block, Line, MAX_RECORDS},
    config,
    ending::{self, Ending},
    fields::unindent,
    imitation::{self, Candidate},
    kind::Kind,
    paste, wrapping,
};
use crate::process::printable::excerpt;

#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub kind: Kind,
    pub line: usize,
    /// Empty for Slurm's sentence that it has none of this kind.
    pub text: Cow<'a, str>,
    /// Why it cannot be used, whatever its keys say.
    pub flaw: Option<String>,
    /// It follows the free text of the job that starts so, and may be part of that.
    pub after_job: Option<&'a str>,
}

/// Something about one line of the text.
pub struct Remark {
    pub line: usize,
    pub text: String,
}

impl Remark {
    fn new(line: usize, text: impl Into<String>) -> Self {
        Self { line, text: text.into() }
    }
}

#[derive(Default)]
pub struct Split<'a> {
    pub records: Vec<Record<'a>>,
    pub warnings: Vec<Remark>,
    /// The lines that are no part of a record, and not just a prompt either.
    pub skipped: Vec<usize>,
    /// The line of the last record, if the text stops without ending it.
    pub open_ended: Option<usize>,
}

const EXPECTED: &str = "expected the output of `scontrol -d show node`";

/// For text that is just as scontrol printed it, and holds one kind of record that users cannot
/// write in.
#[cfg(feature = "scontrol")]
pub fn of_kind(kind: Kind, text: &str, first_line: usize) -> Result<Split<'_>, Remark> {
    let blocks = cut(text, first_line, Some(kind))?;
    let records = blocks.iter().map(|block| record(block, text)).collect();
    Ok(Split { records, ..Split::default() })
}

/// For text that may have been pasted, cut or joined to other text.
pub fn of_any(text: &str) -> Result<Split<'_>, Remark> {
    let blocks = cut(text, 1, None)?;
    let mut split = Split::default();
    for (line, number) in text[..blocks[0].bytes.start].lines().map(Line::new).zip(1..) {
        if line.key.is_some() && line.indent > 0 {
            let cause =
                "this is the middle of a record whose start is cut off; save the whole output";
            return Err(Remark::new(number, cause));
        }
        split.pass_over(line.text, number, false)?;
    }

    let mut pastes: Vec<Pasted> = blocks.iter().map(|block| Pasted::new(block, text)).collect();
    let candidates = blocks.iter().zip(&pastes).map(|(block, pasted)| Candidate {
        kind: block.kind,
        is_job: pasted.record.kind == Kind::Job && !block.is_none,
        text: if pasted.record.kind == Kind::Job && !block.is_none {
            &pasted.record.text
        } else {
            &text[block.bytes.clone()]
        },
        has_free_text: block.has_free_text,
        ends_output: pasted.strays.iter().any(|(line, _)| paste::is_prompt(line)),
    });
    let owners = imitation::owners(&candidates.collect::<Vec<_>>());
    let mut warned_of = None;
    for (index, owner) in owners.iter().enumerate() {
        let Some(owner) = *owner else { continue };
        if warned_of != Some(owner) && looks_real(&pastes[index].record) {
            warned_of = Some(owner);
            let job = excerpt(first_word(&text[blocks[owner].bytes.clone()]));
            let warning = format!(
                "this looks like a record, but is skipped as part of {job}, \
                 whose name, command or comment can imitate a record"
            );
            split.warnings.push(Remark::new(blocks[index].line, warning));
        }
        if owners.get(index + 1) != Some(&Some(owner)) {
            let bytes = blocks[owner].bytes.start..blocks[index].bytes.end;
            pastes[owner] =
                Pasted::new(&Block { bytes, is_regular: false, ..blocks[owner].clone() }, text);
        }
    }

    let (mut after_job, mut first_join, mut first_doubt) = (None, None, None);
    let mut reaches_end = false;
    for ((block, mut pasted), owner) in blocks.iter().zip(pastes).zip(owners) {
        if owner.is_some() {
            continue;
        }
        let has_job_text = block.kind == Kind::Job && block.has_free_text;
        pasted.record.after_job = after_job;
        after_job = has_job_text.then(|| first_word(&text[block.bytes.clone()]));
        for &(line, number) in &pasted.strays {
            split.pass_over(line, number, has_job_text)?;
            after_job = after_job.filter(|_| !paste::is_prompt(line));
        }
        first_join = first_join.or(pasted.joined);
        if block.touches_free_text
            && matches!(block.kind, Kind::Node | Kind::Config)
            && !block.is_none
        {
            first_doubt.get_or_insert(block.line);
        }
        reaches_end = !block.is_none && pasted.strays.iter().all(|(line, _)| line.is_empty());
        split.records.push(pasted.record);
    }
    split.warnings.extend(first_join.map(|line| {
        Remark::new(line, "the text seems to be wrapped from here on, so such lines are joined")
    }));
    split.warnings.extend(first_doubt.map(|line| {
        let warning = "this is read as a record, but with no blank line before it, \
                       it could be part of a comment or a job";
        Remark::new(line, warning)
    }));
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let is_closed = text.trim_end_matches(' ').ends_with("\n\n");
    if reaches_end && !last_line.is_empty() && !is_closed {
        split.check_ending();
    } else if !last_line.is_empty() && is_start_of_key(unindent(last_line)) {
        split.skipped.pop();
        split.warnings.push(Remark::new(text.lines().count(), "the text is cut off here"));
    }
    Ok(split)
}

fn cut(text: &str, first_line: usize, only: Option<Kind>) -> Result<Vec<Block>, Remark> {
    let blocks = blocks::cut(text, first_line, only);
    if let Some(excess) = blocks.get(MAX_RECORDS) {
        let cause = format!("the input is past the limit of {MAX_RECORDS} records; save fewer");
        return Err(Remark::new(excess.line, cause));
    }
    if !blocks.is_empty() {
        return Ok(blocks);
    }
    let mut lines = text.lines().map(Line::new).zip(first_line..);
    let named = lines.find_map(|(line, number)| {
        let cause = match line.text {
            text if paste::is_json(text) => {
                "this is JSON, which cinfo does not read; save `scontrol -d show node` without --json"
            }
            text if paste::is_table_heading(text) => {
                "this is sinfo or squeue output; save `scontrol -d show node` instead"
            }
            _ if line.key.is_some() && line.indent > 0 => {
                "this is the middle of a record whose start is cut off; save the whole output"
            }
            text => paste::sign_of_loss(text)?,
        };
        Some(Remark::new(number, cause))
    });
    let cause = match text.trim() {
        "" => "the input is empty",
        _ => "no scontrol record is here or below",
    };
    Err(named.unwrap_or_else(|| Remark::new(first_line, format!("{cause}; {EXPECTED}"))))
}

fn record<'a>(block: &Block, text: &'a str) -> Record<'a> {
    let text = if block.is_none { "" } else { unindent(&text[block.bytes.clone()]) };
    Record { kind: block.kind, line: block.line, text: text.into(), flaw: None, after_job: None }
}

/// A record, told from the lines that were pasted after it.
struct Pasted<'a> {
    record: Record<'a>,
    /// Each with its number.
    strays: Vec<(&'a str, usize)>,
    joined: Option<usize>,
}

impl<'a> Pasted<'a> {
    fn new(block: &Block, text: &'a str) -> Self {
        let mut pasted = Self { record: record(block, text), strays: Vec::new(), joined: None };
        let text = &text[block.bytes.clone()];
        let lines = text.lines().map(str::trim).zip(block.line..);
        match block.kind {
            _ if block.is_none => pasted.strays = lines.skip(1).collect(),
            Kind::Config => pasted.strays = lines.filter(|(line, _)| !is_of_config(line)).collect(),
            Kind::Sacctmgr => {
                pasted.strays = lines.filter(|(line, _)| !line.contains('|')).collect()
            }
            _ if block.is_regular => {}
            // Its lines are told apart by their indentation alone.
            Kind::AssocMgr if !text.contains("  UsageRaw") => {}
            kind => {
                let mended = wrapping::mend(kind, text);
                let is_stray = |&(_, number): &(&str, usize)| {
                    mended.strays.binary_search(&(number - block.line)).is_ok()
                };
                pasted.strays = lines.filter(is_stray).collect();
                pasted.joined = mended.joined.map(|index| block.line + index);
                pasted.record.text = unindent(&mended.text).to_owned().into();
                pasted.record.flaw = mended.broken.map(|index| {
                    format!(
                        "line {} seems to be wrapped, or to have text added",
                        block.line + index
                    )
                });
                if pasted.record.flaw.is_some() {
                    pasted.strays.retain(|(line, _)| !line.contains('=') || line.contains('\x1b'));
                }
            }
        }
        pasted
    }
}

impl Split<'_> {
    /// Takes note of a line outside the records. What a job may have written proves nothing.
    fn pass_over(
        &mut self,
        line: &str,
        number: usize,
        may_be_job_text: bool,
    ) -> Result<(), Remark> {
        if let Some(cause) = paste::sign_of_loss(line).filter(|_| !may_be_job_text) {
            return Err(Remark::new(number, cause));
        }
        if line.contains(char::is_alphanumeric) && !paste::is_prompt(line) {
            self.skipped.push(number);
        }
        Ok(())
    }

    fn check_ending(&mut self) {
        let Some((last, earlier)) = self.records.split_last_mut() else {
            return;
        };
        self.open_ended = Some(last.line);
        let sibling = earlier.iter().rfind(|other| other.kind == last.kind);
        match ending::of(last.kind, &last.text, sibling.map(|sibling| &*sibling.text)) {
            Ending::Whole => {}
            Ending::Lacks(key) => {
                last.flaw = Some(format!("it is cut off: it lacks {}", key.trim_end_matches('=')));
            }
            Ending::MayBeCut => {
                let warning = "the text seems to be cut off in this record, so its last value may \
                               be wrong and later records missing";
                self.warnings.push(Remark::new(last.line, warning));
            }
        }
    }
}

/// What messages call the record that `text` starts with.
pub fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

/// A line of a script may start as a record does, but lacks the keys that follow.
fn looks_real(record: &Record) -> bool {
    match record.kind {
        Kind::Config => config::is_heading(&record.text),
        Kind::Job => record.text.contains("JobState="),
        kind => !record.text.is_empty() && record.text.contains(kind.second_line()),
    }
}

fn is_of_config(line: &str) -> bool {
    line.contains(" =")
        || line.ends_with(':')
        || line.starts_with("Slurmctld(")
        // Root gets a banner of stars if a controller is down.
        || line.starts_with("**")
        || config::is_heading(line)
}

fn is_start_of_key(line: &str) -> bool {
    let starts = ["NodeName=", "PartitionName=", "JobId=", "ReservationName=", "LicenseName="];
    !line.is_empty()
        && starts.iter().any(|start| start.starts_with(line) || line.starts_with(start))
}
