//! A job, or the tasks of an array that have not yet started.

use std::fmt;

use jiff::Timestamp;

use super::{
    ExitStatus, NameList, Outcome, Resources, Run, Sharing, Step, Submission, Text,
    hostlist::Hostlist, time::Limit,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// Unique to this record, even within an array.
    pub number: u32,
    pub id: JobId,
    pub name: Text,
    pub user: Text,
    pub uid: Option<u32>,
    pub account: Option<Text>,
    pub qos: Option<Text>,
    /// While it is pending, every partition that it may run in.
    pub partitions: NameList,
    pub state: JobState,
    pub slurm_state: Text,
    /// As scontrol shows it: with `_` for white space.
    pub reason: Option<Text>,
    pub submit_time: Option<Timestamp>,
    /// When holds, dependencies and its begin time let it compete for nodes.
    pub eligible_time: Option<Timestamp>,
    /// For a pending job, Slurm's estimate.
    pub start_time: Option<Timestamp>,
    pub end_time: Option<Timestamp>,
    pub time_limit: Option<Limit>,
    /// Allocated, or else asked for.
    pub node_count: u32,
    pub nodes: Hostlist,
    /// Where backfill means to start it.
    pub planned_nodes: Hostlist,
    pub requested: Resources,
    pub allocated: Option<Resources>,
    /// What it holds once it has started, and until then what it asks for, as Slurm writes it.
    pub tres: Option<Text>,
    /// 0 is held.
    pub priority: Option<u32>,
    /// As Slurm writes it, such as `afterok:7(unfulfilled)`.
    pub dependency: Option<Text>,
    /// As Slurm writes them, such as `matlab:2`.
    pub licenses: Option<Text>,
    pub reservation: Option<Text>,
    pub sharing: Sharing,
    /// Until then `PreemptExemptTime` protects it.
    pub preemptable_time: Option<Timestamp>,
    /// What it holds on each of these nodes, if it is spread unevenly. scontrol tells it, in a view
    /// that needs the policy; libslurm keeps it in a type that is not public.
    pub node_shares: Vec<(Hostlist, Resources)>,
    /// For a pending job, in a view that needs the policy.
    pub submission: Option<Box<Submission>>,
    /// Once it has run and ended.
    pub exit: Option<ExitStatus>,
    pub files: JobFiles,
    /// In a view that reads history.
    pub run: Option<Box<Run>>,
}

