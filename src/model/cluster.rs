//! Everything that one read returned.

use std::sync::LazyLock;

use jiff::Timestamp;

use super::{
    Accounting, Config, Flags, History, Job, JobState, License, MemoryLimit, Node, Partition,
    PriorityFactors, Records, Reservation, Resources, Text,
    hostlist::Hostlist,
    index::{Index, JobIndex, NodeIndex},
    natural,
};

/// It has no constructor and no default: each source names every kind of record, so that a new
/// kind does not compile until all of them have dealt with it.
#[derive(Debug)]
pub struct Cluster {
    pub name: Option<Text>,
    /// It was chosen with `-M`, so Slurm's commands need that too.
    pub is_remote: bool,
    pub origin: Origin,
    pub now: Timestamp,
    /// Who is asking. Saved text may be from anyone, on any machine.
    pub viewer: Option<Viewer>,
    /// In natural order.
    pub nodes: Records<Vec<Node>>,
    pub partitions: Records<Vec<Partition>>,
    pub jobs: Records<Vec<Job>>,
    /// The viewer's, where a live source has read no others.
    pub own_jobs: Records<Vec<Job>>,
    pub reservations: Records<Vec<Reservation>>,
    pub config: Records<Config>,
    pub accounting: Records<Accounting>,
    pub licenses: Records<Vec<License>>,
    pub priority_factors: Records<Vec<PriorityFactors>>,
    pub history: Records<History>,
    /// What the reader must know about this read.
    pub warnings: Vec<String>,
    /// Built from the records above, which must not change once a view has them.
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Libslurm,
    Scontrol,
    File,
    Demo,
    Snapshot,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Libslurm => "libslurm",
            Self::Scontrol => "scontrol",
            Self::File => "file",
            Self::Demo => "demo",
            Self::Snapshot => "snapshot",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Viewer {
    pub uid: u32,
    /// Looked up only for a view that judges access.
    pub name: Option<String>,
    /// Empty if they are not known.
    pub groups: Vec<String>,
    /// An `AdminLevel` of operator or above. Looked up only where something is private.
    pub is_operator: bool,
    /// Who took the snapshot, if that was someone else.
    pub author: Option<Box<Viewer>>,
}

impl Cluster {
    /// Takes in the records of a second round of requests.
    pub fn absorb(&mut self, further: Self) {
        #[rustfmt::skip]
        let Self {
            nodes, partitions, jobs, own_jobs, reservations, config, accounting, licenses,
            priority_factors, history, warnings,
            name: _, is_remote: _, origin: _, now: _, viewer: _, index: _,
        } = further;
        self.nodes.fill(nodes);
        self.partitions.fill(partitions);
        self.jobs.fill(jobs);
        self.own_jobs.fill(own_jobs);
        self.reservations.fill(reservations);
        self.config.fill(config);
        self.accounting.fill(accounting);
        self.licenses.fill(licenses);
        self.priority_factors.fill(priority_factors);
        self.history.fill(history);
        self.warnings.extend(warnings);
        self.index = Index::default();
    }

    pub fn join_history(&mut self) {
        let has_untracked_gpus = self.settings().has_untracked_gpus;
        if let Some(history) = self.history.loaded_mut() {
            let amounts = history
                .runs
                .iter_mut()
                .flat_map(|run| run.allocated.iter_mut().chain([&mut run.requested]));
            amounts
                .filter(|it| has_untracked_gpus && it.gpu_count() == Some(0))
                .for_each(|it| it.gpus = None);
            history.join(self.jobs.loaded_mut().map_or(&mut [], Vec::as_mut_slice));
        }
    }

    /// The controller's jobs, and then the past runs that are at hand.
    pub fn runs(&self) -> impl Iterator<Item = &Job> + Clone {
        self.jobs.iter().chain(self.history.loaded().into_iter().flat_map(|history| &history.runs))
    }

    /// The jobs with these ids, or with none, the viewer's.
    pub fn jobs_named(&self, ids: &[String]) -> impl Iterator<Item = &Job> {
        let viewer = self.viewer.as_ref().map(|viewer| viewer.uid);
        self.runs().filter(move |job| match ids {
            [] => viewer.is_some() && job.uid == viewer,
            ids => ids.iter().any(|id| job.has_id(id)),
        })
    }

