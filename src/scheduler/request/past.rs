//! A job that has run, as a request for the same again.

use super::{Gres, Memory, Request};
use crate::model::{Job, Sharing, sizing::Sizing};

impl Request {
    /// Accounting keeps a job's totals and not its options, so this is the plainest request that
    /// gives the same. `None` if the totals are unknown.
    pub fn like(job: &Job) -> Option<Self> {
        let (held, nodes) = (job.allocated.as_ref()?, u64::from(job.node_count.max(1)));
        let cpus = job.requested.cpus.or(held.cpus)?.max(nodes);
        let asked_gpus = job.requested.gpus.as_ref().or(held.gpus.as_ref())?;
        let gpus = asked_gpus.iter().map(|(kind, count)| {
            Gres::gpus(kind.as_deref().map(String::from), count.div_ceil(nodes))
        });
        let licenses = job.tres.iter().flat_map(|tres| tres.split(',')).filter_map(|pair| {
            let (name, count) = pair.strip_prefix("license/")?.split_once('=')?;
            Some((name.to_owned(), count.parse().ok()?))
        });
        let features = job.run.as_ref().and_then(|run| run.features.as_deref());
        // Rounding up to whole cores at most doubles a job's CPUs, on the usual two threads.
        let had_whole_nodes = held.cpus > Some(cpus.saturating_mul(2));
        Some(Self {
            nodes: Some(nodes..=nodes),
            tasks_per_node: Some(1),
            cpus_per_task: Some(cpus.div_ceil(nodes)),
            memory: held.mem_mib.map(|mib| Memory::PerNode(mib.div_ceil(nodes))),
            gres: gpus.collect(),
            licenses: licenses.collect(),
            constraint: features.map(str::parse).transpose().ok()?,
            time: job.time_limit,
            partitions: job.partitions.iter().map(String::from).collect(),
            account: job.account.as_deref().map(String::from),
            qos: Vec::from_iter(job.qos.as_deref().map(String::from)),
            sharing: if had_whole_nodes { job.sharing.max(Sharing::Nobody) } else { job.sharing },
            ..Self::default()
        })
    }

    pub fn resized(self, sizing: Sizing) -> Self {
        Self {
            memory: sizing.memory.map(Memory::from).or(self.memory),
            cpus_per_task: sizing.cpus.or(self.cpus_per_task),
            time: sizing.time.or(self.time),
            ..self
        }
    }
}
