//! Slurm's notation for many names, such as `r[1-2]n[01-16],login1`.

use std::{fmt, iter, ops::RangeInclusive, str::FromStr};

use super::{gres::split_outside, natural};

/// The most names that one hostlist may stand for.
pub const MAX_NAMES: u64 = 1_000_000;
/// The longest entry that may hold brackets; it bounds the size of the expansion.
const MAX_PATTERN_BYTES: usize = 255;
/// Slurm refuses a longer range.
const MAX_RANGE: u64 = 65_536;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum HostlistError {
    #[error("its brackets do not match; write it as n[1-4,7]")]
    Brackets,
    #[error("'{0}' is not a number or a rising range; write it as n[1-4,7]")]
    Range(String),
    #[error("it expands to more than the limit of {MAX_NAMES} names")]
    TooMany,
    #[error("a name in it is longer than the limit of {MAX_PATTERN_BYTES} bytes")]
    TooLong,
}

/// A checked hostlist. It is expanded only on demand.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hostlist {
    patterns: Vec<Pattern>,
    len: u64,
}

/// Text and bracketed numbers in turn, then closing text.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    parts: Vec<(String, Vec<Numbers>)>,
    tail: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Numbers {
    values: RangeInclusive<u64>,
    width: usize,
}

impl Hostlist {
    /// How many names it stands for, repeats included.
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn for_each(&self, mut visit: impl FnMut(&str)) {
        let mut name = String::new();
        for pattern in &self.patterns {
            name.clear();
            expand(&pattern.parts, &pattern.tail, &mut name, &mut visit);
        }
    }

    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        self.for_each(|name| names.push(name.to_owned()));
        names
    }
}

fn expand(
    parts: &[(String, Vec<Numbers>)],
    tail: &str,
    name: &mut String,
    visit: &mut impl FnMut(&str),
) {
    let Some(((text, ranges), rest)) = parts.split_first() else {
        name.push_str(tail);
        return visit(name);
    };
    name.push_str(text);
    let (stem, mut buffer) = (name.len(), itoa::Buffer::new());
    for &Numbers { ref values, width } in ranges {
        for value in values.clone() {
            name.truncate(stem);
            let digits = buffer.format(value);
            name.extend(iter::repeat_n('0', width.saturating_sub(digits.len())));
            name.push_str(digits);
            expand(rest, tail, name, visit);
        }
    }
}

/// Writes it as it was given.
impl fmt::Display for Hostlist {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, pattern) in self.patterns.iter().enumerate() {
            f.write_str(if index > 0 { "," } else { "" })?;
            for (text, ranges) in &pattern.parts {
                write!(
                    f,
                    "{text}[{}]",
                    ranges.iter().map(write_range).collect::<Vec<_>>().join(",")
                )?;
            }
            f.write_str(&pattern.tail)?;
        }
        Ok(())
    }
}

impl FromStr for Hostlist {
    type Err = HostlistError;

    fn from_str(text: &str) -> Result<Self, HostlistError> {
        let mut list = Self::default();
        let entries = split_outside(text, b'[', b']').flat_map(str::split_whitespace);
        for entry in entries {
            let pattern = Pattern::parse(entry)?;
            list.len = list.len.saturating_add(pattern.len());
            if list.len > MAX_NAMES {
                return Err(HostlistError::TooMany);
            }
            list.patterns.push(pattern);
        }
        Ok(list)
    }
}

impl Pattern {
    fn parse(mut entry: &str) -> Result<Self, HostlistError> {
        let mut parts = Vec::new();
        let mut bytes = 0;
        while let Some((text, rest)) = entry.split_once('[') {
            let (ranges, rest) = rest.split_once(']').ok_or(HostlistError::Brackets)?;
            if text.contains(']') {
                return Err(HostlistError::Brackets);
            }
            let ranges: Vec<_> = ranges.split(',').map(Numbers::parse).collect::<Result<_, _>>()?;
            bytes += text.len() + ranges.iter().map(|range| range.width).max().unwrap_or(0);
            parts.push((text.to_owned(), ranges));
            entry = rest;
        }
        if entry.contains(']') {
            return Err(HostlistError::Brackets);
        }
        if !parts.is_empty() && bytes + entry.len() > MAX_PATTERN_BYTES {
            return Err(HostlistError::TooLong);
        }
        let tail = entry.to_owned();
        Ok(Self { parts, tail })
    }

    fn len(&self) -> u64 {
        let count = |range: &Numbers| (range.values.end() - range.values.start()).saturating_add(1);
        let sum = |ranges: &[Numbers]| ranges.iter().map(count).fold(0, u64::saturating_add);
        let counts = self.parts.iter().map(|(_, ranges)| sum(ranges));
        counts.fold(1, u64::saturating_mul)
    }
}

