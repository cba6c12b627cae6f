//! A site with a submit plugin, two islands of switches and private usage: `ci/bin/centre`.

use crate::{
    cluster::Cluster,
    trial::{Request, Score, Trial},
};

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
