//! The sentences below the table.

use super::{
    answer::Answer,
    request::{Gres, Request},
    site::Site,
    suggest::Suggestion,
};
use crate::report::page::{Block, Paragraph};

const DEFAULTS: &str = "Slurm's defaults: whole cores, memory counted, and all of a node's memory \
                        for a job when neither it nor its partition names an amount";

pub fn advice(suggestions: &[Suggestion]) -> Option<Block<'static>> {
    let lines = |Suggestion { partition, change, command }: &Suggestion| {
        [
            Paragraph::Text(format!("It can start now in {partition} {change}:")),
            Paragraph::Command(command.clone()),
        ]
    };
    (!suggestions.is_empty()).then(|| Block::Prose(suggestions.iter().flat_map(lines).collect()))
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

pub fn closing(assumptions: Vec<String>, answers: &[Answer]) -> Block<'static> {
    let mut notes: Vec<Paragraph> = assumptions.into_iter().map(Paragraph::Caveat).collect();
    let mut note = |text: &str| notes.push(Paragraph::Text(text.to_owned()));
    if answers.iter().any(|answer| answer.estimated_start.is_some()) {
        note("A time after ~ is an estimate, from time limits and reservations.");
    }
    note("Priority, and association or QOS limits, can still delay a job.");
    Block::Prose(notes)
}
