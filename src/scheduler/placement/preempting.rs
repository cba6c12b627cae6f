//! Making room for a job by preempting others (`_run_now`).

use super::{
    node_load::Departed,
    offers,
    survey::{Survey, Surveyor},
};
use crate::model::{JobIndex, NodeIndex, PreemptType};

pub struct Preemption {
    /// The nodes with every job that may be preempted gone.
    pub survey: Survey,
    /// All those jobs, and the few whose room the job would take; both sorted.
    pub preemptable: Vec<JobIndex>,
    pub victims: Vec<JobIndex>,
}

/// `None` if preempting would not start the job.
pub fn make_room(surveyor: &Surveyor, capable: &Survey) -> Option<Preemption> {
    let candidate = surveyor.candidate;
    let (cluster, preemptor) = (candidate.cluster, candidate.preemptor());
    if candidate.config.preempt_type == PreemptType::None {
        return None;
    }
    let preemptable_on = |nodes: &mut dyn Iterator<Item = NodeIndex>| {
        let jobs = nodes.flat_map(|node| cluster.jobs_on(node)).copied();
        let mut jobs: Vec<JobIndex> =
            jobs.filter(|&job| preemptor.may_preempt(cluster.job(job))).collect();
        jobs.sort_unstable();
        jobs.dedup();
        jobs
    };
    let preemptable = preemptable_on(&mut capable.nodes());
    let survey = surveyor.now(capable, surveyor.job.time, Departed::Preempted(&preemptable));
    if !survey.fits() {
        return None;
    }

    // Slurm spares what it can, beginning with the jobs that it would least like to preempt.
    let chosen =
        offers::choose(surveyor.job, &survey.offers, |node| cluster.jobs_on(node).len() as u32);
    let mut victims = preemptable_on(&mut chosen.iter().copied());
    let mut by_worth = victims.clone();
    by_worth.sort_by_key(|&job| {
        let job = cluster.job(job);
        std::cmp::Reverse((
            cluster.partition_of(job).map(|partition| partition.priority_tier),
            job.node_count,
        ))
    });
    let run = surveyor.run(cluster.now, surveyor.job.time);
    for spared in by_worth.into_iter().take(MAX_SPARED) {
        let rest: Vec<JobIndex> = victims.iter().copied().filter(|&job| job != spared).collect();
        let offer = |node| surveyor.offer(node, &run, Departed::Preempted(&rest));
        if surveyor.survey(chosen.iter().copied(), offer).fits() {
            victims = rest;
        }
    }
    Some(Preemption { survey, preemptable, victims })
}

/// Each try surveys the job's nodes again. Past this many, the count of victims may be high.
const MAX_SPARED: usize = 200;

#[cfg(test)]
mod tests {
    use crate::scheduler::{Request, Scheduler, Submitter, testing::site};

    #[test]
    fn a_job_that_names_a_later_node_preempts_no_more_than_it_needs() {
        let cluster = site(
            "PreemptType = preempt/partition_prio; partition main PriorityTier=2; \
             partition low PreemptMode=CANCEL; node a; node b; \
             node c CPUAlloc=8 AllocMem=2048 State=ALLOCATED; \
             running 1 Partition=low NodeList=c AllocTRES=cpu=4,mem=1G; \
             running 2 Partition=low NodeList=c AllocTRES=cpu=4,mem=1G",
        );
        let request = Request {
            nodes: Some(3..=3),
            cpus_per_task: Some(4),
            nodelist: "c".parse().unwrap(),
            ..Request::default()
        };
        let main = cluster.partition("main").unwrap();
        let judgement = Scheduler::new(&cluster).judge(&Submitter::default(), &request, main);
        assert_eq!(judgement.opening.unwrap().preempts.len(), 1);
    }
}
