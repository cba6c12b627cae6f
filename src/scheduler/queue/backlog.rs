//! For how long the waiting jobs fill each kind of node, by their time limits.
//!
//! A deep queue is too long to schedule job by job. Here each job's work goes to whichever kind of
//! node suits it and has the least so far, and packs perfectly, so the real wait is seldom shorter.

use foldhash::{HashMap, HashSet};

use super::turn::{awaits_repair, runnable_tasks};
use crate::{
    model::{
        Cluster, Job, JobIndex, Node, NodeIndex, NodeState, Sharing, constraint::Constraint,
        time::Limit,
    },
    scheduler::{placement::candidate::Candidate, policy::priority::QueueRank},
};

/// A job of many nodes or tasks is dealt out to the pools in up to this many pieces.
const PIECES: u64 = 8;

/// CPUs, memory and GPUs.
type Amounts = [f64; 3];

pub struct Backlog {
    /// By node; `None` for one that is out of service.
    pool_of: Vec<Option<usize>>,
    pools: usize,
    work: Vec<Work>,
}

/// The nodes in service that no waiting job tells apart.
struct Pool<'a> {
    sample: &'a Node,
    nodes: f64,
    /// For how many seconds each of its resources is taken.
    filled: Amounts,
}

struct Work {
    job: JobIndex,
    rank: QueueRank,
    pool: usize,
    /// What it adds to the pool's `filled`.
    seconds: Amounts,
}

impl Backlog {
    /// `jobs` are in the queue's order.
    pub fn new(cluster: &Cluster, jobs: impl Iterator<Item = (JobIndex, QueueRank)>) -> Self {
        // One that is bound to a reservation or to certain nodes leaves the rest of a pool free.
        let is_free = |job: &Job| {
            let names_nodes = job.submission.as_ref().is_some_and(|it| it.required_nodes.len() > 0);
            job.reservation.is_none() && !names_nodes && !awaits_repair(job)
        };
        let jobs = Vec::from_iter(jobs.filter(|&(job, _)| is_free(cluster.job(job))));
        let texts =
            HashSet::from_iter(jobs.iter().filter_map(|&(job, _)| features(cluster.job(job))));
        let constraints: HashMap<&str, Constraint> =
            texts.into_iter().filter_map(|text| Some((text, text.parse().ok()?))).collect();
        let (pool_of, mut pools) = pools(cluster, &constraints);

        let (mut work, mut open_pools) = (Vec::new(), HashMap::default());
        for (job, rank) in jobs {
            let record = cluster.job(job);
            let open: &Vec<usize> =
                open_pools.entry((&record.partitions, features(record))).or_insert_with(|| {
                    let constraint = features(record).and_then(|text| constraints.get(text));
                    let is_open = |node: &Node| {
                        record.partitions.iter().any(|name| node.partitions.contains(name))
                            && constraint.is_none_or(|it| it.matches(&node.available_features))
                    };
                    (0..pools.len()).filter(|&pool| is_open(pools[pool].sample)).collect()
                });
            for (pool, seconds) in deal_out(cluster, record, open, &mut pools) {
                work.push(Work { job, rank, pool, seconds });
            }
        }
        Self { pool_of, pools: pools.len(), work }
    }

    /// For how long the jobs ahead leave too few of these `nodes` for the candidate.
    pub fn wait(&self, candidate: &Candidate, nodes: impl Iterator<Item = NodeIndex>) -> Limit {
        let mut filled = vec![Amounts::default(); self.pools];
        for work in self.work.iter().filter(|work| candidate.is_behind(work.job, work.rank)) {
            add(&mut filled[work.pool], work.seconds);
        }
        let needs_gpus = candidate.request.wants_gpus() || candidate.job.is_whole_node();
        let mut waits: Vec<u64> = nodes
            .filter_map(
                |node| Some(level(filled[self.pool_of[node.0]?], needs_gpus).round() as u64),
            )
            .collect();
        waits.sort_unstable();
        let last_needed = candidate.job.min_nodes.saturating_sub(1) as usize;
        Limit::Seconds(waits.get(last_needed).copied().unwrap_or(0))
    }
}