    pub fn partition(&self, name: &str) -> Option<&Partition> {
        self.index.partition(self.partitions.loaded()?, name)
    }

    /// The partitions that a waiting job may run in, less the hidden ones.
    pub fn partitions_of<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a Partition> {
        job.partitions.iter().filter_map(|name| self.partition(name))
    }

    /// The partition that a job runs in; `None` if that is hidden.
    pub fn partition_of(&self, job: &Job) -> Option<&Partition> {
        self.partition(job.partitions.iter().next()?)
    }

    /// The partitions that have a record or that a node or job names.
    pub fn partition_names(&self) -> Vec<&str> {
        let recorded = self.partitions.iter().map(|partition| &*partition.name);
        let of_nodes = self.nodes.iter().map(|node| &node.partitions);
        let of_jobs = self.runs().map(|job| &job.partitions);
        let lists: foldhash::HashSet<_> = of_nodes.chain(of_jobs).collect();
        natural::distinct(recorded.chain(lists.into_iter().flat_map(|list| list.iter())))
    }

    /// What Slurm's commands must be given with `-M` to reach it.
    pub fn remote_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|_| self.is_remote)
    }

    /// The configuration, or Slurm's defaults where it is not at hand.
    pub fn settings(&self) -> &Config {
        static DEFAULTS: LazyLock<Config> = LazyLock::new(Config::default);
        self.config.loaded().unwrap_or_else(|| &DEFAULTS)
    }

    pub fn node(&self, index: NodeIndex) -> &Node {
        &self.nodes.loaded().expect("an index comes from loaded nodes")[index.0]
    }

    pub fn job(&self, index: JobIndex) -> &Job {
        let jobs = self.jobs.loaded().expect("an index comes from loaded jobs");
        let past =
            || &self.history.loaded().expect("or from loaded history").runs[index.0 - jobs.len()];
        jobs.get(index.0).unwrap_or_else(past)
    }

    /// The past runs that have ended, whose indexes follow those of the controller's jobs.
    pub fn indexed_past_runs(&self) -> impl Iterator<Item = (JobIndex, &Job)> {
        let past = (0..).map(JobIndex).zip(self.runs()).skip(self.jobs.iter().count());
        past.filter(|(_, run)| run.state == JobState::Finished)
    }

    pub fn indexed_jobs(&self) -> impl Iterator<Item = (JobIndex, &Job)> {
        (0..).map(JobIndex).zip(self.jobs.iter())
    }

    /// The job of this number, with all its tasks or components.
    pub fn jobs_numbered(&self, number: u32) -> impl Iterator<Item = JobIndex> {
        let jobs = self.jobs.loaded().map_or(&[][..], |jobs| self.index.numbered(jobs, number));
        jobs.iter().map(|&(_, job)| job)
    }

    /// Those that `id` names: `7`, a task `7_3` or a component `7+1`.
    pub fn jobs_with_id(&self, id: &str) -> impl Iterator<Item = JobIndex> {
        let number = id.split(['_', '+']).next().and_then(|number| number.parse().ok());
        let candidates = number.into_iter().flat_map(|number| self.jobs_numbered(number));
        candidates.filter(move |&job| self.job(job).has_id(id))
    }

    pub fn node_position(&self, name: &str) -> Option<NodeIndex> {
        self.index.position(self.nodes.loaded()?, name)
    }

    /// Sorted, and without the names that no node has.
    pub fn node_positions(&self, list: &Hostlist) -> Vec<NodeIndex> {
        self.nodes.loaded().map_or(Vec::new(), |nodes| self.index.positions(nodes, list))
    }

    /// A partition's nodes, sorted.
    pub fn members(&self, partition: &str) -> &[NodeIndex] {
        self.nodes.loaded().map_or(&[], |nodes| self.index.members(nodes, partition))
    }

    /// The same, in runs of nodes that are built alike.
    pub fn members_by_build(&self, partition: &str) -> impl Iterator<Item = &[NodeIndex]> {
        let builds = self.nodes.loaded().map_or(&[][..], |nodes| self.index.builds(nodes));
        self.members(partition).chunk_by(|&one, &next| builds[one.0] == builds[next.0])
    }

    /// The jobs that hold some of a node; none if jobs are private.
    pub fn jobs_on(&self, node: NodeIndex) -> &[JobIndex] {
        let both = self.nodes.loaded().zip(self.all_jobs());
        both.map_or(&[], |(nodes, jobs)| &self.index.jobs(nodes, jobs)[node.0])
    }

    /// Whether a node's own record proves that it has no job. One that is suspended shows only in
    /// the memory that it keeps, so the site must give every job some.
    pub fn shows_empty(&self, node: &Node) -> bool {
        let counts_memory = self.config.loaded().is_some_and(|config| {
            config.selection.tracks_memory && config.default_memory != Some(MemoryLimit::PerCpu(0))
        });
        let in_partitions =
            self.partitions.iter().all(|it| it.selection.is_none_or(|it| it.tracks_memory));
        counts_memory
            && in_partitions
            && (node.cpus_alloc, node.mem_alloc_mib) == (0, 0)
            && !node.status.flags.contains(Flags::COMPLETING)
    }

    /// What a job that is spread unevenly holds on a node, where the source tells it.
    pub fn share_on<'a>(&self, job: &'a Job, node: NodeIndex) -> Option<&'a Resources> {
        let jobs = self.all_jobs().filter(|_| !job.node_shares.is_empty())?;
        let position = self.index.shares(self.nodes.loaded()?, jobs).get(&(job.number, node))?;
        job.node_shares.get(*position).map(|(_, held)| held)
    }

    /// Whether a job is seen to run in the partition; never if jobs are private.
    pub fn has_running_job(&self, partition: &str) -> bool {
        self.all_jobs().is_some_and(|jobs| self.index.has_running_job(jobs, partition))
    }

    /// The QOS that the partition's visible jobs have, the commonest first.
    pub fn qos_of_jobs_in(&self, partition: &str) -> &[Text] {
        self.jobs.loaded().map_or(&[], |jobs| self.index.qos_in(jobs, partition))
    }

    /// Each reservation, with its nodes, sorted.
    pub fn reserved_nodes(&self) -> impl Iterator<Item = (&Reservation, &[NodeIndex])> {
        let nodes = self.nodes.loaded().map_or(&[][..], Vec::as_slice);
        let reserved = self.reservations.loaded().map(|all| self.index.reserved(nodes, all));
        self.reservations.iter().zip(reserved.into_iter().flatten().map(Vec::as_slice))
    }

    /// Whom the controller answered. That is the viewer, except in another user's snapshot.
    pub fn author(&self) -> Option<&Viewer> {
        self.viewer.as_ref().map(|viewer| viewer.author.as_deref().unwrap_or(viewer))
    }

    pub fn is_author(&self, uid: Option<u32>) -> bool {
        self.author().is_some_and(|author| Some(author.uid) == uid)
    }

    /// Whether the controller hid nothing, as for root, SlurmUser and operators (`validate_operator`).
    pub fn is_unrestricted(&self) -> bool {
        self.author().is_some_and(|author| {
            author.uid == 0 || author.is_operator || self.settings().slurm_user == Some(author.uid)
        })
    }

    /// Whether the controller has kept other users' jobs back.
    pub fn jobs_are_private(&self) -> bool {
        self.withholds(|config| config.private_jobs)
    }

    pub fn reservations_are_private(&self) -> bool {
        self.withholds(|config| config.private_reservations)
    }

    fn withholds(&self, is_private: fn(&Config) -> bool) -> bool {
        self.config.loaded().is_some_and(is_private) && !self.is_unrestricted()
    }

    /// The jobs, if they are all there and so can be counted.
    pub fn all_jobs(&self) -> Option<&[Job]> {
        self.jobs.loaded().map(Vec::as_slice).filter(|_| !self.jobs_are_private())
    }
}
