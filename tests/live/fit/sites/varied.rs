//! The trial that varies the site.

use super::{generator::generate, requests::request};
use crate::{
    cluster::Cluster,
    trial::{Random, Score, number_from, seed},
};

/// Each site has a seed of its own, so that it can be tried alone.
fn trial(first_seed: u64, sites: u64, requests_each: usize) -> Score {
    let cluster = Cluster::for_sites();
    let mut score = Score::default();
    for seed in first_seed..first_seed + sites {
        let mut random = Random(seed);
        let site = generate(&mut random);
        let requests: Vec<_> = (0..requests_each).map(|_| request(&mut random, &site)).collect();
        site.site.set_up(&cluster, &format!("site-{seed}")).run(&cluster, &requests, &mut score);
        let done = seed - first_seed + 1;
        if done.is_multiple_of(5) && done < sites {
            println!("After {done} sites:\n{score}");
        }
    }
    score
}

#[test]
#[ignore = "needs a test cluster"]
fn no_claim_is_false_on_two_sites() {
    let score = trial(3, 2, 15);
    score.assert_sound();
    assert!(score.percent_right() >= 90.0);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_no_claim_is_false_on_fifty_sites() {
    let score = trial(seed(), number_from("CINFO_FIT_SITES", 50), 40);
    score.assert_sound();
    score.assert_varied();
    assert!(score.percent_maybe() <= 5.0);
}
