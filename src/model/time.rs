//! Slurm's time limits and its way of writing durations.

use std::fmt;

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

/// A length of time in seconds. Shorter limits order first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    Seconds(u64),
    Unlimited,
}

impl Limit {
    /// Reads `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M`, `D-H:M:S` or `UNLIMITED`.
    /// Like Slurm, it rounds up to whole minutes.
    pub fn parse(text: &str) -> Option<Self> {
        let endless = ["UNLIMITED", "INFINITE", "-1"];
        if endless.iter().any(|word| word.eq_ignore_ascii_case(text)) {
            return Some(Self::Unlimited);
        }
        let number = |part: &str| part.parse::<u32>().ok().map(u64::from);
        let (days, clock) = match text.split_once('-') {
            Some((days, clock)) => (Some(number(days)?), clock),
            None => (None, text),
        };
        let parts: Vec<u64> = clock.split(':').map(number).collect::<Option<_>>()?;
        let (hours, minutes, seconds) = match (days, parts.as_slice()) {
            (None, &[minutes]) => (0, minutes, 0),
            (None, &[minutes, seconds]) => (0, minutes, seconds),
            (Some(_), &[hours]) => (hours, 0, 0),
            (Some(_), &[hours, minutes]) => (hours, minutes, 0),
            (_, &[hours, minutes, seconds]) => (hours, minutes, seconds),
            _ => return None,
        };
        let minutes = (days.unwrap_or(0) * 24 + hours) * 60 + minutes + seconds.div_ceil(60);
        Some(Self::Seconds(minutes * 60))
    }

    /// The time from `from` to `to`, or none if `to` is earlier.
    pub fn between(from: Timestamp, to: Timestamp) -> Self {
        Self::Seconds((to.as_second() - from.as_second()).max(0).unsigned_abs())
    }

    pub fn seconds(self) -> Option<u64> {
        let Self::Seconds(seconds) = self else { return None };
        Some(seconds)
    }

    /// When this much time has passed since `start`; never is [`Timestamp::MAX`].
    pub fn after(self, start: Timestamp) -> Timestamp {
        match self {
            Self::Seconds(seconds) => {
                let end = start.checked_add(std::time::Duration::from_secs(seconds));
                end.unwrap_or(Timestamp::MAX)
            }
            Self::Unlimited => Timestamp::MAX,
        }
    }

    /// Such as `2d`, `1d12h30m` or `45s`. From a minute up, seconds are dropped.
    pub fn briefly(self) -> String {
        let Self::Seconds(total) = self else {
            return self.to_string();
        };
        let parts = [(total / 86_400, 'd'), (total / 3600 % 24, 'h'), (total / 60 % 60, 'm')];
        let parts = parts.into_iter().filter(|&(count, _)| count > 0);
        if total < 60 {
            format!("{total}s")
        } else {
            parts.map(|(count, unit)| format!("{count}{unit}")).collect()
        }
    }

    /// As [`Self::briefly`], but from a day up, minutes are dropped too.
    pub fn roughly(self) -> String {
        match self {
            Self::Seconds(total @ 86_400..) => Self::Seconds(total - total % 3600).briefly(),
            _ => self.briefly(),
        }
    }
}

/// Writes `[D-]HH:MM:SS`, which `sbatch --time` reads.
impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self::Seconds(total) = *self else {
            return f.write_str("unlimited");
        };
        if total >= 86_400 {
            write!(f, "{}-", total / 86_400)?;
        }
        let (hours, minutes) = (total / 3600 % 24, total / 60 % 60);
        write!(f, "{hours:02}:{minutes:02}:{:02}", total % 60)
    }
}

/// Reads a time that has no zone of its own, such as scontrol's `2025-03-04T05:06:07`.
pub fn parse_local(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    // Most times in a record are `None` or `Unknown`, and jiff's errors are costly.
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    zone.to_timestamp(text.parse::<DateTime>().ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_sbatch_time() {
        for (text, shown) in [
            ("90", "01:30:00"),
            ("1:01", "00:02:00"),
            ("36:00:00", "1-12:00:00"),
            ("2-3", "2-03:00:00"),
            ("2-3:04", "2-03:04:00"),
            ("365-00:00:00", "365-00:00:00"),
            ("infinite", "unlimited"),
        ] {
            assert_eq!(Limit::parse(text).unwrap().to_string(), shown);
        }
        for text in ["", "1h", "1:2:3:4", "1-", "-5", "NONE", "99999999999999999999"] {
            assert_eq!(Limit::parse(text), None, "{text}");
        }
    }
}
