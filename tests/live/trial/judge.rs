//! Finds out what Slurm does with a job: submits it, watches it, and removes it again.

use std::collections::BTreeSet;

use super::{
    request::Request,
    shell::{Shell, as_user},
    submission::{Outcome, Submission},
};
use crate::{cluster::Cluster, patience::eventually};

/// How a job is put to Slurm.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// By `salloc --immediate`, unless sbatch could fare otherwise.
    Quick,
    /// The same, but sbatch has the last word on a job that salloc is refused.
    Insistent,
    /// By sbatch, with a pass of each scheduler to start it.
    Patient,
}

/// The jobs beside the trial's own, without their ids, which change if one is submitted again.
#[derive(Default, PartialEq)]
struct OtherJobs {
    /// The name of each, with its nodes.
    running: BTreeSet<(String, String)>,
    /// The name of each, with its priority.
    pending: BTreeSet<(String, String)>,
    /// As a job with `--exclusive=user` ends, Slurm drops the label that others gave its node.
    mcs_labels: String,
}

impl OtherJobs {
    fn running_only_here(&self, other: &Self) -> Vec<String> {
        let jobs = self.running.difference(&other.running);
        jobs.map(|(name, _)| name.split('/').next().unwrap().to_owned()).collect()
    }
}

pub struct Judge {
    pub shell: Shell,
    /// What `scontrol show config` printed.
    pub config: String,
    /// As they were when the schedulers had come to rest.
    settled: OtherJobs,
    settled_plans: String,
}

impl Judge {
    /// Waits until the schedulers have nothing left to change.
    pub fn of_settled(cluster: &Cluster) -> Self {
        let mut shell = Shell::open(cluster);
        shell.run("trial settle");
        let config = shell.run("scontrol show config");
        let mut judge =
            Self { shell, config, settled: OtherJobs::default(), settled_plans: String::new() };
        judge.accept_changes();
        judge
    }

    /// Takes the other jobs as they now are for the state that a submission must leave.
    pub fn accept_changes(&mut self) {
        (self.settled, self.settled_plans) = (self.other_jobs(), self.plans());
    }

    pub fn is_unchanged(&mut self) -> bool {
        self.other_jobs() == self.settled
    }

    /// The names of the jobs that have been preempted.
    pub fn displaced(&mut self) -> Vec<String> {
        if !["preempt/partition_prio", "preempt/qos"].iter().any(|it| self.config.contains(it)) {
            return Vec::new();
        }
        let now = self.other_jobs();
        self.settled.running_only_here(&now)
    }

    /// The names of the jobs that have started since the cluster came to rest.
    pub fn newly_running(&mut self) -> Vec<String> {
        self.other_jobs().running_only_here(&self.settled)
    }

    pub fn submit(&mut self, request: &Request, method: Method) -> Submission {
        let mut submission = match self.by_salloc(request, method) {
            Some(submission) => submission,
            None => self.by_sbatch(request),
        };
        if submission.started() {
            submission.partition = self.own("-t running,configuring -o %P");
            if request.total_gpus().is_some_and(|asked| self.gpus_granted() < asked) {
                submission.outcome = Outcome::StartedShortOfGpus;
            }
        }
        if !matches!(submission.outcome, Outcome::Refused | Outcome::UsageError) {
            let victims = self.displaced();
            submission.preempted = victims.len();
            self.remove();
            self.restore(&victims);
        }
        submission
    }

    /// Whether the job is granted at once, and otherwise what salloc said.
    pub fn allocate(&mut self, user: &str, options: &str) -> Result<String, String> {
        // On 26.05, salloc can hang as it exits after a refusal.
        let salloc = "timeout --signal KILL 30 salloc --immediate --no-shell -J trial";
        self.shell.attempt(&format!("{} {salloc} {options}", as_user(user)))
    }

    /// `None` where salloc is not conclusive.
    fn by_salloc(&mut self, request: &Request, method: Method) -> Option<Submission> {
        // salloc overtakes queued jobs of its own priority, and gives up behind those of a higher one.
        if method == Method::Patient || request.needs_sbatch() || !self.settled.pending.is_empty() {
            return None;
        }
        let Err(said) = self.allocate(&request.user, &request.options) else {
            return Some(Submission::new(Outcome::Started, ""));
        };
        // salloc has one attempt, and does not wait for a job that it has begun to preempt.
        if method == Method::Insistent || !self.displaced().is_empty() {
            return None;
        }
        let refusals = ["submit/allocate failed", "Unable to allocate", "revoked"];
        let is_refusal = refusals.iter().any(|words| said.contains(words));
        Some(Submission::new(
            if is_refusal { Outcome::Refused } else { Outcome::UsageError },
            &said,
        ))
    }

