//! Whether text stops in the middle of its last record.
//!
//! A cut in the last value of a record cannot always be seen: `Comment=fan` may be whole.

use crate::source::scontrol::{Kind, config, fields::leading_key};

pub enum Ending {
    Whole,
    MayBeCut,
    /// It lacks this key, which scontrol prints.
    Lacks(&'static str),
}

/// Keys whose value may hold spaces, or be empty.
const FREE_TEXT: &str = "Comment Extra Reason StdErr StdIn StdOut WorkDir Power SubmitLine Command";

/// `record` ends the text, with no newline after it. `sibling` is an earlier one of its kind.
pub fn of(kind: Kind, record: &str, sibling: Option<&str>) -> Ending {
    let closing = kind.closing_keys();
    let lacks = |key: &&str| !record.contains(key);
    let is_long = |text: &str| text.trim_end().contains('\n');
    let is_alike = |sibling: &&str| is_long(sibling) == is_long(record);
    let sibling = sibling.filter(is_alike);
    let is_in_sibling = |key: &&str| sibling.is_some_and(|other| other.contains(key));
    if let Some(key) = closing.iter().copied().filter(lacks).find(is_in_sibling) {
        return Ending::Lacks(key);
    }
    // A record with the first key of a pair must have the second. Between them stands a value
    // that would mislead if it were cut, such as `IDLE+DRAIN`.
    let pairs: &[_] = match kind {
        Kind::Node => &[("Boards=", "ThreadsPerCore="), ("BootTime=", "CurrentWatts=")],
        _ => &[],
    };
    let is_short = record.contains(" Extra=") && !record.contains("Boards=");
    if let Some((_, key)) =
        pairs.iter().find(|(before, key)| !lacks(before) && lacks(key) && !is_short)
    {
        return Ending::Lacks(key);
    }
    let is_batch_job = kind == Kind::Job && record.contains("BatchFlag=1");
    let (key, value) = last_pair(record);
    let like_sibling = sibling.map(last_pair).filter(|(other, _)| *other == key);
    let is_at_end = match kind {
        // The whole output ends with the controllers' states. Lines chosen by grep have no heading.
        Kind::Config => {
            let has_end = record.ends_with(" is UP") || record.ends_with(" is DOWN");
            return whole_if(has_end || !config::is_heading(record));
        }
        // The parser itself refuses a row that lacks cells.
        Kind::Sacctmgr => return Ending::Whole,
        Kind::AssocMgr => return whole_if(record.ends_with([')', '}', 's'])),
        _ if is_batch_job && lacks(&"StdOut=") => false,
        _ => {
            closing.first().is_some_and(|key| !lacks(key))
                || like_sibling.is_some()
                || key == "AllocTRES"
        }
    };
    let is_free_text = FREE_TEXT.split(' ').any(|free| free == key);
    let is_shortened = like_sibling.is_some_and(|(_, whole)| {
        whole.len() > value.len() && whole.starts_with(value) && value.parse::<u64>().is_err()
    });
    let is_value_whole = match key {
        "Reason" if kind == Kind::Node => record
            .rsplit("Reason=")
            .next()
            .is_some_and(|text| text.contains('@') && text.contains(']')),
        "AllocTRES" if value.is_empty() => true,
        _ if is_free_text => true,
        _ => {
            !value.is_empty()
                && !value.contains(char::is_whitespace)
                && !is_shortened
                && !value.ends_with([',', ':', '=', '/', '-'])
        }
    };
    whole_if(is_at_end && is_value_whole)
}

fn whole_if(is_whole: bool) -> Ending {
    if is_whole { Ending::Whole } else { Ending::MayBeCut }
}

/// The last key, and all that follows it.
fn last_pair(record: &str) -> (&str, &str) {
    let record = record.trim_end();
    let starts = record.rmatch_indices(|c: char| c.is_ascii_whitespace()).map(|(at, _)| at + 1);
    let mut pairs = starts.chain([0]).filter_map(|at| {
        let key = leading_key(&record[at..])?;
        Some((key, &record[at + key.len() + 1..]))
    });
    pairs.next().unwrap_or_default()
}
