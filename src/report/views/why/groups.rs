//! Gathers jobs by what holds them, and examines only a few of each gathering.

use std::hash::Hash;

use foldhash::HashMap;

use super::explanation::{Explanation, Outlook};
use crate::{
    model::{Cluster, Job, JobId, JobIndex, Submission},
    scheduler::{
        advice::diagnosis::{Diagnoser, Diagnosis},
        obstacle::Effect,
    },
};

/// The most jobs that are examined for one answer, besides those that are named one by one.
const MAX_EXAMINED: usize = 32;
/// Among more different requests with one reason, only the first and the largest are examined.
const MAX_EXAMINED_FOR_A_REASON: usize = 8;

/// Jobs that ask for the same.
type Alike = Vec<JobIndex>;

/// Rows that between them stand for all of `jobs`, which are in order. Stuck ones come first.
pub fn explain(diagnoser: &Diagnoser, jobs: Vec<JobIndex>, apart_by_id: bool) -> Vec<Explanation> {
    let cluster = diagnoser.scheduler.cluster;
    let by_reason = gather(jobs, |&job| slurms_view(diagnoser, job, apart_by_id));
    let (pending, others): (Vec<_>, Vec<_>) =
        by_reason.into_iter().partition(|jobs| cluster.job(jobs[0]).state.is_pending());
    let mut rows = Vec::from_iter(others.into_iter().map(Explanation::not_pending));
    let (reasons, mut left) = (pending.len(), MAX_EXAMINED);
    for (done, jobs) in pending.into_iter().enumerate() {
        let (requests, samples) = samples_first(cluster, gather_alike(cluster, jobs));
        let wanted =
            if requests.len() > MAX_EXAMINED_FOR_A_REASON { samples } else { requests.len() };
        // Each reason that is still to come keeps one examination.
        let examined = wanted.min(left.saturating_sub(reasons - done - 1).max(1)).min(left);
        left -= examined;
        rows.extend(explain_one_reason(diagnoser, requests, examined, examined >= samples));
    }
    rows.sort_by_key(|row| {
        (!row.is_examined, row.outlook != Outlook::Stuck, row.job(cluster).place_in_order())
    });
    rows
}

/// The requests that are not examined share the outlook of those that are, if those agree and
/// `has_samples`: they include the largest in each respect.
fn explain_one_reason(
    diagnoser: &Diagnoser,
    mut requests: Vec<Alike>,
    examined: usize,
    has_samples: bool,
) -> Vec<Explanation> {
    let cluster = diagnoser.scheduler.cluster;
    let in_order = |job: &JobIndex| cluster.job(*job).place_in_order();
    let mut rest = requests.split_off(examined).concat();
    requests.sort_by_key(|alike| in_order(&alike[0]));
    let examine = |alike: Alike| {
        let diagnosis = diagnoser.diagnose(alike[0]);
        (Explanation::pending(cluster, alike, &diagnosis), diagnosis)
    };
    let groups = gather(requests.into_iter().map(examine), |(row, _)| cinfos_view(row));
    let agree = has_samples && groups.len() == 1;
    let mut rows = Vec::new();
    for group in groups {
        let mut group = group.into_iter();
        let (mut row, diagnosis): (Explanation, Diagnosis) = group.next().expect("none is empty");
        let alike = row.jobs.clone();
        row.jobs.extend(group.flat_map(|(other, _)| other.jobs));
        if agree {
            row.jobs.append(&mut rest);
        }
        row.jobs.sort_by_key(in_order);
        row.add_fixes(diagnoser, &diagnosis, &alike);
        rows.push(row);
    }
    rest.sort_by_key(in_order);
    rows.extend((!rest.is_empty()).then(|| Explanation::unexamined(rest)));
    rows
}

/// Jobs can be in one group only if they agree on this, which costs nothing to tell.
fn slurms_view<'a>(
    diagnoser: &Diagnoser<'a>,
    index: JobIndex,
    apart_by_id: bool,
) -> impl Hash + Eq + use<'a> {
    let cluster = diagnoser.scheduler.cluster;
    let job = cluster.job(index);
    let is_throttled = job.reason.as_deref() == Some("JobArrayTaskLimit");
    let number = (apart_by_id || is_throttled).then(|| job.place_in_order().0);
    let component = match job.id {
        JobId::Heterogeneous { offset, .. } => Some(offset),
        _ => None,
    };
    let gpu_types = Vec::from_iter(job.requested.gpus.iter().flatten().map(|(kind, _)| kind));
    let blocker = diagnoser.blocker_of(index).map(|blocker| &cluster.job(blocker).reason);
    let place = (&job.partitions, &job.account, &job.qos, &job.reservation, &job.licenses);
    (&job.slurm_state, &job.reason, job.uid, place, gpu_types, blocker, number, component)
}

/// Examined jobs are in one group if they agree on this. Waiting for room is one cause, however
/// each job falls short of it.
fn cinfos_view(row: &Explanation) -> impl Hash + Eq + use<> {
    let is_for_room = |kind| ["resources", "priority", "backfill", "reservation"].contains(&kind);
    let mut causes = Vec::new();
    for (obstacle, words) in row.obstacles.iter().zip(&row.obstacle_rows) {
        match obstacle.effect {
            Effect::Permanent => causes.push((words.kind, true)),
            Effect::Temporary if !is_for_room(words.kind) => causes.push((words.kind, false)),
            _ => {}
        }
    }
    causes.sort_unstable();
    causes.dedup();
    (row.outlook, row.actor, causes)
}

/// Moves the first request, the last, and the largest in each respect to the front, and counts them.
fn samples_first(cluster: &Cluster, requests: Vec<Alike>) -> (Vec<Alike>, usize) {
    let job = |index: usize| cluster.job(requests[index][0]);
    let sizes: [fn(&Job) -> Option<u64>; 5] = [
        |job| Some(job.node_count.into()),
        |job| job.requested.cpus,
        |job| job.requested.mem_mib,
        |job| job.requested.gpu_count(),
        |job| Some(job.time_limit?.seconds().unwrap_or(u64::MAX)),
    ];
    let largest =
        sizes.iter().filter_map(|size| (0..requests.len()).max_by_key(|&at| size(job(at))));
    let samples = Vec::from_iter([0, requests.len() - 1].into_iter().chain(largest));
    let (first, later): (Vec<_>, Vec<_>) =
        requests.into_iter().enumerate().partition(|(index, _)| samples.contains(index));
    let count = first.len();
    (first.into_iter().chain(later).map(|(_, alike)| alike).collect(), count)
}

fn gather_alike(cluster: &Cluster, jobs: Vec<JobIndex>) -> Vec<Alike> {
    // A job is eligible from its submission, unless it has a begin time.
    let request = |job: &Job| {
        let begins = job.reason.as_deref() == Some("BeginTime");
        let asked = job.submission.as_deref().cloned()?;
        Some(Submission { eligible_time: asked.eligible_time.filter(|_| begins), ..asked })
    };
    let totals = |&job: &JobIndex| {
        let job = cluster.job(job);
        (&job.tres, job.time_limit, &job.dependency, job.sharing as u8)
    };
    // The details cannot be hashed, but jobs with the same totals nearly always share them.
    let split = |jobs: Vec<JobIndex>| {
        let same =
            |a: &JobIndex, b: &JobIndex| request(cluster.job(*a)) == request(cluster.job(*b));
        Vec::from_iter(jobs.chunk_by(same).map(<[_]>::to_vec))
    };
    gather(jobs, totals).into_iter().flat_map(split).collect()
}

/// Keeps the order, both of the groups and within each.
fn gather<T, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), HashMap::default());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}
