//! Sites often give the same nodes to several partitions that differ only in their limits. A job
//! finds the same room in each of those, so the nodes are asked once for them all.

use std::{
    cell::{OnceCell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use foldhash::HashMap;
use jiff::Timestamp;

use super::{candidate::Candidate, preempting::Preemption, survey::Survey};
use crate::{
    model::NodeIndex,
    model::{
        AccessList, OverSubscribe, Partition, PartitionState, ReservationFlags, Text, time::Limit,
    },
    scheduler::{
        policy::priority::QueueRank,
        request::{Request, resolved::ResolvedRequest},
    },
};

/// Enough for every amount that a search for a suggestion tries in one partition.
const KEPT: usize = 16;

/// What the nodes have answered so far.
#[derive(Default)]
pub struct Surveys {
    pub empty: OnceCell<Survey>,
    pub now: OnceCell<Survey>,
    pub preemption: OnceCell<Option<Preemption>>,
    /// By the earliest start that was allowed.
    pub first_starts: RefCell<HashMap<Timestamp, Option<Timestamp>>>,
}

#[derive(Default)]
pub struct RecentSurveys(RefCell<VecDeque<(Terms, Rc<Surveys>)>>);

impl RecentSurveys {
    pub fn of(&self, candidate: &Candidate) -> Rc<Surveys> {
        let (terms, mut recent) = (Terms::of(candidate), self.0.borrow_mut());
        if let Some((_, surveys)) = recent.iter().find(|(other, _)| *other == terms) {
            return Rc::clone(surveys);
        }
        let surveys = Rc::<Surveys>::default();
        recent.truncate(KEPT - 1);
        recent.push_front((terms, Rc::clone(&surveys)));
        surveys
    }
}

/// All that a node's answer to a candidate can depend on.
#[derive(PartialEq)]
struct Terms {
    job: ResolvedRequest,
    request: Request,
    partition: Partition,
    rank: QueueRank,
    uid: Option<u32>,
    qos: Option<Text>,
    reservation: Option<Text>,
    mcs_label: Option<Text>,
    nodes: Vec<NodeIndex>,
}

impl Terms {
    fn of(candidate: &Candidate) -> Self {
        let Candidate { cluster, request, partition, access, .. } = candidate;
        Self {
            job: candidate.job.clone(),
            request: Request { partitions: Vec::new(), ..(*request).clone() },
            // A setting counts unless it is blanked here.
            partition: Partition {
                name: if name_matters(candidate) { partition.name.clone() } else { "".into() },
                state: PartitionState::Up,
                is_default: false,
                is_hidden: false,
                max_time: Limit::Unlimited,
                default_time: None,
                partition_qos: None,
                groups: AccessList::Everyone,
                accounts: AccessList::Everyone,
                qos: AccessList::Everyone,
                ..(*partition).clone()
            },
            rank: candidate.rank,
            uid: access.uid,
            qos: candidate.membership.qos_name.clone(),
            reservation: candidate.reservation.map(|reservation| reservation.name.clone()),
            mcs_label: access.mcs_label.clone(),
            nodes: cluster.members(&partition.name).to_vec(),
        }
    }
}

/// Whether nodes tell the partition's own jobs from others, or a reservation may take it whole.
fn name_matters(Candidate { cluster, partition, .. }: &Candidate) -> bool {
    partition.oversubscribe != OverSubscribe::No
        || partition.caps_cpus()
        || cluster.reservations.iter().any(|reservation| {
            reservation.flags.contains(ReservationFlags::PART_NODES)
                && reservation.partition.as_ref() == Some(&partition.name)
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::{Scheduler, Submitter, Verdict, testing::site};

    /// `main`, where the job fits now, is judged first.
    #[test]
    #[rustfmt::skip]
    fn a_partition_takes_over_only_the_answers_that_hold_for_it() {
        let busy = "CPUAlloc=2 AllocMem=1024 State=MIXED Partitions=main,other";
        for (rest, verdict) in [
            ("partition other MaxTime=2-00:00:00; running 1", Verdict::Now),
            ("partition other DefMemPerCPU=8192; running 1", Verdict::Later),
            ("partition other OverSubscribe=EXCLUSIVE; running 1", Verdict::Later),
            ("partition other ExclusiveUser=YES; running 1", Verdict::Later),
            ("partition other DefaultTime=600; running 1; reservation r StartTime=@11:00", Verdict::Later),
            ("partition main MaxCPUsPerNode=5; partition other MaxCPUsPerNode=5; \
              running 1 Partition=other; running 2 AllocTRES=cpu=1", Verdict::Later),
            ("partition other MaxCPUsPerNode=3; running 1", Verdict::Never),
            ("partition main PriorityTier=2; partition other PriorityTier=1; running 1; \
              pending 2 Partition=other StartTime=@09:30 SchedNodeList=a", Verdict::Later),
        ] {
            let cluster = site(&format!("node a {busy}; {rest}"));
            let scheduler = Scheduler::new(&cluster);
            let request = Request { cpus_per_task: Some(4), ..Request::default() };
            let verdicts = ["main", "other"].map(|name| {
                scheduler.judge(&Submitter::default(), &request, cluster.partition(name).unwrap()).verdict
            });
            assert!(verdicts[0] <= Verdict::Maybe && verdicts[1] == verdict, "{rest}: {verdicts:?}");
        }
    }

    #[test]
    fn partitions_share_surveys_only_if_they_have_the_same_nodes() {
        let cluster = site(
            "node a Partitions=main,long,wide; node b Partitions=wide; \
             partition long MaxTime=7-00:00:00; partition wide",
        );
        let (submitter, request, recent) = Default::default();
        let [main, long, wide] = ["main", "long", "wide"].map(|name| {
            let partition = cluster.partition(name).unwrap();
            let candidate = Candidate::new(&cluster, &submitter, &request, partition, None, None);
            RecentSurveys::of(&recent, &candidate)
        });
        assert!(Rc::ptr_eq(&main, &long) && !Rc::ptr_eq(&main, &wide));
    }
}
