//! Small changes that would get a job further. The scheduler checks each before it is offered.

use super::plain::PlainJob;
use crate::{
    model::{Measure, Partition, PreemptType, Text, gpu, natural, time::Limit},
    scheduler::{
        judge::Scheduler,
        obstacle::Cause,
        policy::membership::Membership,
        release_rules::Behaviour,
        request::{Gate, Gres, Memory, Request, reconcile::reconcile, submitter::Submitter},
        rules::layout,
        verdict::{TimeBound, Verdict},
    },
};

/// A job with less than this fraction of its time or memory is another job.
const LEAST_FRACTION: u64 = 10;
/// Times are rounded down to this, and stay this far from a reservation or a planned job, which
/// draws nearer as one types.
const TIME_STEP: u64 = 5 * MINUTE;
const MINUTE: u64 = 60;
/// How many other accounts or QOS are offered.
const MAX_MEMBERSHIPS: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Only for a job in the queue, as is the next.
    DropNodelist,
    DropExclude,
    Reservation(Text),
    Time(Limit),
    Memory(Memory),
    GpuType(String),
    /// In the unit of the job's own option: in all, on each node or for each task.
    GpuCount(u64),
    Account(Text),
    Qos(Text),
    Plain(PlainJob),
    /// Releases a hold, or drops a begin time, a dependency or a throttle.
    Open(Gate),
}

#[derive(Clone, Debug)]
pub struct Alternative<'a> {
    pub partition: &'a Partition,
    pub changes: Vec<Change>,
}

impl Alternative<'_> {
    /// Whether another job could preempt `request` once it is changed.
    pub fn is_preemptible(
        &self,
        scheduler: &Scheduler,
        submitter: &Submitter,
        request: &Request,
    ) -> bool {
        let judge = || {
            scheduler.judge(
                submitter,
                &request.changed_in(&self.changes, self.partition),
                self.partition,
            )
        };
        scheduler.cluster.settings().preempt_type != PreemptType::None
            && judge().if_preempted.is_some()
    }
}

impl Request {
    pub fn changed(&self, changes: &[Change]) -> Self {
        let mut request = self.clone();
        for change in changes {
            match change {
                Change::DropNodelist => request.nodelist = Default::default(),
                Change::DropExclude => request.exclude = Default::default(),
                Change::Reservation(name) => request.reservations = vec![name.to_string()],
                Change::Time(time) => request.time = Some(*time),
                Change::Memory(memory) => request.memory = Some(*memory),
                Change::GpuType(kind) => {
                    request.gpus_mut().for_each(|gpus| gpus.kind = Some(kind.clone()))
                }
                Change::GpuCount(count) => request.gpus_mut().for_each(|gpus| gpus.count = *count),
                Change::Account(account) => request.account = Some(account.to_string()),
                Change::Qos(qos) => request.qos = vec![qos.to_string()],
                Change::Plain(job) => job.apply(&mut request),
                Change::Open(gate) => request.gates.retain(|closed| closed != gate),
            }
        }
        request
    }

    /// The same, for this partition alone.
    pub fn changed_in(&self, changes: &[Change], partition: &Partition) -> Self {
        Self { partitions: vec![partition.name.to_string()], ..self.changed(changes) }
    }

    /// Its GPUs, if one option asks for them all.
    pub fn only_gpus(&self) -> Option<&Gres> {
        let mut gpus = self.all_gres().filter(|gres| gres.is_gpu());
        gpus.next().filter(|_| gpus.next().is_none())
    }
}

pub struct Adviser<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub submitter: &'a Submitter,
    pub request: &'a Request,
    /// `Now`; `Maybe` where Slurm's own test will have the last word; or `Later` for changes
    /// that only let the job start some day.
    pub goal: Verdict,
}

