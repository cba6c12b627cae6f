//! A new job's verdict in each partition, with Slurm's own test spent on the best of them.

use super::alternatives::{Alternative, Change};
use crate::{
    model::{Partition, TestReply},
    scheduler::{Judgement, Request, Scheduler, Submitter, Verdict},
};

/// Puts the job to Slurm's test with these changes, and in this partition or as it was typed.
/// `None` if Slurm cannot be asked, or has been asked enough.
pub type AskSlurm<'a> = &'a dyn Fn(&[Change], Option<&Partition>) -> Option<TestReply>;

pub struct Choice<'a> {
    pub partition: &'a Partition,
    /// sbatch would use it if the job named no partition.
    pub is_default: bool,
    pub judgement: Judgement,
}

pub struct Chooser<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub submitter: &'a Submitter,
    pub request: &'a Request,
    pub ask: AskSlurm<'a>,
    /// Test the best answer even where the model is sure of it.
    pub tests_best: bool,
}

impl<'a> Chooser<'a> {
    /// The best comes first.
    pub fn choices(&self) -> Vec<Choice<'a>> {
        let (cluster, request) = (self.scheduler.cluster, self.request);
        // A job in a reservation goes to that reservation's partition.
        let reservation =
            cluster.reservations.iter().find(|it| request.reservations == [&*it.name]);
        let implied = reservation.and_then(|reservation| reservation.partition.as_ref());
        let choice = |partition: &'a Partition| Choice {
            partition,
            is_default: implied.map_or(partition.is_default, |name| *name == partition.name),
            judgement: self.judge(partition, None),
        };
        let is_wanted = |it: &&Partition| request.partitions.is_empty() || self.is_listed(it);
        let mut choices: Vec<Choice> =
            cluster.partitions.iter().filter(is_wanted).map(choice).collect();
        if request.meets_submit_plugin(cluster) {
            self.test_as_typed(&mut choices);
        }

        choices.sort_by_key(Choice::rank);
        for (place, Choice { partition, judgement, .. }) in choices.iter_mut().enumerate() {
            let is_demanded = self.tests_best && place == 0 && judgement.verdict < Verdict::Never;
            if judgement.confirmed.is_none() && (judgement.awaits_test() || is_demanded) {
                let Some(reply) = (self.ask)(&[], Some(partition)) else { break };
                *judgement = self.judge(partition, Some(&reply));
            }
        }
        // What Slurm refused is likely refused elsewhere too, so it says more than a row not tested.
        let is_refused = choices.iter().any(|choice| choice.judgement.is_refused());
        choices.sort_by_key(|choice| (is_refused && choice.judgement.awaits_test(), choice.rank()));
        choices
    }

    /// The alternative if it starts now, in the partition where it really goes.
    pub fn confirm(
        &self,
        Alternative { partition, changes }: Alternative<'a>,
    ) -> Option<Alternative<'a>> {
        let starts_now = |partition: &Partition, reply| {
            let request = self.request.changed_in(&changes, partition);
            self.scheduler.judge_with(self.submitter, &request, partition, reply).verdict
                == Verdict::Now
        };
        if starts_now(partition, None) {
            return Some(Alternative { partition, changes });
        }
        let reply = (self.ask)(&changes, Some(partition))?;
        let partition = self.destination(&reply)?;
        starts_now(partition, Some(&reply)).then_some(Alternative { partition, changes })
    }

    /// Only Slurm can say where a submit plugin sends the job, which may be to none of `choices`.
    fn test_as_typed(&self, choices: &mut Vec<Choice<'a>>) {
        let names_partitions = !self.request.partitions.is_empty();
        let is_typed = |choice: &&mut Choice| names_partitions || choice.is_default;
        let Some(reply) = (self.ask)(&[], None) else {
            return choices
                .iter_mut()
                .filter(is_typed)
                .for_each(|it| it.judgement.doubt_refusals());
        };
        let destination = self.destination(&reply);
        let is_overruled = destination.is_none_or(|it| names_partitions && !self.is_listed(it));
        if is_overruled {
            for choice in choices.iter_mut().filter(is_typed) {
                choice.judgement = self.judge(choice.partition, Some(&reply));
            }
        }
        if let Some(partition) = destination {
            choices.retain(|choice| choice.partition.name != partition.name);
            choices.iter_mut().for_each(|choice| choice.is_default &= names_partitions);
            let judgement = self.judge(partition, Some(&reply));
            let is_default = !names_partitions || partition.is_default;
            choices.push(Choice { partition, is_default, judgement });
        }
    }

    fn destination(&self, reply: &TestReply) -> Option<&'a Partition> {
        let TestReply::Accepted(plan) = reply else { return None };
        self.scheduler.cluster.partition(&plan.partition)
    }

    fn is_listed(&self, partition: &Partition) -> bool {
        self.request.partitions.iter().any(|name| **name == *partition.name)
    }

    fn judge(&self, partition: &Partition, reply: Option<&TestReply>) -> Judgement {
        let is_moved = !self.request.partitions.is_empty() && !self.is_listed(partition);
        let moved = is_moved.then(|| self.request.changed_in(&[], partition));
        let request = moved.as_ref().unwrap_or(self.request);
        self.scheduler.judge_with(self.submitter, request, partition, reply)
    }
}

impl Choice<'_> {
    /// Lower is better.
    fn rank(&self) -> impl Ord + use<> {
        let nodes = self.judgement.opening.as_ref().map(|opening| opening.nodes.len());
        (self.judgement.rank(), !self.is_default, std::cmp::Reverse(nodes))
    }
}
