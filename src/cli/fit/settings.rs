//! From options, wherever they were given, to one request.

use std::env;

use super::{
    program::Program,
    table::{self, OPTIONS, Role, SbatchOption},
};
use crate::{
    error::{Error, Result},
    process::printable::excerpt,
    scheduler::{Request, reconcile},
};

/// sbatch takes one option of each set. A variable gives way to another option of its set.
const RIVALS: [&[&str]; 3] = [
    &["mem", "mem-per-cpu", "mem-per-gpu"],
    &["cpus-per-task", "cpus-per-gpu"],
    &["exclusive", "oversubscribe"],
];

#[derive(Clone)]
pub struct Setting {
    pub option: &'static SbatchOption,
    pub value: Option<String>,
    pub given: Given,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Given {
    OnScriptLine(usize),
    InVariable(&'static str),
    OnCommandLine,
}

pub fn from_environment(program: Program) -> Vec<Setting> {
    let settings = OPTIONS.iter().flat_map(|option| {
        option.variables.iter().filter_map(move |&variable| {
            let value = env::var_os(program.variable(variable))?.to_string_lossy().into_owned();
            Some(Setting { option, value: Some(value), given: Given::InVariable(variable) })
        })
    });
    // sbatch passes over an empty list of clusters.
    settings.filter(|setting| setting.option.long != "clusters" || setting.text() != "").collect()
}

pub fn unknown_variables() -> Vec<String> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter(|name| table::is_unknown_variable(name)).collect()
}

/// The settings that count: the last of each option.
pub struct Settings(Vec<Setting>);

impl Settings {
    pub fn new(given: impl IntoIterator<Item = Setting>) -> Result<Self> {
        let mut kept: Vec<Setting> = Vec::new();
        for setting in given {
            kept.retain(|earlier| earlier.option.long != setting.option.long);
            kept.push(setting);
        }
        for rivals in RIVALS {
            let is_rival = |setting: &Setting| rivals.contains(&setting.option.long);
            if kept.iter().any(|setting| is_rival(setting) && setting.variable().is_none()) {
                kept.retain(|setting| !(is_rival(setting) && setting.variable().is_some()));
            }
            if let [first, second, ..] =
                kept.iter().filter(|setting| is_rival(setting)).collect::<Vec<_>>()[..]
            {
                let (first, second) = (first.describe(), second.describe());
                return Err(Error::Usage(format!(
                    "sbatch refuses {first} together with {second}; keep one"
                )));
            }
        }
        // A hint counts only where no option says the same thing.
        kept.sort_by_key(|setting| setting.option.long == "hint");
        Ok(Self(kept))
    }

    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(Setting::variable)
    }

    pub fn value_of(&self, long: &str) -> Option<&str> {
        self.0.iter().find(|setting| setting.option.long == long).map(Setting::text)
    }

    /// Removes an option, and returns its value.
    pub fn take(&mut self, long: &str) -> Option<String> {
        self.0.extract_if(.., |setting| setting.option.long == long).next()?.value
    }

    pub fn request(&self) -> Result<Request> {
        let mut job = Request::default();
        for setting in &self.0 {
            match setting.option.role {
                Role::Modelled(apply, _) => apply(&mut job, setting.text()).map_err(|why| {
                    Error::Usage(format!(
                        "invalid value '{}' for {}: {why}",
                        excerpt(setting.text()),
                        setting.describe()
                    ))
                })?,
                Role::Layout => job.layout_options.push(format!("--{}", setting.option.long)),
                Role::NotModelled => job.not_understood.push(format!("--{}", setting.option.long)),
                Role::Irrelevant => {}
            }
        }
        // Such a job gets the least that it could need, so that `never` is not said of a possible one.
        if self.value_of("overcommit").is_some() {
            (job.tasks, job.tasks_per_node, job.cpus_per_task) =
                (Some(1).filter(|_| !job.gres_per_task.is_empty()), None, None);
        }
        reconcile(&mut job)
            .map_err(|why| Error::Usage(format!("sbatch refuses this job: {why}")))?;
        Ok(job)
    }
}

impl Setting {
    fn text(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    fn variable(&self) -> Option<&'static str> {
        match self.given {
            Given::InVariable(name) => Some(name),
            _ => None,
        }
    }

    fn describe(&self) -> String {
        let long = self.option.long;
        match self.given {
            Given::OnScriptLine(line) => format!("--{long} on line {line} of the script"),
            Given::InVariable(name) => name.to_owned(),
            Given::OnCommandLine => format!("--{long}"),
        }
    }
}
