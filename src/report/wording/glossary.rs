//! The words and marks that a newcomer cannot guess. A view explains those that it shows, and
//! `cinfo help numbers` lists them all.

/// A word or mark, and what it means.
pub type Term = (&'static str, &'static str);

pub const RUNNING: Term = ("Running", "has jobs, and CPUs left");
pub const BUSY: Term = ("Busy", "has no CPU left");
pub const PLANNED: Term = ("planned", "kept for a waiting job");
pub const UNUSABLE: Term = ("(64)", "unused, but out of your reach");
pub const QUEUED: Term = ("Queued", "waits for room or for its turn");
pub const BLOCKED: Term = ("Blocked", "held by a limit, a dependency or a hold");
pub const STRANDED: Term = ("Stranded", "idle, but its node has no CPU or memory left");
pub const GRES_GPU: Term = ("gres/gpu", "GPUs of any type");

#[rustfmt::skip]
pub const ALL: &[(&str, &[Term])] = &[
    ("A node", &[
        ("Idle", "has no jobs"), RUNNING, BUSY,
        ("Reserved", "set aside for some users"),
        ("Maintenance", "set aside for work on it"),
        ("Offline", "takes no jobs: drained, draining, rebooting or powering down"),
        ("Down", "broken, or not responding"),
        PLANNED,
    ]),
    ("A job", &[
        QUEUED, BLOCKED,
        ("Running", "has its nodes"),
        ("Suspended", "stopped to make room for another"),
        ("Completing", "has ended, and is being cleaned up"),
        ("Finished", "has ended; tables say how, such as Completed, Failed or Timeout"),
    ]),
    ("A GPU", &[
        ("Free", "a job could have it now"),
        ("In use", "a job has it, or a share of it"),
        STRANDED,
        ("Unavailable", "idle, but on a node that is reserved, closed or out of service"),
        ("Unknown", "Slurm's records do not tell"),
        GRES_GPU,
    ]),
    ("A verdict", &[
        ("now", "the job would start now"),
        ("maybe", "it may start now, but cinfo cannot be sure; the row says why"),
        ("later", "it would wait"),
        ("never", "it is refused, or cannot run there"),
    ]),
    ("A mark", &[
        UNUSABLE,
        ("?", "unknown: Slurm hides it, or does not report it"),
        ("-", "none"),
        ("*", "the default"),
        ("~2h", "an estimate, from time limits"),
        (">2h", "no sooner than this"),
    ]),
];

/// A footer that explains those of the terms that occur; `None` if none does.
pub fn key(terms: impl IntoIterator<Item = (bool, Term)>) -> Option<String> {
    let shown = terms.into_iter().filter(|&(occurs, _)| occurs);
    let words = Vec::from_iter(shown.map(|(_, (term, meaning))| format!("{term}: {meaning}.")));
    (!words.is_empty()).then(|| words.join(" "))
}

/// The footer that tells the two kinds of pending job apart, if any job is of the second.
pub fn of_pending(has_blocked: bool) -> Option<String> {
    key([QUEUED, BLOCKED].map(|term| (has_blocked, term)))
}
