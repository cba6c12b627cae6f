//! What a job is doing or how it ended, in a line, and the cause in another.

use crate::{
    model::{Cluster, ExitStatus, Job, JobUse, Outcome, Step},
    report::{fields::job::status, page::Paragraph, wording::outcome::what_happened},
};

/// The numbers that are the same on every Linux that Slurm runs on.
const SIGNALS: [(u32, &str); 11] = [
    (1, "SIGHUP"),
    (2, "SIGINT, an interrupt"),
    (4, "SIGILL, an instruction that this CPU lacks"),
    (6, "SIGABRT, an abort"),
    (7, "SIGBUS, a bus error"),
    (8, "SIGFPE, an arithmetic error"),
    (9, "SIGKILL"),
    (11, "SIGSEGV, a segmentation fault"),
    (13, "SIGPIPE, a broken pipe"),
    (15, "SIGTERM"),
    (25, "SIGXFSZ, a file too large"),
];

pub fn of(cluster: &Cluster, job: &Job) -> Vec<Paragraph> {
    let used = cluster.use_of(job);
    let title = format!("Job {job} ({}) {}.", job.name, what_happened(cluster, used));
    let cause = cause(used).map(Paragraph::Text);
    [Paragraph::Title(title, status(job).1)].into_iter().chain(cause).collect()
}

fn cause(used: JobUse) -> Option<String> {
    let job = used.job;
    if let Some(step) = job.step_out_of_memory() {
        return Some(format!("{} was killed when it passed its limit on memory.", step_name(step)));
    }
    let failed_step = || {
        let has_failed = |step: &&Step| step.exit.is_some_and(|exit| exit != ExitStatus::Code(0));
        let step = job.steps().iter().filter(|step| step.is_numbered()).find(has_failed)?;
        Some(match step.exit? {
            ExitStatus::Code(code) => format!("{} ended with exit code {code}.", step_name(step)),
            ExitStatus::Signal(signal) => {
                let name = signal_name(signal).map_or(String::new(), |name| format!(": {name}"));
                format!("{} was killed by signal {signal}{name}.", step_name(step))
            }
        })
    };
    match job.outcome()? {
        Outcome::Completed => failed_step().map(|words| format!("{words} The script went on.")),
        Outcome::Failed => failed_step().or_else(|| meaning(job.exit?)),
        Outcome::Timeout if &*job.slurm_state == "TIMEOUT" && !used.reached_time_limit() => {
            let suspect = match &job.reservation {
                Some(name) => format!("Its reservation, {name}, ended, or a budget ran out."),
                None => "A budget of its account or QOS may have run out; see `cinfo limits`."
                    .to_owned(),
            };
            let limit = job.time_limit?.briefly();
            used.elapsed().map(|_| format!("That was not its time limit of {limit}. {suspect}"))
        }
        Outcome::NodeFailure => {
            Some("That is no fault of the job's, so submit it again.".to_owned())
        }
        _ => None,
    }
}

fn step_name(step: &Step) -> String {
    match &*step.id {
        "batch" => "The batch script".to_owned(),
        id if step.name.is_empty() || *step.name == *id => format!("Step {id}"),
        id => format!("Step {id} ({})", step.name),
    }
}

fn signal_name(signal: u32) -> Option<&'static str> {
    SIGNALS.iter().find(|&&(number, _)| number == signal).map(|&(_, name)| name)
}

/// What a shell means by an exit status.
fn meaning(exit: ExitStatus) -> Option<String> {
    Some(match exit {
        ExitStatus::Code(126) => "A shell gives 126 when a command cannot be executed.".to_owned(),
        ExitStatus::Code(127) => "A shell gives 127 when a command is not found.".to_owned(),
        ExitStatus::Code(code) => {
            format!(
                "A shell gives {code} when a command is killed by {}.",
                signal_name(code.checked_sub(128)?)?
            )
        }
        // What is left of `ESLURMD_IO_ERROR` in a wait status.
        ExitStatus::Signal(53) => {
            "Slurm could not start it. Check that the folder of its log exists.".to_owned()
        }
        ExitStatus::Signal(signal) => format!("That is {}.", signal_name(signal)?),
    })
}
