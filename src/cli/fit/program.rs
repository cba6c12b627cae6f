//! The three programs that ask Slurm for a job, any of whose lines may be pasted after `fit`.

use super::table::Takes;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Program {
    #[default]
    Sbatch,
    Salloc,
    Srun,
}

/// The options of srun and salloc that sbatch lacks. They steer the tasks or the terminal, and
/// have no bearing on where the job starts.
#[rustfmt::skip]
const INTERACTIVE_OPTIONS: &[(Takes, &[&str])] = &[
    (Takes::Nothing, &[
        "--async", "--bell", "--disable-status", "-X", "--exact", "--interactive", "--label", "-l",
        "--multi-prog", "--no-bell", "--no-shell", "--preserve-env", "-E", "--quit-on-interrupt",
        "--unbuffered", "-u", "--wait-for-children", "--whole",
    ]),
    (Takes::MaybeValue, &[
        "--bcast", "--compress", "--external-launcher", "--immediate", "-I", "--kill-command",
        "--kill-on-bad-exit", "-K", "--overlap", "--pty", "--send-libs",
    ]),
    (Takes::Value, &[
        "--accel-bind", "--bcast-exclude", "--cpu-bind", "--cpu_bind", "--epilog",
        "--ignore-signals", "--mpi", "--msg-timeout", "--prolog", "--slurmd-debug", "--task-epilog",
        "--task-prolog", "--threads", "-T", "--treewidth", "--wait", "-W",
    ]),
];

impl Program {
    pub fn named(word: &str) -> Option<Self> {
        [Self::Sbatch, Self::Salloc, Self::Srun].into_iter().find(|it| it.name() == word)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Sbatch => "sbatch",
            Self::Salloc => "salloc",
            Self::Srun => "srun",
        }
    }

    /// The program whose `--test-only` stands for it. A submit plugin can tell a batch job from an
    /// interactive one, and salloc has no test of its own.
    pub fn tester(self) -> &'static str {
        if self == Self::Sbatch { "sbatch" } else { "srun" }
    }

    /// Its name for one of sbatch's variables.
    pub fn variable(self, of_sbatch: &str) -> String {
        match self {
            Self::Sbatch => of_sbatch.to_owned(),
            Self::Salloc => of_sbatch.replace("SBATCH_", "SALLOC_"),
            Self::Srun => of_sbatch.replace("SBATCH_", "SLURM_"),
        }
    }

    /// For a word that is one of its interactive options, whether the next word is the value.
    pub fn interactive_option(self, word: &str) -> Option<bool> {
        let name = if word.starts_with("--") { word.split('=').next()? } else { word.get(..2)? };
        let (takes, _) = INTERACTIVE_OPTIONS.iter().find(|(_, names)| names.contains(&name))?;
        (self != Self::Sbatch).then_some(*takes == Takes::Value && name == word)
    }
}