impl Adviser<'_> {
    /// A reservation of the user's, the least loss of time, of memory and of GPUs, each other type of GPU, and other accounts
    /// and QOS. The better `partitions` come first.
    pub fn alternatives<'a>(&self, partitions: &[&'a Partition]) -> Vec<Alternative<'a>> {
        // `max_by_key` takes the last of equals.
        let best = |find: &dyn Fn(&Partition) -> Option<(u64, Change)>| {
            let found = partitions
                .iter()
                .rev()
                .filter_map(|&partition| Some((partition, find(partition)?)));
            let (partition, (_, change)) = found.max_by_key(|(_, (amount, _))| *amount)?;
            Some(Alternative { partition, changes: vec![change] })
        };
        let reductions = [
            best(&|partition| self.shorter_time(partition)),
            best(&|partition| self.less_memory(partition)),
            best(&|partition| self.fewer_gpus(partition)),
        ];
        (self.in_a_reservation(partitions).into_iter())
            .chain(reductions.into_iter().flatten())
            .chain(self.other_gpus(partitions))
            .chain(self.other_memberships(partitions))
            .collect()
    }

    /// The nearest plain job, in the first partition where the layout is in doubt and that helps.
    pub fn plainer<'a>(&self, partitions: &[&'a Partition]) -> Option<Alternative<'a>> {
        partitions.iter().find_map(|&partition| {
            let Self { scheduler, submitter, request, .. } = *self;
            let job =
                scheduler.candidates(submitter, request, partition).iter().find_map(|it| {
                    let case = scheduler.case(it);
                    (!layout::check(&case).is_empty())
                        .then(|| PlainJob::nearest(&case.placement))?
                })?;
            self.first_that_works(&[partition], vec![Change::Plain(job)])
        })
    }

    /// Whether the job with these changes reaches the goal in this partition alone.
    pub fn works(&self, changes: &[Change], partition: &Partition) -> bool {
        let request = self.request.changed_in(changes, partition);
        let is_accepted = request.pending_job.is_some() || reconcile(&mut request.clone()).is_ok();
        is_accepted
            && changes.iter().all(|change| self.can_make(change))
            && self.scheduler.reaches(self.goal, self.submitter, &request, partition)
    }

    /// A job that is in the queue has to be changed with `scontrol update`.
    fn can_make(&self, change: &Change) -> bool {
        let is_plain = match change {
            // sbatch would add the new GPUs to those of `--tres-per-task`.
            Change::GpuType(_) | Change::GpuCount(_)
                if self.request.has_tres_per_task && !self.request.gres_per_task.is_empty() =>
            {
                return false;
            }
            Change::GpuType(_) | Change::Memory(Memory::PerGpu(_)) => false,
            Change::GpuCount(_) => self.request.gres.iter().any(Gres::is_gpu),
            _ => true,
        };
        is_plain
            || self.request.pending_job.is_none()
            || Behaviour::UpdatesGpus.holds(self.scheduler.cluster.settings())
    }

    fn shorter_time(&self, partition: &Partition) -> Option<(u64, Change)> {
        let lasting = |seconds| Change::Time(Limit::Seconds(seconds));
        let asked = match self.request.time {
            Some(Limit::Seconds(asked)) => Some(asked),
            _ => None,
        };
        if !self.works(&[lasting(MINUTE)], partition) {
            return None;
        }
        let mut least = asked.map_or(0, |asked| asked / LEAST_FRACTION);
        let seconds = if self.goal <= Verdict::Maybe {
            let brief = self.request.changed_in(&[lasting(MINUTE)], partition);
            let opening = self.scheduler.judge(self.submitter, &brief, partition).opening?;
            let Limit::Seconds(seconds) = opening.max_time else { return None };
            let with_margin = (seconds / TIME_STEP).saturating_sub(1) * TIME_STEP;
            match opening.limited_by {
                None | Some(TimeBound::Qos(_) | TimeBound::Account(_)) => seconds,
                // However little is left, it is all that the job would get.
                Some(TimeBound::OwnReservation) => {
                    least = 0;
                    if with_margin > 0 { with_margin } else { seconds / MINUTE * MINUTE }
                }
                Some(_) => with_margin,
            }
        } else {
            let works = |minutes| self.works(&[lasting(minutes * MINUTE)], partition);
            MINUTE * greatest(TIME_STEP / MINUTE, asked? / MINUTE, works)?
        };
        let is_worth_it = seconds > least && asked.is_none_or(|asked| seconds < asked);
        (is_worth_it && self.works(&[lasting(seconds)], partition))
            .then(|| (seconds, lasting(seconds)))
    }

    /// sbatch refuses two kinds of memory option at once, so this keeps to the job's own.
    fn less_memory(&self, partition: &Partition) -> Option<(u64, Change)> {
        let cluster = self.scheduler.cluster;
        let largest = cluster
            .members(&partition.name)
            .iter()
            .map(|&node| cluster.node(node).mem_effective_mib())
            .max()?;
        let memory = self.request.memory.unwrap_or(Memory::PerNode(0));
        let asked = memory.mib();
        let most = if asked > 0 { asked.min(largest) } else { largest };
        let step = if (1..8 * 1024).contains(&asked) { 128 } else { 1024 };
        let change = |steps: u64| Change::Memory(memory.with_mib(steps * step));
        let least = (asked / LEAST_FRACTION).div_ceil(step).max(1);
        let steps = greatest(least, most / step, |steps| self.works(&[change(steps)], partition))?;
        (steps * step != asked).then(|| (steps * step, change(steps)))
    }

    /// Only for a job that is over a limit on GPUs, and so could never start with them all.
    fn fewer_gpus(&self, partition: &Partition) -> Option<(u64, Change)> {
        let asked = self.request.only_gpus()?.count;
        let works = |count| self.works(&[Change::GpuCount(count)], partition);
        // After `scontrol update`, Slurm still looks for the CPUs of the old count, and finds no node.
        let keeps_cpus = self.request.pending_job.is_some() && self.request.cpus_per_gpu.is_some();
        let least = self.request.gpus.as_ref().map_or(1, |_| self.request.least_gpus().max(1));
        if asked <= least || keeps_cpus || !works(least) {
            return None;
        }
        let judgement = self.scheduler.judge(
            self.submitter,
            &self.request.changed_in(&[], partition),
            partition,
        );
        let is_over_a_limit = judgement.obstacles.iter().any(|obstacle| {
            matches!(&obstacle.cause, Cause::Quota(breach) if breach.asked > breach.limit
                && matches!(&breach.measure, Measure::Tres(name) if name.starts_with("gres/gpu")))
        });
        let count = greatest(least, asked - 1, works).filter(|_| is_over_a_limit)?;
        Some((count, Change::GpuCount(count)))
    }

    /// Root may use any reservation, and maintenance is not there to be used.
    fn in_a_reservation<'a>(&self, partitions: &[&'a Partition]) -> Option<Alternative<'a>> {
        let cluster = self.scheduler.cluster;
        let is_open_to_offers = self.goal < Verdict::Later
            && self.request.reservations.is_empty()
            && self.submitter.is_admin(cluster) != Some(true);
        let usable = cluster
            .reservations
            .iter()
            .filter(|it| it.is_active(cluster.now) && !it.is_maintenance());
        let inside = |name: &Text| {
            self.first_that_works(partitions, vec![Change::Reservation(name.clone())])
        };
        usable.filter(|_| is_open_to_offers).find_map(|reservation| inside(&reservation.name))
    }

    fn other_gpus<'a>(&self, partitions: &[&'a Partition]) -> Vec<Alternative<'a>> {
        let Some(Gres { kind: Some(asked), .. }) = self.request.only_gpus() else {
            return Vec::new();
        };
        let kinds = self
            .scheduler
            .cluster
            .nodes
            .iter()
            .flat_map(|node| node.gpus.iter())
            .map(|gpu| &*gpu.kind);
        let kinds = natural::distinct(kinds.filter(|kind| kind != asked && *kind != gpu::UNTYPED));
        let with =
            |kind: &str| self.first_that_works(partitions, vec![Change::GpuType(kind.to_owned())]);
        kinds.into_iter().filter_map(with).collect()
    }

    pub fn other_memberships<'a>(&self, partitions: &[&'a Partition]) -> Vec<Alternative<'a>> {
        let (cluster, request) = (self.scheduler.cluster, self.request);
        let mut found: Vec<Alternative> = Vec::new();
        for &partition in partitions {
            let own_qos = request.qos.first().map(String::as_str);
            let membership = |account: Option<&str>| {
                Membership::new(cluster, self.submitter, Some(partition), account, own_qos)
            };
            let present = membership(request.account.as_deref());
            let changes = Membership::all_of(cluster, self.submitter, Some(partition))
                .into_iter()
                .map(|other| {
                    let implied_qos = membership(other.account.as_deref()).qos_name;
                    let account =
                        other.account.clone().filter(|_| other.account != present.account);
                    let qos = other.qos_name.clone().filter(|_| other.qos_name != implied_qos);
                    account
                        .map(Change::Account)
                        .into_iter()
                        .chain(qos.map(Change::Qos))
                        .collect::<Vec<_>>()
                });
            let mut changes: Vec<Vec<Change>> =
                changes.filter(|changes| !changes.is_empty()).collect();
            // Another QOS is a smaller step than another account.
            changes
                .sort_by_key(|changes| (matches!(changes[0], Change::Account(_)), changes.len()));
            let is_new =
                |changes: &Vec<Change>| found.iter().all(|earlier| earlier.changes != *changes);
            let first =
                changes.into_iter().filter(is_new).find(|changes| self.works(changes, partition));
            found.extend(first.map(|changes| Alternative { partition, changes }));
            if found.len() == MAX_MEMBERSHIPS {
                break;
            }
        }
        found
    }

    fn first_that_works<'a>(
        &self,
        partitions: &[&'a Partition],
        changes: Vec<Change>,
    ) -> Option<Alternative<'a>> {
        let partition = partitions.iter().find(|partition| self.works(&changes, partition))?;
        Some(Alternative { partition, changes })
    }
}

/// The greatest number from `low` to `high` that `works`, given that smaller ones then do too.
pub(super) fn greatest(mut low: u64, mut high: u64, works: impl Fn(u64) -> bool) -> Option<u64> {
    if low > high || !works(low) {
        return None;
    }
    while low < high {
        let middle = high - (high - low) / 2;
        if works(middle) { low = middle } else { high = middle - 1 }
    }
    Some(low)
}
