//! An explanation as a few lines for people.

use super::explanation::{Explanation, Outlook};
use crate::{
    model::JobIndex,
    model::{Cluster, Job, JobState, Measure, time::Limit},
    report::{
        page::Paragraph,
        wording::{
            amounts::{counted, figure},
            obstacles::ObstacleRow,
            outcome::what_happened,
        },
    },
    scheduler::{
        Obstacle, Verdict,
        advice::diagnosis::Actor,
        obstacle::{Cause, Effect},
    },
};

/// How many jobs a line names before it counts the rest.
const MAX_NAMED: usize = 3;

pub fn paragraphs(cluster: &Cluster, explanation: &Explanation, owner: &str) -> Vec<Paragraph> {
    let job = explanation.job(cluster);
    let title =
        format!("{} {}.", subject(cluster, explanation), outlook(cluster, explanation, owner));
    let mut lines = vec![Paragraph::Title(title, explanation.outlook.label().1)];
    if explanation.outlook == Outlook::NotPending {
        return lines;
    }
    let obstacles = explanation.obstacles.iter().zip(&explanation.obstacle_rows);
    lines.extend(
        obstacles.map(|(obstacle, row)| Paragraph::Item(item(cluster, explanation, obstacle, row))),
    );
    lines.push(Paragraph::Text(slurms_view(job, explanation)));
    for fix in &explanation.fixes {
        let starts =
            if fix.starts == Verdict::Now { "It can start now" } else { "It can join the queue" };
        let age = if fix.resets_age { "resets its age" } else { "keeps its age" };
        lines.push(Paragraph::Text(format!("{starts} {} ({age}):", fix.change)));
        lines.push(Paragraph::Command(fix.command.clone()));
    }
    lines
}

fn subject(cluster: &Cluster, explanation: &Explanation) -> String {
    let job = explanation.job(cluster);
    match explanation.jobs.as_slice() {
        [_] => format!("Job {job} ({})", job.name),
        [_, alike @ ..] => format!(
            "Job {job} ({}), like {},",
            job.name,
            listed(alike.iter().map(|&job| cluster.job(job).to_string()))
        ),
        [] => String::new(),
    }
}

fn outlook(cluster: &Cluster, explanation: &Explanation, owner: &str) -> String {
    let job = explanation.job(cluster);
    match (explanation.outlook, explanation.actor, explanation.estimated_start) {
        (Outlook::NotPending, ..) if job.state == JobState::Finished => {
            what_happened(cluster, cluster.use_of(job))
        }
        (Outlook::NotPending, ..) => {
            format!("is {} on {}", job.state.label().to_lowercase(), job.nodes)
        }
        (Outlook::Stuck, Some(Actor::Admin), _) => "will not start until an admin acts".to_owned(),
        (Outlook::Stuck, ..) if owner == "you" => "will not start until you act".to_owned(),
        (Outlook::Stuck, ..) => format!("will not start until {owner} acts"),
        (Outlook::Waiting, ..) if explanation.is_due => {
            "has room, and should start at the next scheduling pass".to_owned()
        }
        (Outlook::Waiting, _, Some(start)) if explanation.start_is_bound => format!(
            "will start by itself, but not before about {}, by time limits",
            Limit::between(cluster.now, start).roughly()
        ),
        (Outlook::Waiting, _, Some(start)) => format!(
            "will start by itself, in about {}",
            Limit::between(cluster.now, start).roughly()
        ),
        (Outlook::Waiting, _, None) => "will start by itself; when is unknown".to_owned(),
        (Outlook::Unknown, ..) => {
            "is pending, and cinfo cannot tell whether it will start".to_owned()
        }
    }
}

fn item(
    cluster: &Cluster,
    explanation: &Explanation,
    obstacle: &Obstacle,
    row: &ObstacleRow,
) -> String {
    let mut letters = row.detail.chars();
    let is_word =
        row.detail.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let first =
        letters.next().map(|first| if is_word { first.to_ascii_uppercase() } else { first });
    let detail: String = first.into_iter().chain(letters).collect();
    let partition = explanation.partition.as_deref().unwrap_or_default();
    let place = match row.kind {
        "hardware" | "resources" => format!("In {partition}, {}", row.detail),
        "access" | "partition_state" | "time_limit" | "node_limit" | "memory_limit"
        | "cpu_limit" => {
            format!("Partition {partition}: {}", row.detail)
        }
        _ if obstacle.effect == Effect::Uncertain => format!("In doubt: {}", row.detail),
        _ => detail,
    };
    let more = match &obstacle.cause {
        Cause::Priority => priority(cluster, explanation.job(cluster)),
        Cause::Quota(breach)
            if obstacle.effect == Effect::Temporary && breach.measure != Measure::RunningJobs =>
        {
            let asked = figure(&breach.measure, breach.asked);
            Some(format!(
                "It asks for {asked}. {}",
                endings(cluster, &obstacle.jobs).unwrap_or_default()
            ))
        }
        _ => endings(cluster, &obstacle.jobs),
    };
    format!("{place}. {}", more.unwrap_or_default()).trim_end().to_owned()
}

/// When the first few of the running jobs end.
fn endings(cluster: &Cluster, jobs: &[JobIndex]) -> Option<String> {
    let running = jobs.iter().map(|&job| cluster.job(job)).filter(|job| job.state.holds_nodes());
    let ending = |job: &Job| match cluster.end_of(job) {
        Some(end) => format!("{job} in {}", Limit::between(cluster.now, end).roughly()),
        None => format!("{job} at no set time"),
    };
    let endings: Vec<String> = running.map(ending).collect();
    (!endings.is_empty()).then(|| format!("Ending: {}.", listed(endings.into_iter())))
}

fn priority(cluster: &Cluster, job: &Job) -> Option<String> {
    let factors = cluster.priority_factors.iter().find(|factors| factors.job == job.number);
    let parts = factors
        .into_iter()
        .flat_map(|factors| &factors.parts)
        .map(|(name, part)| format!("{name} {part}"));
    Some(match parts.collect::<Vec<_>>().as_slice() {
        [] if !cluster.settings().weighs_priority => {
            "Jobs go in the order of their submission.".to_owned()
        }
        [] => format!("Its priority is {}.", job.priority?),
        parts => format!("Its priority is {}: {}.", job.priority?, parts.join(", ")),
    })
}

fn slurms_view(job: &Job, explanation: &Explanation) -> String {
    let reason = job.reason.as_deref().unwrap_or("None").replace('_', " ");
    match &explanation.meaning {
        Some(meaning) if explanation.disagrees => {
            format!("Slurm says {reason}: {}. cinfo finds no such obstacle now.", meaning.words)
        }
        Some(meaning) => format!("Slurm says {reason}: {}.", meaning.words),
        None => format!("Slurm says {reason}."),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(MAX_NAMED);
    let named = items.take(MAX_NAMED).collect::<Vec<_>>().join(", ");
    if rest == 0 { named } else { format!("{named} and {}", counted(rest as u64, "other")) }
}