fn features(job: &Job) -> Option<&str> {
    job.submission.as_ref()?.features.as_deref()
}

fn pools<'a>(
    cluster: &'a Cluster,
    constraints: &HashMap<&str, Constraint>,
) -> (Vec<Option<usize>>, Vec<Pool<'a>>) {
    let named: HashSet<&str> = constraints.values().flat_map(Constraint::features).collect();
    let (mut pools, mut positions) = (Vec::new(), HashMap::default());
    let pool_of = cluster.nodes.iter().map(|node| {
        (node.state() < NodeState::Offline).then(|| {
            let features =
                Vec::from_iter(node.available_features.iter().filter(|it| named.contains(it)));
            // Like nodes report amounts of memory that differ a little.
            let size = (node.cpus_effective, node.mem_effective_mib() >> 13);
            let position = *positions
                .entry((&node.partitions, size, &node.gres, features))
                .or_insert_with(|| {
                    pools.push(Pool { sample: node, nodes: 0.0, filled: Amounts::default() });
                    pools.len() - 1
                });
            pools[position].nodes += 1.0;
            position
        })
    });
    (pool_of.collect(), pools)
}

/// Adds a job's work to the `open` pools, and returns what each piece of it added to which.
fn deal_out(
    cluster: &Cluster,
    job: &Job,
    open: &[usize],
    pools: &mut [Pool],
) -> Vec<(usize, Amounts)> {
    let Some(Limit::Seconds(time)) = job.time_limit else { return Vec::new() };
    let (asked, nodes) = (&job.requested, u64::from(job.node_count.max(1)));
    let totals = [asked.cpus, asked.mem_mib, asked.gpu_count()];
    let each = totals.map(|total| total.unwrap_or(0) as f64 / nodes as f64);
    let has_gpus = |&pool: &usize| {
        let has = |kind| pools[pool].sample.gpus.iter().any(|gpu| is_of_kind(&gpu.kind, kind));
        asked.gpus.iter().flatten().all(|(kind, _)| has(kind.as_deref()))
    };
    let is_large_enough = |&pool: &usize| {
        capacity(pools[pool].sample).iter().zip(each).all(|(&has, needs)| has >= needs)
    };
    // A job whose tasks Slurm may spread as it likes is larger than any node.
    let mut suited = Vec::from_iter(open.iter().copied().filter(has_gpus));
    if suited.iter().any(is_large_enough) {
        suited.retain(is_large_enough);
    }

    let takes_whole_nodes = job.sharing >= Sharing::Nobody
        || cluster.settings().selection.is_linear()
        || cluster.partitions_of(job).all(|partition| partition.whole_nodes);
    let units = runnable_tasks(job).saturating_mul(nodes);
    let pieces = if suited.len() > 1 { units.min(PIECES) } else { 1 };
    let node_seconds = time as f64 * units as f64 / pieces as f64;
    let piece = |_| {
        let level = |&pool: &usize| level(pools[pool].filled, each[2] > 0.0 || takes_whole_nodes);
        let position = suited.iter().copied().min_by(|a, b| level(a).total_cmp(&level(b)))?;
        let pool = &mut pools[position];
        let has = capacity(pool.sample);
        let seconds = std::array::from_fn(|resource| {
            let part = each[resource] / has[resource].max(1.0);
            (if takes_whole_nodes { part.max(1.0) } else { part }) * node_seconds / pool.nodes
        });
        add(&mut pool.filled, seconds);
        Some((position, seconds))
    };
    (0..pieces).filter_map(piece).collect()
}

fn is_of_kind(kind: &str, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|wanted| wanted == kind)
}

fn capacity(node: &Node) -> Amounts {
    [node.cpus_effective.into(), node.mem_effective_mib() as f64, node.gpus_total() as f64]
}

/// For how long a pool has nothing left for a job.
fn level([cpus, memory, gpus]: Amounts, needs_gpus: bool) -> f64 {
    cpus.max(memory).max(if needs_gpus { gpus } else { 0.0 })
}

fn add(sum: &mut Amounts, more: Amounts) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}
