//! sacct's tables within text that was saved or pasted.

use super::{columns::Heading, rows::Runs};
use crate::error::{Error, Result};

const HOW_TO_SAVE: &str = "Save it with its heading, as `sacct -P --duplicates --format=ALL` does.";

/// The columns in which a user may have written a `|`.
const FREE_TEXT: [&str; 7] =
    ["JobName", "Constraints", "SubmitLine", "WorkDir", "Comment", "StdOut", "StdErr"];

struct Table<'a> {
    heading: Heading,
    names: Vec<&'a str>,
}

/// Adds the runs of every table in `text`, which messages call `name`. Returns the rest of the
/// text, with its lines in their places, or `None` if it has no table.
pub fn take_tables(name: &str, text: &str, runs: &mut Runs) -> Result<Option<String>> {
    let fail = |line: usize, why: &str| Error::Read(format!("{name}, line {}: {why}", line + 1));
    if !text.contains("JobID") || !text.lines().any(|line| Table::headed_by(line).is_some()) {
        let why =
            format!("this is sacct's output without -P, or without a heading\n  {HOW_TO_SAVE}");
        return text
            .lines()
            .take(5)
            .position(is_other_form)
            .map_or(Ok(None), |line| Err(fail(line, &why)));
    }
    let (mut table, mut rest) = (None, String::new());
    for (number, line) in text.lines().enumerate() {
        let is_row = line.contains('|') && !is_command(line);
        if let Some(next) = Table::headed_by(line) {
            if !next.names.iter().any(|name| name.eq_ignore_ascii_case("State")) {
                return Err(fail(number, &format!("sacct's table has no State\n  {HOW_TO_SAVE}")));
            }
            table = Some(next);
        } else if let Some(table) = table.as_ref().filter(|_| is_row) {
            let added = table.cells(line).and_then(|cells| runs.add(&table.heading.row(cells)));
            added.map_err(|why| fail(number, &format!("sacct's row cannot be used: {why}")))?;
        } else if !line.trim().is_empty() && !is_command(line) {
            table = None;
            rest += line;
        }
        rest.push('\n');
    }
    Ok(Some(rest))
}

/// The line on which someone typed the command.
fn is_command(line: &str) -> bool {
    line.split('|').next().is_some_and(|start| start.split(' ').any(|word| word == "sacct"))
}

/// Columns of a fixed width, which cut values short, or rows with no heading.
fn is_other_form(line: &str) -> bool {
    let words = || line.split_whitespace();
    let cells = || line.split('|');
    let starts_with_id = line.starts_with(|c: char| c.is_ascii_digit());
    (words().next() == Some("JobID") && words().any(|word| word == "State"))
        || (starts_with_id && cells().any(|cell| cell == "0:0") && cells().count() > 2)
}

impl<'a> Table<'a> {
    fn headed_by(line: &'a str) -> Option<Self> {
        let is_word = |name: &str| name.trim().bytes().all(|byte| byte.is_ascii_alphabetic());
        let names = || line.split('|').map(str::trim);
        let is_heading = line.contains('|')
            && names().all(is_word)
            && names().any(|name| matches!(name, "JobID" | "JobIDRaw"));
        is_heading.then(|| Self { heading: Heading::new(names()), names: names().collect() })
    }

    /// sacct does not escape a `|` in a value. The extra ones are tried in each column of free text,
    /// and belong where that leaves the other columns sound.
    fn cells<'l>(&self, line: &'l str) -> Result<Vec<&'l str>, String> {
        let width = self.heading.width();
        let found = line.split('|').count();
        if found < width {
            return Err(format!("it has {found} of {width} columns, so it is cut off or wrapped"));
        }
        if found == width {
            return Ok(line.split('|').collect());
        }
        let with_extra_in = |column: usize| {
            let mut cells: Vec<&str> = line.splitn(column + 1, '|').collect();
            let tail = cells.pop().unwrap_or_default();
            let after: Vec<&str> = tail.rsplitn(width - column, '|').collect();
            cells.extend(after.into_iter().rev());
            cells
        };
        let free = (0..width).filter(|&column| FREE_TEXT.contains(&self.names[column]));
        let mut readings = free.map(with_extra_in).filter(|cells| self.is_sound(cells));
        let first = readings.next().ok_or(format!("it has {found} columns, and not {width}"))?;
        let differs = |other: Vec<&str>| self.heading.row(other) != self.heading.row(first.clone());
        match readings.any(differs) {
            true => {
                Err("a value holds a '|', and it is unclear which; leave out that column".into())
            }
            false => Ok(first),
        }
    }

    fn is_sound(&self, cells: &[&str]) -> bool {
        let row = self.heading.row(cells.iter().copied());
        let is_figure =
            |cell: &str| cell.is_empty() || cell.starts_with(|c: char| c.is_ascii_digit());
        [row.id, row.raw_id, row.exit, row.elapsed, row.submit, row.node_count, row.uid]
            .into_iter()
            .all(is_figure)
            && row.state.split(' ').next().is_some_and(|word| {
                !word.is_empty()
                    && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
            })
    }
}