    fn by_sbatch(&mut self, Request { user, variables, options }: &Request) -> Submission {
        let sbatch = format!("sbatch -Q -J trial -o /dev/null {options} --wrap 'exec sleep 600'");
        match self.shell.attempt(&format!("{} {variables} {sbatch}", as_user(user))) {
            Ok(_) => {}
            Err(said) if said.contains("submission failed") => {
                return Submission::new(Outcome::Refused, &said);
            }
            Err(said) => return Submission::new(Outcome::UsageError, &said),
        }
        if self.starts_in_a_pass()
            || self.deserves_another_pass() && self.starts_in_a_pass()
            || self.has_made_room() && self.starts_in_a_pass()
        {
            return Submission::new(Outcome::Started, "");
        }
        let waiting = self.own("-o '%S %r'").expect("the job is in the queue");
        let (start, reason) = waiting.split_once(' ').expect("a start and a reason");
        Submission { start: start.parse().ok(), ..Submission::new(Outcome::Pending, reason) }
    }

    fn starts_in_a_pass(&mut self) -> bool {
        self.shell.run("trial pass trial");
        self.own("-t running,configuring").is_some()
    }

    /// The last pass of backfill may have begun before the job came. And a job for GPUs lightens
    /// their nodes until the main scheduler's next pass, so backfill may have planned others there.
    fn deserves_another_pass(&mut self) -> bool {
        let state = self.own("-o '%r %S'");
        matches!(state.as_deref(), Some("Priority N/A" | "None N/A"))
            || self.plans() != self.settled_plans
    }

    /// Whether it has preempted jobs, once those have left.
    fn has_made_room(&mut self) -> bool {
        let has_preempted = !self.displaced().is_empty();
        if has_preempted {
            self.wait_for_none("-t completing");
        }
        has_preempted
    }

    pub fn remove(&mut self) {
        self.shell.run("scancel --quiet --name trial");
        self.wait_for_none("-n trial");
    }

    /// Starts preempted jobs again: those that were cancelled, by the site's `/tmp/restore`.
    pub fn restore(&mut self, victims: &[String]) {
        if victims.is_empty() {
            return;
        }
        self.wait_for_none("-t completing");
        let requeued = format!("squeue -h -t pending -n {} -o %i", victims.join(","));
        for id in self.shell.run(&requeued).lines() {
            // Slurm makes a requeued job wait for two minutes. One second is enough, and needed:
            // slurmd fails a job that starts again in the second in which it was killed.
            self.shell.run(&format!("sleep 1; scontrol update jobid={id} starttime=now"));
        }
        _ = self.shell.attempt("bash restore");
        if !self.shell.run(&requeued).is_empty() {
            self.shell.run("trial pass");
        }
    }

    pub fn wait_for_none(&mut self, selection: &str) {
        eventually(|| match self.shell.run(&format!("squeue -h {selection}")) {
            jobs if jobs.is_empty() => Ok(()),
            jobs => Err(jobs),
        });
    }

    /// squeue's first line for the trial's job.
    fn own(&mut self, options: &str) -> Option<String> {
        let lines = self.shell.run(&format!("SLURM_TIME_FORMAT=%s squeue -h -n trial {options}"));
        lines.lines().next().map(str::to_owned)
    }

    fn gpus_granted(&mut self) -> u64 {
        let id = self.own("-t running,configuring -o %A").expect("the job runs");
        let record = self.shell.run(&format!("scontrol -d show job {id}"));
        let gres = record.lines().find_map(|line| line.trim().strip_prefix("JOB_GRES="));
        let counts = gres.expect("a job's GRES").split(',').filter_map(|it| it.rsplit(':').next());
        counts.filter_map(|count| count.parse::<u64>().ok()).sum()
    }

    /// The nodes that backfill keeps for the other jobs.
    fn plans(&mut self) -> String {
        self.shell.run("squeue -h -t pending -o '%j %Y' | sed '/^trial /d' | sort")
    }

    fn other_jobs(&mut self) -> OtherJobs {
        let mut jobs = OtherJobs::default();
        for line in self.shell.run("squeue -h -o '%j/%K|%T|%N|%Q'").lines() {
            match line.split('|').collect::<Vec<_>>()[..] {
                [name, ..] if name.starts_with("trial/") => false,
                [name, "PENDING", _, priority] => {
                    jobs.pending.insert((name.into(), priority.into()))
                }
                [name, "RUNNING", nodes, _] => jobs.running.insert((name.into(), nodes.into())),
                _ => false,
            };
        }
        if self.config.contains("mcs/user") {
            jobs.mcs_labels = self.shell.run("scontrol -o show node | grep -o 'MCS_label=[^ ]*'");
        }
        jobs
    }
}
