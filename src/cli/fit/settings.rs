//! From options, wherever they were given, to one request.

use std::env;

use super::{
    table::{self, Role, Sbatch},
    values,
};
use crate::{
    error::{Error, Result},
    model::{MemoryLimit, natural},
    report::fit::request::{Gres, Request},
};

const MEMORY_OPTIONS: [&str; 3] = ["mem", "mem-per-cpu", "mem-per-gpu"];

#[derive(Clone)]
pub struct Setting {
    pub option: Sbatch,
    pub value: Option<String>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Of the script.
    Line(usize),
    Variable(&'static str),
    CommandLine,
}

pub fn from_environment() -> Vec<Setting> {
    let setting = |&(variable, long)| {
        let value = env::var_os(variable)?.to_string_lossy().into_owned();
        Some(Setting {
            option: table::named(long)?,
            value: Some(value),
            origin: Origin::Variable(variable),
        })
    };
    table::VARIABLES.iter().filter_map(setting).collect()
}

/// The settings that count: the last of each option.
pub struct Settings(Vec<Setting>);

impl Settings {
    pub fn new(given: impl IntoIterator<Item = Setting>) -> Result<Self> {
        let mut kept: Vec<Setting> = Vec::new();
        for setting in given {
            kept.retain(|own| own.option.long != setting.option.long);
            kept.push(setting);
        }
        // A variable gives way to another kind of memory option. Two options do not.
        let is_memory = |own: &Setting| MEMORY_OPTIONS.contains(&own.option.long);
        let is_variable = |own: &Setting| matches!(own.origin, Origin::Variable(_));
        if kept.iter().any(|own| is_memory(own) && !is_variable(own)) {
            kept.retain(|own| !(is_memory(own) && is_variable(own)));
        }
        if let [first, second, ..] =
            kept.iter().filter(|own| is_memory(own)).collect::<Vec<_>>()[..]
        {
            let (first, second) = (first.describe(), second.describe());
            return Err(Error::Usage(format!(
                "sbatch refuses {first} together with {second}; keep one"
            )));
        }
        Ok(Self(kept))
    }

    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|setting| match setting.origin {
            Origin::Variable(name) => Some(name),
            _ => None,
        })
    }

    pub fn request(&self) -> Result<Request> {
        let mut job = Request::default();
        for setting in &self.0 {
            match setting.option.role {
                Role::Understood(option) => setting.read(|text| (option.apply)(&mut job, text))?,
                Role::Placement => job.not_understood.push(format!("--{}", setting.option.long)),
                Role::Irrelevant => {}
            }
        }
        self.approximate(&mut job)?;
        reconcile(&mut job)
            .map_err(|why| Error::Usage(format!("sbatch refuses this job: {why}")))?;
        Ok(job)
    }

    /// Gives the job the least that some options which are not understood could need,
    /// so that `maybe` is not said of hopeless partitions, nor `never` of possible ones.
    fn approximate(&self, job: &mut Request) -> Result<()> {
        let find = |long| self.0.iter().find(|setting| setting.option.long == long);
        if let Some(setting) = find("time-min") {
            job.time = Some(setting.read(values::time)?);
        }
        if let Some(setting) = find("gpus-per-task").filter(|_| job.all_gres().next().is_none()) {
            let tasks = job.tasks_per_node.filter(|_| job.tasks.is_none()).unwrap_or(1);
            let on_a_node = |each: Gres| Gres { count: each.count.saturating_mul(tasks), ..each };
            job.gpus_per_node = setting.read(values::gpus)?.into_iter().map(on_a_node).collect();
        }
        if let Some(setting) = find("mem-per-gpu") {
            job.memory = Some(MemoryLimit::PerNode(setting.read(values::mib)?));
        }
        if find("overcommit").is_some() {
            (job.tasks, job.tasks_per_node, job.cpus_per_task) = (None, None, None);
        }
        Ok(())
    }
}

impl Setting {
    fn read<T>(&self, parse: impl FnOnce(&str) -> values::Parsed<T>) -> Result<T> {
        let text = self.value.as_deref().unwrap_or_default();
        parse(text).map_err(|why| {
            Error::Usage(format!("invalid value '{text}' for {}: {why}", self.describe()))
        })
    }

    fn describe(&self) -> String {
        let long = self.option.long;
        match self.origin {
            Origin::Line(line) => format!("--{long} on line {line} of the script"),
            Origin::Variable(name) => name.to_owned(),
            Origin::CommandLine => format!("--{long}"),
        }
    }
}

/// Settles what options imply for each other. The error is a contradiction.
fn reconcile(job: &mut Request) -> Result<(), &'static str> {
    let per_node: Vec<&Gres> = job.gres_per_node().filter(|gres| gres.is_gpu()).collect();
    let is_twice = !job.gpus_per_node.is_empty() && per_node.len() > job.gpus_per_node.len();
    let overlaps = per_node.len() > 1 && per_node.iter().any(|gres| gres.kind.is_none());
    let mut is_tangled = is_twice || overlaps;
    match (&job.gpus, per_node.as_slice()) {
        (None, _) | (_, []) => {}
        (Some(all), [each]) if all.kind == each.kind => {
            let nodes = all.count / each.count;
            if all.count % each.count != 0
                || job.nodes.as_ref().is_some_and(|own| !own.contains(&nodes))
            {
                return Err("--gpus must be the GPUs on each node times the number of nodes");
            }
            job.nodes = Some(nodes..=nodes);
        }
        _ => is_tangled = true,
    }
    if is_tangled {
        job.not_understood.push("this mix of GPU options".to_owned());
    }
    let listed = || natural::distinct(job.nodelist.names()).len() as u64;
    let least_nodes = job.nodes.as_ref().map_or_else(listed, |nodes| *nodes.start());
    let least_nodes = least_nodes.min(job.tasks.unwrap_or(u64::MAX));
    if job.gpus.as_ref().is_some_and(|gpus| gpus.count < least_nodes) {
        return Err("--gpus must be at least the number of nodes");
    }
    Ok(())
}
