//! What a verdict rests on, besides the job and the records that were read.

use crate::{
    model::{Cluster, Records, coverage::Touches},
    scheduler::{Gres, Request, Submitter},
};

const DEFAULTS: &str = "Slurm's defaults: whole cores, memory counted, and all of a node's memory \
                        for a job when neither it nor its partition names an amount";

/// What is hidden or missing from the input.
pub fn gaps(cluster: &Cluster, submitter: &Submitter, request: &Request) -> Vec<String> {
    let config = cluster.settings();
    let has_unknown_gpus = || cluster.nodes.iter().any(|node| node.gpus_used().is_none());
    let lacks_gpu_use = request.all_gres().any(Gres::is_gpu) && has_unknown_gpus();
    let lacks_accounts = config.enforces_accounts && matches!(cluster.accounting, Records::Absent);
    let missing = [
        (!cluster.config.is_loaded(), "show config", DEFAULTS),
        (!cluster.reservations.is_loaded(), "show reservation", "that no reservation is coming"),
        (!cluster.jobs.is_loaded(), "-d show job", "that no job is queued"),
        (lacks_gpu_use, "-d show node", "that GPUs whose use is unknown are taken"),
        (lacks_accounts, "show assoc_mgr", "nothing about accounts and their limits"),
    ];
    let missing = missing.into_iter().filter(|&(is_missing, ..)| is_missing);
    let mut notes: Vec<String> = missing
        .map(|(_, command, assumed)| {
            format!("Without the output of `scontrol {command}`, this assumes {assumed}.")
        })
        .collect();
    if config.enforces_accounts && cluster.accounting.is_loaded() && submitter.name.is_none() {
        notes.push(
            "The input does not say who is asking, so no limits are checked; give --uid."
                .to_owned(),
        );
    }
    if matches!(cluster.accounting, Records::Refused) {
        notes.push(
            "Accounts and their limits are private here (PrivateData), so those are unknown."
                .to_owned(),
        );
    }
    notes
}

/// The settings that the model does not follow, but that seldom decide a start.
pub fn unfollowed(cluster: &Cluster) -> Option<String> {
    let settings =
        cluster.settings().unmodelled.iter().filter(|setting| setting.touches == Touches::NoteOnly);
    let names: Vec<&str> = settings.map(|setting| &*setting.name).collect();
    (!names.is_empty()).then(|| {
        format!("The site's {} may still change, refuse or delay a job.", names.join(" and "))
    })
}
