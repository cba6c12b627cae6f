//! The sentences below the table.

use std::rc::Rc;

use super::{answer::Answer, suggestion::Suggestion, tester::MAX_TESTS};
use crate::{
    model::{Cluster, hostlist::Hostlist},
    report::page::{Block, Paragraph},
    scheduler::{Judgement, Obstacle, Request, obstacle::Cause},
};

pub fn ruled_out(answers: &[Rc<Answer>]) -> Option<String> {
    let name = |it: &Rc<Answer>| {
        format!("{}{}", it.partition, if it.is_default { " (the default)" } else { "" })
    };
    let names = Vec::from_iter(answers.iter().map(name));
    (!names.is_empty()).then(|| format!("Never in {}; -p NAME tells why.", names.join(", ")))
}

/// `prospect` follows "It", as in "can start now".
pub fn advice(prospect: &str, suggestions: &[Suggestion]) -> Option<Block<'static>> {
    let lines = |Suggestion { partition, change, command, is_preemptible }: &Suggestion| {
        let risk = if *is_preemptible { " (can be preempted)" } else { "" };
        [
            Paragraph::Text(format!("It {prospect} in {partition} {change}{risk}:")),
            Paragraph::Command(command.clone()),
        ]
    };
    (!suggestions.is_empty()).then(|| Block::Prose(suggestions.iter().flat_map(lines).collect()))
}

/// What the user may not have meant, or should know, about the job as given.
pub fn about_request(cluster: &Cluster, request: &Request, variables: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    if !variables.is_empty() {
        notes.push(format!("These variables apply too: {}.", variables.join(", ")));
    }
    if !request.not_understood.is_empty() {
        notes.push(format!(
            "No verdict takes full account of {}.",
            request.not_understood.join(", ")
        ));
    }
    if let Some(name) = first_unknown_node(cluster, &request.exclude) {
        notes.push(format!(
            "--exclude names {name}, which sbatch will refuse unless it is a hidden node."
        ));
    }
    let kinds = || cluster.nodes.iter().flat_map(|node| node.gpus.iter()).map(|gpu| &*gpu.kind);
    let is_gpu_type = |name: &str| kinds().any(|kind| kind.eq_ignore_ascii_case(name));
    let asked =
        request.all_gres().filter(|gres| gres.is_gpu()).find_map(|gres| gres.kind.as_deref());
    if let Some(asked) = asked.filter(|&asked| kinds().all(|kind| kind != asked))
        && let Some(meant) = kinds().find(|kind| kind.eq_ignore_ascii_case(asked))
    {
        notes.push(format!("No GPU has the type {asked}; did you mean {meant}?"));
    }
    if let Some(gres) = request.gres.iter().find(|gres| !gres.is_gpu() && is_gpu_type(&gres.name)) {
        notes.push(format!("{} is a type of GPU; did you mean --gres=gpu:{gres}?", gres.name));
    }
    notes
}

/// Why Slurm's own test has not settled every doubt that it could.
pub fn about_tests(answers: &[Answer], can_ask: bool) -> Option<String> {
    answers.iter().any(|answer| answer.judgement.awaits_test()).then(|| match can_ask {
        true => format!("cinfo asks Slurm only {MAX_TESTS} times; give -p to settle a maybe."),
        false => "A maybe here needs sbatch --test-only, which cinfo runs for your own job on a \
                  live cluster, without --watch or --no-confirm."
            .to_owned(),
    })
}

pub fn first_unknown_node(cluster: &Cluster, list: &Hostlist) -> Option<String> {
    list.names().into_iter().find(|name| cluster.node_position(name).is_none())
}

/// Such as "account physics and QOS normal"; `None` if the job has neither, or may not use them.
pub fn membership(judgement: &Judgement) -> Option<String> {
    let is_invalid = |it: &Obstacle| matches!(it.cause, Cause::Account { .. } | Cause::Qos { .. });
    if judgement.obstacles.iter().any(is_invalid) {
        return None;
    }
    let account = judgement.account.as_ref().map(|account| format!("account {account}"));
    let words: Vec<String> =
        account.into_iter().chain(judgement.qos.as_ref().map(|qos| format!("QOS {qos}"))).collect();
    (!words.is_empty()).then(|| words.join(" and "))
}

pub fn closing(
    caveats: Vec<String>,
    usual_membership: Option<String>,
    answers: &[Answer],
) -> Option<Block<'static>> {
    let timed = || answers.iter().map(|it| &it.judgement).filter(|it| it.estimated_start.is_some());
    let has_estimate = timed().any(|judgement| !judgement.start_is_bound);
    let has_bound = timed().any(|judgement| judgement.start_is_bound);
    let confirmed = answers.iter().filter(|answer| answer.judgement.confirmed == Some(true));
    let confirmed = Vec::from_iter(confirmed.map(|answer| &*answer.partition));
    let remarks = [
        (!confirmed.is_empty()).then(|| {
            format!("Slurm's own test (--test-only) accepts it in {}.", confirmed.join(", "))
        }),
        usual_membership
            .map(|words| format!("The job runs under {words}; `cinfo limits` lists the choices.")),
        has_estimate.then(|| {
            "A time after ~ is an estimate, from time limits, reservations and the queue."
                .to_owned()
        }),
        has_bound.then(|| {
            "A time after > is a bound: by time limits the job starts no sooner.".to_owned()
        }),
    ];
    let caveats = caveats.into_iter().map(Paragraph::Caveat);
    let paragraphs: Vec<_> =
        caveats.chain(remarks.into_iter().flatten().map(Paragraph::Text)).collect();
    (!paragraphs.is_empty()).then_some(Block::Prose(paragraphs))
}
