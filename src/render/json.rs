//! A report as one line of JSON.

use std::io::{self, Write};

use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::ser::Formatter;

use super::cell::text_of;
use crate::{
    model::{Origin, gpu::Gpu, time::Limit},
    process::printable::{is_plain_ascii, is_unsafe},
    report::{
        Datum, Report,
        fields::{
            table::Table,
            value::{NestedRow, Value, rounded, word_as_key},
        },
        views::schema,
    },
};

pub fn write(out: &mut impl Write, report: &Report, origin: Option<Origin>) -> io::Result<()> {
    let mut json = serde_json::Serializer::with_formatter(&mut *out, TerminalSafe);
    if let Some(value) = &report.document {
        value.serialize(&mut json)?;
    } else {
        let mut envelope = json.serialize_map(None)?;
        envelope.serialize_entry("schema_version", &schema::VERSION)?;
        if let Some(origin) = origin {
            envelope.serialize_entry("source", origin.name())?;
        }
        for (key, datum) in &report.keys {
            match datum {
                Datum::Rows(table) => envelope.serialize_entry(key, table)?,
                Datum::Value(value) => envelope.serialize_entry(key, value)?,
            }
        }
        envelope.end()?;
    }
    writeln!(out)
}

/// Any other document, on one line.
pub fn write_document(out: &mut impl Write, document: &impl Serialize) -> io::Result<()> {
    document.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    writeln!(out)
}

impl Serialize for Table<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_seq((0..self.rows.count()).map(|row| Row(self, row)))
    }
}

struct Row<'t, 'a>(&'t Table<'a>, usize);

impl Serialize for Row<'_, '_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_map(self.0.row(self.1).map(|(column, value)| (&column.name, value)))
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty | Self::Unknown | Self::Duration(Limit::Unlimited) => json.serialize_none(),
            Self::Flag(flag) => json.serialize_bool(*flag),
            Self::Count(number)
            | Self::Withheld(number)
            | Self::Bar(number)
            | Self::Duration(Limit::Seconds(number)) => json.serialize_u64(*number),
            Self::Hundredths(number) => json.serialize_f64(f64::from(*number) / 100.0),
            Self::Number(number) => json.serialize_f64(rounded(*number)),
            Self::Share(share) => json.serialize_f64(rounded(share.value)),
            Self::Text(text) => json.serialize_str(text),
            Self::Hosts { text, .. } => json.serialize_str(text),
            Self::States(_) => json.serialize_str(&text_of(self)),
            Self::Word(word, _) => json.serialize_str(&word_as_key(word)),
            Self::Names(names) => json.collect_seq(names.iter()),
            Self::Time(time) => json.collect_str(time),
            Self::Gpus(gpus) => json.collect_seq(gpus.iter()),
            Self::Pair(pair) => json.collect_seq(pair.iter()),
            Self::List(items) => json.collect_seq(items),
            Self::Rows(rows) => json.collect_seq(rows),
            Self::Object(entries) => {
                json.collect_map(entries.iter().map(|(key, value)| (&**key, value)))
            }
        }
    }
}

impl Serialize for NestedRow<'_> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.collect_map(self.fields.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Gpu {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let used = Value::or_unknown(self.used);
        json.collect_map([
            ("type", (&self.kind).into()),
            ("total", self.total.into()),
            ("used", used),
        ])
    }
}

/// JSON escapes only the ASCII controls, but terminals act on more.
struct TerminalSafe;

impl Formatter for TerminalSafe {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if is_plain_ascii(text) {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| {
            if is_unsafe(c) { write!(out, "\\u{:04x}", u32::from(c)) } else { write!(out, "{c}") }
        })
    }
}
