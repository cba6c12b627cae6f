//! A table as CSV, with the values of JSON.

use std::io::{self, Write};

use super::cell::text_of;
use crate::{
    model::time::Limit,
    process::printable::printable,
    report::fields::{
        table::Table,
        value::{Value, rounded, word_as_key},
    },
};

pub fn write(out: &mut impl Write, table: &Table, has_header: bool) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    if has_header {
        csv.write_record(table.columns.iter().map(|column| printable(&column.name).into_owned()))
            .map_err(cause)?;
    }
    for row in 0..table.rows.count() {
        csv.write_record(table.row(row).map(|(_, value)| cell(&value))).map_err(cause)?;
    }
    csv.flush()
}

fn cell(value: &Value) -> String {
    match value {
        Value::Empty | Value::Unknown | Value::Duration(Limit::Unlimited) => String::new(),
        _ if value.is_empty_list() => String::new(),
        Value::Flag(flag) => flag.to_string(),
        Value::Withheld(number) | Value::Bar(number) | Value::Duration(Limit::Seconds(number)) => {
            number.to_string()
        }
        Value::Number(number) => rounded(*number).to_string(),
        Value::Share(share) => rounded(share.value).to_string(),
        Value::Word(word, _) => word_as_key(word),
        Value::Time(time) => time.to_string(),
        _ => match text_of(value) {
            // A spreadsheet would run this as a formula.
            text if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            text => text,
        },
    }
}

/// The crate's own conversion would hide a closed pipe.
fn cause(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
