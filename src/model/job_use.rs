//! What a run used of what it held, from the measurements of its steps.

use jiff::Timestamp;

use super::{Cluster, Job, JobState, Step, time::Limit};

/// A sum of peaks counts as exact if the largest is this much of it.
const DOMINANT_PERCENT: u64 = 95;

/// How a figure stands to the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Exact,
    /// It adds up peaks that need not have come at one time.
    AtMost,
    /// Some of the run went unmeasured.
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured<T> {
    pub value: T,
    pub bound: Bound,
}

impl Measured<u64> {
    fn share_of(self, whole: u64) -> Option<Measured<f64>> {
        (whole > 0).then(|| Measured { value: self.value as f64 / whole as f64, bound: self.bound })
    }
}

/// Each figure is `None` where nothing was measured.
#[derive(Clone, Copy)]
pub struct JobUse<'a> {
    pub job: &'a Job,
    steps: &'a [Step],
    now: Timestamp,
    /// The seconds between two measurements of a task.
    interval: u64,
}

impl Cluster {
    pub fn use_of<'a>(&self, job: &'a Job) -> JobUse<'a> {
        JobUse {
            job,
            steps: job.steps(),
            now: self.now,
            interval: self.settings().sample_seconds(),
        }
    }
}

impl JobUse<'_> {
    /// In seconds; `None` until it has started.
    pub fn elapsed(self) -> Option<u64> {
        let job = self.job;
        let start = job.start_time.filter(|_| job.has_started());
        if let Some(recorded) = job.run.as_ref().and_then(|run| run.elapsed) {
            return job.has_started().then_some(recorded);
        }
        let seconds = |from, to| Limit::between(from, to).seconds();
        match (job.state, job.time_limit, job.end_time) {
            (JobState::Suspended, ..) => None,
            // Slurm puts its end off by the time that it was suspended.
            (JobState::Running, Some(Limit::Seconds(limit)), Some(end)) if end > self.now => {
                Some(seconds(start?, self.now)?.min(limit.saturating_sub(seconds(self.now, end)?)))
            }
            (JobState::Running, ..) => seconds(start?, self.now),
            (_, _, end) => seconds(start?, end?.min(self.now)),
        }
    }

    /// The seconds from when it could have started until it did, or until now.
    pub fn waited(self) -> Option<u64> {
        let job = self.job;
        let (from, to) = match job.state {
            JobState::Queued => (job.eligible_time.or(job.submit_time)?, self.now),
            JobState::Blocked => (job.eligible_time.filter(|&time| time <= self.now)?, self.now),
            _ if job.has_started() => (job.eligible_time.or(job.submit_time)?, job.start_time?),
            _ => return None,
        };
        Limit::between(from, to).seconds()
    }

    /// Whether the run lasted for this many measurements.
    pub fn has_samples(self, count: u64) -> bool {
        self.elapsed().is_some_and(|elapsed| elapsed >= count.saturating_mul(self.interval))
    }

    pub fn cpu_millis(self) -> Option<Measured<u64>> {
        let of_steps = self.steps.iter().filter_map(|step| step.cpu_millis);
        // `sacct -X` gives only the total.
        let value = of_steps.reduce(u64::saturating_add).or(self.job.run.as_ref()?.cpu_millis)?;
        // Without slurmdbd's record, the steps that have ended are missing.
        let is_recorded =
            self.job.state == JobState::Finished || self.job.run.as_ref()?.elapsed.is_some();
        let is_whole = is_recorded && self.covers_run(|step| step.cpu_millis.is_some());
        Some(Measured { value, bound: if is_whole { Bound::Exact } else { Bound::AtLeast } })
    }

    /// The share of its CPUs' time that it computed.
    pub fn cpu_efficiency(self) -> Option<Measured<f64>> {
        let held = self.job.allocated.as_ref()?.cpus?.saturating_mul(self.elapsed()?);
        self.cpu_millis()?.share_of(held.saturating_mul(1000))
    }

    /// How many CPUs it kept busy, on average.
    pub fn busy_cpus(self) -> Option<f64> {
        Some(self.cpu_millis()?.share_of(self.elapsed()?.saturating_mul(1000))?.value)
    }

    /// The most that it had at one time, over all its nodes.
    pub fn memory_peak_mib(self) -> Option<Measured<u64>> {
        let sum = self.peak_of(|step| step.memory_kib.max(step.task_memory_kib))?;
        let largest_task = self.steps.iter().filter_map(|step| step.task_memory_kib).max();
        let is_whole = self.has_samples(2)
            && self.job.state == JobState::Finished
            && self.covers_run(|step| step.memory_kib.is_some());
        let bound = match largest_task {
            _ if !is_whole => Bound::AtLeast,
            Some(task) if task >= sum / 100 * DOMINANT_PERCENT => Bound::Exact,
            _ => Bound::AtMost,
        };
        Some(Measured { value: sum.div_ceil(1024), bound })
    }

    pub fn memory_efficiency(self) -> Option<Measured<f64>> {
        self.memory_peak_mib()?.share_of(self.job.allocated.as_ref()?.mem_mib?)
    }

    /// What the steps that still run have now.
    pub fn memory_now_mib(self) -> Option<u64> {
        let running = self.steps.iter().filter(|step| step.is_running);
        Some(running.filter_map(|step| step.memory_kib).reduce(u64::saturating_add)?.div_ceil(1024))
    }

    /// What the job would have had if every task, and every node, had needed as much as the
    /// largest. Slurm limits memory by node, and does not tell which tasks shared one.
    pub fn memory_if_even_mib(self) -> Option<u64> {
        let even = |step: &Step| {
            let copies = step.tasks.unwrap_or(1).max(self.job.node_count);
            Some(step.task_memory_kib.or(step.memory_kib)?.saturating_mul(copies.into()))
        };
        Some(self.peak_of(even)?.div_ceil(1024))
    }

    /// How busy its GPUs were at their busiest. Slurm keeps no mean.
    pub fn gpu_peak(self) -> Option<f64> {
        let percent = self.peak_of(|step| step.gpu_percent.map(u64::from))?;
        let gpus = self.job.allocated.as_ref()?.gpu_count().filter(|&gpus| gpus > 0)?;
        Some((percent as f64 / 100.0 / gpus as f64).min(1.0))
    }

    /// Whether some of its nodes ran no step, as when ranks are started through ssh.
    pub fn has_unwatched_nodes(self) -> bool {
        let numbered = self.steps.iter().filter(|step| step.is_numbered());
        let watched =
            numbered.map(|step| step.nodes.unwrap_or(u32::MAX)).fold(1, u32::saturating_add);
        !self.steps.is_empty() && watched < self.job.node_count
    }

    /// Whether every step that could matter was measured.
    fn covers_run(self, is_measured: impl Fn(&Step) -> bool) -> bool {
        let is_slight = |step: &Step| {
            let length = step.start.zip(step.end).map(|(start, end)| Limit::between(start, end));
            let is_brief = length.is_some_and(|length| length <= Limit::Seconds(self.interval));
            // The script of a job that only calls srun may use too little to show.
            let is_wrapper = !step.is_numbered() && self.steps.iter().any(Step::is_numbered);
            &*step.id == "extern" || (is_brief || is_wrapper) && step.task_memory_kib.is_none()
        };
        !self.has_unwatched_nodes()
            && self.steps.iter().all(|step| is_measured(step) || is_slight(step))
    }

    /// The largest sum of `amount` over steps that ran at one time. Steps without times may have.
    fn peak_of(self, amount: impl Fn(&Step) -> Option<u64>) -> Option<u64> {
        let mut changes = Vec::with_capacity(2 * self.steps.len());
        for (step, amount) in self.steps.iter().filter_map(|step| Some((step, amount(step)?))) {
            let start = step.start.map_or(i64::MIN, Timestamp::as_second);
            let end = step.end.map_or(i64::MAX, Timestamp::as_second);
            // Within one second, ends come before starts, but for a step that lasted less.
            let end = if end > start { (end, 0) } else { (start, 2) };
            changes.extend([((start, 1), i128::from(amount)), (end, -i128::from(amount))]);
        }
        changes.sort_unstable();
        let sums = changes.iter().scan(0, |sum, (_, change)| {
            *sum += change;
            Some(*sum)
        });
        sums.max().map(|peak| peak.try_into().unwrap_or(u64::MAX))
    }
}
