//! Gathers the records of one or more texts into a [`Cluster`].

use std::{collections::hash_map::Entry, hash::Hash};

use foldhash::{HashMap, HashSet};
use jiff::{Timestamp, tz::TimeZone};

use super::{
    assoc_mgr::{self, AssocMgr},
    config,
    fields::{Context, Parsed},
    job, license, node, partition,
    records::{self, Kind, Record},
    reservation, sacctmgr,
};
use crate::{
    error::{Error, Result},
    model::{
        Cluster, Job, License, Needs, Node, Origin, Partition, Records, Reservation, Text, gpu,
        hostlist::Hostlist,
    },
};

/// How many doubtful job records are named one by one.
const MAX_JOB_WARNINGS: usize = 5;

pub struct Parser {
    needs: Needs,
    wants_accounting: bool,
    context: Context,
    gpus: gpu::Counter,
    nodes: Distinct<Text, Node>,
    partitions: Distinct<Text, (Partition, Hostlist)>,
    jobs: Distinct<u32, Job>,
    reservations: Distinct<Text, Reservation>,
    config: Option<config::Settings>,
    licenses: Distinct<Text, License>,
    assoc_mgr: Option<AssocMgr>,
    sacctmgr: sacctmgr::Tables,
    /// Ids that more than one record claims.
    disputed_jobs: HashSet<u32>,
    job_warnings: Vec<String>,
    /// About the first node that may be only free text.
    node_warning: Option<String>,
}

impl Parser {
    /// `zone` is that of the times in the text.
    pub fn new(zone: TimeZone, needs: &Needs) -> Self {
        Self {
            needs: needs.clone(),
            wants_accounting: !needs.accounting.is_empty(),
            context: Context::new(zone),
            gpus: gpu::Counter::default(),
            nodes: Distinct::default(),
            partitions: Distinct::default(),
            jobs: Distinct::default(),
            reservations: Distinct::default(),
            config: None,
            licenses: Distinct::default(),
            assoc_mgr: None,
            sacctmgr: sacctmgr::Tables::default(),
            disputed_jobs: HashSet::default(),
            job_warnings: Vec::new(),
            node_warning: None,
        }
    }

    /// For input that is read only once: takes all that a second round of requests might ask for.
    pub fn in_one_round(mut self) -> Self {
        let needs = &mut self.needs;
        self.wants_accounting |= needs.rules.is_some() || needs.preemption || needs.licenses;
        needs.licenses |= self.wants_accounting;
        needs.reservations |= needs.counts_free_gpus();
        self
    }

    /// Adds the records of `text`, which messages call `name`. `only` is their kind, if known.
    pub fn parse(
        &mut self,
        name: &str,
        text: &str,
        first_line: usize,
        only: Option<Kind>,
    ) -> Result<()> {
        let fail = |line: usize, cause: &str| Error::Read(format!("{name}, line {line}: {cause}"));
        let records = records::split(text, first_line, only)
            .map_err(|fault| fail(fault.line, fault.cause))?;
        if records.is_empty() {
            let cause = match text.trim() {
                "" => "the input is empty",
                _ => "no scontrol record is here or below (sinfo output and JSON are not read)",
            };
            return Err(fail(
                first_line,
                &format!("{cause}; expected the output of `scontrol -d show node`"),
            ));
        }
        for record in &records {
            if record.is_doubtful && record.kind == Kind::Node && self.node_warning.is_none() {
                self.node_warning = Some(format!(
                    "{name}, line {}: this is read as a node, but with no blank line before it, \
                     it could be part of a comment or a job",
                    record.line
                ));
            }
            let describe = |problem| {
                let first: String =
                    record.text.chars().take_while(|c| !c.is_whitespace()).take(80).collect();
                format!("the {} record {first} cannot be used: {problem}", record.kind.noun())
            };
            match self.add(record).map_err(describe) {
                Ok(()) => {}
                // One user's job name must not keep everyone else from an answer.
                Err(problem) if record.kind == Kind::Job && (only.is_some() || !record.is_last) => {
                    self.job_warnings.push(format!("{name}, line {}: {problem}", record.line));
                }
                Err(problem) => {
                    let advice = "Save the whole output of one run of scontrol.";
                    return Err(fail(record.line, &format!("{problem}\n  {advice}")));
                }
            }
            self.context.check_limits().map_err(|cause| fail(record.line, &cause))?;
        }
        Ok(())
    }

