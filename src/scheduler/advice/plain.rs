//! The nearest plain job to one whose layout is in doubt.

use crate::scheduler::{
    Gres, Request,
    placement::{Placement, candidate::Candidate},
};

/// An exact number of nodes with the same share of each, which has at least what the job asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct PlainJob {
    pub nodes: u64,
    pub tasks_per_node: u64,
    pub cpus_per_task: u64,
    /// `None` if it needs none, or has them from `--gres` already.
    pub gpus_per_node: Option<Gres>,
}

impl PlainJob {
    /// `None` if the job does not fit now in any layout.
    pub fn nearest(placement: &Placement) -> Option<Self> {
        let Candidate { request, job, .. } = placement.candidate;
        let allocation = placement.allocation(placement.available()?);
        let (nodes, share) = (allocation.nodes, allocation.per_node());
        let of_gpus = request.tasks_per_gpu.map(|each| each.saturating_mul(share.gpus));
        let tasks_per_node = job.tasks_on(nodes).div_ceil(nodes).max(of_gpus.unwrap_or(1));
        let cpus = job.min_cpus_per_node.max(share.gpus.saturating_mul(job.cpus_per_gpu));
        let kind = request.all_gres().find(|gres| gres.is_gpu()).and_then(|it| it.kind.clone());
        let needs_gpus = request.wants_gpus() && !request.gres.iter().any(Gres::is_gpu);
        Some(Self {
            nodes,
            tasks_per_node,
            cpus_per_task: job.cpus_per_task.max(cpus.div_ceil(tasks_per_node)),
            gpus_per_node: needs_gpus.then(|| Gres::gpus(kind, share.gpus)),
        })
    }

    /// Replaces each option that counts nodes, tasks, CPUs or GPUs.
    pub fn apply(&self, request: &mut Request) {
        *request = Request {
            nodes: Some(self.nodes..=self.nodes),
            tasks_per_node: Some(self.tasks_per_node),
            cpus_per_task: Some(self.cpus_per_task),
            gpus_per_node: Vec::from_iter(self.gpus_per_node.clone()),
            tasks: None,
            tasks_per_socket: None,
            tasks_per_gpu: None,
            cpus_per_gpu: None,
            min_cpus_per_node: None,
            gpus: None,
            gres_per_task: Vec::new(),
            ..std::mem::take(request)
        }
    }
}
