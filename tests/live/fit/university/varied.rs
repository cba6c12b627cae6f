//! The trial of scripts as people write them.

use super::scripts::request;
use crate::{
    cluster::Cluster,
    trial::{Random, Score, Trial, number_from, seed},
};

/// Half of the requests meet only the running jobs, and half the queue as well.
fn trial(count: u64, seed: u64) -> Score {
    let cluster = Cluster::university().changed();
    let mut random = Random(seed);
    let mut score = Score::default();
    for (half, steps) in [("load", ""), ("queue", "university load; university queue")] {
        cluster.admin(steps);
        let requests: Vec<_> = (0..count / 2).map(|_| request(&mut random)).collect();
        let trial = Trial {
            name: format!("university-{half}-{seed}"),
            recipe: format!("ci/cluster up RELEASE --accounting; ci/cluster {half} RELEASE"),
            always_sbatch: true,
            ..Trial::default()
        };
        trial.run(&cluster, &requests, &mut score);
    }
    score
}

#[test]
#[ignore = "needs a test cluster"]
fn a_sample_of_scripts_gets_slurms_verdict() {
    let score = trial(14, 1);
    score.assert_sound();
    assert!(score.percent_right() >= 90.0);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_hundreds_of_scripts_get_slurms_verdict() {
    let score = trial(number_from("CINFO_FIT_SCRIPTS", 320), seed());
    score.assert_sound();
    score.assert_varied();
    assert!(score.percent_right() >= 97.0);
}
