//! Trials of `cinfo fit`: requests are put to cinfo, then really submitted.
//!
//! A job is truly `now` if it starts by itself within a pass of each of Slurm's schedulers. It is
//! `later` if it starts only once the cluster is emptied and every node is up, and otherwise
//! `never`. Each trial leaves what Slurm showed and did in `target/trials/`, for `ci/keep`.

mod case;
mod free_gpus;
mod judge;
mod record;
mod request;
mod score;
mod shell;
mod submission;

use std::collections::BTreeMap;

use serde_json::Value;

pub use self::{
    case::Case,
    judge::{Judge, Method},
    request::Request,
    score::Score,
    submission::Outcome,
};
use self::{record::Record, shell::as_user};
use crate::{
    cluster::Cluster,
    reading::{BACKENDS, rows},
};

/// The most requests that are judged by one saved text of the cluster. Its jobs age meanwhile.
const ROUND: usize = 20;

/// The conditions of a trial on a cluster that is already loaded.
#[derive(Default)]
pub struct Trial {
    /// Names its folder.
    pub name: String,
    /// How the cluster was set up, for whoever has to reproduce a disagreement.
    pub recipe: String,
    /// For each reservation that a request may name, a command that creates it, starting now.
    pub reservations: BTreeMap<String, String>,
    /// Never settle for `salloc --immediate` on the loaded cluster.
    pub always_sbatch: bool,
    /// Also ask Slurm for each GPU that `cinfo gpus` tells this user is free.
    pub gpus_viewer: Option<&'static str>,
}

impl Trial {
    /// Adds the cases to `score`, prints those that went wrong, and leaves the cluster empty.
    pub fn run(&self, cluster: &Cluster, requests: &[Request], score: &mut Score) {
        let mut record = Record::new(&cluster.release, &self.name, &self.recipe);
        let mut cases = Vec::new();
        for round in 0.. {
            assert!(round <= requests.len() + 20, "the cluster does not come to rest");
            if cases.len() == requests.len() {
                break;
            }
            let is_cut_short = self.try_round(cluster, requests, &mut record, &mut cases);
            score.repeated += usize::from(is_cut_short);
        }

        let mut complaints = Vec::new();
        if let Some(viewer) = self.gpus_viewer {
            complaints = score.free_gpus.check(cluster, viewer);
        }
        self.try_when_empty(cluster, &mut cases);

        record.write(&cases);
        complaints.extend(cases.iter().filter(|case| case.is_amiss()).map(Case::to_string));
        if !complaints.is_empty() {
            let (recipe, complaints) = (self.recipe.trim(), complaints.join("\n"));
            println!("=== {}\n{recipe}\n--- disagreements\n{complaints}", record.folder.display());
        }
        score.cases.extend(cases);
    }

    /// Asserts that each request has the verdict beside it, from Slurm and from cinfo, and that
    /// every suggestion starts.
    #[track_caller]
    pub fn assert_verdicts(&self, cluster: &Cluster, examples: &[(&str, &str)]) -> Vec<Case> {
        let requests: Vec<_> = examples.iter().map(|(_, line)| Request::parse(line)).collect();
        let mut score = Score::default();
        self.run(cluster, &requests, &mut score);
        for (case, (expected, _)) in score.cases.iter().zip(examples) {
            assert!(case.truth() == *expected && !case.is_amiss(), "expected {expected}: {case}");
        }
        score.cases
    }

    /// Tries the next requests, for as long as the cluster stays as its saved text shows it.
    /// Returns whether a request was left half done.
    fn try_round(
        &self,
        cluster: &Cluster,
        all: &[Request],
        record: &mut Record,
        cases: &mut Vec<Case>,
    ) -> bool {
        let mut judge = Judge::of_settled(cluster);
        let is_private = |line: &str| line.starts_with("PrivateData") && !line.ends_with("none");
        // Where data is private, each user sees another cluster.
        let viewer = judge.config.lines().any(is_private).then_some(&all[cases.len()].user);
        let state = record.save_state(cluster, viewer.map_or("root", String::as_str));

        let next = all.iter().zip(BACKENDS.into_iter().cycle()).skip(cases.len()).take(ROUND);
        for (request, backend) in
            next.take_while(|(it, _)| viewer.is_none_or(|user| *user == it.user))
        {
            let answer = ask_cinfo(&mut judge, request, backend);
            let should_start = request.row_in(&answer).is_some_and(|row| row["verdict"] == "now");
            let suggested = suggestions(request, &answer);
            let mut submissions = Vec::new();
            let mut has_changed = false;
            for (job, should_start) in
                [(request, should_start)].into_iter().chain(suggested.iter().map(|it| (it, true)))
            {
                if has_changed {
                    return true;
                }
                let submission = judge.submit(job, self.method(should_start));
                has_changed = !judge.is_unchanged();
                // Unless the job caused the change by preempting, it may have met either state.
                if has_changed && submission.preempted == 0 {
                    return true;
                }
                submissions.push(submission);
            }
            cases.push(Case {
                request: request.clone(),
                backend,
                state: state.clone(),
                answer,
                submission: submissions.remove(0),
                when_empty: None,
                suggestions: suggested.into_iter().zip(submissions).collect(),
            });
            if has_changed {
                break;
            }
        }
        false
    }

    fn method(&self, should_start: bool) -> Method {
        match should_start {
            _ if self.always_sbatch => Method::Patient,
            true => Method::Insistent,
            false => Method::Quick,
        }
    }

    /// Submits again the jobs that did not start, each beside only the reservations that it names.
    fn try_when_empty(&self, cluster: &Cluster, cases: &mut [Case]) {
        let mut groups = BTreeMap::from([(Vec::new(), Vec::new())]);
        for case in cases.iter_mut().filter(|case| !case.submission.started()) {
            groups.entry(case.request.reservations()).or_default().push(case);
        }
        // The group without reservations comes last, to leave none behind.
        for (names, cases) in groups.into_iter().rev() {
            let create = names.iter().filter_map(|name| self.reservations.get(name));
            cluster.admin(&create.fold("trial empty".to_owned(), |script, it| script + "\n" + it));
            let mut judge = Judge::of_settled(cluster);
            for case in cases {
                case.when_empty = Some(judge.submit(&case.request, Method::Quick));
            }
        }
    }
}

/// The JSON of `cinfo fit`; null for a usage error.
pub fn ask_cinfo(judge: &mut Judge, request: &Request, backend: &str) -> Value {
    let Request { user, variables, options } = request;
    let json = judge.shell.run(&format!(
        "{} {variables} cinfo fit --json --backend {backend} {options} 2>errors ||
         case $? in 2) echo null ;; 3) ;; *) cat errors; false ;; esac",
        as_user(user)
    ));
    serde_json::from_str(&json).unwrap_or_else(|error| panic!("{request}: {error} in {json}"))
}

fn suggestions(request: &Request, answer: &Value) -> Vec<Request> {
    let suggestion = |row: &Value| {
        let options = row["command"].as_str().and_then(|command| command.strip_prefix("sbatch "));
        Request { options: options.expect("a command of sbatch").to_owned(), ..request.clone() }
    };
    answer.get("suggestions").map(rows).unwrap_or_default().iter().map(suggestion).collect()
}
