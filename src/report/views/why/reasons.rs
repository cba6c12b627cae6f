//! Slurm's reasons for a pending job, in plain words.

use crate::{model::Job, scheduler::advice::diagnosis::Actor};

/// What one of Slurm's reasons says.
pub struct Meaning {
    pub words: String,
    /// The kinds of obstacle that bear it out. With none, it agrees with any analysis.
    pub kinds: &'static [&'static str],
    pub course: Course,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    /// The job only awaits its turn.
    Turn,
    /// It may clear by itself or not.
    Either,
    Stuck(Actor),
}

const OWNER: Course = Course::Stuck(Actor::Owner);
const ADMIN: Course = Course::Stuck(Actor::Admin);

const ROOM: &[&str] = &["resources", "priority", "backfill", "reservation", "license"];
const NODES: &[&str] = &["resources", "reservation", "hardware"];
const ACCESS: &[&str] = &["access", "account", "qos", "hardware", "cpu_limit", "node_limit"];

/// Each reason as far as its first comma, or its start if it ends in `*`.
#[rustfmt::skip]
const REASONS: &[(&str, &str, &[&str], Course)] = &[
    ("None", "the scheduler has not looked at it yet", &[], Course::Turn),
    ("SchedDefer", "the scheduler has not looked at it yet", &[], Course::Turn),
    ("Priority", "other jobs are ahead of it", ROOM, Course::Turn),
    ("Resources", "it is next in line, and waits for room", ROOM, Course::Turn),
    ("Prolog", "its nodes are being prepared", &[], Course::Turn),
    ("Cleaning", "its last run is being cleaned up", &[], Course::Turn),
    ("NodeDown", "a node that it needs is down", NODES, Course::Either),
    ("ReqNodeNotAvail", "nodes that it needs are reserved or out of service", NODES, Course::Either),
    ("Nodes_required_for_job_are_DOWN", "its nodes are out of service, or kept for a higher tier", ROOM, Course::Either),
    ("Reservation", "it waits for its reservation", NODES, Course::Either),
    ("ReservationDeleted", "its reservation was deleted", &["hold"], OWNER),
    ("Licenses", "it waits for licences", &["license"], Course::Either),
    ("BeginTime", "its begin time has not come", &["begin_time"], Course::Turn),
    ("Dependency", "it waits for other jobs", &["dependency"], Course::Either),
    ("DependencyNeverSatisfied", "a job that it depends on ended the wrong way", &["dependency"], OWNER),
    ("JobArrayTaskLimit", "its array runs as many tasks as it may", &["array_throttle"], Course::Turn),
    ("JobHeldUser", "its owner holds it", &["hold"], OWNER),
    ("JobHeldAdmin", "an admin holds it", &["hold"], ADMIN),
    ("JobHoldMaxRequeue", "it was requeued too often, and is held", &["hold"], ADMIN),
    ("JobLaunchFailure", "it failed to launch", &["hold"], ADMIN),
    ("launch_failed_requeued_held", "it failed to launch, and is held", &["hold"], OWNER),
    ("job_requeued_in_*", "it was requeued and held", &["hold"], OWNER),
    ("PartitionDown", "its partition is down", &["partition_state"], ADMIN),
    ("PartitionInactive", "its partition is inactive", &["partition_state"], ADMIN),
    ("PartitionTimeLimit", "it asks for more time than its partition allows", &["time_limit"], OWNER),
    ("PartitionNodeLimit", "its partition does not allow its number of nodes", ACCESS, OWNER),
    ("PartitionConfig", "its partition cannot take it", ACCESS, OWNER),
    ("MaxMemPerLimit", "it asks for more memory than is allowed", &["memory_limit"], OWNER),
    ("BadConstraints", "no nodes could meet its request", &["hardware", "feature", "hold"], OWNER),
    ("Constraints", "its request cannot be met now", NODES, Course::Either),
    ("InvalidAccount", "its account is not valid", ACCESS, OWNER),
    ("InvalidQOS", "its QOS is not valid", ACCESS, OWNER),
    ("AccountNotAllowed", "its partition does not take its account", ACCESS, OWNER),
    ("QOSNotAllowed", "its partition does not take its QOS", ACCESS, OWNER),
    ("Job's_account_not_*", "its partition does not take its account", ACCESS, OWNER),
    ("Job's_QOS_not_*", "its partition does not take its QOS", ACCESS, OWNER),
    ("uid_*", "its owner is not in a group that its partition takes", ACCESS, OWNER),
    ("AccountingPolicy", "an account or QOS limit holds it", &["qos_limit", "association_limit"], Course::Either),
    ("QOSUsageThreshold", "its fair share is below what its QOS demands", &[], Course::Either),
    ("DeadLine", "it cannot end by its deadline", &[], OWNER),
    ("BurstBuffer*", "it waits for its burst buffer", &[], Course::Either),
    ("FedJobLock", "another cluster of the federation is trying it", &[], Course::Turn),
    ("FrontEndDown", "no front-end node is up", &[], ADMIN),
    ("Power*", "too little electric power is left for it", &[], Course::Either),
    ("MpiPortsBusy", "it waits for ports for MPI", &[], Course::Either),
    ("NvidiaImexChannels", "it waits for an IMEX channel", &[], Course::Either),
    ("SystemFailure", "Slurm itself failed", &[], ADMIN),
];

