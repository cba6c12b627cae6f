//! Cuts text at each line that starts a record.
//!
//! Blank lines and indentation are mostly ignored: 24.05 prints a blank line inside each node,
//! and pasting adds or strips white space. They are used only after free text, such as a comment,
//! whose later lines scontrol prints unchanged and so could pass for a record.

use std::ops::Range;

use crate::source::scontrol::{
    Kind, assoc_mgr, config,
    fields::{leading_key, tasks_per_gres_in_20_11, unindent},
    sacctmgr,
};

/// The later lines of a node's reason are indented further than any key.
pub const REASON_INDENT: usize = 10;
const KEY_INDENT: usize = 3;

/// A record, and whatever follows it up to the next.
#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Kind,
    pub line: usize,
    /// From the start of its first line, indentation included.
    pub bytes: Range<usize>,
    /// It is Slurm's sentence that it has none of this kind.
    pub is_none: bool,
    /// Each later line is blank or an indented key, so it was neither wrapped nor added to.
    pub is_regular: bool,
    pub has_free_text: bool,
    /// It follows free text with no blank line between, and so could be more of that text.
    pub touches_free_text: bool,
}

/// It stops after `limit` blocks.
pub fn cut(text: &str, limit: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    let (mut open, mut end, mut is_in_slurm_conf) = (None::<Open>, 0, false);
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
    for (line_end, number) in ends.chain([text.len()]).zip(1..) {
        let bytes = end..line_end;
        let line = Line::new(&text[bytes.clone()]);
        end = line_end;
        let start = line.starts().filter(|&(kind, is_none)| {
            let following = &text[end..];
            !(is_in_slurm_conf && could_be_of_slurm_conf(kind, &line, following))
                && open
                    .as_ref()
                    .is_none_or(|open| open.is_ended_by(kind, is_none, &line, following))
        });
        is_in_slurm_conf = start.is_none() && (is_in_slurm_conf || line.is_of_slurm_conf());
        if let Some((kind, is_none)) = start {
            let block = Block {
                kind,
                line: number,
                bytes,
                is_none,
                is_regular: true,
                has_free_text: false,
                touches_free_text: open
                    .as_ref()
                    .is_some_and(|open| open.is_long && open.is_in_free_text()),
            };
            blocks.extend(open.replace(Open::new(block, &line)).map(|open| open.block));
            if blocks.len() + 1 == limit {
                break;
            }
        } else if let Some(open) = &mut open {
            open.take(&line, end);
        }
    }
    blocks.extend(open.map(|open| open.block));
    blocks
}

pub struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a str,
    pub indent: usize,
    pub key: Option<&'a str>,
}

impl<'a> Line<'a> {
    pub fn new(raw: &'a str) -> Self {
        let unindented = unindent(raw);
        let margin = raw[..raw.len() - unindented.len()].bytes();
        let indent = margin.map(|byte| if byte == b'\t' { 8 } else { usize::from(byte == b' ') });
        let text = unindented.trim_end();
        let key = leading_key(text).or_else(|| Some(tasks_per_gres_in_20_11(text)?.0));
        Self { text, indent: indent.sum(), key }
    }

    /// Whether it is indented like a record's later lines, if the first line is indented by `margin`.
    pub fn is_indented(&self, margin: usize) -> bool {
        self.indent >= margin + KEY_INDENT
    }

    /// Whether only slurm.conf has such a line.
    pub fn is_of_slurm_conf(&self) -> bool {
        match self.key {
            Some("SlurmctldHost" | "ControlMachine") => true,
            Some("NodeName") => self.text.contains(" CPUs=") || self.text.contains(" Procs="),
            _ => false,
        }
    }

    /// The kind of record that it seems to start, and whether it says that there are none.
    pub fn starts(&self) -> Option<(Kind, bool)> {
        let kind = match (self.key, self.text) {
            (Some("NodeName"), text) if !is_node_mention(text) => Kind::Node,
            // A reserved node names its reservation, and a reservation its partition.
            (Some("ReservationName"), text) if text.contains(" StartTime=") => Kind::Reservation,
            (Some("PartitionName"), text) if !text.contains(" Flags=") => Kind::Partition,
            (Some("JobId"), _) => Kind::Job,
            (Some("LicenseName"), _) => Kind::License,
            (Some(_), _) => return None,
            (None, assoc_mgr::HEADING) => Kind::AssocMgr,
            (None, text) if config::is_heading(text) || config::setting(text).is_some() => {
                Kind::Config
            }
            (None, text) if sacctmgr::is_heading(text) => Kind::Sacctmgr,
            (None, text) => {
                let says_none =
                    |kind: &Kind| kind.first_key_and_none().is_some_and(|it| it.1 == text);
                return Kind::LISTED.into_iter().find(says_none).map(|kind| (kind, true));
            }
        };
        Some((kind, false))
    }
}

