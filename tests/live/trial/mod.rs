//! Trials of `cinfo fit`: requests are put to cinfo, then really submitted.
//!
//! A job is truly `now` if it starts by itself within a pass of each of Slurm's schedulers. It is
//! `later` if it starts only once the cluster is emptied and every node is up, and otherwise
//! `never`. Each trial leaves what it saw in `target/trials/`, for `ci/replay`.

mod case;
mod random;
mod request;
mod score;
mod slurm;

use std::{collections::BTreeMap, fs, path::PathBuf};

use serde_json::Value;

use self::slurm::Method;
pub use self::{
    case::Case,
    random::{Random, number_from, seed},
    request::Request,
    score::Score,
};
use crate::{
    cluster::Cluster,
    reading::{BACKENDS, rows},
};

/// How many requests cinfo answers before they are submitted.
const BATCH: usize = 20;

const SHOW_ALL: &str = "for kind in config node partition reservation job licenses assoc_mgr
    do scontrol -a -d show $kind || :; done
    for table in assoc qos; do echo; sacctmgr -P show $table 2>/dev/null || :; done";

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
        let folder = self.new_folder(cluster);
        let mut cases = Vec::new();
        for round in 0.. {
            assert!(round <= requests.len() + 20, "the cluster does not come to rest");
            if cases.len() == requests.len() {
                break;
            }
            let state = format!("state-{round}.txt");
            let text = cluster.admin(&format!("trial settle; {SHOW_ALL}"));
            fs::write(folder.join(&state), text).unwrap();
            score.repeated += usize::from(self.try_batch(cluster, requests, &state, &mut cases));
        }

        let mut complaints = Vec::new();
        if let Some(viewer) = self.gpus_viewer {
            complaints = check_free_gpus(cluster, viewer, score);
        }
        self.try_when_empty(cluster, &mut cases);

        let saved: String = cases.iter().map(|case| format!("{}\n", case.saved())).collect();
        fs::write(folder.join("cases.jsonl"), saved).unwrap();
        let is_amiss = |case: &&Case| case.is_wrong() || case.failed_suggestions().count() > 0;
        complaints.extend(cases.iter().filter(is_amiss).map(Case::to_string));
        if !complaints.is_empty() {
            let (recipe, complaints) = (self.recipe.trim(), complaints.join("\n"));
            println!("=== {}\n{recipe}\n--- disagreements\n{complaints}", folder.display());
        }
        score.cases.extend(cases);
    }

    fn new_folder(&self, cluster: &Cluster) -> PathBuf {
        let parts = [env!("CARGO_MANIFEST_DIR"), "target/trials", &cluster.release, &self.name];
        let folder = PathBuf::from_iter(parts);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("recipe.txt"), &self.recipe).unwrap();
        folder
    }

    /// Tries the next requests, for as long as the cluster stays as cinfo saw it.
    /// Returns whether a request was left half done.
    fn try_batch(
        &self,
        cluster: &Cluster,
        all: &[Request],
        state: &str,
        cases: &mut Vec<Case>,
    ) -> bool {
        let backends = BACKENDS.into_iter().cycle();
        let batch: Vec<_> = all.iter().zip(backends).skip(cases.len()).take(BATCH).collect();
        let answers = ask_cinfo(cluster, &batch);
        let suggested: Vec<Vec<Request>> = batch
            .iter()
            .zip(&answers)
            .map(|((request, _), answer)| suggestions(request, answer))
            .collect();
        let method = |should_start| match should_start {
            _ if self.always_sbatch => Method::Patient,
            true => Method::Insistent,
            false => Method::Quick,
        };
        let mut jobs = Vec::new();
        for ((&(request, _), answer), suggested) in batch.iter().zip(&answers).zip(&suggested) {
            let row = case::row_for(request, answer);
            jobs.push((request, method(row.is_some_and(|row| row["verdict"] == "now"))));
            jobs.extend(suggested.iter().map(|suggestion| (suggestion, method(true))));
        }

        let mut submissions = slurm::submit(cluster, &jobs).into_iter();
        for (((request, backend), answer), suggested) in
            batch.iter().zip(answers).zip(suggested.clone())
        {
            if submissions.len() <= suggested.len() {
                return true;
            }
            cases.push(Case {
                request: (*request).clone(),
                backend,
                state: state.to_owned(),
                answer,
                submission: submissions.next().expect("counted above"),
                when_empty: None,
                suggestions: suggested.into_iter().zip(&mut submissions).collect(),
            });
        }
        false
    }

    /// Submits again the jobs that did not start, each beside only the reservations that it names.
    fn try_when_empty(&self, cluster: &Cluster, cases: &mut [Case]) {
        let mut groups = BTreeMap::from([(Vec::new(), Vec::new())]);
        for case in cases.iter_mut().filter(|case| !case.submission.started()) {
            groups.entry(case.request.reservations()).or_default().push(case);
        }
        // The group without reservations comes last, to leave none behind.
        for (names, mut cases) in groups.into_iter().rev() {
            let create = names.iter().filter_map(|name| self.reservations.get(name));
            cluster.admin(&create.fold("trial empty".to_owned(), |script, it| script + "\n" + it));
            // A script is one argument of docker, and the size of that is limited.
            for cases in cases.chunks_mut(250) {
                let requests: Vec<_> =
                    cases.iter().map(|case| (&case.request, Method::Quick)).collect();
                let submissions = slurm::submit(cluster, &requests);
                assert_eq!(submissions.len(), cases.len());
                for (case, submission) in cases.iter_mut().zip(submissions) {
                    case.when_empty = Some(submission);
                }
            }
        }
    }
}