/// `None` for a reason that is not known here.
pub fn of(job: &Job, is_planned: bool) -> Option<Meaning> {
    let reason = job.reason.as_deref().unwrap_or("None");
    let mut meaning = meaning(reason)?;
    // Backfill plans a job without giving it a reason.
    if reason == "None" && is_planned {
        meaning.words = format!("backfill has planned its start on {}", job.planned_nodes);
    } else if reason.ends_with("Reserved_for_maintenance") {
        meaning.words = "it could not end before maintenance begins".to_owned();
    }
    Some(meaning)
}

fn meaning(reason: &str) -> Option<Meaning> {
    let head = reason.split(',').next().unwrap_or(reason);
    let is_it =
        |code: &str| code.strip_suffix('*').map_or(code == head, |start| head.starts_with(start));
    match REASONS.iter().find(|(code, ..)| is_it(code)) {
        Some(&(_, words, kinds, course)) => {
            Some(Meaning { words: words.to_owned(), kinds, course })
        }
        None => limit(head),
    }
}

/// Some 170 reasons name a limit by its parts, as `QOSMaxGRESPerUser` and `AssocGrpCpuLimit` do.
fn limit(reason: &str) -> Option<Meaning> {
    let (owner, kinds): (_, &[&str]) = match reason {
        _ if reason.starts_with("Assoc") => ("its account's", &["association_limit"]),
        _ if reason.starts_with("QOS") || reason.starts_with("Max") => {
            ("its QOS's", &["qos_limit"])
        }
        _ => return None,
    };
    let lower = reason.to_ascii_lowercase();
    let first = |choices: &[(&str, &'static str)]| {
        choices.iter().find(|(part, _)| lower.contains(part)).map_or("", |&(_, words)| words)
    };
    #[rustfmt::skip]
    let resource = first(&[
        ("submit", "submitted jobs"), ("wall", "walltime"), ("time", "walltime"), ("cpu", "CPUs"),
        ("mem", "memory"), ("gres", "GPUs or other GRES"), ("license", "licences"),
        ("billing", "billing"), ("energy", "energy"), ("bb", "burst buffer"), ("maxnode", "nodes"),
        ("grpnode", "nodes"), ("minnode", "nodes"), ("jobs", "running jobs"),
        ("joblimit", "running jobs"), ("", "resources"),
    ]);
    let over_time =
        first(&[("runmin", " times minutes left to run"), ("minutes", " times minutes")]);
    let whose = first(&[
        ("peruser", " for a user"),
        ("peracc", " for an account"),
        ("perjob", " for a job"),
        ("pernode", " on a node"),
        ("grp", " in all"),
    ]);
    let words = match reason.starts_with("QOSMin") {
        true => format!("it asks for less than {owner} minimum of {resource}"),
        false => format!("it is held by {owner} limit on {resource}{over_time}{whose}"),
    };
    // A limit on the job alone does not clear as others end.
    let is_own = reason.starts_with("QOSMin") || [" for a job", " on a node"].contains(&whose);
    Some(Meaning { words, kinds, course: if is_own { OWNER } else { Course::Either } })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_read_by_their_parts() {
        for (reason, words) in [
            ("QOSMaxGRESPerUser", "it is held by its QOS's limit on GPUs or other GRES for a user"),
            (
                "QOSMaxWallDurationPerJobLimit",
                "it is held by its QOS's limit on walltime for a job",
            ),
            ("QOSMinGRES", "it asks for less than its QOS's minimum of GPUs or other GRES"),
            ("MaxCpuPerAccount", "it is held by its QOS's limit on CPUs for an account"),
            (
                "AssocGrpCPURunMinutesLimit",
                "it is held by its account's limit on CPUs times minutes left to run in all",
            ),
            ("AssocMaxJobsLimit", "it is held by its account's limit on running jobs"),
            (
                "ReqNodeNotAvail,_Reserved_for_maintenance",
                "nodes that it needs are reserved or out of service",
            ),
        ] {
            assert_eq!(meaning(reason).unwrap().words, words);
        }
        assert!(meaning("SomethingNew").is_none());
    }
}
