//! An option, flag or setting that the model does not follow leaves a start in doubt, by name.

use super::Case;
use crate::{
    model::{
        AllocationUnit, Flags, QosFlags, Sharing, Text,
        coverage::{Touches, Unmodelled},
        natural,
    },
    scheduler::{
        Memory,
        obstacle::{Doubt, Obstacle},
        placement::{candidate::Candidate, survey::Survey},
        request::shape::Shape,
    },
};

pub fn check_request(case: &Case) -> Vec<Obstacle> {
    let request = case.candidate.request;
    let options = Some(&request.not_understood).filter(|options| !options.is_empty());
    Vec::from_iter(options.map(|options| Obstacle::doubt(Doubt::NotUnderstood(options.clone()))))
}

pub fn check_site(case: &Case) -> Vec<Obstacle> {
    let Candidate {
        cluster, config, request, partition, reservation, membership, job, access, ..
    } = case.candidate;
    let Some(available) = case.placement.available() else {
        return Vec::new();
    };
    let is_one_task =
        job.tasks_on(job.min_nodes) == 1 && job.min_nodes == 1 && job.total_gpus() <= 1;
    let touches = |setting: &&Unmodelled| match setting.touches {
        Touches::AnyJob => true,
        Touches::GpuJobs => request.all_gres().next().is_some(),
        Touches::MultiNodeJobs => {
            case.placement.allocation(available).nodes > 1 || job.sharing == Sharing::NobodyInBlock
        }
        Touches::UnevenJobs => {
            !is_one_task
                && (request.wants_gpus() || case.candidate.shape() != Ok(Shape::SameOnEachNode))
        }
        Touches::PreemptingJobs => !case.placement.victims().is_empty(),
        Touches::Submission | Touches::NoteOnly => false,
    };
    let nearby = access.reservations.others().iter().filter(|other| {
        !other.reservation.unmodelled.is_empty() && available.nodes().any(|node| other.holds(node))
    });
    let of_reservations =
        nearby.map(|other| other.reservation).chain(*reservation).flat_map(|it| &it.unmodelled);
    let settings = config.unmodelled.iter().chain(&partition.unmodelled).chain(of_reservations);
    let (of_layout, others): (Vec<_>, Vec<_>) =
        settings.filter(touches).partition(|setting| setting.touches.is_layout());
    let of_layout = Vec::from_iter(of_layout.iter().map(|setting| setting.name.to_string()));
    let mut names: Vec<Text> = others.iter().map(|setting| setting.name.clone()).collect();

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
    names.extend(beyond_slurms_test(case, available).map(Text::from));
    let doubts = [
        (!names.is_empty()).then(|| Doubt::NotModelled(natural::distinct(names))),
        (!of_layout.is_empty()).then(|| Doubt::Layout(natural::distinct(of_layout))),
    ];
    doubts.into_iter().flatten().map(Obstacle::doubt).collect()
}

/// The settings under which Slurm may refuse or hold a job that its own test accepts.
fn beyond_slurms_test(case: &Case, available: &Survey) -> impl Iterator<Item = &'static str> {
    let Candidate { cluster, partition, job, .. } = case.candidate;
    let spans_nodes = || case.placement.allocation(available).nodes > 1;
    let pays_for_sockets = job.selection.unit == AllocationUnit::Socket
        && matches!(job.memory, Some(Memory::PerCpu(_)));
    let has_wide_core = |node| cluster.node(node).cpus_on_core() > job.cpus_per_task;
    let settings = [
        // The controller holds the job against this cap, but that selector does not.
        ("MaxCPUsPerNode", job.selection.is_linear() && partition.caps_cpus()),
        // The test stops before it rounds each node's share up to whole sockets.
        ("CR_Socket", pays_for_sockets && spans_nodes()),
        // Slurm keeps a core back for each further node, and may leave the first less than a task.
        (
            "MaxMemPerCPU",
            job.has_multiplied_cpus && available.nodes().any(has_wide_core) && spans_nodes(),
        ),
    ];
    settings.into_iter().filter_map(|(name, applies)| applies.then_some(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{
        Gres, Request,
        testing::{NOTHING, assert_rule, names},
    };

    #[test]
    #[rustfmt::skip]
    fn a_setting_leaves_a_doubt_only_where_it_could_matter() {
        let sockets = "node a; node b; SelectTypeParameters = CR_SOCKET_MEMORY";
        let over_the_limit: fn(&mut Request) =
            |job| (job.nodes, job.memory) = (Some(2..=2), Some(Memory::PerCpu(3072)));
        assert_rule(check_site, &[
            ("", NOTHING, ""),
            ("NewLimit = 3", NOTHING, "maybe NotModelled"),
            ("JobSubmitPlugins = lua", NOTHING, ""),
            ("partition main NewLimit=3", NOTHING, "maybe NotModelled"),
            ("reservation r StartTime=@11:00 Flags=NEW_FLAG", NOTHING, "maybe NotModelled"),
            ("node a State=IDLE+NEW_FLAG", NOTHING, "maybe NotModelled"),
            ("node a State=IDLE+NEW_FLAG; node b", NOTHING, ""),
            ("node a; node b; partition main LLN=YES", |job| job.cpus_per_task = Some(3), ""),
            ("node a; node b; partition main LLN=YES",
             |job| (job.nodes, job.tasks_per_node) = (Some(2..=2), Some(2)), ""),
            ("node a; node b; SelectTypeParameters = CR_CORE,CR_LLN", |job| job.tasks = Some(9), "maybe Layout"),
            ("node a Gres=gpu:2(S:0-1); partition main LLN=YES",
             |job| (job.gres, job.tasks_per_node) = (vec![Gres::gpus(None, 1)], Some(2)), "maybe Layout"),
            (sockets, |job| job.tasks = Some(2), ""),
            (sockets, |job| job.tasks = Some(12), "maybe NotModelled"),
            ("node a; node b; partition main MaxMemPerCPU=2048", over_the_limit, ""),
            ("node a; node b Sockets=1 CoresPerSocket=2 ThreadsPerCore=4; partition main MaxMemPerCPU=2048",
             over_the_limit, "maybe NotModelled"),
            ("node b; TopologyPlugin = topology/block", |job| job.sharing = Sharing::Nobody, ""),
            ("node b; TopologyPlugin = topology/block", |job| job.nodes = Some(2..=2), "maybe Layout"),
            ("node b; TopologyPlugin = topology/tree", |job| job.tasks = Some(8), ""),
            ("node b; TopologyPlugin = topology/tree", |job| job.tasks = Some(9), "maybe Layout"),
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
