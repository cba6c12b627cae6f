//! `cinfo fit`: in which partitions a job can start now, and for how long.

pub mod answer;
pub mod command_line;
mod notes;
mod real_waits;
pub mod suggestion;
pub mod tester;

use std::{cell::RefCell, rc::Rc};

use self::{answer::Answer, command_line::CommandLine, suggestion::Suggestion, tester::Tester};
use super::limits::budget;
use crate::{
    error::{Error, Result},
    model::{Cluster, HistoryQuery, Needs, Partition, Since, WhoseRules},
    report::{
        Report, View,
        fields::layout::Layout,
        filters::PartitionFilter,
        page::Block,
        wording::{assumptions, missing::require_nodes_and_partitions, obstacles::Wording, waits},
    },
    scheduler::{
        Request, Scheduler, Submitter, Verdict,
        advice::{
            alternatives::{Adviser, Alternative, Change},
            budgets::{self, Budget},
            partitions::{Choice, Chooser},
        },
    },
};

pub struct Fit {
    pub request: Request,
    pub typed: CommandLine,
    /// Whose job it is, if not the viewer's.
    pub user: Option<String>,
    pub partitions: PartitionFilter,
    pub layout: Layout<Answer>,
    pub suggests: bool,
    /// The page gives the partitions that rule the job out one line, unless no other is left.
    pub folds: bool,
    pub since: Option<Since>,
    /// `None` where Slurm cannot be asked, or must not.
    pub tester: Option<Tester>,
    /// The script or a variable gives an option that a plain job does without.
    pub has_fixed_shape: bool,
    /// The `SBATCH_` variables that are part of the request.
    pub variables: Vec<String>,
    /// What is amiss with the script.
    pub warnings: Vec<String>,
}

impl View for Fit {
    fn needs(&self) -> Needs {
        Needs {
            licenses: !self.request.licenses.is_empty(),
            rules: Some(self.user.clone().map_or(WhoseRules::Viewer, WhoseRules::User)),
            history: self.since.map(HistoryQuery::of_waits),
            ..Needs::of_scheduler()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        require_nodes_and_partitions(cluster)?;
        self.check_names(cluster)?;
        let scheduler = Scheduler::new(cluster);
        let submitter = match &self.user {
            Some(name) => Submitter::named(cluster, name),
            None => Submitter::viewer(cluster),
        };
        let typed = match cluster.remote_name() {
            Some(name) => self.typed.clone().with("clusters", name.to_owned()),
            None => self.typed.clone(),
        };
        let failure = RefCell::new(None);
        let ask = |changes: &[Change], partition: Option<&Partition>| {
            let reply =
                self.tester.as_ref()?.ask(&typed.changed(&self.request, changes, partition))?;
            reply.map_err(|error| failure.replace(Some(error))).ok()
        };
        let tests_best = self.tester.as_ref().is_some_and(|tester| tester.is_demanded);
        let chooser = Chooser {
            scheduler: &scheduler,
            submitter: &submitter,
            request: &self.request,
            ask: &ask,
            tests_best,
        };
        let choices = chooser.choices();
        let alternatives =
            if self.suggests { self.alternatives(&chooser, &choices) } else { Vec::new() };
        let suggestions = Vec::from_iter(alternatives.iter().map(|it| {
            let is_preemptible = it.is_preemptible(&scheduler, &submitter, &self.request);
            Suggestion::new(it, &self.request, &typed, is_preemptible)
        }));
        let last_resort = (self.suggests && suggestions.is_empty())
            .then(|| other_membership(&chooser, &choices))
            .flatten()
            .map(|it| Suggestion::new(&it, &self.request, &typed, false));
        let mut answers = Vec::from_iter(choices.into_iter().map(|it| self.answer(cluster, it)));

        let mut caveats = notes::about_request(cluster, &self.request, &self.variables);
        caveats.extend(assumptions::gaps(cluster, &submitter, &self.request));
        caveats.extend(assumptions::unfollowed(cluster));
        if let Some(since) = self.since {
            real_waits::add(&mut answers, cluster, &self.request, since);
            caveats.extend(waits::warnings(cluster, since));
        }
        match failure.take() {
            Some(error) if tests_best => return Err(error),
            Some(error) => caveats.push(format!("Slurm could not confirm the answer: {error}")),
            None => caveats.extend(notes::about_tests(&answers, self.tester.is_some())),
        }

        // Under a submit plugin the account and QOS are only likely.
        let is_sure = !self.request.meets_submit_plugin(cluster);
        let membership = |answer: &Answer| notes::membership(&answer.judgement).filter(|_| is_sure);
        let usual = answers.first().and_then(membership);
        for answer in &mut answers {
            let unusual = membership(answer).filter(|words| Some(words) != usual.as_ref());
            answer.remarks.extend(unusual.map(|words| format!("under {words}")));
            answer.remarks.extend(
                (answer.is_default && !self.partitions.is_set())
                    .then(|| "used if you give no -p".to_owned()),
            );
        }
        let is_known =
            |_: &String| cluster.accounting.is_loaded() && cluster.settings().enforces_accounts;
        let possible = answers.first().filter(|best| best.judgement.verdict < Verdict::Never);
        let budgets = possible.and_then(|best| {
            let (partition, qos) =
                (cluster.partition(&best.partition)?, best.judgement.qos.as_deref());
            Some(budgets::spent_by(cluster, &submitter, &self.request, partition, qos))
        });
        let budgets = budgets.unwrap_or_default();
        let closing = notes::closing(caveats, usual.filter(is_known), &answers);

        let scope = self.partitions.scope(cluster);
        let mut report = Report {
            found_nothing: answers.iter().all(|answer| answer.judgement.verdict != Verdict::Now),
            warnings: self.warnings.clone(),
            ..Report::default()
        };
        let answers = Vec::from_iter(answers.into_iter().map(Rc::new));
        let (open, ruled_out): (Vec<_>, Vec<_>) =
            answers.iter().cloned().partition(|it| it.judgement.verdict < Verdict::Never);
        if self.folds && !open.is_empty() {
            report.show(Block::Table(self.layout.table(open, scope)));
            notes::ruled_out(&ruled_out).into_iter().for_each(|line| report.note(line));
            report.add_data(self.layout.table(answers, scope));
        } else {
            report.add_table(self.layout.table(answers, scope));
        }
        report.page.extend(notes::advice("can start now", &suggestions));
        report.page.extend(notes::advice("can join the queue", last_resort.as_slice()));
        report.add_data(Layout::<Suggestion>::complete().table(suggestions, scope));
        budgets.iter().filter_map(budget::price).for_each(|price| report.note(price));
        report.add_data(Layout::<Budget>::complete().table(budgets, scope));
        report.page.extend(closing);
        Ok(report)
    }
}

impl Fit {
    /// A misspelt name must not pass for a job that cannot start.
    fn check_names(&self, cluster: &Cluster) -> Result<()> {
        for name in &self.request.reservations {
            let known = cluster.reservations.loaded().ok_or_else(|| {
                Error::Read(
                    "--reservation needs its record; add the output of `scontrol show reservation`"
                        .to_owned(),
                )
            })?;
            if known.iter().all(|reservation| *reservation.name != **name) {
                let names = known.iter().map(|reservation| &*reservation.name);
                return Err(Error::unknown(
                    "reservation",
                    name,
                    names,
                    "`cinfo reservations` lists them.",
                ));
            }
        }
        if let Some(name) = notes::first_unknown_node(cluster, &self.request.nodelist) {
            let advice = "`cinfo --all` lists the nodes; those of hidden partitions need --all.";
            return Err(Error::unknown(
                "node",
                &name,
                cluster.nodes.iter().map(|node| &*node.name),
                advice,
            ));
        }
        self.partitions.check(cluster)?;
        match self.partitions.0.iter().find(|name| cluster.partition(name).is_none()) {
            Some(name) => Err(Error::Read(format!(
                "partition {name} has no record; add the output of `scontrol --all show partition`"
            ))),
            None => Ok(()),
        }
    }

