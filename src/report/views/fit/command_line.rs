//! The words of an sbatch, salloc or srun command, kept so that a changed one can be suggested or tried.

use std::fmt;

use crate::{
    model::Partition,
    report::wording::changes::{quoted, sbatch_option},
    scheduler::{Request, advice::alternatives::Change},
};

/// The options that a plain job does without. A command line cannot take one back from a script.
pub const REPLACED_IN_PLAIN_JOB: [&str; 8] = [
    "ntasks",
    "ntasks-per-socket",
    "ntasks-per-gpu",
    "cpus-per-gpu",
    "mincpus",
    "gpus",
    "gpus-per-task",
    "tres-per-task",
];

#[derive(Clone, Debug)]
pub struct CommandLine {
    pub program: &'static str,
    /// Long names, without their dashes.
    pub options: Vec<(&'static str, Option<String>)>,
    /// Options that have no bearing on the start, then the script or command and its arguments.
    pub rest: Vec<String>,
    /// Slurm would not take the line as the user typed it.
    pub is_respelt: bool,
}

impl CommandLine {
    pub fn sbatch(options: Vec<(&'static str, Option<String>)>) -> Self {
        Self { program: "sbatch", options, rest: Vec::new(), is_respelt: false }
    }

    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.options.retain(|&(earlier, _)| earlier != name);
        self.options.push((name, Some(value)));
        self
    }

    /// With the options that make these changes to `request`, and send it to this partition.
    pub fn changed(
        &self,
        request: &Request,
        changes: &[Change],
        partition: Option<&Partition>,
    ) -> Self {
        let (mut command, changed) = (self.clone(), request.changed(changes));
        let mut options =
            Vec::from_iter(changes.iter().filter_map(|it| sbatch_option(it, &changed)));
        if let [Change::Plain(job)] = changes {
            command.options.retain(|(name, _)| !REPLACED_IN_PLAIN_JOB.contains(name));
            options.extend([
                ("nodes", job.nodes.to_string()),
                ("ntasks-per-node", job.tasks_per_node.to_string()),
                ("cpus-per-task", job.cpus_per_task.to_string()),
            ]);
            options
                .extend(job.gpus_per_node.as_ref().map(|it| ("gpus-per-node", it.without_name())));
        }
        options.extend(partition.map(|partition| ("partition", partition.name.to_string())));
        options.into_iter().fold(command, |command, (name, value)| command.with(name, value))
    }

    /// The options, a word each.
    pub fn words(&self) -> Vec<String> {
        let word = |(name, value): &(&str, Option<String>)| match value {
            Some(value) => format!("--{name}={value}"),
            None => format!("--{name}"),
        };
        self.options.iter().map(word).collect()
    }
}

/// Quoted for a POSIX shell.
impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.program)?;
        for (name, value) in &self.options {
            write!(f, " --{name}")?;
            if let Some(value) = value {
                write!(f, "={}", quoted(value))?;
            }
        }
        self.rest.iter().try_for_each(|word| match word.split_once('=') {
            // shlex would quote the whole of `--mpi=pmix` for its sign.
            Some((name, value)) if name.starts_with("--") => {
                write!(f, " {}={}", quoted(name), quoted(value))
            }
            _ => write!(f, " {}", quoted(word)),
        })
    }
}
