//! A result in the form that Nagios and Icinga read from a plugin.

use std::io::{self, Write};

use crate::{
    process::printable::printable,
    report::views::check::{Health, Reading, Severity},
};

pub fn write(out: &mut dyn Write, health: &Health) -> io::Result<()> {
    let severity = match health.severity {
        Severity::Ok => "OK",
        Severity::Warning => "WARNING",
        Severity::Critical => "CRITICAL",
        Severity::Unknown => "UNKNOWN",
    };
    // The first `|` starts the performance data, and there is no way to escape one.
    let summary = Vec::from_iter(health.summary.split_whitespace()).join(" ").replace('|', "/");
    write!(out, "SLURM {severity} - {}", printable(&summary))?;
    if !health.readings.is_empty() {
        write!(out, " |")?;
    }
    for Reading { name, value, warning, critical, max } in &health.readings {
        let [warning, critical] =
            [warning, critical].map(|most| most.map(|most| most.to_string()).unwrap_or_default());
        write!(out, " {name}={value};{warning};{critical};0;{max}")?;
    }
    writeln!(out)
}
