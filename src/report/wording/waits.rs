//! Real waits, as values and in words.

use super::{amounts::counted, missing::history_warnings};
use crate::{
    model::{Bound, Cluster, Measured, Since, time::Limit},
    report::fields::value::Value,
    totals::waits::WaitTotals,
};

/// What programs get: nothing without history, and unknown where too few have started to tell.
pub fn seconds(
    waits: Option<WaitTotals>,
    figure: fn(WaitTotals) -> Option<Measured<u64>>,
) -> Value<'static> {
    let exact = |waits| figure(waits).filter(|it| it.bound == Bound::Exact);
    waits
        .filter(|waits| waits.jobs > 0)
        .map(|waits| Value::or_unknown(exact(waits).map(|it| Limit::Seconds(it.value))))
        .into()
}

/// Such as "2h", or ">14h" where the longest still wait.
pub fn figure(wait: Measured<u64>) -> String {
    let sign = if wait.bound == Bound::AtLeast { ">" } else { "" };
    format!("{sign}{}", Limit::Seconds(wait.value).roughly())
}

pub fn of_like_jobs(waits: WaitTotals) -> String {
    let jobs = counted(waits.jobs as u64, "job");
    let Some((median, p90)) = waits.median.zip(waits.p90) else {
        return format!("too few similar jobs to tell the wait ({jobs})");
    };
    let time = |wait: Measured<u64>| Limit::Seconds(wait.value).roughly();
    let who = if waits.is_of_delayed { "similar jobs that queued" } else { "similar jobs" };
    match (median.bound, p90.bound) {
        (Bound::AtLeast, _) => {
            format!("most {who} still wait, some after {} ({jobs})", time(median))
        }
        (_, Bound::AtLeast) => {
            format!("{who} waited {}; some still wait after {} ({jobs})", time(median), time(p90))
        }
        _ => format!("{who} waited {}; 9 in 10 under {} ({jobs})", time(median), time(p90)),
    }
}

pub fn warnings(cluster: &Cluster, since: Since) -> Vec<String> {
    let is_private = cluster.jobs_are_private();
    let mut warnings = history_warnings(cluster, since, !is_private);
    warnings.extend(
        is_private
            .then(|| "jobs are private here, so these waits are of your own alone".to_owned()),
    );
    warnings
}
