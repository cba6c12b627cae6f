//! What a view says when it lacks some records.

use crate::{
    error::{Error, NO_ACCOUNTING, Result},
    model::{Cluster, Origin, Records, Since, time::Limit},
};

/// A warning that `what` is unknown, if the jobs are not all there.
pub fn jobs_warning(cluster: &Cluster, what: &str) -> Option<String> {
    let warning = || format!("{what} unknown: {}", why_jobs_are_unknown(cluster));
    cluster.all_jobs().is_none().then(warning)
}

pub fn why_jobs_are_unknown(cluster: &Cluster) -> &'static str {
    match cluster.jobs {
        Records::Loaded(_) | Records::Refused => {
            "other users' jobs are private on this cluster (PrivateData)"
        }
        _ => "the input has no job records; add the output of `scontrol -d show job`",
    }
}

/// `None` if history is at hand, or if the source has already said what failed.
fn why_history_is_unknown(cluster: &Cluster) -> Option<&'static str> {
    match cluster.origin {
        _ if cluster.history.is_loaded() => None,
        _ if cluster.settings().lacks_database => Some(NO_ACCOUNTING),
        Origin::File => {
            Some("the input has no past runs; add the output of `sacct -P -D --format=ALL`")
        }
        Origin::Snapshot => Some("the snapshot has no past runs; take it with --since"),
        Origin::Libslurm | Origin::Scontrol | Origin::Demo => None,
    }
}

/// Why runs of the window may be missing. slurmdbd hides other users' runs without saying so.
pub fn history_warnings(cluster: &Cluster, since: Since, is_for_others: bool) -> Vec<String> {
    let Some(history) = cluster.history.loaded() else {
        return Vec::from_iter(why_history_is_unknown(cluster).map(str::to_owned));
    };
    let reach = history.since.filter(|&stored| stored > since.start(cluster.now));
    let reach = reach.map(|stored| {
        format!(
            "the snapshot's past runs reach back only {}",
            Limit::between(stored, cluster.now).roughly()
        )
    });
    let sees_others = cluster.runs().any(|job| job.run.is_some() && !cluster.is_author(job.uid));
    let may_be_hidden =
        is_for_others && !sees_others && cluster.author().is_some() && !cluster.is_unrestricted();
    let hidden =
        "slurmdbd shows no past run but your own; it may keep other users' private (PrivateData)";
    reach.into_iter().chain(may_be_hidden.then(|| hidden.to_owned())).collect()
}

/// The error for ids that neither the controller nor history has.
pub fn unknown_jobs(cluster: &Cluster, ids: &[String]) -> Error {
    let message = format!("no job {}", ids.join(", "));
    let cause = match why_history_is_unknown(cluster) {
        _ if cluster.jobs_are_private() => "it may be another user's, and those are private here",
        Some(why) => why,
        None if cluster.history.is_loaded() => "`cinfo jobs --since 7d` lists yours",
        None => {
            return Error::Read(format!("{message} is in the queue, and past runs are unknown"));
        }
    };
    Error::NoMatch(format!("{message}; {cause}"))
}

pub fn why_reservations_are_unknown(cluster: &Cluster) -> &'static str {
    match cluster.reservations {
        Records::Loaded(_) | Records::Refused => {
            "reservations are private on this cluster (PrivateData)"
        }
        _ => "the input has no reservation records; add the output of `scontrol show reservation`",
    }
}

pub fn refuse_private_partitions(cluster: &Cluster) -> Result<()> {
    match cluster.partitions {
        Records::Refused => Err(Error::RefusedRecords { noun: "partition" }),
        _ => Ok(()),
    }
}

/// For a view that has no answer without both nodes and partitions.
pub fn require_nodes_and_partitions(cluster: &Cluster) -> Result<()> {
    require(&cluster.partitions, "partition")?;
    require(&cluster.nodes, "node").map(drop)
}

/// For a view that has no answer without these records. `noun` is the word after `scontrol show`.
pub fn require<'a, T>(records: &'a Records<T>, noun: &'static str) -> Result<&'a T> {
    match records {
        Records::Loaded(records) => Ok(records),
        Records::Refused => Err(Error::RefusedRecords { noun }),
        Records::Absent | Records::NotAsked => Err(Error::AbsentRecords { noun }),
    }
}
