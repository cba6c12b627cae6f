//! The running jobs whose end would make room for a job.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{
    Placement,
    node_load::{Departed, departure},
    offers::{Offer, OfferTally},
};
use crate::{
    model::{JobIndex, NodeIndex, time::Limit},
    scheduler::obstacle::NodeRejection,
};

/// Lets jobs end in order until the nodes have room, and returns those that made a difference.
/// What is planned or reserved for later is left aside, as other obstacles tell that.
pub fn running_jobs(placement: &Placement) -> Vec<JobIndex> {
    let (surveyor, now) = (&placement.surveyor, placement.now());
    let cluster = placement.candidate.cluster;
    let end = |job| departure(cluster, cluster.job(job)).unwrap_or(Timestamp::MAX);
    let run = surveyor.run(cluster.now, Limit::Seconds(1));
    let offer = |node, departed: Departed| surveyor.offer(node, &run, departed).ok();

    let busy = now.rejections.iter().filter(|(_, why)| *why <= NodeRejection::InUse);
    let nodes = busy.map(|&(node, _)| node).chain(now.nodes());
    let ends_on = |node| cluster.jobs_on(node).iter().map(move |&job| (end(job), node));
    let mut ends = Vec::from_iter(nodes.flat_map(ends_on));
    ends.sort_unstable();
    ends.dedup();

    let mut tally = OfferTally::new(surveyor.job, now.offers.iter().copied());
    let mut freed: BTreeMap<NodeIndex, (Offer, Timestamp)> = BTreeMap::new();
    for (time, node) in ends {
        let old = freed.get(&node).map(|it| it.0).or(now.offer_of(node).map(|it| it.1));
        let departed = if time == Timestamp::MAX { Departed::All } else { Departed::EndedBy(time) };
        if let Some(new) = offer(node, departed).filter(|&new| Some(new) != old) {
            tally.replace(node, old, Some(new));
            freed.insert(node, (new, time));
            if tally.holds_job() {
                break;
            }
        }
    }

    let needed_on = |(node, (wanted, time)): (NodeIndex, (Offer, Timestamp))| {
        let ended = cluster.jobs_on(node).iter().copied().filter(|&job| end(job) <= time);
        let mut needed = Vec::from_iter(ended);
        needed.sort_unstable();
        for job in needed.clone().into_iter().filter(|&job| end(job) < time) {
            let others = Vec::from_iter(needed.iter().copied().filter(|&other| other != job));
            if offer(node, Departed::Preempted(&others)) == Some(wanted) {
                needed = others;
            }
        }
        needed
    };
    freed.into_iter().flat_map(needed_on).collect()
}
