//! An option, flag or setting that the model does not follow leaves a start in doubt, by name.

use super::Case;
use crate::{
    model::{
        Flags, QosFlags, Text,
        coverage::{Touches, Unmodelled},
        natural,
    },
    scheduler::{
        obstacle::{Doubt, Obstacle},
        placement::{candidate::Candidate, survey::Survey},
    },
};

pub fn check_request(case: &Case) -> Vec<Obstacle> {
    let request = case.candidate.request;
    let options = (!request.not_understood.is_empty())
        .then(|| Doubt::NotUnderstood(request.not_understood.clone()));
    let mps = request.all_gres().any(|gres| gres.name == "mps").then_some(Doubt::MpsShares);
    options.into_iter().chain(mps).map(Obstacle::doubt).collect()
}

pub fn check_site(case: &Case) -> Vec<Obstacle> {
    let Candidate {
        cluster, config, request, partition, reservation, membership, job, access, ..
    } = case.candidate;
    let Some(available) = case.placement.available() else {
        return Vec::new();
    };
    let touches = |setting: &&Unmodelled| match setting.touches {
        Touches::AnyJob => true,
        Touches::GpuJobs => request.all_gres().next().is_some(),
        Touches::MultiNodeJobs => {
            case.placement.allocation(available).nodes > 1 || job.is_whole_node()
        }
        Touches::UnevenJobs => is_uneven(case, available),
        Touches::PreemptingJobs => !case.placement.victims().is_empty(),
        Touches::NoteOnly => false,
    };
    let nearby = access.reservations.others().iter().filter(|other| {
        !other.reservation.unmodelled.is_empty() && available.nodes().any(|node| other.holds(node))
    });
    let of_reservations =
        nearby.map(|other| other.reservation).chain(*reservation).flat_map(|it| &it.unmodelled);
    let settings = config.unmodelled.iter().chain(&partition.unmodelled).chain(of_reservations);
    let mut names: Vec<Text> =
        settings.filter(touches).map(|setting| setting.name.clone()).collect();

    let status = |node| &cluster.node(node).status;
    if !case
        .placement
        .surveyor
        .fits_on(available, |node| !status(node).flags.contains(Flags::UNMODELLED))
    {
        names.extend(
            available.nodes().flat_map(|node| status(node).unmodelled_flags()).map(Text::from),
        );
    }
    if membership.qos.is_some_and(|qos| qos.has(QosFlags::EnforceUsageThreshold)) {
        names.push("EnforceUsageThreshold".into());
    }
    Vec::from_iter(
        (!names.is_empty()).then(|| Obstacle::doubt(Doubt::NotModelled(natural::distinct(names)))),
    )
}

/// Whether Slurm is left to choose how many tasks or GPUs go on each node, or on which sockets.
fn is_uneven(case: &Case, available: &Survey) -> bool {
    let Candidate { cluster, request, job, .. } = case.candidate;
    // Even a free choice of nodes can go wrong, once the tasks may have to be spread.
    let may_spread = available.offers.iter().any(|(_, offer)| offer.tasks < job.tasks);
    let leaves_counts = *job.asked_nodes.end() > 1
        && (job.tasks.max(job.total_gpus()) > job.max_nodes || may_spread)
        && request.tasks_per_node.is_none();
    let is_widened = job.min_nodes > *job.asked_nodes.start();
    // Under LLN, Slurm may refuse the job where it would add nodes to those that are required.
    let may_add_nodes = case.candidate.has_nodelist_and_range();
    let minds_sockets = request.tasks_per_socket.is_some() || request.wants_gpus();
    let is_untied = |node| !cluster.node(node).ties_gpus_to_sockets();
    let has_tasks_by_gpus = request.wants_gpus() && job.max_tasks_per_node > 1;
    leaves_counts
        || is_widened
        || may_add_nodes
        || (minds_sockets && job.min_nodes > 1)
        || (has_tasks_by_gpus && !case.placement.surveyor.fits_on(available, is_untied))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{
        Gres,
        testing::{NOTHING, assert_rule, names},
    };

    #[test]
    #[rustfmt::skip]
    fn a_setting_leaves_a_doubt_only_where_it_could_matter() {
        assert_rule(check_site, &[
            ("", NOTHING, ""),
            ("NewLimit = 3", NOTHING, "maybe NotModelled"),
            ("JobSubmitPlugins = lua", NOTHING, ""),
            ("partition main NewLimit=3", NOTHING, "maybe NotModelled"),
            ("reservation r StartTime=@11:00 Flags=NEW_FLAG", NOTHING, "maybe NotModelled"),
            ("node a State=IDLE+NEW_FLAG", NOTHING, "maybe NotModelled"),
            ("node a State=IDLE+NEW_FLAG; node b", NOTHING, ""),
            ("node a; node b; partition main LLN=YES", |job| job.tasks = Some(3), ""),
            ("node a; node b; partition main LLN=YES",
             |job| (job.nodelist, job.nodes, job.tasks_per_node) = ("a".parse().unwrap(), Some(1..=2), Some(1)), "maybe NotModelled"),
            ("node a; node b; partition main LLN=YES",
             |job| (job.nodelist, job.nodes, job.tasks_per_node) = ("a".parse().unwrap(), Some(2..=2), Some(1)), ""),
            ("node a; node b; partition main LLN=YES MinNodes=2", |_| {}, "maybe NotModelled"),
            ("node a Gres=gpu:2(S:0-1); partition main LLN=YES",
             |job| (job.gres, job.tasks_per_node) = (vec![Gres::gpus(None, 1)], Some(2)), "maybe NotModelled"),
            ("node a; node b; partition main LLN=YES",
             |job| (job.nodes, job.tasks_per_socket) = (Some(2..=2), Some(2)), "maybe NotModelled"),
            ("node a; node b; partition main LLN=YES", |job| job.tasks = Some(9), "maybe NotModelled"),
            ("node a; node b; partition main LLN=YES",
             |job| (job.nodes, job.tasks) = (Some(2..=2), Some(3)), "maybe NotModelled"),
            ("node a; node b; SelectTypeParameters = CR_CORE,CR_LLN",
             |job| (job.tasks, job.cpus_per_task) = (Some(2), Some(8)), "maybe NotModelled"),
            ("node b; TopologyPlugin = topology/block", NOTHING, ""),
            ("node b; TopologyPlugin = topology/block",
             |job| job.nodes = Some(2..=2), "maybe NotModelled"),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn so_does_an_option() {
        assert_rule(check_request, &[
            ("", NOTHING, ""),
            ("", |job| job.not_understood = names("--switches"), "maybe NotUnderstood"),
        ]);
    }
}
