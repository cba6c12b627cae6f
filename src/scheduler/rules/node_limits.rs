//! A partition's `MaxNodes` and `MinNodes`, and a `--nodelist` longer than `--nodes`
//! (`_qos_part_check`, `job_limits_check`).

use super::Case;
use crate::{
    model::EnforcePartLimits,
    scheduler::{
        obstacle::{Cause, Obstacle},
        placement::candidate::Candidate,
        release_rules::Behaviour,
        request::resolved::node_limits,
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let candidate = case.candidate;
    let Candidate { cluster, config, request, partition, membership, job, .. } = candidate;
    let (least, most) = node_limits(partition, membership.qos).into_inner();
    let (&fewest, &widest) = (job.asked_nodes.start(), job.asked_nodes.end());
    let listed = cluster.node_positions(&request.nodelist).len() as u64;
    let mut causes = Vec::new();

    let is_too_long = request.nodes.as_ref().is_some_and(|nodes| listed > *nodes.end());
    if is_too_long && !candidate.has(Behaviour::PicksFromNodelist) {
        causes.push(Cause::NodelistTooLong);
    }
    // Slurm holds a range against the limit even when its lower end would do.
    let asked = if request.nodes.is_some() { widest } else { fewest.max(least) };
    if asked > most {
        causes.push(Cause::MaxNodes { asked, limit: most });
    }
    let implied = request.tasks_per_node.map(|each| each.saturating_mul(fewest));
    let is_enforced = candidate.is_new()
        && config.partition_limits != EnforcePartLimits::No
        && (request.nodes.is_some() || candidate.has(Behaviour::ReconcilesTaskCounts));
    // A job is raised only to the lowest `MinNodes` of its list.
    let lowest = request.listed_partitions(cluster).map(|other| u64::from(other.min_nodes)).min();
    let asked = match request.nodes {
        _ if is_enforced || lowest.is_some_and(|lowest| lowest < least) => Some(fewest),
        Some(_) => Some(widest),
        None if candidate.has(Behaviour::CountsTasksAgainstMinNodes) => request.tasks.or(implied),
        None => None,
    };
    causes.extend(
        asked.filter(|&asked| asked < least).map(|asked| Cause::MinNodes { asked, limit: least }),
    );
    causes.into_iter().map(Obstacle::permanent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule, names};

    #[test]
    #[rustfmt::skip]
    fn a_range_is_held_to_the_limit_by_its_upper_end() {
        assert_rule(check, &[
            ("partition main MaxNodes=2", |job| job.nodes = Some(1..=2), ""),
            ("partition main MaxNodes=2", |job| job.nodes = Some(1..=3), "never MaxNodes"),
            ("partition main MinNodes=2", NOTHING, ""),
            ("partition main MinNodes=2; EnforcePartLimits = ALL", NOTHING, "never MinNodes"),
            ("partition main MinNodes=2; partition other", |job| job.partitions = names("main,other"), "never MinNodes"),
            ("partition main MinNodes=2 MaxNodes=1", NOTHING, "never MaxNodes"),
            ("partition main MinNodes=2", |job| job.nodes = Some(1..=1), "never MinNodes"),
            ("partition main MinNodes=2", |job| job.tasks = Some(1), "never MinNodes"),
            ("partition main MinNodes=2; SLURM_VERSION = 24.11.5", |job| job.tasks = Some(1), ""),
        ]);
    }
}
