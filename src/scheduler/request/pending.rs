//! A job in the queue, as a request.

use super::{Gate, Gres, Hold, Memory, Request};
use crate::model::{Cluster, Job, JobId, JobIndex, Submission, Text, gres, license};

impl Request {
    pub fn of_pending(cluster: &Cluster, position: JobIndex) -> Self {
        let job = cluster.job(position);
        let unrecorded = Submission::default();
        let asked = job.submission.as_deref().unwrap_or(&unrecorded);
        let count = |count: Option<u32>| count.map(u64::from);
        let names = |list: &Option<Text>| match list {
            Some(list) => list.split(',').map(String::from).collect(),
            None => Vec::new(),
        };
        let least_nodes = u64::from(job.node_count.max(1));
        let licenses = job.licenses.as_deref().unwrap_or_default();
        let constraint = asked.features.as_deref().map(str::parse);
        let unfollowed = [
            ("--contiguous", asked.is_contiguous),
            ("--gpus-per-socket", asked.tres_per_socket.is_some()),
            ("--constraint", matches!(constraint, Some(Err(_)))),
            ("--licenses", licenses.contains('|')),
        ];
        let mut request = Self {
            nodes: count(asked.max_nodes).map(|most| least_nodes..=most.max(least_nodes)),
            // Slurm records one task for a job that named no number.
            tasks: count(asked.tasks).filter(|&tasks| tasks >= least_nodes),
            tasks_per_node: count(asked.tasks_per_node),
            tasks_per_socket: count(asked.tasks_per_socket),
            tasks_per_core: count(asked.tasks_per_core),
            tasks_per_gpu: count(asked.tasks_per_gpu),
            threads_per_core: count(asked.threads_per_core),
            cpus_per_task: count(asked.cpus_per_task),
            cpus_per_gpu: generic(&asked.cpus_per_tres).find(Gres::is_gpu).map(|each| each.count),
            min_cpus_per_node: count(asked.min_cpus_per_node),
            memory: memory(job, asked, least_nodes),
            tmp_disk_mib: asked.tmp_disk_mib,
            gres: generic(&asked.tres_per_node).collect(),
            gres_per_task: generic(&asked.tres_per_task).collect(),
            gpus: generic(&asked.tres_per_job).find(Gres::is_gpu),
            licenses: (license::counts(licenses).filter(|_| !licenses.contains('|')))
                .map(|(name, count)| (name.to_owned(), count.unwrap_or(1)))
                .collect(),
            constraint: constraint.and_then(Result::ok),
            time: job.time_limit,
            time_min: asked.time_min,
            partitions: job.partitions.iter().map(String::from).collect(),
            account: job.account.as_deref().map(String::from),
            qos: names(&job.qos),
            reservations: names(&job.reservation),
            nodelist: asked.required_nodes.clone(),
            exclude: asked.excluded_nodes.clone(),
            sharing: job.sharing,
            mcs_label: asked.mcs_label.as_deref().map(String::from),
            not_understood: (unfollowed.into_iter().filter(|&(_, is_used)| is_used))
                .map(|(option, _)| option.to_owned())
                .collect(),
            pending_job: Some(position),
            gates: Gate::all_of(cluster, job),
            ..Self::default()
        };
        if request.tasks.is_none() {
            request.nodes.get_or_insert(least_nodes..=least_nodes);
        }
        // A record that was pasted without its details still has the totals.
        if asked.cpus_per_task.is_none() {
            let tasks = request.tasks.unwrap_or(least_nodes);
            request.cpus_per_task = job.requested.cpus.map(|cpus| cpus.div_ceil(tasks).max(1));
        }
        request
    }
}

impl Hold {
    pub fn of(job: &Job) -> Option<Self> {
        let reason = job.reason.as_deref().unwrap_or_default();
        // These are the texts of `WAIT_HELD_USER` and `WAIT_RESV_DELETED`; see `_update_job`.
        let owner_may_release =
            ["JobHeldUser", "ReservationDeleted", "launch_failed_requeued_held"].contains(&reason)
                || reason.starts_with("job_requeued_in_");
        (job.priority == Some(0) || reason.starts_with("JobHeld")).then_some(match reason {
            "BadConstraints" => Self::BadConstraints,
            _ if owner_may_release => Self::Owner,
            _ => Self::Admin,
        })
    }
}

impl Gate {
    pub fn all_of(cluster: &Cluster, job: &Job) -> Vec<Self> {
        let reason = job.reason.as_deref().unwrap_or_default();
        let held = Hold::of(job).map(Gate::Held);
        let eligible = job.submission.as_ref().and_then(|asked| asked.eligible_time);
        let begin = eligible.or(job.start_time.filter(|_| reason == "BeginTime"));
        let begin = begin.filter(|&time| time > cluster.now).map(Gate::BeginTime);

        // Slurm drops each condition that is met, and writes the state after those that are left.
        let conditions = job.dependency.as_deref().unwrap_or_default();
        let dependencies =
            conditions.split([',', '?']).filter(|entry| !entry.is_empty()).map(|entry| {
                Gate::Dependency {
                    condition: entry.split('(').next().unwrap_or(entry).to_owned(),
                    has_failed: entry.ends_with("(failed)")
                        || reason == "DependencyNeverSatisfied"
                            && !entry.ends_with("(unfulfilled)"),
                    is_one_of_several: conditions.contains('?'),
                }
            });
        let throttle = match &job.id {
            JobId::Array { parent, tasks } if reason == "JobArrayTaskLimit" => {
                // The id of an array's last pending task lacks the limit, which its running tasks fill.
                let tasks_running = cluster.jobs_numbered(*parent);
                let running = || {
                    tasks_running.filter(|&it| cluster.job(it).state.holds_nodes()).count() as u64
                };
                let shown = tasks.split_once('%').and_then(|(_, limit)| limit.parse().ok());
                Some(Gate::ArrayThrottle(shown.unwrap_or_else(running)))
            }
            _ => None,
        };
        held.into_iter().chain(begin).chain(dependencies).chain(throttle).collect()
    }
}

/// The generic resources in a list such as `cpu=4,gres/gpu:a100:2`.
fn generic(list: &Option<Text>) -> impl Iterator<Item = Gres> {
    let entries = gres::entries(list.as_deref().unwrap_or_default());
    let entries = entries.filter(|entry| entry.name != "cpu" && entry.count > 0);
    entries.map(|entry| Gres {
        name: entry.name.to_owned(),
        kind: entry.kind.map(String::from),
        count: entry.count,
    })
}

/// A default for each GPU is recorded even for a job that gave `--mem`, so the total decides.
fn memory(job: &Job, asked: &Submission, nodes: u64) -> Option<Memory> {
    let per_gpu = generic(&asked.mem_per_tres).find(Gres::is_gpu).map(|each| each.count);
    let explains_total = |mib: &u64| {
        job.requested.mem_mib == job.requested.gpu_count().map(|gpus| gpus.saturating_mul(*mib))
    };
    let recorded = asked.memory.map(Memory::from).filter(|memory| memory.mib() > 0);
    let from_total = job.requested.mem_mib.map(|mib| Memory::PerNode(mib / nodes));
    per_gpu.filter(explains_total).map(Memory::PerGpu).or(recorded).or(from_total)
}
