//! `cinfo fit`: in which partitions a job can start now, and for how long.
//!
//! A [`request`] takes a [`shape`] in each partition. A [`trial`] gathers each node's [`offer`],
//! which is the part of that shape it has [`room`] for, and asks a [`pool`] whether the offers
//! make a whole job. [`judge`] turns the trials into an [`answer`].

mod access;
pub mod answer;
mod judge;
mod notes;
mod offer;
mod pool;
mod quirk;
mod reason;
pub mod request;
mod room;
mod shape;
mod site;
pub mod suggest;
mod trial;

use foldhash::HashMap;

use self::{
    answer::{Answer, Verdict},
    request::{CommandLine, Request},
    site::Site,
    suggest::{Adviser, Suggestion},
};
use super::{
    Report, View, filter::PartitionFilter, layout::Layout, missing::require_nodes_and_partitions,
};
use crate::{
    error::{Error, Result},
    model::{Cluster, JobScope, JobState, NameList, Needs, Partition},
    totals::job_count::JobCount,
};

pub struct Fit {
    pub request: Request,
    pub typed: CommandLine,
    pub partitions: PartitionFilter,
    pub layout: Layout<Answer>,
    pub suggests: bool,
    /// The `SBATCH_` variables that are part of the request.
    pub variables: Vec<&'static str>,
    /// What is amiss with the script.
    pub warnings: Vec<String>,
}

impl View for Fit {
    fn needs(&self) -> Needs {
        let jobs = Some(JobScope::Everywhere);
        Needs {
            nodes: true,
            partitions: true,
            jobs,
            reservations: true,
            policy: true,
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require_nodes_and_partitions(cluster)?;
        let site = Site::new(cluster, &self.request)?;
        let queue = Queue::new(cluster);
        let answer = |partition: &Partition| Answer {
            queued: queue.as_ref().map(|queue| queue.length(partition)),
            ..judge::answer(&site, &self.request, partition)
        };
        let mut answers: Vec<Answer> = self.chosen(cluster)?.map(answer).collect();
        answers.sort_by_key(Answer::rank);
        let is_now = |answer: &Answer| answer.verdict == Verdict::Now;
        let mut report = Report {
            found_nothing: !answers.iter().any(is_now),
            warnings: self.warnings.clone(),
            ..Report::default()
        };

        let scope = self.partitions.scope(cluster);
        let assumptions = notes::assumptions(&site, &self.request, &self.variables);
        let suggestions =
            if self.suggests { self.suggestions(&site, &answers) } else { Vec::new() };
        let closing = notes::closing(assumptions, &answers);
        report.add_table(self.layout.table(answers, scope));
        report.page.extend(notes::advice(&suggestions));
        report.add_data(Layout::<Suggestion>::complete().table(suggestions, scope));
        report.show(closing);
        Ok(report)
    }
}

impl Fit {
    fn chosen<'a>(&self, cluster: &'a Cluster) -> Result<impl Iterator<Item = &'a Partition>> {
        self.partitions.check(cluster)?;
        if let Some(name) = self.partitions.0.iter().find(|name| cluster.partition(name).is_none())
        {
            let advice = "add the output of `scontrol --all show partition`";
            return Err(Error::Read(format!("partition {name} has no record; {advice}")));
        }
        Ok(cluster.partitions.iter().filter(|own| self.partitions.admits(&own.name)))
    }

    /// `answers` has the best first.
    fn suggestions(&self, site: &Site, answers: &[Answer]) -> Vec<Suggestion> {
        let adviser = Adviser { site, request: &self.request, typed: &self.typed };
        let record = |answer: &Answer| site.cluster.partition(&answer.partition);
        if let Some(best) = answers.first().filter(|best| best.verdict == Verdict::Now) {
            // Without -p, sbatch would go to the default partition.
            let needs_telling = !self.partitions.is_set() && !best.is_default;
            let partition = record(best).filter(|_| needs_telling);
            return Vec::from_iter(partition.map(|own| adviser.unchanged(own)));
        }
        let mut suggestions =
            adviser.changes(&answers.iter().filter_map(record).collect::<Vec<_>>());
        let mut others = site.cluster.partitions.iter();
        let elsewhere = others.find(|own| {
            !self.partitions.admits(&own.name)
                && !own.is_hidden
                && adviser.starts(&self.request, own)
        });
        suggestions.extend(elsewhere.map(|own| adviser.unchanged(own)));
        suggestions
    }
}

/// Queued jobs, counted by the partitions that they ask for.
struct Queue<'a>(HashMap<&'a NameList, JobCount>);

impl<'a> Queue<'a> {
    fn new(cluster: &'a Cluster) -> Option<Self> {
        let mut counts: HashMap<_, JobCount> = HashMap::default();
        for job in cluster.all_jobs()?.iter().filter(|job| job.state == JobState::Queued) {
            *counts.entry(&job.partitions).or_default() += JobCount::of(job);
        }
        Some(Self(counts))
    }

    fn length(&self, partition: &Partition) -> JobCount {
        let listing = self.0.iter().filter(|(names, _)| names.contains(&partition.name));
        listing.map(|(_, &count)| count).sum()
    }
}
