//! What a job should ask for next time, given what its runs used.

use super::{Bound, JobUse, MemoryLimit, Outcome, time::Limit};

/// A run with fewer measurements than this may not have shown what it needs.
const ENOUGH_SAMPLES: u64 = 10;

/// Slurm checks time limits twice a minute, and keeps them in minutes.
const TIMEOUT_SLACK: u64 = 60;

/// Smaller savings are not worth the risk.
const LEAST_SAVING_MIB: u64 = 512;

/// What is `None` should stay as it was.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sizing {
    pub memory: Option<MemoryLimit>,
    /// For the job's one task.
    pub cpus: Option<u64>,
    pub time: Option<Limit>,
    /// It was killed for want of these.
    pub is_larger: bool,
    /// `memory` may also restate what the job had, since a default would follow its CPUs.
    pub changes_memory: bool,
    /// Fewer CPUs may need more time.
    pub is_longer: bool,
}

/// Why no change is advised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoSizing {
    /// It has not ended, or its end says nothing of what it needs.
    Incomplete,
    TooShort,
    Unmeasured,
    AlreadyFits,
}

impl JobUse<'_> {
    /// A budget that runs out, or a reservation that ends, also gives TIMEOUT.
    pub fn reached_time_limit(self) -> bool {
        let elapsed = self.elapsed().map(|elapsed| elapsed.saturating_add(TIMEOUT_SLACK));
        &*self.job.slurm_state == "TIMEOUT"
            && self
                .job
                .time_limit
                .zip(elapsed)
                .is_some_and(|(limit, it)| Limit::Seconds(it) > limit)
    }

    fn ran_out_of_memory(self) -> bool {
        self.job.outcome() == Some(Outcome::OutOfMemory) || self.job.step_out_of_memory().is_some()
    }
}

/// One request that suits all of `runs`, which asked for the same: a job, or an array's tasks.
pub fn next_time(runs: &[JobUse]) -> Result<Sizing, NoSizing> {
    let first = runs.first().ok_or(NoSizing::Incomplete)?;
    let starved = runs.iter().find(|run| run.ran_out_of_memory());
    let cut_short = runs.iter().find(|run| run.reached_time_limit());
    let larger = Sizing {
        memory: starved.and_then(|run| memory_for(run, held_mib(run)?.saturating_mul(2))),
        time: cut_short
            .and_then(|run| run.job.time_limit?.seconds()?.checked_mul(2))
            .map(Limit::Seconds),
        cpus: None,
        is_larger: true,
        changes_memory: starved.is_some(),
        is_longer: cut_short.is_some(),
    };
    if larger.memory.is_some() || larger.time.is_some() {
        return Ok(larger);
    }
    if starved.is_some() || !runs.iter().all(|run| run.job.outcome() == Some(Outcome::Completed)) {
        return Err(NoSizing::Incomplete);
    }
    if !runs.iter().any(|run| run.has_samples(ENOUGH_SAMPLES)) {
        return Err(NoSizing::TooShort);
    }
    let needed_mib = most(runs, needed_mib).ok_or(NoSizing::Unmeasured)?;
    let held = held_mib(first).unwrap_or(0);
    let cpus = most(runs, fewer_cpus);
    let saves_memory = needed_mib <= held / 4 * 3 && held - needed_mib >= LEAST_SAVING_MIB;
    let less_memory = saves_memory.then(|| memory_for(first, needed_mib)).flatten();
    let same_memory = cpus.filter(|_| held > 0).map(|_| MemoryLimit::PerNode(held));
    let time = most(runs, |run| needed_seconds(run, cpus)).map(Limit::Seconds);
    let is_worth_naming = |time: &Limit| match (first.job.time_limit, *time) {
        (Some(Limit::Seconds(limit)), Limit::Seconds(time)) => {
            time <= limit / 4 * 3 || (cpus.is_some() && time > limit)
        }
        (limit, _) => limit.is_some(),
    };
    let time = time.filter(is_worth_naming);
    let smaller = Sizing {
        memory: less_memory.or(same_memory),
        cpus,
        time,
        changes_memory: less_memory.is_some(),
        is_longer: time.is_some() && time > first.job.time_limit,
        is_larger: false,
    };
    if smaller == Sizing::default() { Err(NoSizing::AlreadyFits) } else { Ok(smaller) }
}

/// `None` if any run does not tell.
fn most(runs: &[JobUse], amount: impl Fn(&JobUse) -> Option<u64>) -> Option<u64> {
    runs.iter().try_fold(0, |most, run| Some(amount(run)?.max(most)))
}

fn held_mib(run: &JobUse) -> Option<u64> {
    run.job.allocated.as_ref()?.mem_mib
}

/// The peak and a quarter more, for the whole job.
fn needed_mib(run: &JobUse) -> Option<u64> {
    let peak = run.memory_peak_mib().filter(|peak| peak.bound != Bound::AtLeast)?;
    let peak = if run.job.node_count > 1 { run.memory_if_even_mib()? } else { peak.value };
    Some(peak.saturating_add((peak / 4).max(100)))
}

/// The next job on several nodes may be laid out otherwise, so its memory follows its CPUs.
fn memory_for(run: &JobUse, total_mib: u64) -> Option<MemoryLimit> {
    let round = |mib: u64| mib.checked_next_multiple_of(if mib > 2048 { 1024 } else { 128 });
    if run.job.node_count <= 1 {
        return round(total_mib).filter(|&mib| mib > 0).map(MemoryLimit::PerNode);
    }
    let given = run.job.allocated.as_ref()?.cpus?;
    let asked = run.job.requested.cpus.unwrap_or(given).min(given).max(1);
    let each = round(total_mib.div_ceil(asked))?;
    // Whole nodes bring CPUs that were not asked for, and rounding up counts once for each CPU.
    let held = held_mib(run)?;
    (total_mib > held || each.saturating_mul(given) < held).then_some(MemoryLimit::PerCpu(each))
}

/// Twice the mean, for a job of one task that had at least twice that. A job with one busy thread
/// on each core of two threads is thus left alone.
fn fewer_cpus(run: &JobUse) -> Option<u64> {
    let job = run.job;
    let is_one_task = job.node_count == 1
        && job.steps().iter().all(|step| !step.is_numbered() || step.tasks == Some(1));
    run.cpu_millis().filter(|time| time.bound == Bound::Exact && is_one_task)?;
    let cpus = (2.0 * run.busy_cpus()? - 0.1).ceil().max(1.0) as u64;
    let asked = job.requested.cpus.or(job.allocated.as_ref()?.cpus)?;
    (cpus <= asked / 2 && job.steps().iter().filter(|step| step.is_numbered()).count() <= 1)
        .then_some(cpus)
}

/// Half as long again, and at least ten minutes more. A requeued job may have resumed its work.
fn needed_seconds(run: &JobUse, fewer_cpus: Option<u64>) -> Option<u64> {
    run.job.run.as_ref().filter(|run| !run.is_rerun)?;
    // At worst, all its computing came in one burst that fewer CPUs must now share.
    let slowdown = fewer_cpus.and_then(|cpus| Some(run.cpu_millis()?.value / 1000 / cpus));
    let elapsed = run.elapsed()?;
    let seconds = elapsed.saturating_add((elapsed / 2).max(600).max(slowdown.unwrap_or(0)));
    seconds.checked_next_multiple_of(if seconds > 3 * 3600 { 3600 } else { 900 })
}
