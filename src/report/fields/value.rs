//! What a cell holds, whatever the format.

use std::{borrow::Cow, cmp::Ordering};

use jiff::Timestamp;

use crate::{
    model::{
        Bound, JobState, Measured, NameList, NodeState, Outcome, Text, gpu::Gpu, hostlist, natural,
        time::Limit,
    },
    scheduler::GpuCounts,
    totals::{job_count::JobCount, nodes::StateCounts},
};

#[derive(Clone, Debug)]
pub enum Value<'a> {
    /// There is no such thing here.
    Empty,
    /// There may be, but the records do not tell.
    Unknown,
    Flag(bool),
    Count(u64),
    /// A free amount that no job can have.
    Withheld(u64),
    Hundredths(u32),
    /// People get a tenth below 100, and whole numbers above.
    Number(f64),
    /// From 0 to 1, which people get as a percentage.
    Share(Measured<f64>),
    Text(Cow<'a, str>),
    /// One of a fixed set. Programs get it in lower case, with `_` for a space.
    Word(&'static str, Tone),
    Names(&'a NameList),
    /// Text that ends in a hostlist, which a narrow terminal may cut and count.
    Hosts {
        text: String,
        list_start: usize,
    },
    /// Nodes in each state, drawn as a bar.
    States(&'a StateCounts),
    Time(Timestamp),
    Duration(Limit),
    Gpus(&'a [Gpu]),
    Object(Vec<(Text, Value<'a>)>),
    /// A percentage, drawn for people.
    Bar(u64),
    /// Two figures that a [`Block::Stack`](crate::report::page::Block::Stack) lines up, as `3:8`.
    Pair(Box<[Value<'a>; 2]>),
    List(Vec<Value<'a>>),
    /// Rows within a row; see [`nested`](super::nested).
    Rows(Vec<NestedRow<'a>>),
}

#[derive(Clone, Debug)]
pub struct NestedRow<'a> {
    pub fields: Vec<(&'static str, Value<'a>)>,
    /// The names of the fields that stand for it in a cell of a table or of CSV.
    pub in_brief: &'static [&'static str],
}

/// What a colour stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Good,
    Active,
    Full,
    Special,
    Warning,
    Bad,
    Faint,
    Strong,
}

impl<'a> Value<'a> {
    pub fn or_unknown(value: Option<impl Into<Self>>) -> Self {
        value.map_or(Self::Unknown, Into::into)
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Empty if `list` is.
    pub fn hostlist(list: String) -> Self {
        if list.is_empty() { Self::Empty } else { Self::Hosts { text: list, list_start: 0 } }
    }

    pub fn hosts(names: &[Text]) -> Self {
        Self::hostlist(hostlist::compress(names.iter().map(|name| &**name)))
    }

    /// The types that have a count above 0.
    pub fn count_by_type(counts: &[(Text, impl Into<u64> + Copy)]) -> Self {
        let present = counts.iter().filter(|&&(_, count)| count.into() > 0);
        Self::Object(
            present.map(|(kind, count)| (kind.clone(), Self::Count((*count).into()))).collect(),
        )
    }

    /// Free and total GPUs, as `3/8`, or `3+?/8` if the use of some is unknown.
    pub fn free_gpus(gpus: &GpuCounts) -> Self {
        let doubt = if gpus.unknown > 0 { "+?" } else { "" };
        (gpus.total() > 0).then(|| format!("{}{doubt}/{}", gpus.free, gpus.total())).into()
    }

    pub fn hours(minutes: u64) -> Self {
        Self::Number(minutes as f64 / 60.0)
    }

    pub fn free(amount: impl Into<u64>, is_usable: bool) -> Self {
        if is_usable { Self::Count(amount.into()) } else { Self::Withheld(amount.into()) }
    }

    /// Rounds down, so that a full bar means that nothing is left.
    pub fn bar(part: u64, whole: u64) -> Self {
        part.saturating_mul(100)
            .checked_div(whole)
            .map_or(Self::Empty, |share| Self::Bar(share.min(100)))
    }

    /// Two counts in one cell, as `3/8`.
    pub fn pair(first: Self, second: Self) -> Self {
        let mut text = String::with_capacity(16);
        for (side, end) in [(first, "/"), (second, "")] {
            match side {
                Self::Count(count) => text.push_str(itoa::Buffer::new().format(count)),
                Self::Withheld(count) => text += &format!("({count})"),
                Self::Text(figure) => text += &figure,
                Self::Empty => text.push('-'),
                _ => text.push('?'),
            }
            text.push_str(end);
        }
        text.into()
    }

    /// Whether it is a list of nothing.
    pub fn is_empty_list(&self) -> bool {
        match self {
            Self::Names(names) => names.is_empty(),
            Self::Gpus(gpus) => gpus.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Rows(rows) => rows.is_empty(),
            Self::Object(entries) => entries.is_empty(),
            _ => false,
        }
    }

    pub fn tone(&self) -> Tone {
        match self {
            Self::Word(_, tone) => *tone,
            Self::Empty | Self::Withheld(_) => Tone::Faint,
            Self::Unknown => Tone::Warning,
            _ => Tone::Plain,
        }
    }

    /// Numbers come largest first, text in natural order and times earliest first.
    /// What is unknown, withheld or empty comes last, even in `reverse`.
    pub fn compare(&self, other: &Self, reverse: bool) -> Ordering {
        let order = match (self, other) {
            (Self::Count(a), Self::Count(b))
            | (Self::Withheld(a), Self::Withheld(b))
            | (Self::Bar(a), Self::Bar(b)) => b.cmp(a),
            (Self::Flag(a), Self::Flag(b)) => b.cmp(a),
            (Self::Hundredths(a), Self::Hundredths(b)) => b.cmp(a),
            (Self::Number(a), Self::Number(b)) => b.total_cmp(a),
            (Self::Share(a), Self::Share(b)) => b.value.total_cmp(&a.value),
            (Self::Duration(a), Self::Duration(b)) => b.cmp(a),
            (Self::Time(a), Self::Time(b)) => a.cmp(b),
            (Self::Object(a), Self::Object(b)) => sum_of_counts(b).cmp(&sum_of_counts(a)),
            (Self::List(a), Self::List(b)) => b.len().cmp(&a.len()),
            (Self::Rows(a), Self::Rows(b)) => b.len().cmp(&a.len()),
            (Self::Gpus(a), Self::Gpus(b)) => {
                let total = |gpus: &[Gpu]| gpus.iter().map(|gpu| u64::from(gpu.total)).sum::<u64>();
                total(b).cmp(&total(a))
            }
            _ => natural::compare(self.as_str(), other.as_str()),
        };
        self.rank().cmp(&other.rank()).then(if reverse { order.reverse() } else { order })
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Unknown => 1,
            Self::Withheld(_) => 2,
            Self::Empty => 3,
            Self::Names(names) if names.is_empty() => 3,
            Self::Text(text) if text.is_empty() => 3,
            _ => 0,
        }
    }

    /// The text of a value that is text; otherwise nothing.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Hosts { text, .. } => text,
            Self::Word(word, _) => word,
            Self::Names(names) => names.as_str(),
            _ => "",
        }
    }
}

fn sum_of_counts(entries: &[(Text, Value)]) -> u64 {
    entries.iter().fold(0, |sum, (_, value)| match value {
        Value::Count(count) => count.saturating_add(sum),
        _ => sum,
    })
}

/// How programs see a [`Value::Number`] or a [`Value::Share`].
pub fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

/// How programs see a [`Value::Word`].
pub fn word_as_key(word: &str) -> String {
    word.to_ascii_lowercase().replace(' ', "_")
}

macro_rules! conversions {
    ($($type:ty => $convert:expr,)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    bool => Self::Flag,
    u64 => Self::Count,
    u32 => |count| Self::Count(u64::from(count)),
    usize => |count| Self::Count(count as u64),
    String => |text| Self::Text(Cow::Owned(text)),
    &'a str => |text| Self::Text(Cow::Borrowed(text)),
    &'a Text => |text: &'a Text| Self::Text(Cow::Borrowed(text)),
    &'a NameList => Self::Names,
    Timestamp => Self::Time,
    Limit => Self::Duration,
    Measured<f64> => Self::Share,
    f64 => |value| Self::Share(Measured { value, bound: Bound::Exact }),
    JobCount => |count: JobCount| Self::or_unknown(count.known()),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl From<NodeState> for Value<'_> {
    fn from(state: NodeState) -> Self {
        let tone = match state {
            NodeState::Idle => Tone::Good,
            NodeState::Running => Tone::Active,
            NodeState::Busy => Tone::Full,
            NodeState::Reserved => Tone::Special,
            NodeState::Maintenance => Tone::Warning,
            NodeState::Offline | NodeState::Down => Tone::Bad,
        };
        Self::Word(state.label(), tone)
    }
}

impl From<JobState> for Value<'_> {
    fn from(state: JobState) -> Self {
        let tone = match state {
            JobState::Running => Tone::Good,
            JobState::Suspended | JobState::Completing => Tone::Special,
            JobState::Queued => Tone::Active,
            JobState::Blocked => Tone::Warning,
            JobState::Finished => Tone::Faint,
        };
        Self::Word(state.label(), tone)
    }
}

impl From<Outcome> for Value<'_> {
    fn from(outcome: Outcome) -> Self {
        let tone = match outcome {
            Outcome::Completed => Tone::Good,
            _ if outcome.is_failure() => Tone::Bad,
            _ => Tone::Warning,
        };
        Self::Word(outcome.label(), tone)
    }
}
