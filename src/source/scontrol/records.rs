//! Cuts text into records.
//!
//! A record runs to the start of the next one. Blank lines and indentation prove little:
//! 24.05 prints a blank line inside each node, and pasting adds or strips white space.
//! They count only where free text, whose newlines scontrol prints raw, could pass for a record.

use super::{assoc_mgr, config, fields::leading_key, sacctmgr};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Node,
    Partition,
    Job,
    Reservation,
    Setting,
    License,
    /// The whole output of `scontrol show assoc_mgr`.
    AssocMgr,
    /// A whole table of associations or of QOS.
    Sacctmgr,
}

impl Kind {
    /// The word after `scontrol show`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Partition => "partition",
            Self::Job => "job",
            Self::Reservation => "reservation",
            Self::Setting => "config",
            Self::License => "licenses",
            Self::AssocMgr => "assoc_mgr",
            Self::Sacctmgr => "sacctmgr",
        }
    }

    /// How the second line begins in the long form.
    fn second_line(self) -> &'static str {
        match self {
            Self::Node => "CPUAlloc=",
            Self::Partition => "AllowGroups=",
            Self::Job => "UserId=",
            Self::Reservation => "Nodes=",
            Self::License => "Total=",
            Self::Setting | Self::AssocMgr | Self::Sacctmgr => "",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub kind: Kind,
    pub line: usize,
    /// Empty for Slurm's sentence that it has none of this kind.
    pub text: &'a str,
    /// Nothing follows it in the input.
    pub is_last: bool,
    /// No blank line parts it from the free text before it, of which it could be a part.
    pub is_doubtful: bool,
}

/// A line that shows the text not to be whole scontrol output.
pub struct Fault {
    pub line: usize,
    pub cause: &'static str,
}

const LOST_START: &str =
    "this is the middle of a record whose start is cut off; save the whole output";

/// With `only`, the text is just as scontrol printed it, and holds that kind of record alone.
pub fn split(text: &str, first_line: usize, only: Option<Kind>) -> Result<Vec<Record<'_>>, Fault> {
    let mut records: Vec<Record> = Vec::new();
    let (mut open, mut end) = (None::<Open>, 0);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
    for (line_end, number) in ends.chain([text.len()]).zip(first_line..) {
        let raw = &text[end..line_end];
        end = line_end;
        let unindented = unindent(raw);
        let line = Line::new(unindented.trim_end(), raw.len() - unindented.len());
        let start = line.starts().filter(|&(kind, has_text)| {
            let following = only.is_none().then(|| &text[end..]);
            only.is_none_or(|only| only == kind)
                && open.as_ref().is_none_or(|open| open.yields(kind, has_text, &line, following))
        });
        if let Some((kind, has_text)) = start {
            records.push(Record {
                kind,
                line: number,
                text: if has_text { unindented } else { "" },
                is_last: false,
                is_doubtful: open.is_some_and(|open| open.is_long && open.may_spill()),
            });
            let can_go_on = has_text && kind != Kind::Setting;
            open = can_go_on.then(|| Open::new(kind, end - unindented.len(), &line));
            continue;
        }
        let cause = match (&mut open, records.last_mut()) {
            (Some(open), Some(record)) => {
                record.text = &text[open.start..end];
                open.take(&line).err()
            }
            _ if line.key.is_some() && (line.indent > 0 || line.text.matches('=').count() > 2) => {
                Some(LOST_START)
            }
            _ => foreign(line.text),
        };
        if let Some(cause) = cause {
            return Err(Fault { line: number, cause });
        }
    }
    if let Some(last) = records.last_mut() {
        last.is_last = true;
    }
    Ok(records)
}

/// Each of several joined files may bring its own byte-order mark.
pub fn unindent(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

struct Line<'a> {
    text: &'a str,
    indent: usize,
    key: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, indent: usize) -> Self {
        Self { text, indent, key: leading_key(text) }
    }

    /// The kind of record that it seems to start, and whether there is anything in that.
    fn starts(&self) -> Option<(Kind, bool)> {
        let kind = match (self.key, self.text) {
            // A reservation of cores names nodes, and a reserved node names its reservation.
            (Some("NodeName"), text) if !is_core_list(text) => Kind::Node,
            (Some("ReservationName"), text) if text.contains(" StartTime=") => Kind::Reservation,
            (Some("PartitionName"), _) => Kind::Partition,
            (Some("JobId"), _) => Kind::Job,
            (Some("LicenseName"), _) => Kind::License,
            (None, "No licenses configured in Slurm.") => return Some((Kind::License, false)),
            (None, assoc_mgr::HEADING) => Kind::AssocMgr,
            (None, text) if sacctmgr::is_heading(text) => Kind::Sacctmgr,
            (None, "No nodes in the system") => return Some((Kind::Node, false)),
            (None, "No partitions in the system") => return Some((Kind::Partition, false)),
            (None, "No jobs in the system") => return Some((Kind::Job, false)),
            (None, "No reservations in the system") => return Some((Kind::Reservation, false)),
            (None, text) if config::is_heading(text) => return Some((Kind::Setting, false)),
            (None, text) if config::setting(text).is_some() => Kind::Setting,
            _ => return None,
        };
        Some((kind, true))
    }
}

