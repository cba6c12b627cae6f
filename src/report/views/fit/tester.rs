//! Puts a job to `sbatch --test-only`, a few times a run at most.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::command_line::CommandLine;
use crate::{error::Result, model::TestReply};

/// Each test costs a job id, and the controller's write locks.
pub const MAX_TESTS: usize = 4;

/// Runs the test with these options.
type Run = Box<dyn Fn(Vec<String>) -> Result<TestReply> + Send + Sync>;

pub struct Tester {
    run: Run,
    /// Over all clusters.
    asked: AtomicUsize,
    /// `--confirm`: test even what the model is sure of, and fail if sbatch does.
    pub is_demanded: bool,
}

impl Tester {
    pub fn new(run: Run, is_demanded: bool) -> Self {
        Self { run, asked: AtomicUsize::new(0), is_demanded }
    }

    /// `None` once the tests are used up, or one has failed.
    pub fn ask(&self, command: &CommandLine) -> Option<Result<TestReply>> {
        let has_turn = self.asked.fetch_add(1, Ordering::Relaxed) < MAX_TESTS;
        let fail = |_: &_| self.asked.store(MAX_TESTS, Ordering::Relaxed);
        has_turn.then(|| (self.run)(command.words()).inspect_err(fail))
    }
}
