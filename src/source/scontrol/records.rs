//! Cuts text into records.
//!
//! A record runs to the start of the next one. Blank lines and indentation prove nothing:
//! 24.05 prints a blank line inside each node, and pasting adds or strips white space.

use super::fields::leading_key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Node,
    Partition,
    Job,
    Reservation,
    Setting,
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
}

/// A line that shows the text not to be whole scontrol output.
pub struct Fault {
    pub line: usize,
    pub cause: &'static str,
}

/// With `only`, lines that look like another kind of record are taken for free text.
pub fn split(text: &str, first_line: usize, only: Option<Kind>) -> Result<Vec<Record<'_>>, Fault> {
    let mut records: Vec<Record> = Vec::new();
    let (mut record_start, mut record_indent, mut end) = (0, 0, 0);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
    for (line_end, number) in ends.chain([text.len()]).zip(first_line..) {
        let raw = &text[end..line_end];
        end = line_end;
        let unindented = unindent(raw);
        let line = unindented.trim_end();
        let indent = raw.len() - unindented.len();
        let open =
            records.last_mut().filter(|open| open.kind != Kind::Setting && !open.text.is_empty());
        // The later lines of a node's reason are indented further than any key.
        let in_reason = open.as_ref().is_some_and(|open| open.kind == Kind::Node)
            && indent >= record_indent + 10;
        let key = leading_key(line);
        let start = start_of(line, key)
            .filter(|&(kind, _)| !in_reason && only.is_none_or(|only| only == kind));
        if let Some((kind, has_text)) = start {
            (record_start, record_indent) = (end - unindented.len(), indent);
            records.push(Record {
                kind,
                line: number,
                text: if has_text { unindented } else { "" },
                is_last: false,
            });
            continue;
        }
        let cause = match &open {
            None if key.is_some() && (indent > 0 || line.matches('=').count() > 2) => {
                Some("this is the middle of a record whose start is cut off; save the whole output")
            }
            None => foreign(line),
            Some(_) if in_reason || key.is_some() => None,
            Some(open) => foreign(line).filter(|_| !may_spill(open)),
        };
        if let Some(cause) = cause {
            return Err(Fault { line: number, cause });
        }
        if let Some(open) = open {
            open.text = &text[record_start..end];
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

/// The kind of record that `line` starts, and whether there is anything in it.
fn start_of(line: &str, key: Option<&str>) -> Option<(Kind, bool)> {
    let kind = match key {
        // A reservation of cores names nodes, and a reserved node names its reservation.
        Some("NodeName") if !is_core_list(line) => Kind::Node,
        Some("ReservationName") if line.contains(" StartTime=") => Kind::Reservation,
        Some("PartitionName") => Kind::Partition,
        Some("JobId") => Kind::Job,
        Some(_) => return None,
        None => {
            return Some(match line {
                "No nodes in the system" => (Kind::Node, false),
                "No partitions in the system" => (Kind::Partition, false),
                "No jobs in the system" => (Kind::Job, false),
                "No reservations in the system" => (Kind::Reservation, false),
                _ => (super::config::setting(line).map(|_| Kind::Setting)?, true),
            });
        }
    };
    Some((kind, true))
}

fn is_core_list(line: &str) -> bool {
    let second = line.split_ascii_whitespace().nth(1);
    second.is_some_and(|pair| pair.starts_with("CoreIDs="))
}

/// Whether the record has free text that may go on over further lines, and so look like anything.
fn may_spill(record: &Record) -> bool {
    let ended = record.text.ends_with("\n\n") || record.text.ends_with("\n\r\n");
    let has_free_text = record.text.contains("Comment=") || record.text.contains("Extra=");
    record.kind == Kind::Job || (has_free_text && !ended)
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
