//! One record of slurmdbd's as a [`Job`], whether it came through libslurm or as sacct's text.

use jiff::Timestamp;

use crate::model::{
    ExitStatus, Job, JobFiles, JobId, JobState, ResourceRecord, Resources, Run, Sharing, Step,
    Text, hostlist::Hostlist, time::Limit, tres,
};

#[derive(Default)]
pub struct PastRun {
    pub number: u32,
    pub id: JobId,
    pub name: Text,
    pub user: Text,
    pub uid: Option<u32>,
    pub account: Option<Text>,
    pub qos: Option<Text>,
    pub partitions: Option<Text>,
    pub reservation: Option<Text>,
    pub priority: Option<u32>,
    pub slurm_state: Text,
    pub exit: Option<ExitStatus>,
    pub submit_time: Option<Timestamp>,
    pub eligible_time: Option<Timestamp>,
    pub start_time: Option<Timestamp>,
    pub end_time: Option<Timestamp>,
    pub time_limit: Option<Limit>,
    pub nodes: Hostlist,
    /// With names, as `cpu=8,mem=16G`.
    pub tres_requested: Option<Text>,
    pub tres_allocated: Option<Text>,
    pub files: JobFiles,
    pub run: Run,
}

impl From<PastRun> for Job {
    fn from(past: PastRun) -> Self {
        // The run of a job that was requeued or resized is over, though the job is not.
        let state = match &*past.slurm_state {
            "REQUEUED" | "RESIZING" => JobState::Finished,
            "PENDING" if past.eligible_time.is_none() => JobState::Blocked,
            other => JobState::of(other, None, false),
        };
        let allocated_tres = past.tres_allocated.as_deref().unwrap_or_default();
        let has_started =
            !state.is_pending() && (past.nodes.len() > 0 || !allocated_tres.is_empty());
        let resources = ResourceRecord {
            has_started,
            requested_tres: past.tres_requested.as_deref().unwrap_or_default(),
            allocated_tres,
            ..ResourceRecord::default()
        };
        let (requested, allocated) = (resources.requested(), resources.allocated());
        let tres = if has_started { past.tres_allocated } else { past.tres_requested.clone() };
        let node_count = tres.as_deref().and_then(|tres| tres::count(tres, "node"));
        let start_time = past.start_time.filter(|_| has_started);
        let deadline =
            || Some(past.time_limit?.after(start_time?)).filter(|&end| end < Timestamp::MAX);
        Self {
            number: past.number,
            id: past.id,
            name: past.name,
            user: past.user,
            uid: past.uid,
            account: past.account,
            qos: past.qos,
            partitions: past.partitions.into(),
            state,
            slurm_state: past.slurm_state,
            reason: None,
            submit_time: past.submit_time,
            eligible_time: past.eligible_time,
            start_time,
            end_time: if state == JobState::Finished { past.end_time } else { deadline() },
            time_limit: past.time_limit,
            node_count: node_count
                .unwrap_or(past.nodes.len().max(1))
                .try_into()
                .unwrap_or(u32::MAX),
            nodes: past.nodes,
            planned_nodes: Hostlist::default(),
            requested: if past.tres_requested.is_some() { requested } else { Resources::default() },
            allocated,
            tres,
            priority: past.priority,
            dependency: None,
            licenses: None,
            reservation: past.reservation,
            sharing: Sharing::default(),
            preemptable_time: None,
            node_shares: Vec::new(),
            submission: None,
            exit: past.exit.filter(|_| has_started && state == JobState::Finished),
            files: past.files,
            run: Some(Box::new(past.run)),
        }
    }
}

/// What Slurm reports of a step's use, in which 0 may mean either none or not measured.
#[derive(Default)]
pub struct Readings {
    /// From the kernel, when the step ends (`TotalCPU`).
    pub cpu_millis: Option<u64>,
    /// From Slurm's samples, which go on while it runs and may include children that were killed.
    pub sampled_cpu_millis: Option<u64>,
    pub memory_kib: Option<u64>,
    pub task_memory_kib: Option<u64>,
    pub gpu_percent: Option<u32>,
    pub has_gpu_memory: bool,
}

impl Readings {
    pub fn fill(self, step: Step) -> Step {
        let above_zero = |amount: Option<u64>| amount.filter(|&amount| amount > 0);
        let task_memory_kib = above_zero(self.task_memory_kib);
        let memory_kib =
            above_zero(self.memory_kib).or(task_memory_kib.filter(|_| step.tasks == Some(1)));
        let cpu_millis = self.cpu_millis.max(self.sampled_cpu_millis);
        // A step that sleeps has memory, so its 0 is real.
        let is_sampled = memory_kib.is_some() && self.sampled_cpu_millis.is_some();
        Step {
            cpu_millis: cpu_millis.filter(|&millis| millis > 0 || is_sampled),
            memory_kib,
            task_memory_kib,
            // A card that Slurm cannot read gives 0 for both.
            gpu_percent: self.gpu_percent.filter(|&percent| percent > 0 || self.has_gpu_memory),
            ..step
        }
    }
}
