//! An explanation as a few lines for people.

use super::{
    details::{self, endings, listed},
    explanation::{Explanation, Outlook, called},
    fix::Fix,
    priority,
};
use crate::{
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
        Gate, Obstacle, Verdict,
        advice::diagnosis::Actor,
        obstacle::{Cause, Effect},
    },
};

/// More dependencies than this share a line.
const MAX_DEPENDENCY_LINES: usize = 2;

pub fn paragraphs(cluster: &Cluster, explanation: &Explanation) -> Vec<Paragraph> {
    let job = explanation.job(cluster);
    let mut lines = vec![title(cluster, explanation)];
    if explanation.outlook == Outlook::NotPending {
        lines.extend(others(cluster, explanation, "In the same state"));
        return lines;
    }
    let waited = explanation.waited(cluster).map(|time| format!(" {} ago", time.roughly()));
    let (waited, request) = (waited.unwrap_or_default(), details::request(job));
    lines.push(Paragraph::Text(format!("Submitted by {}{waited}, for {request}.", job.user)));
    lines.extend(causes_and_fixes(cluster, explanation));
    lines
}

pub fn title(cluster: &Cluster, explanation: &Explanation) -> Paragraph {
    let job = explanation.job(cluster);
    let outlook = outlook(cluster, explanation, called(cluster, job));
    Paragraph::Title(format!("Job {job} ({}) {outlook}.", job.name), explanation.outlook.label().1)
}

pub fn causes_and_fixes(cluster: &Cluster, explanation: &Explanation) -> Vec<Paragraph> {
    let job = explanation.job(cluster);
    let mut lines = Vec::from_iter(items(cluster, explanation).into_iter().map(Paragraph::Item));
    lines.push(Paragraph::Text(slurms_view(job, explanation)));
    lines.extend(others(cluster, explanation, "Held by the same"));
    for fix in &explanation.fixes {
        lines.push(Paragraph::Text(offer(job, explanation, fix)));
        lines.push(Paragraph::Command(fix.command.clone()));
    }
    lines
}

/// The group's jobs after the first.
fn others(cluster: &Cluster, explanation: &Explanation, label: &str) -> Option<Paragraph> {
    let ids = explanation.jobs[1..].iter().map(|&job| cluster.job(job).to_string());
    (ids.len() > 0).then(|| Paragraph::Text(format!("{label}: {}.", listed(ids))))
}

/// One line for the groups that the page has no room for.
pub fn count_of(cluster: &Cluster, rest: &[Explanation]) -> Option<String> {
    let mut counts: Vec<(String, u64)> = Vec::new();
    for row in rest {
        let job = row.job(cluster);
        let reason =
            job.reason.as_deref().filter(|_| job.state.is_pending()).unwrap_or(&job.slurm_state);
        let reason = reason.split(',').next().unwrap_or(reason).replace('_', " ");
        let reason =
            if row.outlook == Outlook::Stuck { format!("stuck on {reason}") } else { reason };
        let tasks = row.jobs.iter().map(|&job| cluster.job(job).count().unwrap_or(1)).sum();
        match counts.iter_mut().find(|(other, _)| *other == reason) {
            Some((_, count)) => *count += tasks,
            None => counts.push((reason, tasks)),
        }
    }
    let example = rest.first()?.job(cluster).number;
    Some(format!(
        "Not shown: {} ({}). Name one to have it explained, as in `cinfo why {example}`.",
        counted(counts.iter().map(|(_, count)| count).sum(), "more job"),
        listed(counts.iter().map(|(reason, count)| format!("{count} {reason}")))
    ))
}

fn offer(job: &Job, explanation: &Explanation, fix: &Fix) -> String {
    let subject = match fix.jobs {
        _ if explanation.jobs.len() == 1 => "It".to_owned(),
        1 => format!("Job {job}"),
        all if all == explanation.jobs.len() => "They".to_owned(),
        some => format!("{some} of them"),
    };
    let starts = match fix.starts {
        Verdict::Never => {
            return format!("{subject} can be cancelled, and submitted again once that is mended:");
        }
        Verdict::Now if fix.jobs == 1 => "can start now",
        Verdict::Maybe if fix.jobs == 1 => "may start now",
        _ => "can join the queue",
    };
    let age = if fix.resets_age { "loses" } else { "keeps" };
    let risk = if fix.can_be_preempted { "; can be preempted" } else { "" };
    format!("{subject} {starts} {} ({age} the priority gained by waiting{risk}):", fix.change)
}

