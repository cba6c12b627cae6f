//! Gathers records, each just as scontrol printed it, into a [`Cluster`].

use foldhash::HashSet;
use jiff::{Timestamp, tz::TimeZone};

use super::{
    assoc_mgr::{self, AssocMgr},
    config,
    distinct::Distinct,
    fields::{Context, Parsed},
    job,
    kind::Kind,
    license, node, partition, reservation, sacctmgr,
};
use crate::{
    model::{
        Cluster, Index, Job, JobScope, License, Needs, Node, Origin, Partition, Records,
        Reservation, Text, gpu, hostlist::Hostlist,
    },
    source::{bounds::check_hostlists, node_partitions},
};

/// How many doubtful records are named one by one.
const MAX_NAMED: usize = 5;

pub struct Parser {
    needs: Needs,
    wants_accounting: bool,
    /// The kinds that the view can do without.
    optional: Vec<Kind>,
    /// The optional kinds that have been given up.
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
    /// Warnings about single records, of which only the first few are shown.
    pub doubts: Vec<String>,
    pub warnings: Vec<String>,
}

impl Parser {
    /// `zone` is that of the times in the text.
    pub fn new(zone: TimeZone, needs: &Needs) -> Self {
        Self {
            needs: needs.clone(),
            wants_accounting: needs.accounting.is_some(),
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
        self.optional.extend((!needs.reservations || needs.own_jobs).then_some(Kind::Reservation));
        if needs.rules.is_none() && !needs.licenses {
            self.optional.extend([Kind::License, Kind::AssocMgr, Kind::Sacctmgr]);
        }
        self.wants_accounting |= needs.may_need_accounting() || needs.licenses;
        needs.licenses |= self.wants_accounting;
        if (needs.may_need_jobs() || needs.own_jobs) && needs.jobs.is_none() {
            needs.jobs = Some(JobScope::Everywhere);
            self.optional.extend([Kind::Job]);
        }
        needs.reservations |= needs.counts_free_gpus() || needs.jobs.is_some();
        self
    }

    /// Every time in a job's record will end in `seal`.
    #[cfg(feature = "scontrol")]
    pub fn with_seal(mut self, seal: String) -> Self {
        self.context.seal = Some(seal);
        self
    }

    /// Adds one record, if its kind is wanted. An empty one means that Slurm has none of the kind.
    pub fn add(&mut self, kind: Kind, text: &str, line: usize) -> Parsed<()> {
        let names_before = self.context.hostlist_names;
        self.parse(kind, text, line).map_err(|problem| {
            self.context.hostlist_names = names_before;
            kind.unusable(text, &problem)
        })
    }

    pub fn check_size(&self) -> Parsed<()> {
        check_hostlists(self.context.hostlist_names, self.reserved_names)
    }

    /// Drops every record of an optional kind, as some of them would pass for all.
    /// For any other kind, returns `problem`.
    pub fn do_without(&mut self, kind: Kind, problem: String) -> Parsed<()> {
        if !self.optional.contains(&kind) {
            return Err(problem);
        }
        self.warnings.push(format!("{problem}; going on without any {} record", kind.noun()));
        self.unreadable.push(kind);
        match kind {
            Kind::Reservation => (self.reservations, self.reserved_names) = Default::default(),
            Kind::License => self.licenses = Distinct::default(),
            _ => {
                (self.assoc_mgr, self.sacctmgr) = Default::default();
                self.unreadable.extend([Kind::AssocMgr, Kind::Sacctmgr]);
            }
        }
        Ok(())
    }

    /// One user's odd job must not keep everyone else from an answer.
    pub fn leave_out_job(&mut self, why: String) {
        self.jobs.expect();
        self.jobs_left_out += 1;
        self.doubts.push(why);
    }

    pub fn wants(&self, kind: Kind) -> bool {
        match kind {
            _ if self.unreadable.contains(&kind) => false,
            Kind::Node | Kind::Partition | Kind::Config => true,
            Kind::Job => self.needs.jobs.is_some(),
            Kind::Reservation => self.needs.reservations,
            Kind::License => self.needs.licenses,
            Kind::AssocMgr | Kind::Sacctmgr => self.wants_accounting,
        }
    }

    fn parse(&mut self, kind: Kind, text: &str, line: usize) -> Parsed<()> {
        if !self.wants(kind) {
            return Ok(());
        }
        let context = &mut self.context;
        match kind {
            Kind::Node if text.is_empty() => self.nodes.expect(),
            Kind::Partition if text.is_empty() => self.partitions.expect(),
            Kind::Job if text.is_empty() => self.jobs.expect(),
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
                self.assoc_mgr.get_or_insert_default().join(parsed)?;
            }
            Kind::Sacctmgr => {
                self.sacctmgr.add(text)?;
                self.warnings.append(&mut self.sacctmgr.warnings);
            }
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
            // The partitions' lists are safer than a node's own `Partitions`, but saved text may
            // hold only some of the partitions.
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
        let name = self.config.as_ref().and_then(|settings| settings.config.cluster_name.clone());
        let accounting = self.sacctmgr.complete(self.assoc_mgr, name);
        let mut cluster = Cluster {
            nodes: Records::if_found(nodes, needs.nodes),
            partitions: Records::if_found(partitions, needs.partitions),
            jobs: Records::if_found(jobs, needs.jobs.is_some()),
            reservations: Records::if_found(self.reservations.items, needs.reservations),
            config: Records::if_found(self.config.map(|settings| settings.config), needs.policy),
            licenses: Records::if_found(self.licenses.items, needs.licenses),
            accounting: Records::if_found(accounting, self.wants_accounting),
            priority_factors: Records::NotAsked,
            own_jobs: Records::NotAsked,
            history: Records::NotAsked,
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

/// Gives nodes the partitions that list them: every node, or those whose own record names none.
fn name_partitions(nodes: &mut [Node], partitions: &[(Partition, Hostlist)], of_every_node: bool) {
    let is_chosen = |node: &Node| of_every_node || node.partitions.is_empty();
    let names: HashSet<&str> =
        nodes.iter().filter(|it| is_chosen(it)).map(|it| &*it.name).collect();
    if !names.is_empty() {
        let mut found = node_partitions::of(partitions, |name| names.contains(name));
        for node in nodes.iter_mut().filter(|node| is_chosen(node)) {
            node.partitions = found.remove(&node.name).unwrap_or_default();
        }
    }
}
