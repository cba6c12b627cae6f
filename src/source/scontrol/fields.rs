//! The `Key=value` pairs of a record, and their types.

use std::{fmt::Display, str::FromStr};

use foldhash::HashSet;
use jiff::{Timestamp, tz::TimeZone};

use crate::{
    model::{
        Interner, MemoryLimit, Text,
        hostlist::Hostlist,
        time::{self, Limit},
    },
    process::printable::excerpt,
};

/// What is wrong with a record.
pub type Parsed<T> = Result<T, String>;

/// What the records of one input share.
pub struct Context {
    pub zone: TimeZone,
    pub strings: Interner,
    /// A time could not be read, most likely as it was saved under `SLURM_TIME_FORMAT`.
    pub met_odd_time: bool,
    pub hostlist_names: u64,
    pub excluded_lists: HashSet<Box<str>>,
    /// The random word that ends each time in a live listing of jobs; see `live/sealed.rs`.
    pub seal: Option<String>,
}

impl Context {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            zone,
            strings: Interner::default(),
            met_odd_time: false,
            hostlist_names: 0,
            excluded_lists: HashSet::default(),
            seal: None,
        }
    }

    pub fn text(&mut self, field: RawValue) -> Option<Text> {
        field.get().map(|text| self.strings.share(text))
    }

    pub fn time(&mut self, text: Option<&str>) -> Option<Timestamp> {
        let text = text.filter(|text| !matches!(*text, "None" | "Unknown" | "N/A"))?;
        let text = self.seal.as_ref().and_then(|seal| text.strip_suffix(seal)).unwrap_or(text);
        // A format with a space leaves only the date, which would pass for midnight.
        let time = time::parse_local(text, &self.zone).filter(|_| text.contains('T'));
        self.met_odd_time |= time.is_none();
        time
    }

    pub fn hostlist(&mut self, field: RawValue) -> Parsed<Hostlist> {
        let list: Hostlist = field.parse()?.unwrap_or_default();
        self.hostlist_names += list.len();
        Ok(list)
    }
}

#[derive(Clone, Copy)]
pub struct RawValue<'a> {
    pub key: &'static str,
    /// `None` where the record lacks the key.
    pub raw: Option<&'a str>,
}

impl<'a> RawValue<'a> {
    /// The value, unless it is one of Slurm's ways to write none.
    pub fn get(self) -> Option<&'a str> {
        self.raw.filter(|value| !matches!(*value, "" | "(null)" | "N/A"))
    }

    pub fn is(self, word: &str) -> bool {
        self.raw == Some(word)
    }

    pub fn parse<T: FromStr<Err: Display>>(self) -> Parsed<Option<T>> {
        let parsed = self.get().map(str::parse).transpose();
        parsed.map_err(|error| self.invalid(error))
    }

    pub fn require<T: FromStr<Err: Display>>(self) -> Parsed<T> {
        self.present()?.parse().map_err(|error| self.invalid(error))
    }

    pub fn present(self) -> Parsed<&'a str> {
        let value = self.raw.filter(|value| !value.is_empty());
        value.ok_or_else(|| format!("it is cut off: it lacks {}", self.key))
    }

    /// A number, or `None` for `UNLIMITED`.
    pub fn cap<T: FromStr<Err: Display>>(self) -> Parsed<Option<T>> {
        if self.is("UNLIMITED") { Ok(None) } else { self.parse() }
    }

    pub fn limit(self) -> Parsed<Option<Limit>> {
        let text =
            self.get().filter(|text| !matches!(*text, "NONE" | "Partition_Limit" | "INVALID"));
        let parse = |text| Limit::parse(text).ok_or_else(|| self.invalid("not a length of time"));
        text.map(parse).transpose()
    }

    /// Keeps `value`; fails if the record has given this key before.
    pub fn fill(&mut self, value: &'a str) -> Parsed<()> {
        if self.raw.is_some() {
            return Err(format!("it repeats {}, as if two records had run together", self.key));
        }
        self.raw = Some(value);
        Ok(())
    }

    pub fn invalid(self, why: impl Display) -> String {
        let value = excerpt(self.raw.unwrap_or_default());
        format!("{}={value} is not valid: {:.160}", self.key, why.to_string())
    }
}

/// A memory limit, which is either for each CPU or for each node. Zero means none.
pub fn memory_limit(per_cpu: RawValue, per_node: RawValue) -> Parsed<Option<MemoryLimit>> {
    let mib = |field: RawValue| field.cap::<u64>().map(|mib| mib.filter(|&mib| mib > 0));
    Ok(mib(per_cpu)?.map(MemoryLimit::PerCpu).or(mib(per_node)?.map(MemoryLimit::PerNode)))
}

