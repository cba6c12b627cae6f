//! A job, as sbatch's options describe it.

use std::{fmt, ops::RangeInclusive};

use crate::model::{MemoryLimit, constraint::Constraint, hostlist::Hostlist, time::Limit};

/// What is `None` or empty was not asked for, and so follows the defaults.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub nodes: Option<RangeInclusive<u64>>,
    pub tasks: Option<u64>,
    pub tasks_per_node: Option<u64>,
    pub cpus_per_task: Option<u64>,
    /// Zero is all that a node has.
    pub memory: Option<MemoryLimit>,
    pub gres: Vec<Gres>,
    pub gpus_per_node: Vec<Gres>,
    /// For the whole job.
    pub gpus: Option<Gres>,
    pub constraint: Option<Constraint>,
    pub time: Option<Limit>,
    pub partitions: Vec<String>,
    pub account: Option<String>,
    pub qos: Option<String>,
    pub nodelist: Hostlist,
    pub exclude: Hostlist,
    pub reservation: Option<String>,
    pub sharing: Sharing,
    /// Options that bear on placement in ways that cinfo does not follow.
    pub not_understood: Vec<String>,
}

/// An amount of a generic resource, such as `gpu:a100:2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Gres {
    pub name: String,
    /// `None` takes any type.
    pub kind: Option<String>,
    pub count: u64,
}

/// Whose jobs may run on the same nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    #[default]
    Anyone,
    SameUser,
    Nobody,
}

impl Request {
    pub fn gres_per_node(&self) -> impl Iterator<Item = &Gres> {
        self.gres.iter().chain(&self.gpus_per_node)
    }

    pub fn all_gres(&self) -> impl Iterator<Item = &Gres> {
        self.gres_per_node().chain(&self.gpus)
    }

    /// The option that asks for its GPUs, and that option's value.
    pub fn gpu_option(&self) -> (&'static str, String) {
        match self.gpus.as_ref().or(self.gpus_per_node.first()) {
            Some(gpus) if self.gpus.is_some() => ("gpus", gpus.without_name()),
            Some(gpus) => ("gpus-per-node", gpus.without_name()),
            None => ("gres", self.gres.iter().map(Gres::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}

impl Gres {
    pub fn is_gpu(&self) -> bool {
        self.name == "gpu"
    }

    /// Slurm tells types apart by letter case.
    pub fn takes(&self, kind: Option<&str>) -> bool {
        self.kind.is_none() || self.kind.as_deref() == kind
    }

    /// As `--gpus` writes it: `a100:2`.
    pub fn without_name(&self) -> String {
        match &self.kind {
            Some(kind) => format!("{kind}:{}", self.count),
            None => self.count.to_string(),
        }
    }
}

impl fmt::Display for Gres {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.without_name())
    }
}

/// The words of an sbatch command, kept so that a changed one can be suggested.
#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    /// Long names, without their dashes.
    pub options: Vec<(&'static str, Option<String>)>,
    pub script: Option<String>,
}

impl CommandLine {
    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.options.retain(|&(own, _)| own != name);
        self.options.push((name, Some(value)));
        self
    }
}

/// Quoted for a POSIX shell.
impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Only a NUL cannot be quoted, and no argument can hold one either.
        let quoted = |word: &str| shlex::try_quote(&word.replace('\0', "")).map(String::from);
        f.write_str("sbatch")?;
        for (name, value) in &self.options {
            write!(f, " --{name}")?;
            if let Some(value) = value {
                write!(f, "={}", quoted(value).unwrap_or_default())?;
            }
        }
        match &self.script {
            Some(script) => write!(f, " {}", quoted(script).unwrap_or_default()),
            None => Ok(()),
        }
    }
}