/// `NodeName=` also starts lines in a reservation of cores, in slurm.conf and in gres.conf.
fn is_node_mention(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    let is_list = words.next().is_some_and(|name| name.contains('['));
    let second = words.next().and_then(leading_key);
    is_list || matches!(second, Some("CoreIDs" | "CPUs" | "Procs" | "Name" | "AutoDetect"))
}

/// slurm.conf starts nodes and partitions as scontrol does, but lacks the keys that follow.
fn could_be_of_slurm_conf(kind: Kind, line: &Line, following: &str) -> bool {
    line.key.is_some_and(|key| matches!(key, "NodeName" | "PartitionName"))
        && ![" CPUAlloc=", " TotalNodes="].iter().any(|key| line.text.contains(key))
        && !unindent(following).starts_with(kind.second_line())
}

/// The block that the next line may belong to.
struct Open {
    block: Block,
    margin: usize,
    /// It is not in the form of `-o`, so scontrol printed a blank line after it.
    is_long: bool,
    has_second_line: bool,
    /// No key has followed its latest blank line.
    is_after_blank: bool,
}

impl Open {
    fn new(mut block: Block, first: &Line) -> Self {
        let holds = |key| first.text.contains(key);
        let is_long = !block.is_none && !holds(block.kind.second_line());
        block.has_free_text = match block.kind {
            Kind::Job if is_long => true,
            Kind::Job => holds(" Command="),
            Kind::Node | Kind::Reservation => holds(" Comment=") || holds(" Extra="),
            _ => false,
        };
        Self { block, margin: first.indent, is_long, has_second_line: false, is_after_blank: false }
    }

    fn is_in_free_text(&self) -> bool {
        self.block.has_free_text && !self.is_after_blank
    }

    fn has_in_reason(&self, line: &Line) -> bool {
        self.block.kind == Kind::Node && line.indent >= self.margin + REASON_INDENT
    }

    /// Whether `line`, which looks like the start of a record of `kind`, really is one.
    fn is_ended_by(&self, kind: Kind, is_none: bool, line: &Line, following: &str) -> bool {
        match kind {
            _ if self.has_in_reason(line) => false,
            Kind::Config if self.block.kind == Kind::Config => false,
            _ if is_none || !self.block.has_free_text => true,
            Kind::Config => config::is_heading(line.text) || config::matters(line.text),
            Kind::AssocMgr | Kind::Sacctmgr => true,
            _ if self.is_long && self.is_in_free_text() => {
                let second = kind.second_line();
                let is_one_line = line.text.contains(second);
                let is_whole = is_one_line && line.text.contains(kind.closing_keys()[0]);
                let mut next = following.lines().take(2).map(unindent);
                (self.has_second_line || is_whole)
                    && (is_one_line || next.any(|line| line.starts_with(second)))
            }
            // A line of someone's script, such as `NodeName=$(hostname)`, is followed by no keys.
            _ => {
                let second_word = line.text.split_ascii_whitespace().nth(1);
                let next = second_word.unwrap_or(unindent(following));
                next.is_empty() || leading_key(next).is_some()
            }
        }
    }

    fn take(&mut self, line: &Line, end: usize) {
        self.block.bytes.end = end;
        match line.key {
            _ if line.text.is_empty() => self.is_after_blank = true,
            _ if self.has_in_reason(line) => {}
            Some(key) => {
                let is_second = line.text.starts_with(self.block.kind.second_line());
                let is_repeated = is_second && self.has_second_line && self.is_long;
                self.block.is_regular &= line.is_indented(self.margin) && !is_repeated;
                self.block.has_free_text |=
                    matches!(key, "Comment" | "Extra") && self.block.kind != Kind::AssocMgr;
                self.has_second_line |= is_second;
                self.is_after_blank = false;
            }
            None => {
                self.block.is_regular = false;
                // With `-o`, the keys go on from the last line of a job's name.
                self.has_second_line |= line.text.contains(" UserId=");
            }
        }
    }
}
