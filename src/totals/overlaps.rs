//! Running jobs whose time reaches into a reservation that has yet to begin.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use crate::model::{Cluster, JobIndex, JobState, Reservation, Text};

/// Slurm starts no such job, but an admin can reserve nodes over one, or extend its time.
#[derive(Clone)]
pub struct Overlap {
    pub reservation: Text,
    pub start: Timestamp,
    pub job: JobIndex,
    /// Those that the two share.
    pub nodes: Vec<Text>,
    /// `None` if nothing will end the job.
    pub job_end: Option<Timestamp>,
}

/// By reservation, and then the job that ends last first. Only nodes that pass `is_chosen` count.
/// `None` if jobs that could overlap are not all known.
pub fn overlaps(cluster: &Cluster, is_chosen: impl Fn(&str) -> bool) -> Option<Vec<Overlap>> {
    let mut coming: Vec<&Reservation> = cluster.reservations.loaded()?.iter().collect();
    coming.retain(|reservation| reservation.will_take_nodes(cluster.now));
    coming.sort_by_key(|reservation| (reservation.start, &reservation.name));
    let mut coming_to: HashMap<Text, Vec<usize>> = HashMap::default();
    for (position, reservation) in coming.iter().enumerate() {
        // libslurm hides which cores a job has, so one on a partly reserved node may be clear.
        let partly_taken: HashSet<&str> =
            reservation.cores.iter().map(|(name, _)| &**name).collect();
        reservation.nodes.for_each(|name| {
            if is_chosen(name) && !partly_taken.contains(name) {
                coming_to.entry(name.into()).or_default().push(position);
            }
        });
    }
    if coming_to.is_empty() {
        return Some(Vec::new());
    }
    cluster.all_jobs()?;

    let mut shared: HashMap<_, Vec<Text>> = HashMap::default();
    let running = cluster.indexed_jobs().filter(|(_, job)| job.state.holds_nodes());
    for (index, job) in running.filter(|(_, job)| job.state != JobState::Completing) {
        let end = cluster.end_of(job).unwrap_or(Timestamp::MAX);
        let is_in_the_way = |&&position: &&usize| {
            end > coming[position].start && job.reservation.as_ref() != Some(&coming[position].name)
        };
        job.nodes.for_each(|name| {
            let Some((name, positions)) = coming_to.get_key_value(name) else { return };
            for &position in positions.iter().filter(is_in_the_way) {
                shared.entry((position, Reverse(end), index)).or_default().push(name.clone());
            }
        });
    }
    let mut shared = Vec::from_iter(shared);
    shared.sort_unstable_by_key(|&(key, _)| key);
    let overlap = |((position, _, job), nodes): ((usize, _, JobIndex), _)| Overlap {
        reservation: coming[position].name.clone(),
        start: coming[position].start,
        job_end: cluster.end_of(cluster.job(job)),
        job,
        nodes,
    };
    Some(shared.into_iter().map(overlap).collect())
}
