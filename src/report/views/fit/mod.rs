//! `cinfo fit`: in which partitions a job can start now, and for how long.

pub mod answer;
pub mod command_line;
mod notes;
pub mod suggestion;

use self::{answer::Answer, command_line::CommandLine, suggestion::Suggestion};
use crate::{
    error::{Error, Result},
    model::{Cluster, JobScope, Needs, Partition, WhoseRules},
    report::{
        Report, View,
        fields::layout::Layout,
        filters::PartitionFilter,
        wording::{assumptions, missing::require_nodes_and_partitions, obstacles::Wording},
    },
    scheduler::{
        Request, Scheduler, Submitter, Verdict,
        advice::alternatives::{Adviser, Alternative},
    },
};

/// Asks Slurm about a job with these options, and gives its words if it refuses.
pub type Confirm = Box<dyn Fn(Vec<String>) -> Result<Option<String>> + Send + Sync>;

pub struct Fit {
    pub request: Request,
    pub typed: CommandLine,
    /// Whose job it is, if not the viewer's.
    pub user: Option<String>,
    pub partitions: PartitionFilter,
    pub layout: Layout<Answer>,
    pub suggests: bool,
    pub confirm: Option<Confirm>,
    /// The `SBATCH_` variables that are part of the request.
    pub variables: Vec<&'static str>,
    /// What is amiss with the script.
    pub warnings: Vec<String>,
}

impl View for Fit {
    fn needs(&self) -> Needs {
        Needs {
            nodes: true,
            partitions: true,
            jobs: Some(JobScope::Everywhere),
            reservations: true,
            policy: true,
            licenses: !self.request.licenses.is_empty(),
            rules: Some(self.user.clone().map_or(WhoseRules::Viewer, WhoseRules::User)),
            ..Needs::default()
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
        let mut answers = self.answers(&scheduler, &submitter);
        let mut caveats = notes::about_request(cluster, &self.request, &self.variables);
        caveats.extend(assumptions::gaps(cluster, &submitter, &self.request));
        let suggestions = match self.confirmation(&mut answers)? {
            // Whatever rule refused this job would go unseen in any other.
            Some(false) => Vec::new(),
            confirmed => {
                caveats.extend(match confirmed {
                    Some(_) => {
                        Some(format!("sbatch --test-only accepts it in {}.", answers[0].partition))
                    }
                    None => assumptions::unfollowed(cluster)
                        .map(|note| note + " --confirm asks sbatch."),
                });
                if self.suggests {
                    self.suggestions(&scheduler, &submitter, &answers)
                } else {
                    Vec::new()
                }
            }
        };

        let usual = answers.first().and_then(|best| notes::membership(&best.judgement));
        for answer in &mut answers {
            let unusual =
                notes::membership(&answer.judgement).filter(|words| Some(words) != usual.as_ref());
            answer.remarks.extend(unusual.map(|words| format!("under {words}")));
            answer.remarks.extend(
                (answer.is_default && !self.partitions.is_set())
                    .then(|| "sbatch's default".to_owned()),
            );
        }
        let is_known =
            |_: &String| cluster.accounting.is_loaded() && cluster.settings().enforces_accounts;
        let closing = notes::closing(caveats, usual.filter(is_known), &answers);

        let scope = self.partitions.scope(cluster);
        let mut report = Report {
            found_nothing: answers.iter().all(|answer| answer.judgement.verdict != Verdict::Now),
            warnings: self.warnings.clone(),
            ..Report::default()
        };
        report.add_table(self.layout.table(answers, scope));
        report.page.extend(notes::advice(&suggestions));
        report.add_data(Layout::<Suggestion>::complete().table(suggestions, scope));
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

    /// The best comes first.
    fn answers(&self, scheduler: &Scheduler, submitter: &Submitter) -> Vec<Answer> {
        let cluster = scheduler.cluster;
        // A job in a reservation goes to that reservation's partition.
        let reservation =
            cluster.reservations.iter().find(|it| self.request.reservations == [&*it.name]);
        let implied = reservation.and_then(|reservation| reservation.partition.as_ref());
        let answer = |partition: &Partition| {
            let wording = Wording {
                cluster,
                partition: &partition.name,
                owner: self.user.as_deref().unwrap_or("you"),
            };
            let is_default = implied.map_or(partition.is_default, |name| *name == partition.name);
            Answer::new(&wording, is_default, scheduler.judge(submitter, &self.request, partition))
        };
        let chosen =
            cluster.partitions.iter().filter(|partition| self.partitions.admits(&partition.name));
        let mut answers: Vec<Answer> = chosen.map(answer).collect();
        answers.sort_by_key(Answer::rank);
        answers
    }

    /// With `--confirm`, whether Slurm accepts the best answer.
    fn confirmation(&self, answers: &mut [Answer]) -> Result<Option<bool>> {
        let best = answers.first_mut().filter(|best| best.judgement.verdict < Verdict::Never);
        let Some((confirm, best)) = self.confirm.as_ref().zip(best) else {
            return Ok(None);
        };
        let refusal =
            confirm(self.typed.clone().with("partition", best.partition.to_string()).words())?;
        let is_accepted = refusal.is_none();
        if let Some(words) = refusal {
            best.refuse(words);
            answers.iter_mut().skip(1).for_each(Answer::doubt_after_refusal);
        }
        Ok(Some(is_accepted))
    }

    fn suggestions(
        &self,
        scheduler: &Scheduler,
        submitter: &Submitter,
        answers: &[Answer],
    ) -> Vec<Suggestion> {
        let cluster = scheduler.cluster;
        let adviser = Adviser { scheduler, submitter, request: &self.request, goal: Verdict::Now };
        let unchanged = |partition| Alternative { partition, changes: Vec::new() };
        let ranked: Vec<&Partition> =
            answers.iter().filter_map(|answer| cluster.partition(&answer.partition)).collect();
        let alternatives = match answers.first() {
            // Without -p, sbatch would go to the default partition, and without -M to this cluster.
            Some(best) if best.judgement.verdict == Verdict::Now => Vec::from_iter(
                (cluster.is_remote || (!self.partitions.is_set() && !best.is_default))
                    .then(|| unchanged(ranked[0])),
            ),
            _ => {
                // One of a list may take the job alone, though not together with the others.
                let is_tried = |partition: &Partition| {
                    self.partitions.admits(&partition.name) && self.partitions.0.len() < 2
                };
                let mut others =
                    cluster.partitions.iter().filter(|other| !is_tried(other) && !other.is_hidden);
                let elsewhere = others.find(|other| adviser.works(&[], other));
                adviser.alternatives(&ranked).into_iter().chain(elsewhere.map(unchanged)).collect()
            }
        };
        let typed = match cluster.remote_name() {
            Some(name) => self.typed.clone().with("clusters", name.to_owned()),
            None => self.typed.clone(),
        };
        alternatives
            .iter()
            .map(|alternative| Suggestion::new(alternative, &self.request, &typed))
            .collect()
    }
}
