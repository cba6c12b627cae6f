//! From a [`Cluster`] to rows: one pure function for each view.

pub mod catalog;
pub mod field;
pub mod filter;
pub mod fit;
pub mod gpus;
mod job_count;
mod job_fields;
pub mod jobs;
pub mod layout;
pub mod node_detail;
mod node_fields;
pub mod nodes;
pub mod partition_stats;
pub mod partitions;
pub mod problems;
pub mod schema;
mod summary;
pub mod table;
pub mod value;

use self::{table::Table, value::Value};
use crate::{
    error::{Error, Result},
    model::{Cluster, Job, Needs, Records},
};

pub trait View {
    /// A live source is asked for these records and no others.
    fn needs(&self) -> Needs;

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>>;
}

#[derive(Default)]
pub struct Report<'a> {
    /// The first that holds rows is the view's main table.
    pub sections: Vec<Section<'a>>,
    pub warnings: Vec<String>,
    /// The answer is "nowhere", which has its own exit code.
    pub found_nothing: bool,
}

/// A part of a report. Each format passes over the kinds that it has no place for.
pub enum Section<'a> {
    /// In JSON, an array under this key.
    Rows(&'static str, Table<'a>),
    /// One row, with a line for each field.
    Card(Table<'a>),
    /// The title of the next section.
    Heading(String),
    /// Sentences, a paragraph to each line.
    Note(String),
    /// A key of the JSON document.
    Key(&'static str, Value<'a>),
    /// A whole JSON document, without the envelope.
    Document(Value<'a>),
    /// What `--names` or `--hostlist` prints.
    Names(Vec<String>),
}

impl<'a> Report<'a> {
    fn add(&mut self, section: Section<'a>) {
        self.sections.push(section);
    }

    /// The jobs, if they can be counted. If not, warns that `what` is unknown, and why.
    fn all_jobs(&mut self, cluster: &'a Cluster, what: &str) -> Option<&'a [Job]> {
        let jobs = cluster.all_jobs();
        if jobs.is_none() {
            self.warnings.push(format!("{what} unknown: {}", why_jobs_are_unknown(cluster)));
        }
        jobs
    }
}

fn why_jobs_are_unknown(cluster: &Cluster) -> &'static str {
    match cluster.jobs.loaded() {
        Some(_) => "other users' jobs are private on this cluster (PrivateData)",
        None => "the input has no job records; add the output of `scontrol -d show job`",
    }
}

fn refuse_private_partitions(cluster: &Cluster) -> Result<()> {
    match cluster.partitions {
        Records::Refused => Err(Error::RefusedRecords { noun: "partition" }),
        _ => Ok(()),
    }
}

/// For a view that has no answer without both nodes and partitions.
fn require_nodes_and_partitions(cluster: &Cluster) -> Result<()> {
    require(&cluster.partitions, "partition")?;
    require(&cluster.nodes, "node").map(drop)
}

/// For a view that has no answer without these records. `noun` is the word after `scontrol show`.
fn require<'a, T>(records: &'a Records<T>, noun: &'static str) -> Result<&'a T> {
    match records {
        Records::Loaded(records) => Ok(records),
        Records::Refused => Err(Error::RefusedRecords { noun }),
        Records::Absent | Records::NotAsked => Err(Error::AbsentRecords { noun }),
    }
}
