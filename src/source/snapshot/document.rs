//! A snapshot as JSON: its version, its parts, and what makes one unfit to read.

use memchr::memmem;
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, error::Category};

use super::{
    checks,
    records::{
        Accounting, Config, History, Job, License, Node, Origin, Partition, PriorityFactors,
        Reservation, Viewer,
    },
    stored::{Stores, Str, is_default},
    whole::Snapshot,
};
use crate::model::{Cluster, Index, Records};

/// It rises only when an older cinfo would misread a newer snapshot.
const VERSION: u64 = 1;

const FIRST_KEY: &str = "\"cinfo_snapshot\"";

/// A kind of record is `null` if the source lacked it, or if it is `withheld`.
#[derive(Serialize, Deserialize)]
pub struct Document {
    cinfo_snapshot: u64,
    cluster: Option<Str>,
    time: String,
    source: Origin,
    viewer: Option<Viewer>,
    #[serde(default, skip_serializing_if = "is_default")]
    warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    withheld: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    unlisted_partitions: Vec<Str>,
    accounting_users: Option<Vec<String>>,
    config: Option<Config>,
    partitions: Option<Vec<Partition>>,
    nodes: Option<Vec<Node>>,
    reservations: Option<Vec<Reservation>>,
    licenses: Option<Vec<License>>,
    // The large parts come last, in the order that `partial` expects.
    accounting: Option<Accounting>,
    jobs: Option<Vec<Job>>,
    priority_factors: Option<Vec<PriorityFactors>>,
    #[serde(default, skip_serializing_if = "is_default")]
    history: Option<History>,
    #[serde(default)]
    complete: bool,
}

impl Document {
    pub fn of(snapshot: &Snapshot) -> Self {
        fn part<M, S: Stores<M>>(
            key: &str,
            records: &Records<M>,
            withheld: &mut Vec<String>,
        ) -> Option<S> {
            withheld.extend(matches!(records, Records::Refused).then(|| key.to_owned()));
            records.loaded().map(S::store)
        }
        let Snapshot { cluster, unlisted_partitions, accounting_users } = snapshot;
        #[rustfmt::skip]
        let Cluster {
            nodes, partitions, jobs, reservations, config, accounting, licenses, priority_factors,
            history, name, origin, now, viewer, warnings, is_remote: _, index: _, own_jobs: _,
        } = cluster;
        let mut withheld = Vec::new();
        Self {
            cinfo_snapshot: VERSION,
            cluster: Stores::store(name),
            time: format!("{now:.0}"),
            source: Stores::store(origin),
            viewer: Stores::store(viewer),
            warnings: warnings.clone(),
            unlisted_partitions: Stores::store(unlisted_partitions),
            accounting_users: accounting_users.clone(),
            config: part("config", config, &mut withheld),
            partitions: part("partitions", partitions, &mut withheld),
            nodes: part("nodes", nodes, &mut withheld),
            reservations: part("reservations", reservations, &mut withheld),
            licenses: part("licenses", licenses, &mut withheld),
            accounting: part("accounting", accounting, &mut withheld),
            jobs: part("jobs", jobs, &mut withheld),
            priority_factors: part("priority_factors", priority_factors, &mut withheld),
            history: part("history", history, &mut withheld),
            withheld,
            complete: true,
        }
    }

    fn load(self) -> Result<Snapshot, String> {
        fn part<M, S: Stores<M>>(key: &str, stored: Option<S>, withheld: &[String]) -> Records<M> {
            match stored {
                Some(stored) => Records::Loaded(stored.load()),
                None if withheld.iter().any(|other| other == key) => Records::Refused,
                None => Records::Absent,
            }
        }
        let withheld = &self.withheld;
        let mut cluster = Cluster {
            origin: self.source.load(),
            now: self.time.parse().map_err(|_| "its time is not valid")?,
            name: self.cluster.load(),
            viewer: self.viewer.load(),
            warnings: self.warnings,
            config: part("config", self.config, withheld),
            partitions: part("partitions", self.partitions, withheld),
            nodes: part("nodes", self.nodes, withheld),
            reservations: part("reservations", self.reservations, withheld),
            licenses: part("licenses", self.licenses, withheld),
            accounting: part("accounting", self.accounting, withheld),
            jobs: part("jobs", self.jobs, withheld),
            priority_factors: part("priority_factors", self.priority_factors, withheld),
            history: part("history", self.history, withheld),
            own_jobs: Records::NotAsked,
            is_remote: false,
            index: Index::default(),
        };
        checks::check(&mut cluster)?;
        Ok(Snapshot {
            cluster,
            unlisted_partitions: self.unlisted_partitions.load(),
            accounting_users: self.accounting_users,
        })
    }
}

/// Whether `text` is meant as a snapshot, even one whose keys were sorted or that is cut off.
pub fn is_snapshot(text: &str) -> bool {
    let Some(keys) = text.trim_start().strip_prefix('{') else {
        return false;
    };
    FIRST_KEY.starts_with(keys) || memmem::find(keys.as_bytes(), FIRST_KEY.as_bytes()).is_some()
}

/// Decodes every part of each snapshot in `text`.
pub fn parse(text: &str) -> Result<Vec<Snapshot>, String> {
    #[derive(Deserialize)]
    struct Version {
        cinfo_snapshot: u64,
    }
    let check_version = |version| match version {
        ..=VERSION => Ok(()),
        _ => Err(format!(
            "the snapshot is of version {version}, and this cinfo reads up to {VERSION}; upgrade cinfo"
        )),
    };
    let documents = Deserializer::from_str(text).into_iter().map(|document| {
        let document: Document = document.or_else(|error| {
            // A newer version may have changed any type.
            for version in Deserializer::from_str(text).into_iter::<Version>().map_while(Result::ok)
            {
                check_version(version.cinfo_snapshot)?;
            }
            Err(match error.classify() {
                Category::Eof => "the snapshot is cut off; take it again".to_owned(),
                _ => format!("the snapshot is not valid: {:.200}", error.to_string()),
            })
        })?;
        check_version(document.cinfo_snapshot)?;
        document.load().map_err(|why| format!("the snapshot is not valid: {why}"))
    });
    documents.collect()
}
