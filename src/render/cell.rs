//! A value as people read it.

use std::sync::LazyLock;

use jiff::tz::TimeZone;

use super::marks;
use crate::{
    model::{Bound, gpu::Gpu},
    process::printable::printable,
    report::fields::value::Value,
};

const BAR_WIDTH: u64 = 10;

/// On a host that names no zone, jiff would search the disk for one at each cell.
static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

pub fn text_of(value: &Value) -> String {
    let mut text = String::new();
    append(&mut text, value);
    text
}

/// The commonest kinds avoid `fmt`, which would double the time of a long table.
pub fn append(out: &mut String, value: &Value) {
    match value {
        Value::Empty => out.push('-'),
        _ if value.is_empty_list() => out.push('-'),
        Value::Unknown => out.push('?'),
        Value::Flag(flag) => out.push_str(if *flag { "yes" } else { "no" }),
        Value::Count(count) => out.push_str(itoa::Buffer::new().format(*count)),
        Value::Word(word, _) => out.push_str(word),
        Value::States(counts) => *out += &marks::bar(counts),
        Value::Text(_) | Value::Names(_) | Value::Hosts { .. } => {
            out.push_str(&printable(value.as_str()))
        }
        Value::Withheld(count) => *out += &format!("({count})"),
        Value::Hundredths(number) => *out += &format!("{}.{:02}", number / 100, number % 100),
        Value::Number(number) => *out += &format!("{number:.*}", usize::from(*number < 99.95)),
        Value::Share(share) => {
            out.push_str(match share.bound {
                Bound::Exact => "",
                Bound::AtMost => "≤",
                Bound::AtLeast => "≥",
            });
            out.push_str(itoa::Buffer::new().format((share.value * 100.0).round() as u64));
            out.push('%');
        }
        Value::Time(time) => *out += &ZONE.to_datetime(*time).strftime("%F %R").to_string(),
        Value::Duration(limit) => *out += &limit.briefly(),
        Value::Gpus(gpus) => {
            let used = |gpu: &Gpu| Value::pair(Value::or_unknown(gpu.used), gpu.total.into());
            append_entries(out, gpus.iter().map(|gpu| (&*gpu.kind, used(gpu))));
        }
        Value::Object(entries) => {
            append_entries(out, entries.iter().map(|(key, value)| (&**key, value.clone())))
        }
        Value::Pair(pair) => append_joined(out, pair.iter(), ":"),
        Value::List(items) => append_joined(out, items.iter(), ","),
        Value::Rows(rows) => {
            for (index, row) in rows.iter().enumerate() {
                out.push_str(if index > 0 { "; " } else { "" });
                let shown = row.fields.iter().filter(|(name, _)| row.in_brief.contains(name));
                append_joined(out, shown.map(|(_, value)| value), " ");
            }
        }
        Value::Bar(percent) => {
            let filled = percent * BAR_WIDTH / 100;
            out.extend((0..BAR_WIDTH).map(|step| if step < filled { '█' } else { '░' }));
            *out += &format!(" {percent:3}%");
        }
    }
}

fn append_joined<'a>(out: &mut String, values: impl Iterator<Item = &'a Value<'a>>, between: &str) {
    for (index, value) in values.enumerate() {
        out.push_str(if index > 0 { between } else { "" });
        append(out, value);
    }
}

fn append_entries<'a>(out: &mut String, entries: impl Iterator<Item = (&'a str, Value<'a>)>) {
    for (index, (key, value)) in entries.enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        out.push_str(&printable(key));
        out.push(':');
        append(out, &value);
    }
}
