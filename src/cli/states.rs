//! The words of `--state`: cinfo's own, and those of sinfo and squeue.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::{
    model::{Flags, JobState, NodeState, Outcome},
    report::filters::{NodeStateTest, jobs::JobStateTest},
};

/// A test with its words. Only the first word of the first few is offered in messages.
type Words<T> = &'static [(&'static [&'static str], T)];

const OFFERED_STATES: usize = 7;

const NODE_WORDS: Words<NodeStateTest> = {
    use NodeStateTest::{Flag, State, WithJobs, WithoutJobs};
    &[
        (&["idle"], State(NodeState::Idle)),
        (&["running", "mixed", "mix"], State(NodeState::Running)),
        (&["busy", "allocated", "alloc"], State(NodeState::Busy)),
        (&["reserved", "resv"], State(NodeState::Reserved)),
        (&["maintenance", "maint"], State(NodeState::Maintenance)),
        (&["offline"], State(NodeState::Offline)),
        (&["down"], State(NodeState::Down)),
        (&["drain"], Flag(Flags::DRAIN)),
        (&["draining", "drng"], WithJobs(Flags::DRAIN)),
        (&["drained"], WithoutJobs(Flags::DRAIN)),
        (&["fail"], Flag(Flags::FAIL)),
        (&["failing", "failg"], WithJobs(Flags::FAIL)),
        (&["completing", "comp"], Flag(Flags::COMPLETING)),
        (&["planned", "plnd"], Flag(Flags::PLANNED)),
        (&["blocked", "block"], Flag(Flags::BLOCKED)),
        (&["invalid_reg", "inval"], Flag(Flags::INVALID_REG)),
        (&["not_responding", "no_respond"], Flag(Flags::NOT_RESPONDING)),
        (&["power_down"], Flag(Flags::POWER_DOWN)),
        (&["powered_down"], Flag(Flags::POWERED_DOWN)),
        (&["powering_down", "pow_dn"], Flag(Flags::POWERING_DOWN)),
        (&["powering_up", "power_up", "pow_up"], Flag(Flags::POWERING_UP)),
        (&["reboot_issued"], Flag(Flags::REBOOT_ISSUED)),
        (&["reboot_requested"], Flag(Flags::REBOOT_REQUESTED)),
        (&["reboot", "boot"], Flag(Flags::REBOOT_ISSUED.union(Flags::REBOOT_REQUESTED))),
    ]
};

const JOB_WORDS: Words<JobStateTest> = {
    use JobStateTest::{Among, Ended, Slurm};
    &[
        (&["running", "r"], Among(&[JobState::Running])),
        (&["suspended", "s"], Among(&[JobState::Suspended])),
        (&["completing", "cg"], Among(&[JobState::Completing])),
        (&["queued"], Among(&[JobState::Queued])),
        (&["blocked"], Among(&[JobState::Blocked])),
        (&["pending", "pd"], Among(&[JobState::Queued, JobState::Blocked])),
        (&["finished"], Among(&[JobState::Finished])),
        (&["all"], Among(&JobState::ALL)),
        (&["boot_fail", "bf"], Slurm("BOOT_FAIL")),
        (&["cancelled", "ca"], Slurm("CANCELLED")),
        (&["completed", "cd"], Slurm("COMPLETED")),
        (&["configuring", "cf"], Slurm("CONFIGURING")),
        (&["deadline", "dl"], Slurm("DEADLINE")),
        (&["failed", "f"], Slurm("FAILED")),
        (&["node_fail", "nf", "node_failure"], Slurm("NODE_FAIL")),
        (&["out_of_memory", "oom"], Ended(Outcome::OutOfMemory)),
        (&["preempted", "pr"], Slurm("PREEMPTED")),
        (&["requeued", "rq"], Slurm("REQUEUED")),
        (&["requeue_hold", "rh"], Slurm("REQUEUE_HOLD")),
        (&["special_exit", "se"], Slurm("SPECIAL_EXIT")),
        (&["stopped", "st"], Slurm("STOPPED")),
        (&["timeout", "to"], Slurm("TIMEOUT")),
    ]
};

pub fn of_nodes() -> impl TypedValueParser<Value = NodeStateTest> {
    parser(NODE_WORDS)
}

pub fn of_jobs() -> impl TypedValueParser<Value = JobStateTest> {
    parser(JOB_WORDS)
}

fn parser<T: Copy + Send + Sync>(table: Words<T>) -> impl TypedValueParser<Value = T> {
    let value = |(place, (words, _)): (usize, &(&'static [&'static str], T))| {
        PossibleValue::new(words[0]).aliases(&words[1..]).hide(place >= OFFERED_STATES)
    };
    PossibleValuesParser::new(table.iter().enumerate().map(value)).try_map(move |typed| {
        let is_typed = |word: &&str| word.eq_ignore_ascii_case(&typed);
        let found = table.iter().find(|(words, _)| words.iter().any(is_typed));
        found.map(|&(_, test)| test).ok_or("no such state")
    })
}
