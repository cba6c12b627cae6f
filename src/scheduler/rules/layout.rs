//! A job that fits is sure to be laid out only if its shape is plain.

use super::Case;
use crate::scheduler::{
    obstacle::{Doubt, Obstacle},
    placement::{candidate::Candidate, offers, survey::Survey},
    release_rules::Behaviour,
    request::{resolved::ResolvedRequest, shape::Shape},
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Some(available) = case.placement.available() else { return Vec::new() };
    let is_sure = match case.candidate.shape() {
        Err(names) => return vec![Obstacle::doubt(Doubt::Layout(names))],
        Ok(Shape::SameOnEachNode) => true,
        Ok(Shape::SplitEvenly) => fits_evenly(case, available),
        Ok(Shape::LooseTasks) => fits_evenly(case, available) || fits_in_any_order(case, available),
    };
    Vec::from_iter((!is_sure).then(|| Obstacle::doubt(Doubt::UnevenSpread)))
}

/// Whether the fewest nodes hold an even share each, on terms that leave Slurm no wrong turn.
fn fits_evenly(case: &Case, available: &Survey) -> bool {
    let candidate @ Candidate { cluster, job, .. } = case.candidate;
    let (tasks, gpus) = (job.tasks.div_ceil(job.min_nodes), job.total_gpus());
    // While it may add nodes, Slurm counts only the GPUs whose own socket has their CPUs free
    // (`gres_select_filter_sock_core`). libslurm hides which cores are in use.
    let minds_sockets = gpus > 1 && job.max_nodes > 1 && (tasks > 1 || job.cpus_per_gpu > 0);
    let takes_share = |node| {
        let record = cluster.node(node);
        available
            .offer_of(node)
            .is_some_and(|(_, offer)| offer.tasks >= tasks && offer.gpus >= gpus)
            && !(minds_sockets && record.ties_gpus_to_sockets() && record.cpus_alloc > 0)
    };
    let may_run_out_of_nodes = candidate.has(Behaviour::SettlesForTooFewGpus)
        && most_nodes(candidate) < gpus
        && available.offers.iter().any(|(_, offer)| offer.gpus < gpus);
    !may_run_out_of_nodes && case.placement.surveyor.fits_on(available, takes_share)
}

/// Whether the tasks fit even if Slurm comes upon the smallest nodes first. Each must have a whole
/// core to give, as Slurm keeps one back for every node that is still to come.
fn fits_in_any_order(case: &Case, available: &Survey) -> bool {
    let candidate @ Candidate { cluster, job, .. } = case.candidate;
    let job = &ResolvedRequest { max_nodes: most_nodes(candidate), ..job.clone() };
    let largest_core = available.nodes().map(|node| cluster.node(node).cpus_on_core()).max();
    let mut sizes =
        available.offers.iter().map(|(_, it)| it.tasks.saturating_mul(job.cpus_per_task));
    (job.min_nodes == 1 || sizes.all(|cpus| Some(cpus) >= largest_core))
        && offers::choose_smallest(job, &available.offers).is_some()
}

/// A QOS lifts the partition's `MaxNodes` only for a job that gives `--nodes`.
fn most_nodes(candidate: &Candidate) -> u64 {
    let limit = candidate.partition.max_nodes.filter(|_| candidate.request.nodes.is_none());
    candidate.most_nodes().min(limit.map_or(u64::MAX, u64::from))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::Sharing,
        scheduler::{
            Gres, Memory,
            testing::{NOTHING, assert_rule},
        },
    };

    #[test]
    #[rustfmt::skip]
    fn everyday_jobs_are_plain() {
        let site = "node a Gres=gpu:2; node b Gres=gpu:2; JobDefaults = DefCpuPerGPU=2";
        assert_rule(check, &[
            (site, NOTHING, ""),
            (site, |job| (job.cpus_per_task, job.memory) = (Some(4), Some(Memory::PerNode(4096))), ""),
            (site, |job| (job.cpus_per_task, job.threads_per_core) = (Some(4), Some(1)), ""),
            (site, |job| job.gpus = Some(Gres::gpus(None, 2)), ""),
            (site, |job| (job.tasks, job.gres) = (Some(2), vec![Gres::gpus(None, 1)]), ""),
            (site, |job| (job.nodes, job.tasks_per_node, job.gres) = (Some(2..=2), Some(2), vec![Gres::gpus(None, 2)]), ""),
            (site, |job| (job.nodes, job.sharing) = (Some(2..=2), Sharing::Nobody), ""),
            (site, |job| (job.tasks, job.tasks_per_node) = (Some(16), Some(8)), ""),
            (site, |job| (job.nodes, job.tasks) = (Some(2..=2), Some(5)), ""),
            (site, |job| job.tasks = Some(12), ""),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn other_shapes_are_in_doubt() {
        let site = "node a Gres=gpu:2; node b Gres=gpu:2";
        assert_rule(check, &[
            (site, |job| job.nodes = Some(1..=2), "maybe Layout"),
            (site, |job| (job.tasks, job.tasks_per_node) = (Some(1), Some(4)), "maybe Layout"),
            (site, |job| job.tasks_per_socket = Some(2), "maybe Layout"),
            (site, |job| (job.gres_per_task, job.tasks) = (vec![Gres::gpus(None, 1)], Some(2)), "maybe Layout"),
            (site, |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 4)), Some(2..=2)), "maybe Layout"),
            (site, |job| (job.gres, job.cpus_per_gpu, job.tasks) = (vec![Gres::gpus(None, 1)], Some(2), Some(4)), "maybe Layout"),
            (site, |job| (job.gres, job.min_cpus_per_node) = (vec![Gres::gpus(None, 1)], Some(4)), "maybe Layout"),
            ("SelectType = select/linear", NOTHING, "maybe Layout"),
            ("partition main MaxCPUsPerNode=4", NOTHING, "maybe Layout"),
            ("node a; node b; partition main MaxMemPerCPU=4096 DefMemPerNode=8192",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(3)), "maybe Layout"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn a_plain_job_must_fit_without_a_clever_spread() {
        assert_rule(check, &[
            ("node a Gres=gpu:2; node b Gres=gpu:2", |job| job.gpus = Some(Gres::gpus(None, 3)), "maybe UnevenSpread"),
            ("node a; node b; node c CPUTot=16", |job| job.tasks = Some(24), ""),
            ("node a; node b; node c CPUTot=16; partition main MaxNodes=2", |job| job.tasks = Some(24), "maybe UnevenSpread"),
            ("node a CPUAlloc=7 AllocMem=1024 State=MIXED; running 1; node b Sockets=2 CoresPerSocket=2 ThreadsPerCore=2",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(4)), "maybe UnevenSpread"),
            ("node a Gres=gpu:2; node b Gres=gpu:1",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), "maybe UnevenSpread"),
            ("node a Gres=gpu:2; node b Gres=gpu:1; SLURM_VERSION = 24.11.5",
             |job| (job.gpus, job.nodes) = (Some(Gres::gpus(None, 2)), Some(1..=1)), ""),
            ("node a Sockets=2 CoresPerSocket=4 Gres=gpu:4(S:0-1) GresUsed=gpu:0 CPUAlloc=4 AllocMem=1024 State=MIXED; running 1",
             |job| (job.gpus, job.cpus_per_gpu) = (Some(Gres::gpus(None, 4)), Some(1)), "maybe UnevenSpread"),
        ]);
    }
}
