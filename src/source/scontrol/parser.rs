//! Gathers the records of one or more texts into a [`Cluster`].

use foldhash::{HashMap, HashSet};
use jiff::{Timestamp, tz::TimeZone};

use super::{
    assoc_mgr::{self, AssocMgr},
    config,
    distinct::Distinct,
    fields::{Context, Parsed},
    job,
    kind::Kind,
    license, node, partition, paste,
    records::{self, Record, Remark, Split, first_word},
    reservation, sacctmgr,
};
use crate::{
    error::{Error, Result},
    model::{
        Cluster, Index, Job, License, Needs, Node, Origin, Partition, Records, Reservation, Text,
        gpu, hostlist::Hostlist,
    },
    process::printable::excerpt,
    source::bounds::check_hostlists,
};

/// How many doubtful records are named one by one, and how many runs of skipped lines.
const MAX_NAMED: usize = 5;

pub struct Parser {
    needs: Needs,
    wants_accounting: bool,
    /// The kinds that the view can do without, and of those, the ones that could not be read.
    optional: Vec<Kind>,
    unreadable: Vec<Kind>,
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
    reserved_names: u64,
    /// Ids that more than one record claims.
    disputed_jobs: HashSet<u32>,
    jobs_left_out: usize,
    doubts: Vec<String>,
    warnings: Vec<String>,
}