/// The record that the next line may belong to.
struct Open {
    kind: Kind,
    start: usize,
    indent: usize,
    /// It is not in the form of `-o`, so scontrol printed a blank line after it.
    is_long: bool,
    has_second_line: bool,
    has_free_text: bool,
    /// No key has followed its latest blank line.
    is_ended: bool,
}

impl Open {
    fn new(kind: Kind, start: usize, first: &Line) -> Self {
        let holds = |key| first.text.contains(key);
        Self {
            kind,
            start,
            indent: first.indent,
            is_long: !holds(kind.second_line()),
            has_second_line: false,
            has_free_text: kind == Kind::Job || holds(" Comment=") || holds(" Extra="),
            is_ended: false,
        }
    }

    fn may_spill(&self) -> bool {
        self.has_free_text && !self.is_ended
    }

    /// The later lines of a node's reason are indented further than any key.
    fn has_in_reason(&self, line: &Line) -> bool {
        self.kind == Kind::Node && line.indent >= self.indent + 10
    }

    /// Whether `line` really starts a record of `kind`.
    /// `following` is the rest of the text, if that may have lost blank lines.
    fn yields(&self, kind: Kind, has_text: bool, line: &Line, following: Option<&str>) -> bool {
        if self.has_in_reason(line) {
            return false;
        }
        match kind {
            _ if !has_text => following.is_some() || !self.may_spill(),
            Kind::Setting => !self.has_free_text || config::matters(line.text),
            _ if self.is_long && self.may_spill() => {
                let second = kind.second_line();
                let goes_on =
                    |rest: &str| line.text.contains(second) || unindent(rest).starts_with(second);
                self.has_second_line && following.is_some_and(goes_on)
            }
            _ => true,
        }
    }

    /// The error is why `line` cannot be part of a record.
    fn take(&mut self, line: &Line) -> Result<(), &'static str> {
        match line.key {
            _ if line.text.is_empty() => self.is_ended = true,
            _ if self.has_in_reason(line) => {}
            Some(key) => {
                let second = self.kind.second_line();
                if !second.is_empty() && line.text.starts_with(second) {
                    if self.has_second_line && self.is_ended && self.kind != Kind::Job {
                        return Err(LOST_START);
                    }
                    self.has_second_line = true;
                }
                self.has_free_text |= matches!(key, "Comment" | "Extra");
                self.is_ended = false;
            }
            // A submit line may hold a whole script, blank lines and all.
            None if self.may_spill() || self.kind == Kind::Job => {}
            None => return foreign(line.text).map_or(Ok(()), Err),
        }
        Ok(())
    }
}

fn is_core_list(line: &str) -> bool {
    let second = line.split_ascii_whitespace().nth(1);
    second.is_some_and(|pair| pair.starts_with("CoreIDs="))
}

/// Why a line outside the records cannot be passed over as a prompt or a heading.
fn foreign(line: &str) -> Option<&'static str> {
    let words: Vec<&str> = line.split(|c: char| c.is_whitespace() || c == '|').take(20).collect();
    let headings = ["PARTITION", "NODELIST", "HOSTNAMES", "AVAIL", "STATE", "NODES", "JOBID"];
    if line == "[" || ["{", "[{"].iter().any(|start| line.starts_with(start)) {
        Some("this is JSON, which cinfo does not read; save `scontrol -d show node` without --json")
    } else if headings.iter().filter(|heading| words.contains(heading)).count() > 1 {
        Some("this is sinfo or squeue output; save `scontrol -d show node` instead")
    } else if line.starts_with("slurm_load_") || line.starts_with("scontrol: fatal") {
        Some("this is an error from scontrol, so records are missing; save the output again")
    } else if line.contains('\x1b') && line.contains("NodeName") && line.contains("CoresPerSocket")
    {
        Some("this record holds terminal colour codes; save scontrol's output as it is")
    } else if [" CPUTot=", " TotalCPUs=", " JobState="].iter().any(|key| line.contains(key)) {
        Some("this record is cut off or has text before it; save scontrol's output as it is")
    } else {
        None
    }
}
