//! A request in the few figures that accounting also keeps of a past job.

use super::{Request, resolved::ResolvedRequest};
use crate::model::{Cluster, Partition, time::Limit};

pub struct Size {
    pub cpus: u64,
    pub gpus: u64,
    pub gpu_type: Option<String>,
    pub time: Limit,
}

impl Request {
    pub fn size_in(&self, cluster: &Cluster, partition: &Partition) -> Size {
        let time = self.time.or(partition.default_time).unwrap_or(partition.max_time);
        let job = ResolvedRequest::new(cluster, self, partition, None, time);
        let (nodes, tasks) = (job.min_nodes, job.tasks_on(job.min_nodes));
        let on_each_node = self.gres_per_node().filter(|gres| gres.is_gpu());
        Size {
            cpus: tasks.saturating_mul(job.cpus_per_task),
            gpus: on_each_node
                .fold(0, |sum, gpus| gpus.count.saturating_mul(nodes).saturating_add(sum))
                .max(job.total_gpus()),
            gpu_type: self
                .all_gres()
                .filter(|gres| gres.is_gpu())
                .find_map(|gpus| gpus.kind.clone()),
            time,
        }
    }
}
