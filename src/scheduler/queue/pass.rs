//! One pass over the queue, as the main scheduler (`_schedule`) and backfill (`_attempt_backfill`)
//! make it: which jobs each comes to, which start now, and which nodes are kept for the others.
//!
//! Slurm shows one plan for each job. The rest are worked out here: those of jobs that backfill has
//! not seen yet, of an array's other tasks, and of a job's other partitions.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{
    caps::{CapCounters, Group},
    planner::{Planner, Slot},
    table::Table,
    turn::{Standing, Turn, awaits_repair, is_fresh, runnable_tasks},
};
use crate::{
    model::{
        Backfill, Cluster, JobId, JobIndex, JobState, Qos, QosFlags, SchedulerTuning, Sharing,
        Text, time::Limit,
    },
    scheduler::{
        placement::bookings::{Bookings, Hold},
        policy::priority::QueueRank,
    },
};

/// Under `assoc_limit_stop`, backfill expects a limit to clear in this time.
const LIMIT_CLEARS: Limit = Limit::Seconds(500);

/// Turns are given by their positions.
#[derive(Default)]
pub struct Findings {
    /// The turns at which the main scheduler gives up on a partition, a reservation or some nodes.
    pub stops: Vec<usize>,
    /// The turn whose plan finds backfill's table full, which ends the pass.
    pub overflow: Option<usize>,
    /// The first at which that may be so.
    pub possible_overflow: Option<usize>,
    /// The jobs that may start now or have a plan, for all that is known: the work ran out first.
    pub unexamined: HashSet<JobIndex>,
}

pub fn run<'a>(cluster: &'a Cluster, turns: &mut [Turn<'a>]) -> (Bookings, Findings) {
    let backfill = cluster.settings().backfill;
    let tuning = backfill.tuning.unwrap_or_default();
    let mut pass = Pass {
        cluster,
        backfill,
        tuning,
        planner: Planner::new(cluster),
        table: Table::new(cluster),
        caps: CapCounters::new(&tuning),
        tried: 0,
        unsure_slots: 0,
        plans_by_partition: HashMap::default(),
        started: HashMap::default(),
        planned: HashSet::default(),
        shown: HashSet::default(),
        rejected_array: None,
        closed: HashSet::default(),
        kinds_of_stop: HashSet::default(),
        findings: Findings::default(),
    };
    pass.begin();
    for (position, turn) in turns.iter_mut().enumerate() {
        pass.take(position, turn);
    }
    (pass.planner.bookings, pass.findings)
}

