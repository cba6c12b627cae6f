//! What some runs held within a window of time, and how much of it they used.

use jiff::Timestamp;

use crate::model::{Bound, Cluster, Job, JobState, Measured, Outcome};

/// An amount is `None` if it is unknown for any of the runs.
#[derive(Clone)]
pub struct Consumption {
    pub jobs: u64,
    pub failures: u64,
    pub cpu_hours: Option<f64>,
    pub gpu_hours: Option<f64>,
    /// Of the runs that were measured whole, in CPU-hours and MiB-hours.
    pub cpus: Use,
    pub memory: Use,
}

#[derive(Clone, Default)]
pub struct Use {
    held: f64,
    used: f64,
    is_upper_bound: bool,
}

impl Default for Consumption {
    fn default() -> Self {
        let (cpus, memory) = Default::default();
        Self { jobs: 0, failures: 0, cpu_hours: Some(0.0), gpu_hours: Some(0.0), cpus, memory }
    }
}

impl Consumption {
    /// Adds the part of a run that lies after `since`, in which it had `gpus` of those that count.
    pub fn add(&mut self, cluster: &Cluster, job: &Job, since: Timestamp, gpus: Option<u64>) {
        let (Some(held), Some(start)) = (&job.allocated, job.start_time) else { return };
        let end = if job.state == JobState::Finished { job.end_time } else { Some(cluster.now) };
        let (Some(end), used) = (end, cluster.use_of(job)) else { return };
        let seconds = |from: Timestamp| (end.as_second() - from.as_second()).max(0) as f64;
        // Slurm keeps how long a run was suspended, but not when.
        let awake = used
            .elapsed()
            .map_or(1.0, |elapsed| (elapsed as f64 / seconds(start).max(1.0)).min(1.0));
        let hours = seconds(start.max(since)) * awake / 3600.0;
        let for_hours = |amount: Option<u64>| Some(amount? as f64 * hours);

        // A requeued job counts once, by its last run.
        self.jobs += u64::from(job.state != JobState::Finished || job.outcome().is_some());
        self.failures += u64::from(job.outcome().is_some_and(Outcome::is_failure));
        self.cpu_hours = self.cpu_hours.zip(for_hours(held.cpus)).map(|(sum, more)| sum + more);
        self.gpu_hours = self.gpu_hours.zip(for_hours(gpus)).map(|(sum, more)| sum + more);
        self.cpus.add(for_hours(held.cpus), used.cpu_efficiency());
        self.memory.add(for_hours(held.mem_mib), used.memory_efficiency());
    }
}

impl Use {
    fn add(&mut self, held: Option<f64>, share: Option<Measured<f64>>) {
        if let Some((held, share)) = held.zip(share.filter(|share| share.bound != Bound::AtLeast)) {
            self.held += held;
            self.used += held * share.value.min(1.0);
            self.is_upper_bound |= share.bound == Bound::AtMost;
        }
    }

    pub fn efficiency(&self) -> Option<Measured<f64>> {
        let bound = if self.is_upper_bound { Bound::AtMost } else { Bound::Exact };
        (self.held > 0.0).then(|| Measured { value: self.used / self.held, bound })
    }

    pub fn unused(&self) -> Option<f64> {
        (self.held > 0.0).then_some(self.held - self.used)
    }
}