/// The JSON for each request; null for a usage error.
fn ask_cinfo(cluster: &Cluster, requests: &[(&Request, &str)]) -> Vec<Value> {
    let ask = |(Request { user, variables, options }, backend): &(&Request, &str)| {
        format!(
            "setpriv --reuid {user} --regid {user} --init-groups \
                 env {variables} cinfo fit --json --backend {backend} {options} ||
             case $? in 2) echo null ;; 3) ;; *) exit 1 ;; esac\n"
        )
    };
    let answers = slurm::documents(&cluster.admin(&requests.iter().map(ask).collect::<String>()));
    assert_eq!(answers.len(), requests.len());
    answers
}

fn suggestions(request: &Request, answer: &Value) -> Vec<Request> {
    let suggestion = |row: &Value| {
        let options = row["command"].as_str().and_then(|command| command.strip_prefix("sbatch "));
        Request { options: options.expect("a command of sbatch").to_owned(), ..request.clone() }
    };
    answer.get("suggestions").map(rows).unwrap_or_default().iter().map(suggestion).collect()
}

/// Returns a complaint for each type of which Slurm grants fewer GPUs than cinfo calls free.
fn check_free_gpus(cluster: &Cluster, viewer: &str, score: &mut Score) -> Vec<String> {
    cluster.admin("trial settle");
    let views = BACKENDS.map(|name| format!("cinfo gpus --json --backend {name}\n")).concat();
    let views: Vec<Value> = slurm::documents(&cluster.run("login", viewer, &views).text());
    let grants = slurm::grant_gpus(cluster, viewer);

    let mut complaints = Vec::new();
    for (row, other_backends) in rows(&views[0]["gpus"]).iter().zip(rows(&views[1]["gpus"])) {
        let free = row["free"].as_u64().max(other_backends["free"].as_u64()).expect("a count");
        let grants = || grants.iter().filter(|grant| row["type"] == grant.gpu_type);
        let granted = free.min(grants().map(|grant| grant.granted).sum());
        let unrefuted = free.min(grants().map(|it| it.granted + it.beyond_limits).sum());
        score.free_gpus.granted += granted;
        score.free_gpus.beyond_limits += unrefuted - granted;
        score.free_gpus.refused += free - unrefuted;
        if unrefuted < free {
            complaints
                .push(format!("{viewer} sees {free} free {}, and gets {granted}", row["type"]));
        }
    }
    complaints
}