struct Pass<'a> {
    cluster: &'a Cluster,
    backfill: Backfill,
    tuning: SchedulerTuning,
    planner: Planner<'a>,
    table: Table<'a>,
    caps: CapCounters<'a>,
    tried: u64,
    /// How many slots the plans of unexamined jobs may take.
    unsure_slots: u64,
    plans_by_partition: HashMap<&'a str, u64>,
    /// How many of a job's tasks start now.
    started: HashMap<JobIndex, u64>,
    planned: HashSet<JobIndex>,
    /// The jobs whose shown plan one of their turns has taken.
    shown: HashSet<JobIndex>,
    /// Once a task gets no plan, backfill skips the records of its array that follow.
    rejected_array: Option<(u32, &'a str)>,
    /// The partitions that the main scheduler has given up on.
    closed: HashSet<&'a str>,
    /// The partition, reservation and QOS of each stop. A later one of a kind adds nothing.
    kinds_of_stop: HashSet<(&'a str, Option<&'a str>, Option<&'a str>)>,
    findings: Findings,
}

impl<'a> Pass<'a> {
    /// Enters what has no turn: running jobs, and the plans of jobs in hidden partitions.
    fn begin(&mut self) {
        let cluster = self.cluster;
        for (job, record) in cluster.indexed_jobs() {
            if record.state == JobState::Queued && cluster.partitions_of(record).next().is_none() {
                if let Some(slot) = Slot::shown(cluster, record) {
                    self.keep(job, QueueRank::FIRST, slot);
                }
            } else if self.tuning.table_has_running_jobs
                && record.state == JobState::Running
                && record.sharing >= Sharing::Nobody
                && let Some(end) = cluster.end_of(record)
            {
                self.table.add(&cluster.node_positions(&record.nodes), cluster.now..end);
            }
        }
    }

    fn take(&mut self, position: usize, turn: &mut Turn<'a>) {
        let (cluster, record, partition) = (self.cluster, turn.record, &*turn.partition.name);
        let array = match record.id {
            JobId::Array { parent, .. } => Some((parent, partition)),
            _ => None,
        };
        let is_over = self.tried >= self.backfill.max_jobs || self.findings.overflow.is_some();
        let is_seen = self.backfill.is_on
            && (turn.standing != Standing::AtJobLimit || self.tuning.stops_at_limits)
            && (array.is_none() || array != self.rejected_array);
        turn.is_cut_off = is_seen && is_over;
        let wants_nodes = turn.standing == Standing::AwaitsNodes
            || (turn.standing.is_at_limit() && self.tuning.stops_at_limits);
        let mut shown = wants_nodes.then(|| self.take_shown(turn)).flatten();
        // Backfill tells a start but no nodes where it has tried a job and keeps nothing for it.
        let is_too_late = record.start_time.is_some_and(|start| !self.is_in_window(start));
        // Whatever is worked out here, Slurm has passed over a job that it gives a reason.
        if record.reason.is_some() {
            self.stop_main(position, turn);
        }

        let started = self.started.get(&turn.job).copied().unwrap_or(0);
        let (tasks, mut plans) = (runnable_tasks(record).saturating_sub(started), 0);
        let mut from = match turn.standing {
            Standing::AwaitsNodes => cluster.now,
            _ => LIMIT_CLEARS.after(cluster.now),
        };
        for task in 0..tasks {
            let by_main = turn.standing == Standing::AwaitsNodes
                && (record.reservation.is_some() || !self.closed.contains(partition));
            let is_counted = is_seen && !is_over && self.caps.left_for(Group::of(turn)) > 0;
            let time = record.time_limit.unwrap_or(turn.partition.max_time);
            let is_tried = is_counted
                && turn.standing != Standing::AwaitsLicense
                && (shown.is_some()
                    || self.table.has_room(turn.partition, record.node_count, time));

            let is_told = if shown.is_some() { tasks == 1 } else { is_too_late };
            let is_sought = wants_nodes && (by_main || is_tried) && !is_told;
            let is_unexamined = is_sought && self.planner.is_spent();
            let found = (is_sought && !is_unexamined)
                .then(|| self.planner.find(turn.job, turn.partition, from))
                .flatten();
            let slot = Slot::earlier(found, shown.take());
            let starts = slot.as_ref().is_some_and(|it| !it.is_shown && it.start == cluster.now);
            if !(starts && by_main) {
                self.stop_main(position, turn);
                self.count(turn, is_counted, is_tried);
            }
            if is_unexamined {
                let others = (tasks - task - 1).min(self.plans_per_array() - plans - 1);
                self.leave_unexamined(position, turn, is_tried, others);
            }

            match slot {
                Some(slot) if starts => {
                    *self.started.entry(turn.job).or_default() += 1;
                    self.planner.book(turn.job, turn.rank, slot, Hold::WholeNodeUntilStart);
                }
                Some(slot) if slot.is_shown || (is_tried && self.gets_plan(turn, &slot)) => {
                    if !slot.is_shown && self.table.slots() >= self.backfill.table_slots() {
                        self.findings.overflow.get_or_insert(position);
                        return;
                    }
                    if !slot.is_shown {
                        self.note_filling(position);
                    }
                    (from, plans) = (slot.start, plans + 1);
                    *self.plans_by_partition.entry(partition).or_default() += 1;
                    self.planned.insert(turn.job);
                    self.keep(turn.job, turn.rank, slot);
                    if is_unexamined || plans >= self.plans_per_array() {
                        break;
                    }
                }
                _ => {
                    self.rejected_array = array;
                    return;
                }
            }
        }
    }

    /// The shown plan belongs to the first of the job's partitions that has its nodes.
    fn take_shown(&mut self, turn: &Turn) -> Option<Slot> {
        let slot = Slot::shown(self.cluster, turn.record)?;
        let members = self.cluster.members(&turn.partition.name);
        let is_here = turn.record.partitions.as_str() == &*turn.partition.name
            || slot.nodes.iter().all(|node| members.binary_search(node).is_ok());
        (is_here && self.shown.insert(turn.job)).then_some(slot)
    }

    fn count(&mut self, turn: &mut Turn<'a>, is_counted: bool, is_tried: bool) {
        if is_counted {
            turn.counted += 1;
            self.caps.count(Group::of(turn));
        }
        turn.tried += u64::from(is_tried);
        self.tried += u64::from(is_tried);
    }

    /// `others` is how many more of its tasks backfill would try if each got a plan.
    fn leave_unexamined(
        &mut self,
        position: usize,
        turn: &mut Turn<'a>,
        is_tried: bool,
        others: u64,
    ) {
        self.findings.unexamined.insert(turn.job);
        // Backfill would show a plan if it had made any.
        let is_told = turn.record.planned_nodes.len() == 0 && !is_fresh(self.cluster, turn.record);
        if is_tried && !is_told {
            turn.unsure = others.min(self.caps.left_for(Group::of(turn)));
            self.unsure_slots += 2 * (turn.unsure + 1);
        }
        if is_tried {
            self.note_filling(position);
        }
    }

    /// Slurm's table has a few more slots than distinct times, as it merges and splits them again.
    fn note_filling(&mut self, position: usize) {
        let slots = self.table.slots();
        if slots + slots / 8 + self.unsure_slots >= self.backfill.table_slots() {
            self.findings.possible_overflow.get_or_insert(position);
        }
    }

    fn keep(&mut self, job: JobIndex, rank: QueueRank, mut slot: Slot) {
        let kept = self.table.add(&slot.nodes, slot.start..slot.end);
        (slot.start, slot.end) = (kept.start, kept.end);
        self.planner.book(job, rank, slot, Hold::WholeNode);
    }

    /// The main scheduler starts nothing behind a job that it has found no room for.
    fn stop_main(&mut self, position: usize, turn: &Turn<'a>) {
        let (record, partition) = (turn.record, &*turn.partition.name);
        let holds_up_others = match turn.standing {
            Standing::AwaitsNodes => !awaits_repair(record),
            Standing::AtTresLimit => self.tuning.stops_at_limits,
            _ => false,
        };
        if !holds_up_others
            || !self.may_keep_nodes(turn)
            || self.findings.stops.last() == Some(&position)
        {
            return;
        }
        let kind = (partition, record.reservation.as_deref(), record.qos.as_deref());
        if turn.named_nodes().is_some() {
            self.findings.stops.push(position);
        } else if self.kinds_of_stop.insert(kind) {
            self.findings.stops.push(position);
            self.closed.extend(record.reservation.is_none().then_some(partition));
        }
    }

    /// Whether the job has waited long enough, and has the priority, for anything to be kept for it.
    fn may_keep_nodes(&self, turn: &Turn) -> bool {
        let job = turn.record;
        let eligible = job.submission.as_ref().and_then(|it| it.eligible_time).or(job.submit_time);
        let waited = eligible.map_or(Limit::Unlimited, |it| Limit::between(it, self.cluster.now));
        waited >= Limit::Seconds(self.tuning.min_age_seconds)
            && job.priority.is_none_or(|priority| priority >= self.min_priority(turn))
    }

    /// As in `acct_policy_get_prio_thresh`, less the associations, which are seldom visible.
    fn min_priority(&self, turn: &Turn) -> u32 {
        let mut in_order = [self.qos(&turn.partition.partition_qos), self.qos(&turn.record.qos)];
        if in_order[1].is_some_and(|own| own.has(QosFlags::OverPartQOS)) {
            in_order.reverse();
        }
        let of_qos = in_order.into_iter().find_map(|qos| qos?.min_priority.filter(|&it| it > 0));
        of_qos
            .filter(|_| self.cluster.settings().enforces_limits)
            .unwrap_or(self.tuning.min_priority)
    }

    fn qos(&self, name: &Option<Text>) -> Option<&'a Qos> {
        self.cluster.accounting.loaded()?.qos(name.as_deref()?)
    }

    fn gets_plan(&self, turn: &Turn, slot: &Slot) -> bool {
        let in_partition = self.plans_by_partition.get(&*turn.partition.name).unwrap_or(&0);
        self.is_in_window(slot.start)
            && self.may_keep_nodes(turn)
            && !self.qos(&turn.record.qos).is_some_and(|qos| qos.has(QosFlags::NoReserve))
            && self.tuning.plans_per_partition.is_none_or(|most| *in_partition < most)
            && !(self.tuning.one_plan_per_job
                && turn.tried == 1
                && self.planned.contains(&turn.job))
    }

    fn is_in_window(&self, start: Timestamp) -> bool {
        Limit::between(self.cluster.now, start) < self.backfill.window()
    }

    fn plans_per_array(&self) -> u64 {
        self.tuning.plans_per_array.max(1)
    }
}
