//! What a view says when it lacks some records.

use crate::{
    error::{Error, Result},
    model::{Cluster, Records},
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