fn outlook(cluster: &Cluster, explanation: &Explanation, owner: &str) -> String {
    let job = explanation.job(cluster);
    match (explanation.outlook, explanation.actor, explanation.estimated_start) {
        (Outlook::NotPending, ..) if job.state == JobState::Finished => {
            what_happened(cluster, cluster.use_of(job))
        }
        (Outlook::NotPending, ..) => match details::preparation(cluster, job) {
            Some(activity) => {
                let time = Limit::between(job.start_time.unwrap_or(cluster.now), cluster.now);
                let (nodes, time) = (&job.nodes, time.roughly());
                let verb = if nodes.len() == 1 { "is" } else { "are" };
                format!(
                    "got its nodes {time} ago, but has not begun: {nodes} {verb} still {activity}"
                )
            }
            None => format!("is {} on {}", job.state.label().to_lowercase(), job.nodes),
        },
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

/// A line for each obstacle, but one for many dependencies that are alike.
fn items(cluster: &Cluster, explanation: &Explanation) -> Vec<String> {
    let all = || explanation.obstacles.iter().zip(&explanation.obstacle_rows);
    let has_failed = |obstacle: &Obstacle| match obstacle.cause {
        Cause::Gate(Gate::Dependency { has_failed, .. }) => Some(has_failed),
        _ => None,
    };
    let (mut lines, mut summed) = (Vec::new(), Vec::new());
    for failed in [true, false] {
        let alike =
            Vec::from_iter(all().map(|it| it.0).filter(|it| has_failed(it) == Some(failed)));
        if alike.len() > MAX_DEPENDENCY_LINES {
            lines.push(dependencies(cluster, &alike, failed));
            summed.push(Some(failed));
        }
    }
    let single = all().filter(|(obstacle, _)| !summed.contains(&has_failed(obstacle)));
    lines.extend(single.map(|(obstacle, row)| item(cluster, explanation, obstacle, row)));
    lines
}

fn dependencies(cluster: &Cluster, obstacles: &[&Obstacle], have_failed: bool) -> String {
    if have_failed {
        let conditions = obstacles.iter().map(|obstacle| match &obstacle.cause {
            Cause::Gate(Gate::Dependency { condition, .. }) => condition.clone(),
            _ => String::new(),
        });
        return format!("These dependencies can no longer be met: {}.", listed(conditions));
    }
    let jobs = || obstacles.iter().flat_map(|it| &it.jobs).map(|&job| cluster.job(job));
    let tasks = |is_pending| -> u64 {
        jobs()
            .filter(|job| job.state.is_pending() == is_pending)
            .map(|job| job.count().unwrap_or(1))
            .sum()
    };
    let stuck = obstacles.iter().find_map(|obstacle| match &obstacle.cause {
        Cause::Gate(Gate::Dependency { condition, .. }) if obstacle.effect == Effect::Permanent => {
            Some(format!(" {condition} is stuck."))
        }
        _ => None,
    });
    let (count, stuck) = (obstacles.len(), stuck.unwrap_or_default());
    format!(
        "It has {count} dependencies, on {} pending and {} running jobs.{stuck}",
        tasks(true),
        tasks(false)
    )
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
        Cause::Priority => {
            let (job, head) =
                (explanation.job(cluster), explanation.head.map(|it| cluster.job(it)));
            priority::describe(cluster, job, head, &explanation.priority_parts)
        }
        Cause::Gate(Gate::Dependency { has_failed: false, .. })
            if obstacle.effect == Effect::Permanent =>
        {
            Some("That is stuck.".to_owned())
        }
        Cause::Quota(breach)
            if obstacle.effect == Effect::Temporary && breach.measure != Measure::RunningJobs =>
        {
            let asked = figure(&breach.measure, breach.asked);
            let is_budget = breach.measure.is_cumulative();
            let decay = is_budget.then(|| "What is spent decays or is reset in time.".to_owned());
            let relief = endings(cluster, &obstacle.jobs)
                .or(decay.filter(|_| cluster.settings().usage_decays()));
            Some(format!("It asks for {asked}. {}", relief.unwrap_or_default()))
        }
        _ => endings(cluster, &obstacle.jobs),
    };
    format!("{place}. {}", more.unwrap_or_default()).trim_end().to_owned()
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
