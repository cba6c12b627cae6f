//! Gives the parser text that was saved or pasted, and decides what each unusable record costs.

#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;

use super::{
    paste,
    scontrol::{Kind, Parser},
};
use crate::{
    error::{Error, Result},
    process::printable::excerpt,
};

/// Messages call the text `name`.
pub fn add(parser: &mut Parser, name: &str, text: &str) -> Result<()> {
    let at = |line, text: &str| format!("{name}, line {line}: {text}");
    let text = paste::unquote(text);
    let mended = paste::mend(&text).map_err(|(line, cause)| Error::Read(at(line, &cause)))?;
    parser.doubts.extend(mended.warnings.iter().map(|(line, warning)| at(*line, warning)));
    if !mended.skipped.is_empty() {
        let lines = list_lines(&mended.skipped);
        parser.warnings.push(format!("{name}: skipped {lines}, which scontrol did not print"));
    }
    for record in &mended.records {
        let (kind, line) = (record.block.kind, record.block.line);
        let added = match &record.flaw {
            Some(flaw) if parser.wants(kind) => Err(kind.unusable(&record.text, flaw)),
            _ => parser.add(kind, &record.text, line),
        };
        let Err(problem) = added.map_err(|problem| at(line, &problem)) else {
            // The view does not need this record, but it may need what was to follow.
            if record.is_unfinished && record.flaw.is_some() {
                parser.doubts.push(at(line, "the text is cut off in this record"));
            }
            let size = parser.check_size();
            size.or_else(|problem| parser.do_without(kind, at(line, &problem)))
                .map_err(Error::Read)?;
            continue;
        };
        match record.after_job {
            _ if kind == Kind::Job && !record.is_unfinished => parser.leave_out_job(problem),
            Some(job) if !record.is_unfinished => {
                let job = excerpt(job);
                parser.doubts.push(format!("{problem}; it is skipped, as it may be part of {job}"));
            }
            _ => parser.do_without(kind, problem).map_err(|problem| {
                Error::Read(format!("{problem}\n  Save the whole output of one run of scontrol."))
            })?,
        }
    }
    Ok(())
}

/// Such as `lines 2-3, 9`.
fn list_lines(numbers: &[usize]) -> String {
    let mut runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let named: Vec<String> = runs.by_ref().take(5).collect();
    let noun = if numbers.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}{}", named.join(", "), if runs.next().is_some() { " and more" } else { "" })
}
