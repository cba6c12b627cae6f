//! One block of pasted text, sorted into its record and the lines that only follow it.

use std::borrow::Cow;

use super::{blocks::Block, other_text, wrapping};
use crate::source::scontrol::{Kind, config, fields::unindent};

pub struct Record<'a> {
    pub block: Block,
    /// The whole block, as it was pasted.
    pub raw: &'a str,
    /// As scontrol printed it. Empty for Slurm's sentence that it has none of this kind.
    pub text: Cow<'a, str>,
    /// Why it cannot be used, whatever its keys say.
    pub flaw: Option<String>,
    /// The lines of the block that are no part of the record, with their numbers.
    pub strays: Vec<(&'a str, usize)>,
    /// The first line that was joined to the one before it.
    pub joined: Option<usize>,
    /// The `JobId=N` of the job whose free text it follows, and may be part of.
    pub after_job: Option<&'a str>,
    /// The input stops in it, without a newline.
    pub is_unfinished: bool,
}

impl<'a> Record<'a> {
    pub fn new(block: Block, input: &'a str) -> Self {
        let raw = &input[block.bytes.clone()];
        let mut text = Cow::from(if block.is_none { "" } else { unindent(raw) });
        let lines = raw.lines().map(str::trim).zip(block.line..);
        let (mut flaw, mut joined) = (None, None);
        let strays = match block.kind {
            _ if block.is_none => lines.skip(1).collect(),
            Kind::Config => lines.filter(|(line, _)| !is_of_config(line)).collect(),
            Kind::Sacctmgr => lines.filter(|(line, _)| !line.contains('|')).collect(),
            _ if block.is_regular => Vec::new(),
            // Without its indentation, there is no telling which lines were wrapped.
            Kind::AssocMgr if !raw.contains("  UsageRaw") => Vec::new(),
            kind => {
                let unwrapped = wrapping::undo(kind, raw);
                text = unindent(&unwrapped.text).to_owned().into();
                joined = unwrapped.joined.map(|index| block.line + index);
                flaw = unwrapped.broken.map(|index| {
                    format!(
                        "line {} seems to be wrapped, or to have text added",
                        block.line + index
                    )
                });
                let is_stray = |&(line, number): &(&str, usize)| {
                    unwrapped.strays.binary_search(&(number - block.line)).is_ok()
                        && (flaw.is_none() || !line.contains('=') || line.contains('\x1b'))
                };
                lines.filter(is_stray).collect()
            }
        };
        Self { block, raw, text, flaw, strays, joined, after_job: None, is_unfinished: false }
    }

    pub fn is_job(&self) -> bool {
        self.block.kind == Kind::Job && !self.block.is_none
    }

    /// What messages call it.
    pub fn first_word(&self) -> &'a str {
        self.raw.split_whitespace().next().unwrap_or_default()
    }

    /// Whether a prompt follows it, so that the next record is from another command.
    pub fn ends_output(&self) -> bool {
        self.strays.iter().any(|(line, _)| other_text::is_prompt(line))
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