    fn answer(
        &self,
        cluster: &Cluster,
        Choice { partition, is_default, judgement }: Choice,
    ) -> Answer {
        let owner = self.user.as_deref().unwrap_or("you");
        Answer::new(&Wording { cluster, partition: &partition.name, owner }, is_default, judgement)
    }

    /// Commands that start the job now.
    fn alternatives<'a>(
        &self,
        chooser: &Chooser<'a>,
        choices: &[Choice<'a>],
    ) -> Vec<Alternative<'a>> {
        let Chooser { scheduler, submitter, request, .. } = *chooser;
        let cluster = scheduler.cluster;
        let unchanged = |partition| Alternative { partition, changes: Vec::new() };
        if let Some(best) = choices.first().filter(|it| it.judgement.verdict == Verdict::Now) {
            // Without -p, sbatch would go to the default partition, and without -M to this cluster.
            let needs_saying = cluster.is_remote
                || self.typed.is_respelt
                || (!self.partitions.is_set() && !best.is_default);
            return Vec::from_iter(needs_saying.then(|| unchanged(best.partition)));
        }
        let goal = if self.tester.is_some() { Verdict::Maybe } else { Verdict::Now };
        let adviser = Adviser { scheduler, submitter, request, goal };
        let is_open = |choice: &&Choice| !choice.judgement.is_moved();
        let ranked = Vec::from_iter(choices.iter().filter(is_open).map(|choice| choice.partition));
        // One of a list may take the job alone, though not together with the others.
        let is_tried = |partition: &Partition| {
            choices.iter().any(|it| it.partition.name == partition.name)
                && self.partitions.0.len() < 2
        };
        let mut others = cluster.partitions.iter().filter(|it| !is_tried(it) && !it.is_hidden);
        let elsewhere = others.find(|other| adviser.works(&[], other)).map(unchanged);
        let plainer = (!self.has_fixed_shape).then(|| adviser.plainer(&ranked)).flatten();
        let all = plainer.into_iter().chain(adviser.alternatives(&ranked)).chain(elsewhere);
        all.filter_map(|alternative| chooser.confirm(alternative)).collect()
    }
}

/// For a job that is ruled out everywhere: another account or QOS under which it would only wait.
fn other_membership<'a>(chooser: &Chooser<'a>, choices: &[Choice<'a>]) -> Option<Alternative<'a>> {
    let Chooser { scheduler, submitter, request, .. } = *chooser;
    let is_ruled_out =
        |it: &Choice| it.judgement.verdict == Verdict::Never && !it.judgement.is_refused();
    if request.meets_submit_plugin(scheduler.cluster) || !choices.iter().all(is_ruled_out) {
        return None;
    }
    let partitions = Vec::from_iter(choices.iter().map(|choice| choice.partition));
    let adviser = Adviser { scheduler, submitter, request, goal: Verdict::Later };
    adviser.other_memberships(&partitions).into_iter().next()
}