impl Numbers {
    fn parse(range: &str) -> Result<Self, HostlistError> {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        match (low.parse(), high.parse()) {
            (Ok(first), Ok(last)) if first <= last => {
                Ok(Self { values: first..=last, width: low.len() })
            }
            _ => Err(HostlistError::Range(range.chars().take(60).collect())),
        }
    }

    /// Takes `next` in if it is the following number, padded alike.
    fn extend(&mut self, next: &Self) -> bool {
        let (&first, &value) = (self.values.start(), next.values.start());
        let digits = value.checked_ilog10().map_or(1, |log| log as usize + 1);
        let follows = self.values.end() + 1 == value
            && next.width == self.width.max(digits)
            && value - first < MAX_RANGE;
        if follows {
            self.values = first..=value;
        }
        follows
    }
}

/// How many numbers a list such as `0-3,8` holds.
pub fn count_numbers(list: &str) -> Option<u32> {
    let count = format!("[{list}]").parse::<Hostlist>().ok()?.len();
    count.try_into().ok()
}

/// Writes the distinct `names` as a hostlist, in natural order.
pub fn compress<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut groups: Vec<(&str, Vec<Numbers>)> = Vec::new();
    for name in natural::distinct(names) {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = &name[stem.len()..];
        // Longer numbers overflow in Slurm, and it reads no brackets without a stem.
        let numbered = (1..=9).contains(&digits.len()) && !stem.is_empty();
        match (numbered.then(|| Numbers::parse(digits)), groups.last_mut()) {
            (Some(Ok(number)), Some((last, ranges))) if *last == stem && !ranges.is_empty() => {
                if !ranges.last_mut().is_some_and(|range| range.extend(&number)) {
                    ranges.push(number);
                }
            }
            (Some(Ok(number)), _) => groups.push((stem, vec![number])),
            _ => groups.push((name, Vec::new())),
        }
    }
    let entries = groups.iter().map(|(stem, ranges)| {
        let numbers: Vec<String> = ranges.iter().map(write_range).collect();
        match numbers.join(",") {
            numbers if numbers.contains([',', '-']) => format!("{stem}[{numbers}]"),
            number => format!("{stem}{number}"),
        }
    });
    entries.collect::<Vec<_>>().join(",")
}

fn write_range(&Numbers { ref values, width }: &Numbers) -> String {
    match (values.start(), values.end()) {
        (first, last) if first == last => format!("{first:0width$}"),
        (first, last) => format!("{first:0width$}-{last:0width$}"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn expanded(text: &str) -> Vec<String> {
        text.parse::<Hostlist>().unwrap().names()
    }

    #[test]
    fn expands_every_form() {
        assert_eq!(expanded("n[9-10,08],x"), ["n9", "n10", "n08", "x"]);
        assert_eq!(expanded("r[1-2]n[01-02]"), ["r1n01", "r1n02", "r2n01", "r2n02"]);
        assert_eq!(expanded("a[1-2]-ib b,"), ["a1-ib", "a2-ib", "b"]);
    }

    #[test]
    fn refuses_what_is_malformed_or_huge() {
        let error = |text: &str| text.parse::<Hostlist>().unwrap_err();
        assert_eq!(error("n[1-2"), HostlistError::Brackets);
        assert_eq!(error("n1-2]"), HostlistError::Brackets);
        assert_eq!(error("n[3-1]"), HostlistError::Range("3-1".into()));
        assert_eq!(error("n[0-18446744073709551615]"), HostlistError::TooMany);
        assert_eq!(error("a[1-2000]b[1-2000]"), HostlistError::TooMany);
        assert_eq!(error(&"[1]".repeat(10_000)), HostlistError::TooLong);
    }

    #[test]
    fn compresses_by_stem_and_padding() {
        let names = ["n10", "n9", "n9", "n12", "g099", "g100", "g01", "login", "n", "x7"];
        assert_eq!(compress(names), "g[01,099-100],login,n,n[9-10,12],x7");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn compressing_loses_nothing(names in prop::collection::vec("(a|b-|r1n)?[01]?[0189]{0,2}x?", 0..40)) {
            let names = natural::distinct(names.iter().map(String::as_str).filter(|name| !name.is_empty()));
            prop_assert_eq!(expanded(&compress(names.iter().copied())), names);
        }

        #[test]
        fn counts_agree_with_expansion(text in r"[n\[\]0-9,\- é]{0,12}") {
            if let Ok(list) = text.parse::<Hostlist>() {
                prop_assert_eq!(list.names().len() as u64, list.len());
            }
        }
    }
}
