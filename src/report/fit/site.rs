//! What every partition's answer draws on, indexed by node.

use std::cell::OnceCell;

use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::request::Request;
use crate::{
    error::{Error, Result},
    model::{Cluster, Config, Job, JobState, Reservation, hostlist::Hostlist, time::Limit},
};

/// How long a job that is ending, or is over its limit, is expected to linger.
const CLEAN_UP: SignedDuration = SignedDuration::from_mins(1);

/// A node is known by its position in [`Cluster::nodes`].
pub struct Site<'a> {
    pub cluster: &'a Cluster,
    pub config: Config,
    /// The nodes of `--nodelist`, in order.
    pub listed: Vec<usize>,
    pub excluded: Vec<usize>,
    /// The one that the job asks to run in.
    pub reservation: Option<&'a Reservation>,
    positions: HashMap<&'a str, usize>,
    members: HashMap<&'a str, Vec<usize>>,
    claims: Vec<Vec<Claim<'a>>>,
    /// Costly to gather, and a job that starts now seldom needs them.
    tenants: OnceCell<Vec<Vec<Tenant>>>,
}

/// A time for which a node is promised to someone.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub start: Timestamp,
    pub end: Timestamp,
    /// `None` is the whole node.
    pub cores: Option<u32>,
    pub holder: Holder<'a>,
}

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    OwnReservation,
    Reservation(&'a Reservation),
    /// A queued job that backfill has planned for.
    Job(&'a Job),
}

/// A job that is on a node now.
#[derive(Clone, Copy)]
pub struct Tenant {
    /// [`Timestamp::MAX`] if no limit will end it.
    pub leaves: Timestamp,
    /// Its position in [`Cluster::jobs`].
    job: usize,
}

impl<'a> Site<'a> {
    pub fn new(cluster: &'a Cluster, request: &Request) -> Result<Self> {
        let mut members: HashMap<_, Vec<_>> = HashMap::default();
        for (position, node) in cluster.nodes.iter().enumerate() {
            node.partitions.iter().for_each(|name| members.entry(name).or_default().push(position));
        }
        let named = request.reservation.as_deref();
        let mut site = Self {
            cluster,
            config: cluster.config.loaded().cloned().unwrap_or_default(),
            listed: Vec::new(),
            excluded: Vec::new(),
            reservation: named.map(|name| find_reservation(cluster, name)).transpose()?,
            positions: cluster.node_positions(),
            members,
            claims: Vec::new(),
            tenants: OnceCell::new(),
        };
        if let Some(name) = site.first_unknown(&request.nodelist) {
            let advice = "`cinfo --all` lists the nodes; those of hidden partitions need --all.";
            let names = cluster.nodes.iter().map(|node| &*node.name);
            return Err(Error::unknown("node", &name, names, advice));
        }
        site.listed = site.sorted_positions(&request.nodelist);
        site.excluded = site.sorted_positions(&request.exclude);
        site.claims = site.gather_claims();
        Ok(site)
    }

    /// Whether the controller is known to be older than `release`.
    pub fn predates(&self, release: (u32, u32)) -> bool {
        self.config.release.is_some_and(|own| own < release)
    }

    pub fn members(&self, partition: &str) -> &[usize] {
        self.members.get(partition).map_or(&[], Vec::as_slice)
    }

    pub fn claims(&self, node: usize) -> &[Claim<'a>] {
        &self.claims[node]
    }

    /// In the order in which they leave.
    pub fn tenants(&self, node: usize) -> &[Tenant] {
        &self.tenants.get_or_init(|| self.gather_tenants())[node]
    }

    pub fn jobs(&self, tenants: &[Tenant]) -> impl Iterator<Item = &'a Job> {
        let jobs = self.cluster.jobs.as_slice();
        tenants.iter().map(|tenant| &jobs[tenant.job])
    }

    /// The earliest that anything which is not free now can be.
    pub fn soon(&self) -> Timestamp {
        self.cluster.now.checked_add(CLEAN_UP).unwrap_or(Timestamp::MAX)
    }

    pub fn first_unknown(&self, list: &Hostlist) -> Option<String> {
        list.names().into_iter().find(|name| !self.positions.contains_key(name.as_str()))
    }

    fn visit(&self, list: &Hostlist, mut visit: impl FnMut(usize)) {
        list.for_each(|name| self.positions.get(name).copied().into_iter().for_each(&mut visit));
    }

    fn sorted_positions(&self, list: &Hostlist) -> Vec<usize> {
        let mut positions = Vec::new();
        self.visit(list, |node| positions.push(node));
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    fn gather_claims(&self) -> Vec<Vec<Claim<'a>>> {
        let Cluster { now, nodes, reservations, jobs, .. } = self.cluster;
        let nodes = nodes.as_slice();
        let mut claims = vec![Vec::new(); nodes.len()];
        for reservation in reservations.iter() {
            let is_own = self.reservation.is_some_and(|own| own.name == reservation.name);
            let holder =
                if is_own { Holder::OwnReservation } else { Holder::Reservation(reservation) };
            let Reservation { start, end, .. } = *reservation;
            let cores: HashMap<_, _> =
                reservation.cores.iter().map(|(node, cores)| (&**node, *cores)).collect();
            self.visit(&reservation.nodes, |node| {
                // A list of cores that could not be read counts as all of them.
                let cores = cores.get(&*nodes[node].name).copied().filter(|&cores| cores > 0);
                claims[node].push(Claim { start, end, cores, holder });
            });
        }
        let queue = jobs.iter().filter(|job| job.state == JobState::Queued);
        for job in queue.filter(|job| job.planned_nodes.len() > 0) {
            let Some(start) = job.start_time.map(|start| start.max(*now)) else {
                continue;
            };
            let end = job.time_limit.unwrap_or(Limit::Unlimited).after(start);
            // Backfill keeps whole nodes, however small the job.
            let claim = Claim { start, end, cores: None, holder: Holder::Job(job) };
            self.visit(&job.planned_nodes, |node| claims[node].push(claim));
        }
        claims
    }

    fn gather_tenants(&self) -> Vec<Vec<Tenant>> {
        let mut tenants = vec![Vec::new(); self.cluster.nodes.as_slice().len()];
        let jobs = self.cluster.all_jobs().unwrap_or_default();
        for (position, job) in jobs.iter().enumerate().filter(|(_, job)| job.state.holds_nodes()) {
            let leaves = match job.state {
                JobState::Completing => self.soon(),
                // Its clock has stopped.
                JobState::Suspended => Timestamp::MAX,
                _ => job.deadline().map_or(Timestamp::MAX, |end| end.max(self.soon())),
            };
            self.visit(&job.nodes, |node| tenants[node].push(Tenant { leaves, job: position }));
        }
        tenants.iter_mut().for_each(|tenants| tenants.sort_by_key(|tenant| tenant.leaves));
        tenants
    }
}

impl Claim<'_> {
    pub fn is_own(&self) -> bool {
        matches!(self.holder, Holder::OwnReservation)
    }
}

fn find_reservation<'a>(cluster: &'a Cluster, name: &str) -> Result<&'a Reservation> {
    let Some(known) = cluster.reservations.loaded() else {
        let advice =
            "--reservation needs its record; add the output of `scontrol show reservation`";
        return Err(Error::Read(advice.to_owned()));
    };
    known.iter().find(|reservation| *reservation.name == *name).ok_or_else(|| {
        let names = known.iter().map(|reservation| &*reservation.name);
        Error::unknown("reservation", name, names, "`scontrol show reservation` lists them.")
    })
}
