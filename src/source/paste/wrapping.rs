//! Tells a pasted record's own lines from those around it, and joins any that were wrapped.
//!
//! A terminal breaks a line anywhere, but always at full width. An editor or a mail program breaks
//! it between words. The two cannot always be told apart, so a join always gets a warning.

use super::{
    blocks::{Line, REASON_INDENT},
    other_text,
};
use crate::source::scontrol::{Kind, assoc_mgr, fields::leading_key};

/// No terminal is narrower. It keeps a short line from passing for a full one.
const MIN_WIDTH: usize = 30;

/// One record's text. Lines are counted from 0.
#[derive(Default)]
pub struct Unwrapped {
    pub text: String,
    /// The first line that was joined to the one before it.
    pub joined: Option<usize>,
    /// The first line that is part of the record, but cannot be placed in it.
    pub broken: Option<usize>,
    /// The lines that are no part of the record.
    pub strays: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Indented,
    /// The long form, with its indentation lost.
    Flat,
    OneLine,
}

/// What the end of the text so far is in the middle of.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Keys,
    /// A value with spaces, such as a reason, whose own later lines scontrol indents.
    Words,
    /// A value whose newlines are printed raw.
    FreeText,
    /// A job's command and paths, which cinfo does not use.
    JobText,
}

pub fn undo(kind: Kind, text: &str) -> Unwrapped {
    let raw: Vec<&str> = text.split('\n').collect();
    let lines: Vec<Line> = raw.iter().map(|line| Line::new(line)).collect();
    let last = last_with_keys(kind, &lines);
    let form = form(kind, &lines[..=last]);
    let width = |line: &&str| line.chars().count();
    let full_width = raw[..=last].iter().map(width).max().unwrap_or(0).max(MIN_WIDTH);
    // If one line of a `-o` record holds all its keys, any line breaks are from its free text.
    let is_unwrapped = form == Form::OneLine && lines.iter().any(|line| spans_record(kind, line));

    let mut mended = Unwrapped { text: raw[0].to_owned(), ..Unwrapped::default() };
    let mut within = Within::Keys.after(kind, raw[0]);
    let mut is_over = false;
    for (index, line) in lines.iter().enumerate().skip(1) {
        let before = raw[index - 1];
        let is_full = width(&before) == full_width;
        let is_tail = index > last;
        is_over |= is_tail && (line.text.is_empty() || ends_paste(line));
        let is_own = match form {
            Form::Indented => is_own_line(kind, line, lines[0].indent),
            Form::Flat => {
                line.key.is_some() && !(is_full && within == Within::Keys && splits_word(before))
            }
            Form::OneLine => false,
        };
        let is_raw = matches!(within, Within::FreeText | Within::JobText);
        let joint = match within {
            _ if is_over => None,
            _ if is_own || line.text.is_empty() => Some("\n"),
            _ if is_unwrapped => is_raw.then_some("\n"),
            Within::JobText if form != Form::OneLine => Some("\n"),
            _ if lines[index - 1].text.is_empty() && line.key.is_some() => Some("\n"),
            _ if !line.text.contains(char::is_alphanumeric) && line.text.len() > 2 => None,
            // Past the last key, a line continues the record only if the one before it is full.
            _ if is_tail && !(is_full && (mended.joined.is_some() || (is_raw && last > 0))) => {
                is_raw.then_some("\n")
            }
            Within::FreeText if form != Form::OneLine && !is_full => Some("\n"),
            Within::Keys if is_prose(line) && width(&raw[index]) < full_width => None,
            _ if line.key.is_some() && !splits_word(before) => Some(" "),
            Within::Words if line.text.starts_with('[') => Some(" "),
            _ if is_full => Some(""),
            Within::Keys => None,
            _ => Some(" "),
        };
        let Some(joint) = joint else {
            let could_be_value =
                !line.text.contains(' ') && line.text.contains(char::is_alphanumeric);
            if !is_tail && !is_unwrapped && (has_pair(line) || could_be_value) {
                mended.broken.get_or_insert(index);
            }
            is_over |= is_tail;
            mended.strays.push(index);
            continue;
        };
        if joint != "\n" {
            mended.joined.get_or_insert(index);
        }
        let has_space = before.ends_with(' ') || raw[index].starts_with(' ');
        mended.text += if joint == " " && has_space { "" } else { joint };
        // The word that was split may itself be a key, so it is scanned again.
        let split_word = if joint.is_empty() { last_word(before) } else { "" };
        let word = mended.text.strip_suffix(split_word).unwrap_or(&mended.text).len();
        mended.text += raw[index];
        if is_own {
            within = within.on_new_line(kind, line);
        }
        within = within.after(kind, &mended.text[word..]);
    }
    mended
}

