//! Warnings about names in a filter that match nothing, and so may be mistyped.

use foldhash::HashSet;

use crate::{
    error::did_you_mean,
    model::{Cluster, Job, Text, natural},
    process::printable::excerpt,
};

/// A warning, which starts with `complaint`, for each of the `typed` names that is not `known`
/// in any letter case.
pub fn among<I: Iterator<Item = Text>>(
    complaint: &str,
    typed: &[String],
    known: impl FnOnce() -> I,
) -> Vec<String> {
    if typed.is_empty() {
        return Vec::new();
    }
    let known = natural::distinct(known().collect::<HashSet<Text>>());
    let is_unknown = |name: &&String| !known.iter().any(|other| other.eq_ignore_ascii_case(name));
    let warning = |name: &String| unknown(complaint, name, known.iter().map(|name| &**name));
    typed.iter().filter(is_unknown).map(warning).collect()
}

pub fn unknown<'a>(complaint: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!("{complaint} '{}'{}", excerpt(name), did_you_mean(name, known))
}

/// A warning if no job has this id. It offers an id that is one slip of the finger away,
/// preferring the viewer's jobs and then the latest.
pub fn job(id: &str, cluster: &Cluster) -> Option<String> {
    if cluster.runs().any(|job| job.has_id(id)) {
        return None;
    }
    let viewer = cluster.viewer.as_ref().map(|viewer| viewer.uid);
    let typed = id.split(['_', '+']).next().unwrap_or(id);
    let near = |job: &Job| {
        let (number, _) = job.place_in_order();
        let slips = strsim::osa_distance(typed, &number.to_string());
        (slips <= 1).then_some((slips == 0, viewer.is_some() && job.uid == viewer, number))
    };
    let guess = cluster.jobs.iter().filter_map(near).max();
    let guess = guess.map(|(.., number)| format!("; did you mean {number}?")).unwrap_or_default();
    Some(format!("no job has the id {}{guess}", excerpt(id)))
}
