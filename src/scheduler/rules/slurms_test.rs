//! What `sbatch --test-only` adds to the rules. It can lower a verdict, and settle a doubt about
//! admission or layout. It knows nothing of limits on running jobs or of backfill, so it leaves
//! every other obstacle standing.

use std::cmp::Reverse;

use super::Case;
use crate::{
    model::{Cluster, Job, NodeIndex, Partition, TestPlan, TestReply, time::Limit},
    scheduler::{
        obstacle::{Cause, Effect, NodeRejection, Obstacle, Question, TestObjection},
        placement::{
            candidate::Candidate,
            node_load::{Departed, NodeLoad},
            survey::Survey,
        },
    },
};

/// Mends the rules' `obstacles`. Returns the nodes on which Slurm has shown that it can lay the job
/// out now, if that was in doubt.
pub fn apply(case: &Case, reply: &TestReply, obstacles: &mut Vec<Obstacle>) -> Option<Survey> {
    let Candidate { cluster, partition, .. } = case.candidate;
    let mut object = |effect, objection| {
        obstacles.insert(0, Obstacle::new(effect, Cause::Test(objection)));
        None
    };
    match reply {
        TestReply::Refused { words, is_temporary } => {
            let effect = if *is_temporary { Effect::Temporary } else { Effect::Permanent };
            object(effect, TestObjection::Refused(words.clone()))
        }
        TestReply::NoNodes(words) => {
            object(effect_of_no_nodes(case), TestObjection::NoNodes(words.clone()))
        }
        TestReply::Accepted(TestPlan { partition: other, .. }) if *other != partition.name => {
            // Nothing is known of the job's chances in a partition that is hidden.
            let effect = cluster.partition(other).map_or(Effect::Uncertain, |_| Effect::Permanent);
            object(effect, TestObjection::Moved(other.clone()))
        }
        TestReply::Accepted(plan) => apply_plan(case, plan, obstacles),
    }
}

fn apply_plan(case: &Case, plan: &TestPlan, obstacles: &mut Vec<Obstacle>) -> Option<Survey> {
    let (Candidate { cluster, .. }, placement) = (case.candidate, &case.placement);
    obstacles.retain(|obstacle| obstacle.question() != Some(Question::Admission));
    for obstacle in obstacles.iter_mut().filter(|it| matches!(it.cause, Cause::Hardware(_))) {
        obstacle.effect = Effect::Uncertain;
    }
    let available = placement.available()?;
    let nodes = cluster.node_positions(&plan.nodes);
    let is_named = |node| nodes.binary_search(&node).is_ok();
    let lacks_room = available
        .rejections
        .iter()
        .any(|&(node, why)| why <= NodeRejection::InUse && is_named(node));
    // The selector names busy nodes for a later start, and has nothing to wait for on empty ones.
    let is_empty = |&node: &NodeIndex| NodeLoad::new(cluster, node, Departed::None).is_empty();
    let starts_now = match says_now(cluster, case.candidate.partition, plan) {
        _ if !nodes.is_empty() && nodes.iter().all(is_empty) => Some(true),
        None if lacks_room => Some(false),
        by_time => by_time,
    };
    if starts_now == Some(false) && obstacles.iter().all(|it| it.effect == Effect::Uncertain) {
        obstacles.insert(0, Obstacle::new(Effect::Temporary, Cause::Test(TestObjection::NotNow)));
    }
    let is_shown = starts_now == Some(true)
        && nodes.len() as u64 == plan.nodes.len()
        && nodes.iter().all(|&node| available.offer_of(node).is_some())
        && placement.surveyor.fits_on(available, is_named);
    let before = obstacles.len();
    obstacles.retain(|obstacle| !is_shown || obstacle.question() != Some(Question::Layout));
    let offers = available.offers.iter().copied().filter(|&(node, _)| is_named(node));
    (obstacles.len() < before).then(|| Survey { offers: offers.collect(), ..Survey::default() })
}

/// The test gives up where sbatch would queue the job: it looks only at nodes that are up and
/// unreserved, and only at those of `--nodelist` (`job_start_data`).
fn effect_of_no_nodes(case: &Case) -> Effect {
    let candidate @ Candidate { cluster, request, partition, job, .. } = case.candidate;
    let lacks_nodes_for_now = |other: &Partition| {
        let there = candidate.in_partition(other);
        let placement = Case::new(&there, case.queue).placement;
        let mut rejections = placement.now().rejections.iter();
        placement.when_empty().fits()
            && rejections
                .any(|&(_, why)| why > NodeRejection::InUse && why != NodeRejection::Planned)
    };
    // The reply does not say where a plugin has sent the job.
    let may_move = request.meets_submit_plugin(cluster);
    let mut partitions =
        cluster.partitions.iter().filter(|it| may_move || it.name == partition.name);
    let is_fair_test = request.nodelist.len() == 0
        && request.licenses.is_empty()
        && partition.max_nodes.is_none_or(|most| job.min_nodes <= most.into());
    match is_fair_test {
        false => Effect::Uncertain,
        true if partitions.any(lacks_nodes_for_now) => Effect::Temporary,
        true => Effect::Permanent,
    }
}

