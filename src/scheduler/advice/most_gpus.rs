//! The most GPUs of one type that a user could start a job on now.

use std::mem::replace;

use super::alternatives::greatest;
use crate::{
    model::{Partition, TestReply, gpu::UNTYPED, time::Limit},
    scheduler::{
        Gres, Memory, Request, Scheduler, Submitter, Verdict, policy::membership::Membership,
    },
};

/// The job that is tried is small in all but its GPUs.
const TIME: Limit = Limit::Seconds(3600);
const MEMORY: Memory = Memory::PerNode(1024);
/// How many accounts and QOS are tried, besides the defaults.
const MAX_MEMBERSHIPS: usize = 16;

/// Puts a job to Slurm's own test; `None` once Slurm has been asked enough.
type AskSlurm<'a> = &'a dyn Fn(&Request) -> Option<TestReply>;

pub struct GpuSearch<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub submitter: &'a Submitter,
    /// What every job of the user's asks for.
    pub usual: &'a Request,
    pub partitions: &'a [&'a Partition],
    pub ask: Option<AskSlurm<'a>>,
}

pub enum Most {
    Found {
        count: u64,
        job: Box<Request>,
        preempts: bool,
    },
    None,
    /// Not even one is certain, but one may start.
    InDoubt,
}

impl<'a> GpuSearch<'a> {
    pub fn gres(kind: &str, count: u64) -> Gres {
        Gres::gpus(Some(kind).filter(|&kind| kind != UNTYPED).map(String::from), count)
    }

    /// If Slurm does not confirm the largest job, the largest on one node is tried, and then the
    /// largest that needs no test.
    pub fn most(&self, kind: &str) -> Most {
        let tested = self.ask.map(|_| [(Verdict::Maybe, u64::MAX), (Verdict::Maybe, 1)]);
        let searches = tested.into_iter().flatten().chain([(Verdict::Now, u64::MAX)]);
        let mut too_many = u64::MAX;
        let found = searches.filter_map(|(goal, nodes)| self.largest(kind, goal, nodes)).find_map(
            |(count, job, partition)| {
                let is_smaller = count < replace(&mut too_many, count);
                is_smaller.then(|| self.confirm(count, job, partition))?
            },
        );
        let is_in_doubt = |partition: &&Partition| {
            let job = self.job(partition, &Membership::default(), 1, Self::gres(kind, 1));
            self.scheduler.judge(self.submitter, &job, partition).verdict <= Verdict::Maybe
        };
        found.unwrap_or_else(|| {
            if self.partitions.iter().any(is_in_doubt) { Most::InDoubt } else { Most::None }
        })
    }

    fn confirm(&self, count: u64, job: Request, partition: &Partition) -> Option<Most> {
        let judge = |reply| self.scheduler.judge_with(self.submitter, &job, partition, reply);
        let unasked = judge(None);
        let reply = self.ask.filter(|_| unasked.awaits_test()).and_then(|ask| ask(&job));
        let judgement = reply.as_ref().map_or(unasked, |reply| judge(Some(reply)));
        let opening = judgement.opening.filter(|_| judgement.verdict == Verdict::Now)?;
        Some(Most::Found { count, job: Box::new(job), preempts: !opening.preempts.is_empty() })
    }

    /// The plain job with the most. Of equals, it is the one on the fewest nodes, under the defaults.
    fn largest(
        &self,
        kind: &str,
        goal: Verdict,
        most_nodes: u64,
    ) -> Option<(u64, Request, &'a Partition)> {
        let cluster = self.scheduler.cluster;
        let mut best: Option<(u64, Request, &Partition)> = None;
        for &partition in self.partitions {
            let gpus = cluster
                .members(&partition.name)
                .iter()
                .flat_map(|&node| cluster.node(node).gpus.iter());
            let sizes = Vec::from_iter(
                gpus.filter(|gpu| *gpu.kind == *kind).map(|gpu| u64::from(gpu.total)),
            );
            let Some(&most_per_node) = sizes.iter().max() else { continue };
            let others = Membership::all_of(cluster, self.submitter, Some(partition));
            let usual = Membership::default();
            for membership in [&usual].into_iter().chain(others.iter().take(MAX_MEMBERSHIPS)) {
                let job =
                    |nodes, each| self.job(partition, membership, nodes, Self::gres(kind, each));
                let works = |nodes, each| {
                    self.scheduler.reaches(goal, self.submitter, &job(nodes, each), partition)
                };
                for each in
                    (1..=greatest(1, most_per_node, |each| works(1, each)).unwrap_or(0)).rev()
                {
                    let to_beat = best.as_ref().map_or(0, |&(count, ..)| count);
                    let nodes =
                        greatest(to_beat / each + 1, most_nodes.min(sizes.len() as u64), |nodes| {
                            works(nodes, each)
                        });
                    best = nodes.map(|nodes| (nodes * each, job(nodes, each), partition)).or(best);
                }
            }
        }
        best
    }

    fn job(
        &self,
        partition: &Partition,
        membership: &Membership,
        nodes: u64,
        gpus: Gres,
    ) -> Request {
        // With no default, a job would ask for all of a node's memory.
        let default_memory =
            partition.default_memory.or(self.scheduler.cluster.settings().default_memory);
        let usual = self.usual.clone();
        Request {
            nodes: Some(nodes..=nodes),
            gres: vec![gpus],
            time: Some(TIME.min(partition.max_time)),
            memory: usual.memory.or(default_memory.is_none().then_some(MEMORY)),
            partitions: vec![partition.name.to_string()],
            account: membership.account.as_deref().map(String::from).or(usual.account),
            qos: membership.qos_name.as_deref().map_or(usual.qos, |name| vec![name.to_owned()]),
            ..usual
        }
    }
}
