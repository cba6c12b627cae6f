//! One limit of an association or a QOS, and the use that counts against it.

use super::Text;

/// A limit, such as `MaxTRESPerUser=gres/gpu=4`. What is unlimited has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Quota {
    pub scope: QuotaScope,
    pub measure: Measure,
    pub limit: u64,
}

/// Whose use a limit caps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum QuotaScope {
    /// `MaxTRESPerJob`, `MaxTRESMinsPerJob` and `MaxWall`.
    Job,
    /// `MinTRESPerJob`, the only limit from below.
    JobMinimum,
    /// `MaxTRESPerNode`: one job's share of each of its nodes.
    Node,
    /// A QOS's `Max…PerUser`, and an association's `MaxJobs` and `MaxSubmitJobs`.
    User,
    /// A QOS's `Max…PerAccount`.
    Account,
    /// `Grp…`: all the jobs of a QOS, or of an association and those below it.
    Group,
}

/// What a limit counts. A TRES is named as in `cpu`, `mem` (in MiB) or `gres/gpu:a100`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    /// Held at one time.
    Tres(Text),
    /// Multiplied by minutes: a job's own, or a group's budget.
    TresMinutes(Text),
    /// Multiplied by the minutes that running jobs have left.
    TresRunMinutes(Text),
    RunningJobs,
    /// Running and pending.
    SubmittedJobs,
    WallMinutes,
}

impl Measure {
    /// Whether its use stays counted after a job ends.
    pub fn is_cumulative(&self) -> bool {
        matches!(self, Self::TresMinutes(_) | Self::WallMinutes)
    }
}

/// The use of each measure, whether or not it has a limit. One that is left out is 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage(pub Vec<(Measure, u64)>);

impl Usage {
    pub fn of(&self, measure: &Measure) -> u64 {
        self.0.iter().find(|(counted, _)| counted == measure).map_or(0, |&(_, used)| used)
    }
}