/// Splits `name(uid)`.
pub fn user_and_uid(text: &str) -> (&str, Option<u32>) {
    match text.strip_suffix(')').and_then(|text| text.rsplit_once('(')) {
        Some((name, uid)) => (name, uid.parse().ok()),
        None => (text, None),
    }
}

/// Declares `Fields`: the keys of one kind of record that cinfo uses.
macro_rules! fields {
    ($($name:ident: $key:literal,)*) => {
        struct Fields<'a> {
            $($name: super::fields::RawValue<'a>,)*
        }

        impl<'a> Fields<'a> {
            fn new() -> Self {
                Self { $($name: super::fields::RawValue { key: $key, raw: None },)* }
            }

            fn slot(&mut self, key: &str) -> Option<&mut super::fields::RawValue<'a>> {
                match key {
                    $($key => Some(&mut self.$name),)*
                    _ => None,
                }
            }

            /// Passes over a key that cinfo does not use.
            fn fill(&mut self, key: &str, value: &'a str) -> super::fields::Parsed<()> {
                self.slot(key).map_or(Ok(()), |field| field.fill(value))
            }
        }
    };
}
pub(super) use fields;

/// Each of several joined files may bring its own byte-order mark.
pub fn unindent(line: &str) -> &str {
    line.trim_ascii_start().trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// The key that `text` starts with, if it starts with `Key=`.
pub fn leading_key(text: &str) -> Option<&str> {
    // A table, because this is the parser's hottest loop.
    const IN_KEY: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'/' | b':');
            byte += 1;
        }
        table
    };
    let (key, rest) = text.split_at(text.bytes().position(|byte| !IN_KEY[usize::from(byte)])?);
    (key.starts_with(|c: char| c.is_ascii_uppercase()) && rest.starts_with('=')).then_some(key)
}

/// The key and value of the one pair that 20.11 prints with a colon: `NtasksPerTRES:0`.
pub fn tasks_per_gres_in_20_11(word: &str) -> Option<(&str, &str)> {
    word.split_once(':').filter(|&(key, _)| key == "NtasksPerTRES")
}

pub struct Pair<'a> {
    pub key: &'a str,
    /// Up to the next white space.
    pub value: &'a str,
    /// From the value to the end of its line.
    pub rest_of_line: &'a str,
    pub leads_line: bool,
}

/// The pairs of a record. Lines that start with no key are passed over, and so are other words.
pub struct Pairs<'a> {
    line: &'a str,
    later_lines: &'a str,
    at_start: bool,
}

impl<'a> Pairs<'a> {
    pub fn new(record: &'a str) -> Self {
        Self { line: "", later_lines: record, at_start: true }
    }

    /// Skips ahead to `rest`, a suffix of the current line, after a value with spaces in it.
    pub fn resume(&mut self, rest: &'a str) {
        self.line = rest;
    }

    /// Takes the next line if it starts with `indent`, and returns it without that.
    pub fn indented_line(&mut self, indent: &str) -> Option<&'a str> {
        self.later_lines = self.later_lines.strip_prefix(indent)?;
        Some(self.take_line().trim())
    }

    fn take_line(&mut self) -> &'a str {
        let end = memchr::memchr(b'\n', self.later_lines.as_bytes());
        let line;
        (line, self.later_lines) =
            self.later_lines.split_at(end.map_or(self.later_lines.len(), |end| end + 1));
        line
    }
}

impl<'a> Iterator for Pairs<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        loop {
            self.line = self.line.trim_ascii_start();
            if self.line.is_empty() {
                if self.later_lines.is_empty() {
                    return None;
                }
                self.line = unindent(self.take_line()).trim_end();
                self.at_start = true;
            }
            let leads_line = std::mem::take(&mut self.at_start);
            let key = leading_key(self.line);
            let rest_of_line = &self.line[key.map_or(0, |key| key.len() + 1)..];
            let end = rest_of_line.bytes().position(|byte| byte.is_ascii_whitespace());
            let value;
            (value, self.line) = rest_of_line.split_at(end.unwrap_or(rest_of_line.len()));
            match key {
                Some(key) => return Some(Pair { key, value, rest_of_line, leads_line }),
                None if leads_line => self.line = "",
                None => {}
            }
        }
    }
}
