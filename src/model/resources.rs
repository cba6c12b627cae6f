//! What a job asked for, and what it was given.

use super::{Text, gres, tres};

/// Counts by type; `None` is a GPU of any type.
type Gpus = Vec<(Option<Text>, u64)>;

/// Totals for a whole job, or for one task of an array. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources {
    pub cpus: Option<u64>,
    pub mem_mib: Option<u64>,
    pub gpus: Option<Gpus>,
}

impl Resources {
    fn new(tres: &str, gpus: Option<Gpus>) -> Self {
        Self { cpus: tres::count(tres, "cpu"), mem_mib: tres::memory_mib(tres), gpus }
    }

    pub fn on_node(cpus: u64, mem_mib: u64, gres: &str) -> Self {
        Self {
            cpus: Some(cpus),
            mem_mib: Some(mem_mib),
            gpus: Some(gpus_in(gres, 1).unwrap_or_default()),
        }
    }

    pub fn gpu_count(&self) -> Option<u64> {
        let counts = self.gpus.as_ref()?.iter().map(|&(_, count)| count);
        Some(counts.fold(0, u64::saturating_add))
    }
}

/// The parts of a job record that speak of resources; a string that it lacks is empty.
/// TRES lists GPUs only where the site accounts for them, so the GRES strings come first.
#[derive(Default)]
pub struct ResourceRecord<'a> {
    pub has_started: bool,
    /// It holds whole nodes, and with them GPUs that it did not ask for.
    pub is_exclusive: bool,
    pub requested_tres: &'a str,
    pub allocated_tres: &'a str,
    /// `None` where the record was saved without detail.
    pub allocated_gres: Option<&'a str>,
    pub gres_per_job: &'a str,
    pub gres_per_node: &'a str,
    pub gres_per_socket: &'a str,
    pub gres_per_task: &'a str,
    pub nodes: u64,
    pub sockets_per_node: u64,
    pub tasks: u64,
    /// 0 if the job did not give `--ntasks-per-gpu`.
    pub tasks_per_gpu: u64,
}

impl ResourceRecord<'_> {
    pub fn requested(&self) -> Resources {
        // Once a job has started, its node count is that of the allocation.
        let asked = self.has_started.then(|| tres::count(self.requested_tres, "node")).flatten();
        let gpus = self.gpus_on(asked.unwrap_or(self.nodes));
        let gpus = gpus.or_else(|| tracked_gpus(self.requested_tres));
        Resources::new(self.requested_tres, Some(gpus.unwrap_or_default()))
    }

    pub fn allocated(&self) -> Option<Resources> {
        self.has_started.then(|| {
            let told = self
                .allocated_gres
                .and_then(|gres| gpus_in(gres, 1))
                .or_else(|| tracked_gpus(self.allocated_tres));
            let detailed = self.allocated_gres.is_some();
            let as_asked = || self.gpus_on(self.nodes).unwrap_or_default();
            let gpus = told.or_else(|| (detailed || !self.is_exclusive).then(as_asked));
            Resources::new(self.allocated_tres, gpus)
        })
    }

    fn gpus_on(&self, nodes: u64) -> Option<Gpus> {
        let sockets = nodes.saturating_mul(self.sockets_per_node.max(1));
        gpus_in(self.gres_per_job, 1)
            .or_else(|| gpus_in(self.gres_per_node, nodes))
            .or_else(|| gpus_in(self.gres_per_socket, sockets))
            .or_else(|| gpus_in(self.gres_per_task, self.tasks.max(1)))
            .or_else(|| Some(vec![(None, self.tasks.checked_div(self.tasks_per_gpu)?.max(1))]))
    }
}

/// Most jobs have no GPUs, and this spares parsing what they do have.
fn naming_gpus(text: &str) -> Option<&str> {
    text.contains("gpu").then_some(text)
}

fn gpus_in(gres: &str, times: u64) -> Option<Gpus> {
    let gpus: Gpus = gres::entries(naming_gpus(gres)?)
        .filter(|entry| entry.is_gpu() && entry.count > 0)
        .map(|gpu| (gpu.kind.map(Text::from), gpu.count.saturating_mul(times)))
        .collect();
    (!gpus.is_empty()).then_some(gpus)
}

fn tracked_gpus(tres: &str) -> Option<Gpus> {
    let tres = naming_gpus(tres)?;
    let entries = || tres::generic(tres).filter(gres::Entry::is_gpu);
    let typed = entries().filter_map(|gpu| Some((Some(gpu.kind?.into()), gpu.count)));
    let mut gpus: Gpus = typed.collect();
    let total = entries().find(|gpu| gpu.kind.is_none()).map_or(0, |gpu| gpu.count);
    let untyped = gpus.iter().fold(total, |rest, (_, count)| rest.saturating_sub(*count));
    gpus.extend((untyped > 0).then_some((None, untyped)));
    (!gpus.is_empty()).then_some(gpus)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requested(requested_tres: &str, gres_per_node: &str) -> Gpus {
        let record =
            ResourceRecord { requested_tres, gres_per_node, nodes: 3, ..Default::default() };
        record.requested().gpus.unwrap()
    }

    #[test]
    fn requested_gpus_need_no_accounting() {
        assert_eq!(requested("cpu=1", "gres:gpu:t4:2"), [(Some("t4".into()), 6)]);
        assert_eq!(requested("cpu=1", "gres/gpu,gres/gpumem:4"), [(None, 3)]);
        assert_eq!(requested("gres/gpu=3,gres/gpu:t4=2", ""), [(Some("t4".into()), 2), (None, 1)]);
        assert_eq!(requested("cpu=1", "gres/gpu:0"), []);
    }

    #[test]
    fn an_exclusive_jobs_gpus_are_unknown_without_detail() {
        let allocated = |is_exclusive, allocated_gres| {
            let record = ResourceRecord {
                has_started: true,
                is_exclusive,
                allocated_gres,
                gres_per_node: "gres/gpu:1",
                nodes: 2,
                ..Default::default()
            };
            record.allocated().unwrap().gpu_count()
        };
        assert_eq!(allocated(false, None), Some(2));
        assert_eq!(allocated(true, None), None);
        assert_eq!(allocated(true, Some("gpu:a100:8")), Some(8));
    }
}
