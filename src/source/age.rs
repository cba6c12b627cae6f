//! Whether saved records are recent enough to stand for the cluster as it is now.

use std::{fs, time::Duration};

use jiff::Timestamp;

use super::options::SavedOptions;
use crate::model::{Cluster, Origin, time::Limit};

/// How far the clocks of two hosts may differ.
const CLOCK_SKEW: Limit = Limit::Seconds(60);

/// Says so if a snapshot that was taken at `time` is too old, or dated in the future.
pub fn of_snapshot(time: Timestamp, max_age: Duration) -> Option<String> {
    complaint("snapshot", time, max_age)
}

/// The same for any saved input. Text does not tell its time, so its oldest file's is taken.
pub fn of_saved(cluster: &Cluster, options: &SavedOptions) -> Option<String> {
    let written = |path| Timestamp::try_from(fs::metadata(path).ok()?.modified().ok()?).ok();
    let files = options.files.iter().filter(|path| path.is_file());
    match cluster.origin {
        Origin::Snapshot => of_snapshot(cluster.now, options.max_age),
        Origin::File => {
            let time = options.now.or_else(|| files.filter_map(written).min())?;
            complaint("saved text", time, options.max_age)
        }
        _ => None,
    }
}

fn complaint(noun: &str, time: Timestamp, max_age: Duration) -> Option<String> {
    let (now, max_age) = (Timestamp::now(), Limit::Seconds(max_age.as_secs()));
    let (age, lead) = (Limit::between(time, now), Limit::between(now, time));
    if lead > CLOCK_SKEW {
        return Some(format!("the {noun} is dated {} in the future", lead.roughly()));
    }
    (age > max_age).then(|| {
        format!("the {noun} is {} old, past --max-age ({})", age.roughly(), max_age.briefly())
    })
}
