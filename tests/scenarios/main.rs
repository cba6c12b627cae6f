//! Puts to `cinfo fit` the requests whose fate on a real Slurm is recorded here. See README.md.

#[path = "../common/mod.rs"]
#[allow(dead_code)]
mod common;
#[path = "../live/trial/request.rs"]
#[allow(dead_code)]
mod request;
mod scenario;

use std::{
    collections::BTreeMap,
    env, fs,
    num::NonZero,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use serde_json::Value;

use self::{
    common::Ran,
    scenario::{Case, FOLDER},
};

const MOST_BYTES: u64 = 2_000_000;

struct Answer<'a> {
    case: &'a Case,
    verdict: String,
    reason: String,
}

impl<'a> Answer<'a> {
    fn to(case: &'a Case) -> Self {
        let cinfo = env::var("CINFO_BINARY").unwrap_or(env!("CARGO_BIN_EXE_cinfo").into());
        let mut command = Command::new(cinfo);
        let ran =
            Ran::of(command.env_clear().env("TZ", "UTC").args(case.arguments()).arg("--json"));
        let (verdict, reason) = match ran.code {
            // It rejects the options, and so says that the job cannot run.
            Some(2) => ("never".into(), ran.stderr.lines().next().unwrap_or_default().into()),
            Some(0 | 3) => {
                let json = serde_json::from_str(&ran.stdout).expect("the output is JSON");
                let row = case.request.row_in(&json).unwrap_or(&Value::Null);
                let text = |key| row[key].as_str().unwrap_or("none").to_owned();
                (text("verdict"), text("reason"))
            }
            _ => panic!("{ran:#?}"),
        };
        Self { case, verdict, reason }
    }

    fn is_right(&self) -> bool {
        match self.case.truth.as_str() {
            "not-now" => self.verdict == "later" || self.verdict == "never",
            truth => self.verdict == truth,
        }
    }

    fn is_false_claim(&self) -> bool {
        !self.is_right() && (self.verdict == "now" || self.verdict == "never")
    }

    fn line(&self) -> String {
        let Self { case: Case { scenario, line, truth, request, .. }, verdict, reason } = self;
        format!("{scenario}.txt:{line}\t{truth}\t{verdict}\t{request}\t{reason}")
    }
}

fn answers(cases: &[Case]) -> Vec<Answer<'_>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed)));
        Vec::from_iter(taken.map(Answer::to))
    };
    let mut answers: Vec<_> = thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, NonZero::get);
        let workers = Vec::from_iter((0..count).map(|_| scope.spawn(work)));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    answers.sort_by_key(|answer| (&answer.case.scenario, answer.case.line));
    answers
}

/// Returns a complaint for each scenario with fewer right answers than `right.txt` records.
fn compare_counts(answers: &[Answer]) -> Vec<String> {
    let path = format!("{FOLDER}/right.txt");
    let text = fs::read_to_string(&path).unwrap();
    let entries = text.lines().map(|line| line.split_once(' ').expect("a name and a count"));
    let mut recorded: BTreeMap<&str, usize> =
        entries.map(|(name, count)| (name, count.parse().unwrap())).collect();

    let rewrites = env::var_os("CINFO_REWRITE_COUNTS").is_some();
    let mut complaints = Vec::new();
    for answers in answers.chunk_by(|one, next| one.case.scenario == next.case.scenario) {
        let name = answers[0].case.scenario.as_str();
        let right = answers.iter().filter(|answer| answer.is_right()).count();
        eprintln!("{name}: {right} of {} right", answers.len());
        match recorded.insert(name, right) {
            _ if rewrites => {}
            Some(before) if right >= before => {}
            Some(before) => complaints.push(format!("{name}: {right} right, down from {before}")),
            None => complaints.push(format!("{name} is new: run this with CINFO_REWRITE_COUNTS=1")),
        }
    }
    if rewrites {
        let lines = recorded.iter().map(|(name, count)| format!("{name} {count}\n"));
        fs::write(&path, lines.collect::<String>()).unwrap();
    }
    complaints
}

#[test]
fn no_claim_is_false_and_no_right_answer_is_lost() {
    let wanted = env::var("CINFO_SCENARIO").unwrap_or_default();
    let names = scenario::names().into_iter().filter(|name| name.contains(&wanted));
    let cases: Vec<_> = names.flat_map(|name| scenario::cases(&name)).collect();
    assert!(!cases.is_empty(), "no scenario has '{wanted}' in its name");

    let answers = answers(&cases);
    // Not printed, or a failure would be lost among them.
    let verdicts = format!("{}/verdicts.tsv", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&verdicts, String::from_iter(answers.iter().map(|it| it.line() + "\n"))).unwrap();

    let mut complaints = compare_counts(&answers);
    complaints.extend(answers.iter().filter(|answer| answer.is_false_claim()).map(|answer| {
        let arguments = answer.case.arguments();
        let command = shlex::try_join(arguments.iter().map(String::as_str)).unwrap();
        format!("a false `{}`: {}\n    TZ=UTC cinfo {command}", answer.verdict, answer.line())
    }));
    assert!(complaints.is_empty(), "{}\nEvery verdict is in {verdicts}", complaints.join("\n"));
}

#[test]
fn the_scenarios_stay_small() {
    let names = scenario::names();
    let files =
        names.iter().flat_map(|name| ["txt", "tar.xz"].map(|end| format!("{FOLDER}/{name}.{end}")));
    let bytes: u64 = files.map(|file| fs::metadata(file).unwrap().len()).sum();
    assert!(bytes < MOST_BYTES, "they take {bytes} bytes");
}
