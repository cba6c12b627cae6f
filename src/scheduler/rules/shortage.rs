//! Describes a survey that the job does not fit, for the rules on hardware and on resources.

use std::collections::BTreeMap;

use crate::{
    model::NodeIndex,
    scheduler::{
        obstacle::{NodeNeeds, NodeShortage},
        placement::{candidate::Candidate, survey::Survey},
    },
};

/// `None` if the job fits.
pub fn of(candidate: &Candidate, survey: &Survey) -> Option<Box<NodeShortage>> {
    let Candidate { request, partition, job, .. } = candidate;
    let shortfall = survey.shortfall?;
    let mut rejections: BTreeMap<_, Vec<NodeIndex>> = BTreeMap::new();
    for &(node, rejection) in &survey.rejections {
        rejections.entry(rejection).or_default().push(node);
    }
    let for_tasks = request.gres_per_task.iter().cloned().map(|mut gres| {
        gres.count = gres.count.saturating_mul(job.min_tasks_per_node);
        gres
    });
    let gres: Vec<_> = request.gres_per_node().cloned().chain(for_tasks).collect();
    let gpus = gres
        .iter()
        .filter(|gres| gres.is_gpu())
        .map(|gpus| gpus.count)
        .fold(0, u64::saturating_add);
    let needs = NodeNeeds {
        cpus: job.cpus_per_node().max(gpus.max(1).saturating_mul(job.cpus_per_gpu)),
        is_whole_node: job.is_whole_node(),
        is_capped: partition.caps_cpus(),
        memory: job.memory,
        tmp_disk_mib: request.tmp_disk_mib,
        threads_per_core: request.threads_per_core.unwrap_or(1),
        gres,
        gpus: job.gpus.clone(),
        constraint: request.constraint.clone(),
    };
    let rejections = rejections.into_iter().collect();
    Some(Box::new(NodeShortage {
        shortfall,
        rejections,
        needs,
        visible: None,
        needs_repair: false,
    }))
}
