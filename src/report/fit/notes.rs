//! The sentences below the table.

use super::{
    answer::Answer,
    request::{Gres, Request},
    site::Site,
    suggest::Suggestion,
};
use crate::report::Section;

const DEFAULTS: &str = "Slurm's defaults: whole cores, memory counted, and all of a node's memory \
                        for a job when neither it nor its partition names an amount";

pub fn advice(suggestions: &[Suggestion]) -> Option<Section<'static>> {
    let lines = |Suggestion { partition, change, command }: &Suggestion| {
        format!("It can start now in {partition} {change}:\n  {command}\n")
    };
    (!suggestions.is_empty()).then(|| Section::Note(suggestions.iter().map(lines).collect()))
}

/// What the verdicts rest on, besides the options given and the records read.
pub fn assumptions(site: &Site, request: &Request, variables: &[&str]) -> Vec<String> {
    let cluster = site.cluster;
    let mut notes = Vec::new();
    if !variables.is_empty() {
        notes.push(format!("As in sbatch, these apply too: {}.", variables.join(", ")));
    }
    if !request.not_understood.is_empty() {
        let options = request.not_understood.join(", ");
        notes.push(format!("No verdict takes full account of {options}."));
    }
    if let Some(name) = site.first_unknown(&request.exclude) {
        notes.push(format!(
            "--exclude names {name}, which sbatch will refuse unless it is a hidden node."
        ));
    }
    let has_unknown_gpus = || cluster.nodes.iter().any(|node| node.gpus_used().is_none());
    let lacks_gpu_use = request.all_gres().any(Gres::is_gpu) && has_unknown_gpus();
    for (is_missing, command, assumed) in [
        (!cluster.config.is_loaded(), "show config", DEFAULTS),
        (!cluster.reservations.is_loaded(), "show reservation", "that no reservation is coming"),
        (!cluster.jobs.is_loaded(), "-d show job", "that no job is queued"),
        (lacks_gpu_use, "-d show node", "that GPUs whose use is unknown are taken"),
    ] {
        if is_missing {
            notes.push(format!(
                "Without the output of `scontrol {command}`, this assumes {assumed}."
            ));
        }
    }
    notes
}

pub fn closing(mut notes: Vec<String>, answers: &[Answer]) -> Section<'static> {
    if answers.iter().any(|answer| answer.estimated_start.is_some()) {
        notes.push("A time after ~ is an estimate, from time limits and reservations.".to_owned());
    }
    notes.push("Priority, and association or QOS limits, can still delay a job.".to_owned());
    Section::Note(notes.join("\n"))
}
