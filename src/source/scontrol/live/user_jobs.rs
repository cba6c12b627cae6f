//! One user's jobs. scontrol shows either one job or all, so squeue first lists which they are.

use jiff::Timestamp;

use crate::{
    model::{Job, JobId, JobState, Text},
    source::past_run::PastRun,
};

/// It has no text that a user chooses.
pub const FORMAT: &str = "JobID:|,ArrayJobID:|,ArrayTaskID:|,HetJobID:|,HetJobOffset:|,UserName:|,\
                          UserID:|,State:|,SubmitTime:|,Reservation:|,Reason:|";

/// Each job costs an RPC, and under `rl_enable` a user may by default send only 30 in a burst.
const MAX_SHOWN: usize = 16;

const PROMPT: &str = "scontrol: ";

/// Jobs that have only what [`FORMAT`] names. `None` if the text is not in that format.
pub fn parse(text: &str) -> Option<Vec<Job>> {
    text.lines().filter(|line| !line.starts_with("CLUSTER: ")).map(job).collect()
}

fn job(line: &str) -> Option<Job> {
    let cells = Vec::from_iter(line.strip_suffix('|')?.split('|'));
    let [number, parent, tasks, leader, offset, user, uid, state, submitted, reservation, reason] =
        cells.try_into().ok()?;
    let id = match (tasks, leader.parse()) {
        ("N/A", Ok(leader @ 1..)) => JobId::Heterogeneous { leader, offset: offset.parse().ok()? },
        ("N/A", _) => JobId::Plain,
        _ => JobId::Array { parent: parent.parse().ok()?, tasks: tasks.into() },
    };
    let reason = (reason != "None").then(|| Text::from(reason.replace(' ', "_")));
    let listed = PastRun {
        number: number.parse().ok()?,
        id,
        user: user.into(),
        uid: Some(uid.parse().ok()?),
        slurm_state: state.into(),
        submit_time: format!("{submitted}Z").parse::<Timestamp>().ok(),
        ..PastRun::default()
    };
    let state = JobState::of(state, reason.as_deref(), reservation != "(null)");
    Some(Job { state, reason, run: None, ..listed.into() })
}

/// What makes one run of scontrol show them all in full; `None` if they are too many.
pub fn commands(jobs: &[Job]) -> Option<String> {
    // The number of an array or of a heterogeneous job brings all its parts.
    let mut numbers = Vec::from_iter(jobs.iter().map(|job| job.place_in_order().0));
    numbers.sort_unstable();
    numbers.dedup();
    (numbers.len() <= MAX_SHOWN)
        .then(|| numbers.iter().map(|number| format!("show job {number}\n")).collect())
}

/// The records alone. Where scontrol is built with readline, it also repeats each command.
pub fn without_prompts(text: &str) -> String {
    let lines = text.split_inclusive('\n').filter_map(|line| match line.strip_prefix(PROMPT) {
        Some(rest) => rest.starts_with("JobId=").then_some(rest),
        None => Some(line),
    });
    lines.collect::<String>().trim_end().to_owned() + "\n\n"
}
