//! A number of jobs, with each pending array task counted.

use std::{fmt, iter::Sum, ops::AddAssign};

use super::value::Value;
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
            Some(count) => count.fmt(f),
            None => f.write_str("?"),
        }
    }
}

impl From<JobCount> for Value<'_> {
    fn from(count: JobCount) -> Self {
        Self::or_unknown(count.0)
    }
}