impl Parser {
    /// `zone` is that of the times in the text.
    pub fn new(zone: TimeZone, needs: &Needs) -> Self {
        Self {
            needs: needs.clone(),
            wants_accounting: !needs.accounting.is_empty(),
            optional: Vec::new(),
            unreadable: Vec::new(),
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
            reserved_names: 0,
            disputed_jobs: HashSet::default(),
            jobs_left_out: 0,
            doubts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// For input that is read only once: takes all that a second round of requests might ask for.
    pub fn in_one_round(mut self) -> Self {
        let needs = &mut self.needs;
        self.optional.extend((!needs.reservations).then_some(Kind::Reservation));
        if needs.rules.is_none() && !needs.licenses {
            self.optional.extend([Kind::License, Kind::AssocMgr, Kind::Sacctmgr]);
        }
        self.wants_accounting |= needs.rules.is_some() || needs.preemption || needs.licenses;
        needs.licenses |= self.wants_accounting;
        needs.reservations |= needs.counts_free_gpus();
        self
    }

    /// Adds the records of text that was saved or pasted, which messages call `name`.
    pub fn parse(&mut self, name: &str, text: &str) -> Result<()> {
        let text = paste::restore(text);
        self.add_all(name, records::of_any(&text))
    }

    fn add_all(&mut self, name: &str, split: Result<Split, Remark>) -> Result<()> {
        let at = |Remark { line, text }| format!("{name}, line {line}: {text}");
        let split = split.map_err(|fault| Error::Read(at(fault)))?;
        self.doubts.extend(split.warnings.into_iter().map(at));
        if !split.skipped.is_empty() {
            let lines = list_lines(&split.skipped);
            self.warnings.push(format!("{name}: skipped {lines}, which scontrol did not print"));
        }
        for record in &split.records {
            let is_open_ended = split.open_ended == Some(record.line);
            self.add_or_explain(record, is_open_ended, at).map_err(Error::Read)?;
        }
        Ok(())
    }

    fn add_or_explain(
        &mut self,
        record: &Record,
        is_open_ended: bool,
        at: impl Fn(Remark) -> String,
    ) -> Result<(), String> {
        let at = |text| at(Remark { line: record.line, text });
        let names_before = self.context.hostlist_names;
        let added = if self.wants(record.kind) { self.add(record) } else { Ok(()) };
        let Err(problem) = added else {
            // Whatever was to follow it is lost too.
            if is_open_ended && record.flaw.is_some() {
                self.doubts.push(at("the text is cut off in this record".to_owned()));
            }
            let checked = check_hostlists(self.context.hostlist_names, self.reserved_names);
            return checked.or_else(|problem| self.do_without(record.kind, at(problem)));
        };
        self.context.hostlist_names = names_before;
        let (noun, first) = (record.kind.noun(), excerpt(first_word(&record.text)));
        let problem = at(format!("the {noun} record {first} cannot be used: {problem}"));
        // One user's job must not keep everyone else from an answer.
        match record.after_job {
            _ if record.kind == Kind::Job && !is_open_ended => self.leave_out_job(problem),
            Some(job) if !is_open_ended => {
                let job = excerpt(job);
                self.doubts.push(format!("{problem}; it is skipped, as it may be part of {job}"));
            }
            _ => self.do_without(record.kind, problem).map_err(|problem| {
                format!("{problem}\n  Save the whole output of one run of scontrol.")
            })?,
        }
        Ok(())
    }

    /// Part of a kind would pass for all of it, so an optional one is given up whole.
    fn do_without(&mut self, kind: Kind, problem: String) -> Result<(), String> {
        if !self.optional.contains(&kind) {
            return Err(problem);
        }
        self.warnings.push(format!("{problem}; going on without any {} record", kind.noun()));
        self.unreadable.push(kind);
        match kind {
            Kind::Reservation => (self.reservations, self.reserved_names) = Default::default(),
            Kind::License => self.licenses = Distinct::default(),
            _ => self.assoc_mgr = None,
        }
        Ok(())
    }

    pub fn leave_out_job(&mut self, why: String) {
        self.jobs_left_out += 1;
        self.doubts.push(why);
    }

    fn wants(&self, kind: Kind) -> bool {
        match kind {
            _ if self.unreadable.contains(&kind) => false,
            Kind::Node | Kind::Partition | Kind::Config => true,
            Kind::Job => self.needs.jobs.is_some(),
            Kind::Reservation => self.needs.reservations,
            Kind::License => self.needs.licenses,
            Kind::AssocMgr | Kind::Sacctmgr => self.wants_accounting,
        }
    }

    fn add(&mut self, record: &Record) -> Parsed<()> {
        let Record { text, line, .. } = record;
        let (context, line) = (&mut self.context, *line);
        if record.kind == Kind::Job {
            self.jobs.expect();
        }
        if let Some(flaw) = &record.flaw {
            return Err(flaw.clone());
        }
        match record.kind {
            Kind::Node if text.is_empty() => self.nodes.expect(),
            Kind::Partition if text.is_empty() => self.partitions.expect(),
            Kind::Job if text.is_empty() => {}
            Kind::Reservation if text.is_empty() => self.reservations.expect(),
            Kind::License if text.is_empty() => self.licenses.expect(),
            Kind::Node => {
                let node = node::parse(text, context, &mut self.gpus)?;
                self.nodes.add(node.name.clone(), node, line)?;
            }
            Kind::Partition => {
                let listed = partition::parse(text, context)?;
                self.partitions.add(listed.0.name.clone(), listed, line)?;
            }
            Kind::Job => {
                let job = job::parse(text, self.needs.policy, context)?;
                let number = job.number;
                let added = self.jobs.add(number, job, line);
                added.inspect_err(|_| _ = self.disputed_jobs.insert(number))?;
            }
            Kind::Reservation => {
                let reservation = reservation::parse(text, None, context)?;
                self.reserved_names += reservation.nodes.len();
                self.reservations.add(reservation.name.clone(), reservation, line)?;
            }
            Kind::License => {
                let license = license::parse(text)?;
                self.licenses.add(license.name.clone(), license, line)?;
            }
            Kind::AssocMgr => {
                let parsed = assoc_mgr::parse(text, &mut context.strings)?;
                let earlier = self.assoc_mgr.as_ref();
                if earlier.is_some_and(|earlier| earlier.accounting != parsed.accounting) {
                    return Err("it is repeated, and differs from the earlier one".to_owned());
                }
                self.assoc_mgr = Some(parsed);
            }
            Kind::Sacctmgr => self.sacctmgr.add(text)?,
            Kind::Config => {
                let is_config =
                    |line: &&str| config::is_heading(line) || config::setting(line).is_some();
                for line in text.lines().map(str::trim).filter(is_config) {
                    self.config.get_or_insert_default().add_line(line)?;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, origin: Origin, now: Timestamp) -> Cluster {
        let (needs, mut nodes, mut jobs) = (self.needs, self.nodes.items, self.jobs.items);
        let partitions = self.partitions.items.map(|listed| {
            // scontrol places nodes by their positions in two replies, which a reconfigure between
            // them can shift. Saved text may hold only some of the partitions, though.
            let has_all = origin == Origin::Scontrol
                && listed.iter().all(|(partition, nodes)| {
                    partition.total_nodes.is_none_or(|total| u64::from(total) == nodes.len())
                });
            name_partitions(nodes.as_deref_mut().unwrap_or_default(), &listed, has_all);
            listed.into_iter().map(|(partition, _)| partition).collect()
        });
        if let Some(jobs) = &mut jobs {
            jobs.retain(|job| !self.disputed_jobs.contains(&job.number));
        }
        let accounting = self.assoc_mgr.map(|mut assoc_mgr| {
            self.sacctmgr.complete(&mut assoc_mgr);
            assoc_mgr.accounting
        });
        let mut cluster = Cluster {
            nodes: Records::if_found(nodes, needs.nodes),
            partitions: Records::if_found(partitions, needs.partitions),
            jobs: Records::if_found(jobs, needs.jobs.is_some()),
            reservations: Records::if_found(self.reservations.items, needs.reservations),
            config: Records::if_found(self.config.map(|settings| settings.config), needs.policy),
            licenses: Records::if_found(self.licenses.items, needs.licenses),
            accounting: Records::if_found(accounting, self.wants_accounting),
            priority_factors: Records::NotAsked,
            warnings: self.warnings,
            name: None,
            is_remote: false,
            origin,
            now,
            viewer: None,
            index: Index::default(),
        };
        let unnamed = self.doubts.len().saturating_sub(MAX_NAMED);
        cluster.warnings.extend(self.doubts.into_iter().take(MAX_NAMED));
        cluster
            .warnings
            .extend((unnamed > 0).then(|| format!("{unnamed} more records are in doubt")));
        if self.jobs_left_out > 0 {
            cluster.warnings.push(format!(
                "jobs are left out, so counts may be low (doubtful records: {}); \
                 in scontrol's text a job name with newlines can imitate a record",
                self.jobs_left_out
            ));
        }
        if self.context.met_odd_time {
            let advice = "some times are unknown; save the text again without SLURM_TIME_FORMAT";
            cluster.warnings.push(advice.to_owned());
        }
        cluster
    }
}

/// What the live back end knows that saved text does not tell.
#[cfg(feature = "scontrol")]
impl Parser {
    /// Adds output of `command`, which holds only records of `kind`, from `first_line` on.
    pub fn parse_output(
        &mut self,
        command: &str,
        kind: Kind,
        text: &str,
        first_line: usize,
    ) -> Result<()> {
        let split = match kind {
            Kind::Job => records::of_any(text).map(|mut split| {
                split.records.retain(|record| record.kind == kind);
                split
            }),
            _ => records::of_kind(kind, text, first_line),
        };
        self.add_all(command, split)
    }

    /// The times of jobs will end in `seal`.
    pub fn with_seal(mut self, seal: String) -> Self {
        self.context.seal = Some(seal);
        self
    }

    /// Adds `text`, which is known to be one job's whole record.
    pub fn parse_sealed_job(&mut self, command: &str, text: &str, line: usize) -> Result<()> {
        let record =
            Record { kind: Kind::Job, line, text: text.into(), flaw: None, after_job: None };
        let at = |Remark { line, text }| format!("{command}, line {line}: {text}");
        self.add_or_explain(&record, false, at).map_err(Error::Read)
    }
}

/// Such as `lines 2-3, 9`.
fn list_lines(numbers: &[usize]) -> String {
    let mut runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let named: Vec<String> = runs.by_ref().take(MAX_NAMED).collect();
    let noun = if numbers.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}{}", named.join(", "), if runs.next().is_some() { " and more" } else { "" })
}

/// Gives nodes the partitions that list them: every node, or those whose own record names none.
fn name_partitions(nodes: &mut [Node], partitions: &[(Partition, Hostlist)], of_every_node: bool) {
    let unplaced = nodes.iter().filter(|node| of_every_node || node.partitions.is_empty());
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
        if let Some(names) = names.remove(&node.name)
            && !node.partitions.iter().eq(names.iter().copied())
        {
            node.partitions = names.into_iter().collect();
        }
    }
}