    fn add(&mut self, record: &Record) -> Parsed<()> {
        let context = &mut self.context;
        let has_none = record.text.is_empty();
        match record.kind {
            Kind::Job if self.needs.jobs.is_none() => {}
            Kind::Reservation if !self.needs.reservations => {}
            Kind::License if !self.needs.licenses => {}
            Kind::AssocMgr | Kind::Sacctmgr if !self.wants_accounting => {}
            Kind::License if has_none => self.licenses.expect(),
            Kind::Node if has_none => self.nodes.expect(),
            Kind::Partition if has_none => self.partitions.expect(),
            Kind::Job if has_none => self.jobs.expect(),
            Kind::Reservation if has_none => self.reservations.expect(),
            Kind::Node => {
                let node = node::parse(record, context, &mut self.gpus)?;
                self.nodes.add(node.name.clone(), node, record.line)?;
            }
            Kind::Partition => {
                let listed = partition::parse(record.text, context)?;
                self.partitions.add(listed.0.name.clone(), listed, record.line)?;
            }
            Kind::Job => {
                self.jobs.expect();
                let job = job::parse(record, self.needs.policy, context)?;
                let number = job.number;
                let added = self.jobs.add(number, job, record.line);
                added.inspect_err(|_| _ = self.disputed_jobs.insert(number))?;
            }
            Kind::Reservation => {
                let reservation = reservation::parse(record.text, None, context)?;
                self.reservations.add(reservation.name.clone(), reservation, record.line)?;
            }
            Kind::License => {
                let license = license::parse(record.text)?;
                self.licenses.add(license.name.clone(), license, record.line)?;
            }
            Kind::AssocMgr => {
                let parsed = assoc_mgr::parse(record.text, &mut context.strings)?;
                let earlier = self.assoc_mgr.as_ref();
                if earlier.is_some_and(|earlier| earlier.accounting != parsed.accounting) {
                    return Err("it is repeated, and differs from the earlier one".to_owned());
                }
                self.assoc_mgr = Some(parsed);
            }
            Kind::Sacctmgr => self.sacctmgr.add(record.text)?,
            Kind::Setting => {
                self.config.get_or_insert_default().add_line(record.text.trim_end())?
            }
        }
        Ok(())
    }

    pub fn finish(self, origin: Origin, now: Timestamp) -> Cluster {
        let mut cluster = Cluster::new(origin, now);
        let (needs, mut nodes, mut jobs) = (self.needs, self.nodes.items, self.jobs.items);
        let partitions = self.partitions.items.map(|listed| {
            name_partitions(nodes.as_deref_mut().unwrap_or_default(), &listed);
            listed.into_iter().map(|(partition, _)| partition).collect()
        });
        if let Some(jobs) = &mut jobs {
            jobs.retain(|job| !self.disputed_jobs.contains(&job.number));
        }
        cluster.nodes = Records::if_found(nodes, needs.nodes);
        cluster.partitions = Records::if_found(partitions, needs.partitions);
        cluster.jobs = Records::if_found(jobs, needs.jobs.is_some());
        cluster.reservations = Records::if_found(self.reservations.items, needs.reservations);
        cluster.config =
            Records::if_found(self.config.map(|settings| settings.config), needs.policy);
        cluster.licenses = Records::if_found(self.licenses.items, needs.licenses);
        let accounting = self.assoc_mgr.map(|mut assoc_mgr| {
            self.sacctmgr.complete(&mut assoc_mgr);
            assoc_mgr.accounting
        });
        cluster.accounting = Records::if_found(accounting, self.wants_accounting);

        cluster.warnings.extend(self.node_warning);
        let doubtful = self.job_warnings.len();
        cluster.warnings.extend(self.job_warnings.into_iter().take(MAX_JOB_WARNINGS));
        if doubtful > 0 {
            cluster.warnings.push(format!(
                "jobs are left out, so counts may be low (doubtful records: {doubtful}); \
                 in scontrol's text a job name with newlines can imitate a record"
            ));
        }
        if self.context.met_odd_time {
            let advice = "some times are unknown; save the text again without SLURM_TIME_FORMAT";
            cluster.warnings.push(advice.to_owned());
        }
        cluster
    }
}

/// Gives the nodes whose own record names no partition those that list them.
fn name_partitions(nodes: &mut [Node], partitions: &[(Partition, Hostlist)]) {
    let unplaced = nodes.iter().filter(|node| node.partitions.is_empty());
    let mut names: HashMap<Text, Vec<&str>> =
        unplaced.map(|node| (node.name.clone(), Vec::new())).collect();
    if names.is_empty() {
        return;
    }
    for (partition, members) in partitions {
        members.for_each(|node| {
            if let Some(names) =
                names.get_mut(node).filter(|names| names.last() != Some(&&*partition.name))
            {
                names.push(&partition.name);
            }
        });
    }
    for node in nodes {
        if let Some(names) = names.remove(&node.name) {
            node.partitions = names.into_iter().collect();
        }
    }
}

/// Records by name. One that is repeated identically counts once.
struct Distinct<K, T> {
    /// `None` until the input speaks of this kind.
    items: Option<Vec<T>>,
    /// Each one's position, and its line.
    seen: HashMap<K, (usize, usize)>,
}

impl<K, T> Default for Distinct<K, T> {
    fn default() -> Self {
        Self { items: None, seen: HashMap::default() }
    }
}

impl<K: Hash + Eq, T: PartialEq> Distinct<K, T> {
    fn expect(&mut self) {
        self.items.get_or_insert_default();
    }

    fn add(&mut self, key: K, item: T, line: usize) -> Parsed<()> {
        let items = self.items.get_or_insert_default();
        match self.seen.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert((items.len(), line));
                items.push(item);
                Ok(())
            }
            Entry::Occupied(entry) if items[entry.get().0] == item => Ok(()),
            Entry::Occupied(entry) => Err(format!(
                "it is repeated, and differs from the earlier one at line {}",
                entry.get().1
            )),
        }
    }
}
