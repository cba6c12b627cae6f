//! `fit --since`: what like jobs have waited. It never changes a verdict.

use super::answer::Answer;
use crate::{
    model::{Cluster, Since},
    report::wording::waits::of_like_jobs,
    scheduler::{Request, Verdict},
    totals::waits::{self, WaitTotals},
};

/// Also ranks the answers of `later` by those waits.
pub fn add(answers: &mut [Answer], cluster: &Cluster, request: &Request, since: Since) {
    let Some(all) = waits::by_partition(cluster, since.start(cluster.now)) else { return };
    for answer in answers.iter_mut().filter(|answer| answer.judgement.verdict != Verdict::Never) {
        let name = answer.judgement.alternate.as_ref().unwrap_or(&answer.partition);
        let Some(partition) = cluster.partition(name) else { continue };
        let (waits, must_wait) = (all.get(&**name), answer.judgement.verdict == Verdict::Later);
        let size = request.size_in(cluster, partition);
        let like = WaitTotals::of_like(waits.map_or(&[], Vec::as_slice), &size, must_wait);
        answer.remarks.extend(must_wait.then(|| of_like_jobs(like)));
        answer.waits = Some(like);
    }
    for alike in answers.chunk_by_mut(|a, b| a.judgement.verdict == b.judgement.verdict) {
        alike.sort_by_key(|answer| answer.likely_wait().unwrap_or(u64::MAX));
    }
}