/// A log's name may be relative, and may hold sbatch's patterns, such as `%j`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobFiles {
    pub workdir: Option<Text>,
    pub stdout: Option<Text>,
    /// `None` where it goes with standard output.
    pub stderr: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum JobId {
    #[default]
    Plain,
    /// One task, or all that are still pending, such as `5-99:2%10`.
    Array {
        parent: u32,
        tasks: Text,
    },
    Heterogeneous {
        leader: u32,
        offset: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobState {
    Running,
    Suspended,
    Completing,
    /// Pending for want of resources, priority or a first scheduling pass.
    Queued,
    /// Pending for a reason that free nodes would not cure.
    Blocked,
    Finished,
}

/// The reasons of queued jobs, up to their first comma. Any other reason blocks a pending job.
const QUEUED_REASONS: [&str; 6] = [
    "None",
    "Priority",
    "Resources",
    "NodeDown",
    "ReqNodeNotAvail",
    "Nodes_required_for_job_are_DOWN",
];

impl JobState {
    pub const ALL: [Self; 6] = [
        Self::Running,
        Self::Suspended,
        Self::Completing,
        Self::Queued,
        Self::Blocked,
        Self::Finished,
    ];

    /// Decides from the words that Slurm displays, so that every source agrees.
    pub fn of(slurm_state: &str, reason: Option<&str>, has_reservation: bool) -> Self {
        let head = reason.and_then(|reason| reason.split(',').next());
        // A job keeps this reason from being tried in a magnetic reservation that it does not need.
        let head = head.filter(|&head| head != "Reservation" || has_reservation);
        match slurm_state {
            "PENDING" | "REQUEUED" | "REQUEUE_FED" | "EXPEDITING" => {
                if head.is_none_or(|head| QUEUED_REASONS.contains(&head)) {
                    Self::Queued
                } else {
                    Self::Blocked
                }
            }
            "RUNNING" | "CONFIGURING" | "RESIZING" | "SIGNALING" | "STOPPED" => Self::Running,
            "SUSPENDED" => Self::Suspended,
            "COMPLETING" | "STAGE_OUT" => Self::Completing,
            "COMPLETED" | "CANCELLED" | "FAILED" | "TIMEOUT" | "NODE_FAIL" | "PREEMPTED"
            | "BOOT_FAIL" | "DEADLINE" | "OUT_OF_MEMORY" | "REVOKED" => Self::Finished,
            _ => Self::Blocked,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Suspended => "Suspended",
            Self::Completing => "Completing",
            Self::Queued => "Queued",
            Self::Blocked => "Blocked",
            Self::Finished => "Finished",
        }
    }

    pub fn is_pending(self) -> bool {
        matches!(self, Self::Queued | Self::Blocked)
    }

    pub fn holds_nodes(self) -> bool {
        self <= Self::Completing
    }

    /// A job that was cancelled while pending is finished too, but lists no nodes.
    pub fn has_started(self, nodes: &Hostlist) -> bool {
        self.holds_nodes() || (self == Self::Finished && nodes.len() > 0)
    }
}

impl Job {
    /// The number that all of `ids` start with, if they are one id.
    pub fn only_number(ids: &[String]) -> Option<u32> {
        let [id] = ids else { return None };
        id.split(['_', '+']).next()?.parse().ok()
    }

    pub fn has_started(&self) -> bool {
        self.allocated.is_some()
    }

    pub fn steps(&self) -> &[Step] {
        self.run.as_ref().map_or(&[], |run| &run.steps)
    }

    pub fn step_out_of_memory(&self) -> Option<&Step> {
        self.steps().iter().filter(|step| step.ran_out_of_memory).max_by_key(|it| it.is_numbered())
    }

    /// `None` until it has ended. When a step is killed for memory, Slurm may call the job FAILED.
    pub fn outcome(&self) -> Option<Outcome> {
        match Outcome::of(&self.slurm_state)? {
            Outcome::Failed if self.step_out_of_memory().is_some() => Some(Outcome::OutOfMemory),
            outcome => Some(outcome),
        }
    }

    /// How many jobs this record stands for; `None` if Slurm cut the list of tasks short.
    pub fn count(&self) -> Option<u64> {
        let JobId::Array { tasks, .. } = &self.id else {
            return Some(1);
        };
        task_ranges(tasks)
            .map(|range| range.map(|(first, last, step)| u64::from((last - first) / step) + 1))
            .sum()
    }

    /// Whether backfill shows a plan for all of it, which for an array it never does.
    pub fn is_wholly_planned(&self) -> bool {
        self.planned_nodes.len() > 0 && self.count() == Some(1)
    }

    /// Whether `wanted` names this record: `7`, a task `7_3` or a component `7+1`.
    pub fn has_id(&self, wanted: &str) -> bool {
        let (number, part) = wanted.split_once(['_', '+']).unwrap_or((wanted, ""));
        let (number, part) = (number.parse().ok(), part.parse::<u32>().ok());
        match (&self.id, part) {
            (_, None) if number == Some(self.number) => true,
            (JobId::Array { parent, tasks }, _) if number == Some(*parent) => {
                part.is_none_or(|task| {
                    let holds = |(first, last, step)| {
                        (first..=last).contains(&task) && (task - first) % step == 0
                    };
                    task_ranges(tasks).flatten().any(holds)
                })
            }
            (JobId::Heterogeneous { leader, offset }, _) if number == Some(*leader) => {
                part.is_none_or(|part| part == *offset)
            }
            _ => false,
        }
    }

    /// An id that names this record alone, as the number of an array's pending tasks does not.
    pub fn own_id(&self) -> String {
        match &self.id {
            JobId::Array { parent, tasks } => match task_ranges(tasks).flatten().next() {
                Some((first, ..)) => format!("{parent}_{first}"),
                None => parent.to_string(),
            },
            _ => self.to_string(),
        }
    }

    /// Orders jobs by id, with the parts of an array or a heterogeneous job together.
    pub fn place_in_order(&self) -> (u32, u32) {
        match &self.id {
            JobId::Plain => (self.number, 0),
            JobId::Array { parent, tasks } => (*parent, tasks.parse().unwrap_or(u32::MAX)),
            JobId::Heterogeneous { leader, offset } => (*leader, *offset),
        }
    }

    /// When its limit ends it; `None` if it has no limit or has not started.
    pub fn deadline(&self) -> Option<Timestamp> {
        let limited = self.time_limit != Some(Limit::Unlimited);
        self.end_time.filter(|_| limited && !self.state.is_pending())
    }
}

/// First, last and step of each range in `1-9:2,12%4`; `None` for one that is cut or malformed.
pub fn task_ranges(tasks: &str) -> impl Iterator<Item = Option<(u32, u32, u32)>> {
    let (ranges, _throttle) = tasks.split_once('%').unwrap_or((tasks, ""));
    ranges.split(',').map(|range| {
        let (range, step) = range.split_once(':').unwrap_or((range, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last, step) = (first.parse().ok()?, last.parse().ok()?, step.parse().ok()?);
        (first <= last && step > 0).then_some((first, last, step))
    })
}

/// Rising `tasks` as `--array` takes them, such as `1,4-6`.
pub fn task_list(tasks: impl Iterator<Item = u32>) -> String {
    let tasks: Vec<u32> = tasks.collect();
    let ranges = tasks.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

/// The id as squeue writes it.
impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.id {
            JobId::Plain => write!(f, "{}", self.number),
            JobId::Array { parent, tasks } if tasks.parse::<u32>().is_ok() => {
                write!(f, "{parent}_{tasks}")
            }
            JobId::Array { parent, tasks } => write!(f, "{parent}_[{tasks}]"),
            JobId::Heterogeneous { leader, offset } => write!(f, "{leader}+{offset}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reason_tells_queued_from_blocked() {
        let state = |reason| JobState::of("PENDING", Some(reason), false);
        for reason in [
            "Resources",
            "Reservation",
            "ReqNodeNotAvail,_Reserved_for_maintenance",
            "Nodes_required_for_job_are_DOWN,_DRAINED_or_reserved_for_jobs_in_higher_priority_partitions",
        ] {
            assert_eq!(state(reason), JobState::Queued, "{reason}");
        }
        for reason in ["JobHeldUser", "BeginTime", "QOSMaxGRESPerUser", "ResourcesOfTheFuture"] {
            assert_eq!(state(reason), JobState::Blocked, "{reason}");
        }
        assert_eq!(JobState::of("PENDING", Some("Reservation"), true), JobState::Blocked);
    }
}
