//! The words of an sbatch command, kept so that a changed one can be suggested or tried.

use std::fmt;

use crate::report::wording::changes::quoted;

#[derive(Clone, Debug, Default)]
pub struct CommandLine {
    /// Long names, without their dashes.
    pub options: Vec<(&'static str, Option<String>)>,
    /// The script's name, then its arguments.
    pub script: Vec<String>,
}

impl CommandLine {
    pub fn with(mut self, name: &'static str, value: String) -> Self {
        self.options.retain(|&(earlier, _)| earlier != name);
        self.options.push((name, Some(value)));
        self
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
        f.write_str("sbatch")?;
        for (name, value) in &self.options {
            write!(f, " --{name}")?;
            if let Some(value) = value {
                write!(f, "={}", quoted(value))?;
            }
        }
        self.script.iter().try_for_each(|word| write!(f, " {}", quoted(word)))
    }
}
