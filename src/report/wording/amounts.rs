//! Amounts of what limits count, for people and for programs.

pub use crate::model::tres::write_mib as size;
use crate::model::{Measure, time::Limit};

/// Such as "1 job" or "2 jobs".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// To one place below 10, and whole from there.
pub fn roughly(number: f64) -> String {
    let scale = if number < 10.0 { 10.0 } else { 1.0 };
    ((number * scale).round() / scale).to_string()
}

/// The name that programs see.
pub fn resource(measure: &Measure) -> String {
    match measure {
        Measure::Tres(name) => name.to_string(),
        Measure::TresMinutes(name) => format!("{name}-minutes"),
        Measure::TresRunMinutes(name) => format!("{name}-running-minutes"),
        Measure::RunningJobs => "running-jobs".to_owned(),
        Measure::SubmittedJobs => "submitted-jobs".to_owned(),
        Measure::WallMinutes => "minutes".to_owned(),
    }
}

/// The number alone, or with the unit that it needs to be read.
pub fn figure(measure: &Measure, amount: u64) -> String {
    match measure {
        Measure::Tres(name) if &**name == "mem" => size(amount),
        Measure::WallMinutes if amount > 0 => Limit::Seconds(amount.saturating_mul(60)).briefly(),
        _ => amount.to_string(),
    }
}

/// Such as "2 GPUs", "2 a100" or "64G of memory".
pub fn phrase(measure: &Measure, amount: u64) -> String {
    let figure = figure(measure, amount);
    match measure {
        Measure::Tres(name) => match name.split_once('/').unwrap_or((name, "")) {
            ("cpu", _) => counted(amount, "CPU"),
            ("node", _) => counted(amount, "node"),
            ("mem", _) => format!("{figure} of memory"),
            ("gres", "gpu") => counted(amount, "GPU"),
            ("gres", gres) => format!("{figure} {}", gres.trim_start_matches("gpu:")),
            ("license", license) => counted(amount, &format!("{license} licence")),
            _ => format!("{figure} {name}"),
        },
        Measure::TresMinutes(name) => format!("{figure} {name}-minutes"),
        Measure::TresRunMinutes(name) => format!("{figure} {name}-minutes still to run"),
        Measure::RunningJobs => counted(amount, "running job"),
        Measure::SubmittedJobs => counted(amount, "submitted job"),
        Measure::WallMinutes => figure,
    }
}
