//! A value as people read it.

use std::fmt::{self, Display};

use jiff::tz::TimeZone;
use owo_colors::Style;

use super::text::printable;
use crate::report::value::{Tone, Value};

const BAR_WIDTH: u64 = 10;

pub struct ForPeople<'v, 'a>(pub &'v Value<'a>);

impl Display for ForPeople<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Value::Empty | Value::Gpus([]) => f.write_str("-"),
            Value::Names(names) if names.is_empty() => f.write_str("-"),
            Value::Unknown => f.write_str("?"),
            Value::Flag(flag) => f.write_str(if *flag { "yes" } else { "no" }),
            Value::Count(count) => count.fmt(f),
            Value::Withheld(count) => write!(f, "({count})"),
            Value::Hundredths(number) => write!(f, "{}.{:02}", number / 100, number % 100),
            Value::Text(_) | Value::Word(..) | Value::Names(_) => {
                f.write_str(&printable(self.0.as_str()))
            }
            Value::Time(time) => TimeZone::system().to_datetime(*time).strftime("%F %R").fmt(f),
            Value::Duration(limit) => limit.briefly().fmt(f),
            Value::Gpus(gpus) => gpus.iter().enumerate().try_for_each(|(index, gpu)| {
                let (comma, used) = (if index > 0 { "," } else { "" }, Value::or_unknown(gpu.used));
                write!(f, "{comma}{}:{}/{}", printable(&gpu.kind), ForPeople(&used), gpu.total)
            }),
            Value::Object(entries) => {
                entries.iter().enumerate().try_for_each(|(index, (key, value))| {
                    write!(
                        f,
                        "{}{}:{}",
                        if index > 0 { "," } else { "" },
                        printable(key),
                        ForPeople(value)
                    )
                })
            }
            Value::Bar(percent) => {
                let filled = percent * BAR_WIDTH / 100;
                (0..BAR_WIDTH)
                    .try_for_each(|step| f.write_str(if step < filled { "█" } else { "░" }))?;
                write!(f, " {percent:3}%")
            }
        }
    }
}

pub fn style_of(tone: Tone) -> Style {
    let style = Style::new();
    match tone {
        Tone::Plain => style,
        Tone::Good => style.green(),
        Tone::Active => style.cyan(),
        Tone::Full => style.bright_blue(),
        Tone::Special => style.magenta(),
        Tone::Warning => style.yellow(),
        Tone::Bad => style.red(),
        Tone::Faint => style.dimmed(),
        Tone::Strong => style.bold(),
    }
}
