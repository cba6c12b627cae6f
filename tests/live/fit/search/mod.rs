//! The searches of `ci/search`. They have no pass mark, and `ci/test` does not run them.

mod random;
mod shape_requests;
mod site_requests;
mod sites;
mod university_requests;

use std::env;

use self::random::Random;
use super::shapes;
use crate::{
    cluster::Cluster,
    trial::{Score, Trial},
};

/// Ways to hand out a node, after the test cluster's own: whole cores with a default memory.
const SETTINGS: [&str; 7] = [
    "",
    "SelectTypeParameters=CR_CPU_Memory",
    "SelectTypeParameters=CR_Core",
    "SelectTypeParameters=CR_Socket_Memory\nAllowSpecResourcesUsage=YES",
    "SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE",
    "DefMemPerCPU=0",
    "DefMemPerNode=0",
];

const CAPS_ON_SOCKETS: &str = "
    for name in batch whole wide lean; do scontrol update partitionname=$name MaxCPUsPerSocket=3; done
    for name in gpu desktop; do scontrol update partitionname=$name MaxCPUsPerSocket=4; done
";

fn seed_and_count() -> [u64; 2] {
    ["CINFO_SEARCH_SEED", "CINFO_SEARCH_COUNT"].map(|name| {
        let number = env::var(name).ok().and_then(|text| text.parse().ok());
        number.unwrap_or_else(|| panic!("{name} is not a number: use ci/search"))
    })
}

/// Each site has a seed of its own, so that it can be tried alone.
#[test]
#[ignore = "a search, for ci/search"]
fn sites() {
    let [first, count] = seed_and_count();
    let cluster = Cluster::for_sites();
    let mut score = Score::default();
    for seed in first..first + count {
        let mut random = Random(seed);
        let site = sites::generate(&mut random);
        let requests = Vec::from_iter((0..40).map(|_| site_requests::request(&mut random, &site)));
        site.site.set_up(&cluster, &format!("site-{seed}")).run(&cluster, &requests, &mut score);
    }
    score.assert_sound();
}

/// Half of the requests meet only the running jobs, and half the queue as well.
#[test]
#[ignore = "a search, for ci/search"]
fn university() {
    let [seed, count] = seed_and_count();
    let cluster = Cluster::university().changed();
    let mut random = Random(seed);
    let mut score = Score::default();
    for (half, steps) in [("load", ""), ("queue", "university load; university queue")] {
        cluster.admin(steps);
        let requests = (0..count / 2).map(|_| university_requests::request(&mut random));
        let trial = Trial {
            name: format!("university-{half}-{seed}"),
            recipe: format!("ci/cluster up RELEASE --accounting; ci/cluster {half} RELEASE"),
            always_sbatch: true,
            ..Trial::default()
        };
        trial.run(&cluster, &Vec::from_iter(requests), &mut score);
    }
    score.assert_sound();
}

#[test]
#[ignore = "a search, for ci/search"]
fn shapes() {
    let [first, count] = seed_and_count();
    let mut sites = Vec::from(SETTINGS.map(|setting| (setting, "")));
    if Cluster::runs_at_least("23.02") {
        sites.extend([0, 1, 3].map(|at| (SETTINGS[at], CAPS_ON_SOCKETS)));
    }
    let mut score = Score::default();
    for ((setting, then), seed) in sites.into_iter().zip(first..) {
        let (cluster, trial) = shapes::set_up(&format!("shapes-{seed}"), setting, then);
        let mut random = Random(seed);
        let requests = Vec::from_iter((0..count).map(|_| shape_requests::request(&mut random)));
        trial.run(&cluster, &requests, &mut score);
    }
    score.assert_sound();
}
