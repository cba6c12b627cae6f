//! How many jobs of one user, association or partition backfill looks at
//! (`_job_exceeds_max_bf_param`).

use foldhash::HashMap;

use super::turn::Turn;
use crate::{model::SchedulerTuning, scheduler::obstacle::BackfillLimit};

/// What jobs have in common that count against one cap.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Group<'a> {
    pub uid: Option<u32>,
    pub account: Option<&'a str>,
    pub partition: Option<&'a str>,
}

impl<'a> Group<'a> {
    pub fn of(turn: &Turn<'a>) -> Self {
        let (job, partition) = (turn.record, Some(&*turn.partition.name));
        Self { uid: job.uid, account: job.account.as_deref(), partition }
    }

    /// Only the parts that `cap` goes by; `None` if one of those is missing.
    pub fn under(self, cap: BackfillLimit) -> Option<Self> {
        let of_user = || Some(Self { uid: Some(self.uid?), ..Self::default() });
        match cap {
            BackfillLimit::User => of_user(),
            BackfillLimit::Association => Some(Self { account: Some(self.account?), ..of_user()? }),
            BackfillLimit::UserInPartition => {
                Some(Self { partition: self.partition, ..of_user()? })
            }
            BackfillLimit::Partition => Some(Self { partition: self.partition, ..Self::default() }),
            BackfillLimit::Depth | BackfillLimit::Table => None,
        }
    }
}

/// Those that the site sets, each with its number of jobs.
pub fn in_force(tuning: &SchedulerTuning) -> impl Iterator<Item = (BackfillLimit, u64)> + use<> {
    let caps = [
        (BackfillLimit::UserInPartition, tuning.jobs_per_user_in_partition),
        (BackfillLimit::Partition, tuning.jobs_per_partition),
        (BackfillLimit::Association, tuning.jobs_per_association),
        (BackfillLimit::User, tuning.jobs_per_user),
    ];
    caps.into_iter().filter_map(|(cap, most)| Some((cap, most?)))
}

pub struct CapCounters<'a> {
    caps: Vec<(BackfillLimit, u64)>,
    counts: HashMap<Group<'a>, u64>,
}

impl<'a> CapCounters<'a> {
    pub fn new(tuning: &SchedulerTuning) -> Self {
        Self { caps: in_force(tuning).collect(), counts: HashMap::default() }
    }

    /// How many more such jobs backfill will look at.
    pub fn left_for(&self, job: Group<'a>) -> u64 {
        let left = self.caps.iter().filter_map(|&(cap, most)| {
            Some(most.saturating_sub(*self.counts.get(&job.under(cap)?).unwrap_or(&0)))
        });
        left.min().unwrap_or(u64::MAX)
    }

    pub fn count(&mut self, job: Group<'a>) {
        for group in self.caps.iter().filter_map(|&(cap, _)| job.under(cap)) {
            *self.counts.entry(group).or_default() += 1;
        }
    }
}
