//! A site with a submit plugin, two islands of switches and private usage: `ci/bin/centre`.

use std::fs;

use crate::{
    cluster::Cluster,
    reading::BACKENDS,
    trial::{Case, Judge, Request, Score, Trial, ask_cinfo},
};

/// Of every fifth request, on each release. The other four meet a private budget or an unknown QOS.
const RIGHT_OF_40: usize = 36;

fn centre() -> Cluster {
    Cluster::shared("centre", &["--centre"], |_| ())
}

fn trial(name: &str, recipe: &str) -> Trial {
    Trial { name: name.into(), recipe: recipe.into(), always_sbatch: true, ..Trial::default() }
}

fn requests() -> impl Iterator<Item = Request> {
    include_str!("requests.txt").lines().filter(|line| !line.starts_with('#')).map(Request::parse)
}

fn assert_sound(cluster: &Cluster, trial: &Trial, requests: impl Iterator<Item = Request>) {
    let mut score = Score::default();
    trial.run(cluster, &Vec::from_iter(requests), &mut score);
    score.assert_sound();
    assert_partitions_are_named(&score.cases);
}

/// A `now` must name the partition that the plugin moves the job to.
fn assert_partitions_are_named(cases: &[Case]) {
    for case in cases.iter().filter(|case| case.verdict() == "now") {
        let named = case.row().and_then(|row| row["partition"].as_str());
        assert_eq!(named, case.submission.partition.as_deref(), "{case}");
    }
}

/// Part of the scenario of `slow_no_claim_is_false_of_everyday_requests`, with nothing submitted.
/// From its saved text it is nearly all `maybe`, as only here can `fit` ask Slurm's own test.
#[test]
#[ignore = "needs a test cluster"]
fn recorded_verdicts_are_given_live() {
    let cluster = centre();
    let path =
        format!("{}/tests/scenarios/{}/centre.txt", env!("CARGO_MANIFEST_DIR"), cluster.release);
    let scenario = fs::read_to_string(path).unwrap();
    let lines = scenario.lines().filter_map(|line| line.split_once(" #")?.0.split_once(' '));
    let recorded = lines.filter(|(truth, _)| ["now", "later", "never"].contains(truth));

    let mut judge = Judge::of_settled(&cluster);
    let mut right = 0;
    for ((truth, request), backend) in recorded.step_by(5).zip(BACKENDS.into_iter().cycle()) {
        let request = Request::parse(request.trim());
        let answer = ask_cinfo(&mut judge, &request, backend);
        let row = request.row_in(&answer).unwrap_or_else(|| panic!("no row for {request}"));
        if row["verdict"] == truth {
            right += 1;
        } else {
            println!("{truth}, not {}: {request}: {}", row["verdict"], row["reason"]);
            assert_eq!(row["verdict"], "maybe", "a false claim");
        }
    }
    assert!(right >= RIGHT_OF_40, "{right} right, down from {RIGHT_OF_40}");
}

#[test]
#[ignore = "needs a test cluster"]
fn sample_of_requests_gets_slurms_verdict() {
    let cases = trial("centre-sample", "").assert_verdicts(
        &centre().changed(),
        &[
            ("now", "user3 -p long -c 4 --mem=8G -t 60"),
            ("now", "user3 -N 2 --ntasks-per-node=48 -t 2:00:00"),
            ("now", "user3 --gres=gpu:a100:2 -c 8 -t 8:00:00"),
            ("later", "user3 -N 3 --exclusive -t 60"),
            ("later", "user3 --gres=gpu:h100:4 -t 60"),
            ("never", "user3 -c 4"),
            ("never", "user3 --gres=gpu:4 -t 60"),
        ],
    );
    assert_partitions_are_named(&cases);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_claim_is_false_of_everyday_requests() {
    let cluster = Cluster::new(&["--centre"]);
    assert_sound(&cluster, &trial("centre", "ci/cluster up RELEASE --centre"), requests());
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_claim_is_false_behind_two_thousand_jobs() {
    let cluster = Cluster::new(&["--centre"]);
    cluster.manage("queue", &[]).text();
    let trial = trial("busy-centre", "ci/cluster up RELEASE --centre; ci/cluster queue RELEASE");
    assert_sound(&cluster, &trial, requests().step_by(2));
}