impl Within {
    fn on_new_line(self, kind: Kind, line: &Line) -> Self {
        match (kind, line.key) {
            (Kind::Job, Some(key)) if key.contains("Tres") => Self::Keys,
            (Kind::Job, _) => self,
            (Kind::Node, _) if line.indent >= REASON_INDENT && self == Self::Words => self,
            _ => Self::Keys,
        }
    }

    fn after(self, kind: Kind, text: &str) -> Self {
        let keys = text.split_ascii_whitespace().filter_map(leading_key);
        keys.fold(self, |within, key| match (kind, key, within) {
            (Kind::Job, "Command" | "Network" | "WorkDir", _) | (_, _, Self::JobText) => {
                Self::JobText
            }
            (Kind::Job, "JobName", _) => Self::FreeText,
            (Kind::Job, "UserId", _) | (Kind::Node, "RealMemory", Self::Words) => Self::Keys,
            (Kind::Job, ..) => within,
            (_, "Comment" | "Extra", _) => Self::FreeText,
            (Kind::Node, "OS" | "Reason", Self::Keys) => Self::Words,
            _ => within,
        })
    }
}

/// The last line that surely belongs to the record.
fn last_with_keys(kind: Kind, lines: &[Line]) -> usize {
    // A job's own text may hold anything, up to the keys that scontrol prints after it.
    let follows_job_text = |line: &Line| {
        let mut keys = line.text.split_ascii_whitespace().filter_map(leading_key);
        keys.any(|key| matches!(key, "UserId" | "WorkDir" | "StdOut"))
    };
    let sure = lines.iter().rposition(|line| kind == Kind::Job && follows_job_text(line));
    let mut last = sure.unwrap_or(0);
    for (index, line) in lines.iter().enumerate().skip(last + 1) {
        let is_own = is_own_line(kind, line, lines[0].indent);
        let follows_blank = lines[index - 1].text.is_empty() && !line.text.is_empty();
        let restarts = follows_blank
            && last > 1
            && kind != Kind::AssocMgr
            && line.text.starts_with(kind.second_line());
        if restarts || (!is_own && (ends_paste(line) || (follows_blank && line.key.is_none()))) {
            break;
        }
        let is_stamped = kind == Kind::Node && line.text.ends_with(']');
        if is_own || has_pair(line) || is_stamped {
            last = index;
        }
    }
    last
}

fn form(kind: Kind, lines: &[Line]) -> Form {
    let leading = |key| lines[1..].iter().find(|line| line.text.starts_with(key));
    let later_line = match kind {
        Kind::Node | Kind::Partition => "State=",
        Kind::Job => "JobState=",
        Kind::Reservation => "Users=",
        Kind::AssocMgr => "UsageRaw",
        _ => kind.second_line(),
    };
    let second = if kind == Kind::AssocMgr { later_line } else { kind.second_line() };
    match (leading(second), leading(later_line)) {
        (Some(line), _) if line.is_indented(lines[0].indent) => Form::Indented,
        (Some(_), Some(_)) => Form::Flat,
        _ => Form::OneLine,
    }
}

fn is_own_line(kind: Kind, line: &Line, margin: usize) -> bool {
    match kind {
        Kind::AssocMgr => line.indent > margin + 1 || assoc_mgr::is_outer_line(line.text),
        Kind::Node if line.indent >= margin + REASON_INDENT => !line.text.is_empty(),
        _ => line.key.is_some() && line.is_indented(margin),
    }
}

/// Whether one line runs from the record's second key to its end.
fn spans_record(kind: Kind, line: &Line) -> bool {
    let end = if kind == Kind::Job { Some(&"Command=") } else { kind.closing_keys().first() };
    line.text.contains(kind.second_line()) && end.is_some_and(|key| line.text.contains(key))
}

fn ends_paste(line: &Line) -> bool {
    other_text::is_prompt(line.text) || other_text::is_table_heading(line.text)
}

fn has_pair(line: &Line) -> bool {
    line.text.contains('=')
}

fn is_prose(line: &Line) -> bool {
    !has_pair(line) && line.text.contains(' ')
}

fn last_word(line: &str) -> &str {
    line.rsplit(' ').next().unwrap_or_default()
}

/// Whether `line` stops within a key, or within a list whose items look like keys.
fn splits_word(line: &str) -> bool {
    match last_word(line).split_once('=') {
        None => !line.ends_with(' '),
        Some((key, list)) => {
            let is_list = ["TRES", "Tres", "JobDefaults"].iter().any(|part| key.contains(part));
            is_list
                && list != "(null)"
                && !list.rsplit(',').next().is_some_and(|item| item.contains('='))
        }
    }
}