/// Whether the selector found room at once; `None` if the time does not tell. To the selector's
/// start, Slurm adds a delay for the pending jobs of at least the job's priority. That priority is
/// not known exactly, so the delay of each place in the queue is tried.
fn says_now(cluster: &Cluster, partition: &Partition, plan: &TestPlan) -> Option<bool> {
    if plan.wait.contains(&0) {
        return Some(true);
    }
    let delays = delays(cluster, partition)?;
    let is_later = *plan.wait.start() > delays.last().copied().unwrap_or(0);
    if is_later {
        Some(false)
    } else {
        delays.iter().any(|it| plan.wait.contains(it)).then_some(true)
    }
}

/// In seconds, behind the jobs of each priority (`_delayed_job_start_time`).
fn delays(cluster: &Cluster, partition: &Partition) -> Option<Vec<i64>> {
    let cpus = partition.total_cpus.filter(|&cpus| cpus > 0)?;
    let cpus_per_node = cpus.checked_div(partition.total_nodes?)?.max(1);
    let is_counted =
        |job: &&Job| job.state.is_pending() && job.partitions.contains(&partition.name);
    let mut jobs: Vec<&Job> = cluster.all_jobs()?.iter().filter(is_counted).collect();
    jobs.sort_by_key(|job| Reverse(job.priority));
    // Slurm multiplies in 32 bits, with no limit as the greatest number.
    let work = |job: &&Job| {
        let own_cpus = job.requested.cpus.unwrap_or(1) as u32;
        let minutes = match job.time_limit.unwrap_or(partition.max_time) {
            Limit::Seconds(seconds) => (seconds / 60) as u32,
            Limit::Unlimited => u32::MAX,
        };
        i64::from(own_cpus.max(job.node_count.wrapping_mul(cpus_per_node)).wrapping_mul(minutes))
    };
    let sums = jobs.chunk_by(|a, b| a.priority == b.priority).scan(0, |sum, alike| {
        *sum += alike.iter().map(work).sum::<i64>();
        Some(*sum / i64::from(cpus) * 60)
    });
    Some(sums.collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{Request, Scheduler, Submitter, Verdict, testing::site};

    fn accepted(partition: &str, nodes: &str, wait: i64) -> TestReply {
        let (partition, nodes) = (partition.into(), nodes.parse().unwrap());
        TestReply::Accepted(TestPlan { partition, nodes, wait: wait - 2..=wait + 2 })
    }

    /// A job of four CPUs on each of two nodes, where `a` is full and `b` and `c` are half so.
    #[test]
    #[rustfmt::skip]
    fn the_test_settles_only_what_it_covers() {
        let (tree, plugin) = ("TopologyPlugin = topology/tree", "JobSubmitPlugins = lua");
        // It adds 8 CPUs times 60 minutes, over 24 CPUs: 20 minutes.
        let queue = "TopologyPlugin = topology/tree; pending 9 Reason=Dependency Priority=5";
        let limit = "JobSubmitPlugins = lua; accounts normal GrpTRES=cpu=8(8)";
        let no_nodes = || TestReply::NoNodes(String::new());
        let refused = |is_temporary| TestReply::Refused { words: String::new(), is_temporary };
        for (rest, reply, verdict) in [
            (tree, accepted("main", "b,c", 0), Verdict::Now),
            (tree, accepted("main", "b,c", 7200), Verdict::Later),
            (tree, accepted("main", "b,unseen", 0), Verdict::Maybe),
            (queue, accepted("main", "b,c", 1200), Verdict::Now),
            (queue, accepted("main", "b,c", 600), Verdict::Maybe),
            (queue, accepted("main", "a,b", 600), Verdict::Later),
            (queue, accepted("main", "b,c", 8400), Verdict::Later),
            (tree, no_nodes(), Verdict::Never),
            ("node d State=IDLE+DRAIN", no_nodes(), Verdict::Later),
            (plugin, accepted("main", "b,c", 0), Verdict::Now),
            (plugin, accepted("other", "b,c", 0), Verdict::Never),
            (plugin, accepted("hidden", "b,c", 0), Verdict::Maybe),
            (plugin, refused(false), Verdict::Never),
            (plugin, refused(true), Verdict::Later),
            (limit, accepted("main", "b,c", 0), Verdict::Later),
        ] {
            let half = "CPUAlloc=4 AllocMem=1024 State=MIXED";
            let cluster = site(&format!(
                "node a CPUAlloc=8 AllocMem=1024 State=ALLOCATED; node b {half}; node c {half}; \
                 partition main TotalNodes=3 TotalCPUs=24; partition other; running 1 NodeList=a,b,c; {rest}"
            ));
            let request = Request { nodes: Some(2..=2), cpus_per_task: Some(4), ..Request::default() };
            let (submitter, main) = (Submitter::named(&cluster, "user1"), cluster.partition("main").unwrap());
            let judgement = Scheduler::new(&cluster).judge_with(&submitter, &request, main, Some(&reply));
            assert_eq!(judgement.verdict, verdict, "{rest}: {reply:?}");
        }
    }
}
