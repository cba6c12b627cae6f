//! From text as people save and paste it to the text that scontrol printed. Only `--from` needs it.
//!
//! The text may be quoted, wrapped, cut off or mixed with other output. The result is each
//! record's text on its own, because scontrol's format cannot mark where free text ends.

mod blocks;
mod ending;
mod imitation;
mod other_text;
mod quoting;
mod record;
mod wrapping;

use self::{
    blocks::{Block, Line},
    ending::Ending,
    record::Record,
};
pub use self::{other_text::without_banner, quoting::unquote};
use super::{
    bounds::MAX_RECORDS,
    scontrol::{Kind, config, fields::unindent, sacctmgr},
};
use crate::process::printable::excerpt;

/// The number of a line, and what is to be said about it.
pub type Remark = (usize, String);

#[derive(Default)]
pub struct Mended<'a> {
    pub records: Vec<Record<'a>>,
    pub warnings: Vec<Remark>,
    /// The lines that are neither part of a record nor a prompt.
    pub skipped: Vec<usize>,
}

/// The error says why none of the text can be trusted.
pub fn mend(text: &str) -> Result<Mended<'_>, Remark> {
    let blocks = blocks::cut(text, MAX_RECORDS + 1);
    if let Some(excess) = blocks.get(MAX_RECORDS) {
        let cause = format!("the input is past the limit of {MAX_RECORDS} records; save fewer");
        return Err((excess.line, cause));
    }
    let first = blocks.first().ok_or_else(|| other_text::identify(text))?;
    let mut mended = Mended::default();
    for (line, number) in text[..first.bytes.start].lines().map(Line::new).zip(1..) {
        if let Some(cause) = other_text::sign_of_lost_start(&line) {
            return Err((number, cause.to_owned()));
        }
        mended.skip(line.text, number, false)?;
    }
    let records = blocks.into_iter().map(|block| Record::new(block, text)).collect();
    let mut job_before = None;
    for mut record in mended.join_imitations(records, text) {
        let has_job_text = record.block.kind == Kind::Job && record.block.has_free_text;
        record.after_job = job_before;
        job_before = (has_job_text && !record.ends_output()).then(|| record.first_word());
        record.strays.iter().try_for_each(|&(line, at)| mended.skip(line, at, has_job_text))?;
        mended.records.push(record);
    }
    mended.warn_of_guesses();
    mended.check_ending(text);
    Ok(mended)
}

impl Mended<'_> {
    /// Notes a line outside the records. A line that a job may have written is no sign of loss.
    fn skip(&mut self, line: &str, number: usize, may_be_job_text: bool) -> Result<(), Remark> {
        if let Some(cause) = other_text::sign_of_loss(line).filter(|_| !may_be_job_text) {
            return Err((number, cause.to_owned()));
        }
        if sacctmgr::is_heading(line) {
            let warning = "this table of sacctmgr is skipped, as its cells may be cut short; \
                           save it again with -P";
            self.warnings.push((number, warning.to_owned()));
        }
        if line.contains(char::is_alphanumeric) && !other_text::is_prompt(line) {
            self.skipped.push(number);
        }
        Ok(())
    }

    /// Makes each imitated record part of the job whose text it is.
    fn join_imitations<'a>(&mut self, records: Vec<Record<'a>>, text: &'a str) -> Vec<Record<'a>> {
        let owners = imitation::owners(&records);
        let (mut real, mut latest_job, mut warned_of) = (Vec::new(), 0, None);
        for (index, record) in records.into_iter().enumerate() {
            let Some(owner) = owners[index] else {
                latest_job = if record.is_job() { real.len() } else { latest_job };
                real.push(record);
                continue;
            };
            let job = &mut real[latest_job];
            if looks_real(&record) && warned_of.replace(owner) != Some(owner) {
                let warning = format!(
                    "this looks like a record, but is skipped as part of {}, \
                     whose name, command or comment can imitate a record",
                    excerpt(job.first_word())
                );
                self.warnings.push((record.block.line, warning));
            }
            if owners.get(index + 1) != Some(&Some(owner)) {
                let bytes = job.block.bytes.start..record.block.bytes.end;
                *job = Record::new(Block { bytes, is_regular: false, ..job.block }, text);
            }
        }
        real
    }

    fn warn_of_guesses(&mut self) {
        if let Some(line) = self.records.iter().find_map(|record| record.joined) {
            let warning = "the text seems to be wrapped from here on, so such lines are joined";
            self.warnings.push((line, warning.to_owned()));
        }
        let is_doubtful = |block: &&Block| {
            block.touches_free_text
                && matches!(block.kind, Kind::Node | Kind::Config)
                && !block.is_none
        };
        if let Some(block) = self.records.iter().map(|record| &record.block).find(is_doubtful) {
            let warning = "this is read as a record, but with no blank line before it, \
                           it could be part of a comment or a job";
            self.warnings.push((block.line, warning.to_owned()));
        }
    }

    /// Text without a final newline may have been cut off.
    fn check_ending(&mut self, text: &str) {
        let last_line = text.rsplit('\n').next().filter(|line| !line.is_empty());
        let (Some(last_line), [earlier @ .., last]) = (last_line, &mut self.records[..]) else {
            return;
        };
        last.is_unfinished = !last.block.is_none
            && last.strays.iter().all(|(line, _)| line.is_empty())
            && !text.trim_end_matches(' ').ends_with("\n\n");
        if !last.is_unfinished {
            if is_part_of_first_key(unindent(last_line)) {
                self.skipped.pop();
                self.warnings.push((text.lines().count(), "the text is cut off here".to_owned()));
            }
            return;
        }
        let sibling = earlier.iter().rfind(|other| other.block.kind == last.block.kind);
        match ending::of(last.block.kind, &last.text, sibling.map(|sibling| &*sibling.text)) {
            Ending::Whole => {}
            Ending::Lacks(key) => {
                last.flaw = Some(format!("it is cut off: it lacks {}", key.trim_end_matches('=')));
            }
            Ending::MayBeCut => {
                let warning = "the text seems to be cut off in this record, so its last value may \
                               be wrong and later records missing";
                self.warnings.push((last.block.line, warning.to_owned()));
            }
        }
    }
}

/// A line of a script may start as a record does, but lacks the keys that follow.
fn looks_real(record: &Record) -> bool {
    match record.block.kind {
        Kind::Config => config::is_heading(&record.text),
        Kind::Job => record.text.contains("JobState="),
        kind => !record.text.is_empty() && record.text.contains(kind.second_line()),
    }
}

fn is_part_of_first_key(line: &str) -> bool {
    let mut keys = Kind::LISTED.into_iter().filter_map(Kind::first_key_and_none);
    !line.is_empty() && keys.any(|(key, _)| key.starts_with(line) || line.starts_with(key))
}
