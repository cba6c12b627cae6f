//! A number of jobs, with each pending array task counted.

use std::{fmt, iter::Sum, ops::AddAssign};

use crate::model::Job;

/// Unknown if the jobs are, or if Slurm cut an array's list of tasks short.
#[derive(Clone, Copy)]
pub struct JobCount(Option<u64>);

impl JobCount {
    pub fn zero_if(jobs_are_known: bool) -> Self {
        Self(jobs_are_known.then_some(0))
    }

    pub fn of(job: &Job) -> Self {
        Self(job.count())
    }

    pub fn known(self) -> Option<u64> {
        self.0
    }
}

impl Default for JobCount {
    fn default() -> Self {
        Self(Some(0))
    }
}

impl AddAssign for JobCount {
    fn add_assign(&mut self, more: Self) {
        *self = [*self, more].into_iter().sum();
    }
}

impl Sum for JobCount {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        Self(counts.map(|count| count.0).sum())
    }
}

impl fmt::Display for JobCount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(count) => write!(f, "{count}"),
            None => f.write_str("?"),
        }
    }
}
