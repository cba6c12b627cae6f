//! The paths of a job's logs.

use super::{Job, JobId};

impl JobId {
    /// The log of a batch job that names none.
    pub fn default_log(&self) -> &'static str {
        if matches!(self, Self::Array { .. }) { "slurm-%A_%a.out" } else { "slurm-%j.out" }
    }
}

impl Job {
    pub fn stdout(&self) -> Option<String> {
        self.path_of(self.files.stdout.as_ref()?)
    }

    pub fn stderr(&self) -> Option<String> {
        self.path_of(self.files.stderr.as_ref().or(self.files.stdout.as_ref())?)
    }

    /// The whole path of a log, as Slurm's `expand_stdio_fields` makes it. `None` while it depends
    /// on a node or a task of an array that is yet to be chosen.
    pub fn path_of(&self, pattern: &str) -> Option<String> {
        let (parent, task) = match &self.id {
            JobId::Array { parent, tasks } => (*parent, tasks.parse().ok()?),
            _ => (self.number, u32::MAX - 1),
        };
        let mut path = match pattern.starts_with('/') {
            true => String::new(),
            false => format!("{}/", self.files.workdir.as_ref()?.trim_end_matches('/')),
        };
        if pattern.contains('\\') {
            return Some(path + &pattern.replace('\\', ""));
        }
        let mut rest = pattern;
        while let Some((before, after)) = rest.split_once('%') {
            let letter = after.trim_start_matches(|c: char| c.is_ascii_digit());
            let width = after[..after.len() - letter.len()].parse().unwrap_or(0).min(10);
            let padded = |number: u32| format!("{number:0width$}");
            let value = match letter.chars().next() {
                Some('%') => "%".to_owned(),
                Some('A') => padded(parent),
                Some('a') => padded(task),
                Some('b') => padded(task % 10),
                Some('j' | 'J') => padded(self.number),
                Some('n' | 't') => padded(0),
                Some('N') => self.nodes.names().into_iter().next()?,
                Some('s') => "batch".to_owned(),
                Some('u') => self.user.to_string(),
                Some('x') => self.name.to_string(),
                _ => {
                    path.extend([before, "%"]);
                    rest = after;
                    continue;
                }
            };
            path.extend([before, &value]);
            rest = &letter[1..];
        }
        Some(path + rest)
    }
}
