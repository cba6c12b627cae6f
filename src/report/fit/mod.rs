//! `cinfo fit`: in which partitions a job can start now, and for how long.
//!
//! A [`request`] takes a [`shape`] in each partition. A [`trial`] asks each node's [`room`] what
//! part of that it can take, and a [`pool`] of those offers whether they make a whole job.
//! [`judge`] turns the trials into an [`answer`].

mod access;
pub mod answer;
mod judge;
mod pool;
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
    Report, Section, View,
    field::Row,
    filter::PartitionFilter,
    layout::{Format, Layout},
    require_nodes_and_partitions,
};
use crate::{
    error::{Error, Result},
    model::{Cluster, JobScope, JobState, NameList, Needs, Partition},
};

const CAVEAT: &str = "Priority, and association or QOS limits, can still delay a job.";
const ESTIMATES: &str = "A time after ~ is an estimate from the limits of running jobs.";

pub struct Fit {
    pub request: Request,
    pub typed: CommandLine,
    pub partitions: PartitionFilter,
    pub layout: Layout<Answer>,
    /// What the reader must know about how the request was read.
    pub remarks: Vec<String>,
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
            queued: queue.as_ref().and_then(|queue| queue.length(partition)),
            ..judge::answer(&site, &self.request, partition)
        };
        let mut answers: Vec<Answer> = self.chosen(cluster)?.map(answer).collect();
        answers.sort_by_key(Answer::rank);
        let is_now = |answer: &Answer| answer.verdict == Verdict::Now;
        let mut report = Report { found_nothing: !answers.iter().any(is_now), ..Report::default() };

        let scope = self.partitions.scope(cluster);
        let mut notes = self.remarks.clone();
        notes.extend(assumptions(&site, &self.request));
        let mut after = Vec::new();
        match self.layout.format {
            Format::Table => {
                after.extend(advice(&self.suggestions(&site, &answers)));
                let has_estimates = answers.iter().any(|answer| answer.estimated_start.is_some());
                notes.extend(has_estimates.then(|| ESTIMATES.to_owned()));
                notes.push(CAVEAT.to_owned());
                after.push(Section::Note(std::mem::take(&mut notes).join("\n")));
            }
            Format::Json => {
                let table = Layout::<Suggestion>::new(Format::Json)
                    .table(self.suggestions(&site, &answers), scope);
                after.push(Section::Rows(Suggestion::KEY, table));
            }
            Format::Names | Format::Hostlist => answers.retain(is_now),
            Format::BareTable | Format::Csv { .. } => {}
        }
        report.add(self.layout.section(answers, scope));
        report.sections.extend(after);
        report.warnings = notes;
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
        Ok(cluster.partitions.iter().flatten().filter(|own| self.partitions.admits(&own.name)))
    }

    /// `answers` has the best first.
    fn suggestions(&self, site: &Site, answers: &[Answer]) -> Vec<Suggestion> {
        let adviser = Adviser { site, request: &self.request, typed: &self.typed };
        let record = |answer: &Answer| site.cluster.partition(&answer.partition);
        if let Some(best) = answers.first().filter(|best| best.verdict == Verdict::Now) {
            // Without -p, sbatch would go to the default partition.
            let needs_telling = !self.partitions.is_set() && !best.is_default;
            return record(best)
                .filter(|_| needs_telling)
                .map(|own| adviser.unchanged(own))
                .into_iter()
                .collect();
        }
        let mut suggestions =
            adviser.changes(&answers.iter().filter_map(record).collect::<Vec<_>>());
        let mut others = site.cluster.partitions.iter().flatten();
        let elsewhere = others.find(|own| {
            !self.partitions.admits(&own.name)
                && !own.is_hidden
                && adviser.starts(&self.request, own)
        });
        suggestions.extend(elsewhere.map(|own| adviser.unchanged(own)));
        suggestions
    }
}

/// Queued jobs, counted by the partitions that they ask for. `None` is a count that was cut short.
struct Queue<'a>(HashMap<&'a NameList, Option<u64>>);

impl<'a> Queue<'a> {
    fn new(cluster: &'a Cluster) -> Option<Self> {
        let mut counts = HashMap::default();
        for job in cluster.all_jobs()?.iter().filter(|job| job.state == JobState::Queued) {
            let count: &mut Option<u64> = counts.entry(&job.partitions).or_insert(Some(0));
            *count = count.zip(job.count()).map(|(sum, more)| sum + more);
        }
        Some(Self(counts))
    }

    fn length(&self, partition: &Partition) -> Option<u64> {
        self.0
            .iter()
            .filter(|(names, _)| names.contains(&partition.name))
            .map(|(_, &count)| count)
            .sum()
    }
}

fn advice(suggestions: &[Suggestion]) -> Option<Section<'static>> {
    let lines = |Suggestion { partition, change, command }: &Suggestion| {
        format!("It can start now in {partition} {change}:\n  {command}\n")
    };
    (!suggestions.is_empty()).then(|| Section::Note(suggestions.iter().map(lines).collect()))
}

/// What stands in for the records that are missing.
fn assumptions(site: &Site, request: &Request) -> impl Iterator<Item = String> {
    let cluster = site.cluster;
    let missing = [
        (
            cluster.config.is_none(),
            "Slurm's defaults: whole cores, memory counted, and all of a node's memory for a job when neither it nor its partition names an amount",
            "show config",
        ),
        (cluster.reservations.is_none(), "that no reservation is coming", "show reservation"),
        (cluster.jobs.is_none(), "that no job is queued", "-d show job"),
    ];
    let stranger = site.first_unknown(&request.exclude);
    (missing.into_iter().filter(|&(is_missing, ..)| is_missing))
        .map(|(_, assumed, command)| format!("Without the output of `scontrol {command}`, this assumes {assumed}."))
        .chain(stranger.map(|name| format!("--exclude names {name}, which is not a visible node; sbatch refuses a name that does not exist.")))
}
