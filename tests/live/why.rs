//! `cinfo why`, on jobs that really wait at the university. Every fix is run as the job's owner.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::{
    cluster::Cluster,
    reading::{column, rows, sorted},
};

struct Pending {
    /// Commands for the empty university. The job in question is the one submitted by `ask`.
    script: &'static str,
    outlook: &'static str,
    /// The kinds of all its obstacles.
    kinds: &'static [&'static str],
    /// What one of the obstacles must mention.
    names: &'static str,
}

const fn waiting(
    kinds: &'static [&'static str],
    names: &'static str,
    script: &'static str,
) -> Pending {
    Pending { script, outlook: "waiting", kinds, names }
}

const fn stuck(
    kinds: &'static [&'static str],
    names: &'static str,
    script: &'static str,
) -> Pending {
    Pending { script, outlook: "stuck", kinds, names }
}

/// `ask` and `queue` take a user and options, and leave the job's id in `$id` or `$other`.
const FUNCTIONS: &str = r#"
    printf '%s\n' '#!/bin/sh' 'exec sleep infinity' >job.sh
    submit() { runuser -u "$1" -- sbatch --parsable -o /dev/null "${@:2}" /tmp/job.sh; }
    queue() { other=$(submit "$@"); }
    ask() { owner=$1; id=$(submit "$@" -J asked); }
    run() { runuser -u "$1" -- salloc --immediate --no-shell -Q -t 5:00:00 "${@:2}"; }
    reserve() { scontrol create reservation=works users=root flags=maint,ignore_jobs "$@" >/dev/null; }
"#;

const SAMPLE: &[Pending] = &[
    waiting(
        &["qos_limit"],
        "gres/gpu:a100",
        "run user1 -p gpu --gres=gpu:a100:2; ask user1 -p gpu --gres=gpu:a100:1",
    ),
    stuck(&["qos_limit"], "normal", "ask user1 -p gpu --gres=gpu:l40s:1 -t 3-0"),
    stuck(&["hold", "qos_limit"], "normal", "ask user1 --hold -t 3-0"),
];

const LIMITS: &[Pending] = &[
    stuck(&["qos_limit"], "gres/gpu:a100", "ask user1 -p gpu --gres=gpu:a100:4"),
    stuck(&["qos_limit"], "gres/gpu:a100", "ask user1 -p gpu --gres=gpu:a100:4 -c 8"),
    stuck(&["qos_limit"], "gres/gpu:a100", "ask user1 -p gpu --gpus=a100:4 -c 8"),
    stuck(&["qos_limit"], "p_gpu", "ask user1 -p gpu -c 2"),
    waiting(&["qos_limit"], "p_debug", "run user1 -p debug -t 20; ask user1 -p debug"),
    waiting(
        &["association_limit"],
        "mllab",
        "run user3 -p gpu -q multi -N 2 --gres=gpu:4; ask user1 -p gpu --gres=gpu:1",
    ),
    waiting(&["association_limit"], "teaching", "run user5 -p teach; ask user5 -p teach"),
    stuck(&["time_limit"], "8h", "ask user5 -p teach -t 12:00:00"),
    stuck(&["access"], "teaching", "ask user1 -A teaching -p cpu"),
    waiting(
        &["license", "qos_limit"],
        "matlab",
        "run user2 -L matlab:2; run user1 -p gpu --gres=gpu:a100:2; ask user1 -p gpu --gres=gpu:a100:1 -L matlab",
    ),
];

const RESOURCES: &[Pending] = &[
    waiting(&["resources"], "GPUs", "run user4 -p gpu -q multi -N 2 --gres=gpu:l40s:4; ask user1 -p gpu --gres=gpu:l40s:1"),
    waiting(&["resources"], "memory", "run user4 -p highmem --mem=800G; ask user1 -p highmem --mem=400G"),
    waiting(
        &["priority", "resources"],
        "behind 1 job",
        "run user4 -N 5 --exclusive; queue user4 -q multi -N 6 --exclusive -t 10:00:00; trial settle
         ask user1 -t 12:00:00",
    ),
    waiting(&["license"], "matlab", "run user2 -L matlab:2; ask user1 -L matlab"),
    waiting(&["reservation", "resources"], "works", "reserve nodes=ALL starttime=now+6hours duration=60; ask user1 -t 12:00:00"),
    stuck(&["resources"], "out of service", "scontrol update nodename=hm01 state=drain reason=fans; ask user1 -p highmem"),
];

const ELIGIBILITY: &[Pending] = &[
    stuck(&["hold"], "on hold", "ask user1 --hold"),
    stuck(
        &["hold"],
        "admin",
        "ask user1 --begin=now+1hour; scontrol hold $id; scontrol update jobid=$id starttime=now",
    ),
    waiting(&["begin_time"], "begin", "ask user1 --begin=now+5hours"),
    waiting(&["dependency"], "afterany", "queue user1; ask user1 -d afterany:$other"),
    // A job cancelled as it launches stays COMPLETING for a while, and has not failed until then.
    stuck(
        &["dependency"],
        "afterok",
        "queue user1 --hold; ask user1 -d afterok:$other; scancel $other",
    ),
    waiting(&["array_throttle"], "2", "ask user1 --array=1-3%2; id=${id}_3"),
    waiting(
        &["dependency", "license"],
        "matlab",
        "run user2 -L matlab:2; queue user1; ask user1 -L matlab -d afterany:$other",
    ),
];

/// A job that waits, with what `cinfo why` tells its owner through both back ends.
struct Explained {
    id: String,
    row: Value,
}

impl Pending {
    /// Sets the job up, and makes its owner the viewer.
    fn explain(&self, cluster: &mut Cluster) -> Explained {
        let script = self.script;
        let printed = cluster
            .admin(&format!("{FUNCTIONS} trial empty\n{script}\ntrial settle; echo $owner $id"));
        let (owner, id) = printed.trim().split_once(' ').expect("an owner and an id");
        let state = cluster.admin(&format!("squeue -h -j {id} -o %T"));
        assert_eq!(state.trim(), "PENDING", "{script}");
        cluster.viewer = owner.into();
        let row = cluster.view(&format!("why {id}"))["why"][0].take();
        Explained { id: id.into(), row }
    }

    /// Returns how many fixes it ran.
    fn check(&self, cluster: &mut Cluster) -> usize {
        let explained = self.explain(cluster);
        let row = &explained.row;
        let context = format!("{}\n{row}", self.script);
        assert_eq!(row["outlook"], self.outlook, "{context}");
        let mut kinds = sorted(column(&row["obstacles"], "kind"));
        kinds.dedup();
        assert_eq!(kinds, self.kinds, "{context}");
        assert!(row["obstacles"].to_string().contains(self.names), "{context}");

        // Only a job that waits for a time has no other job to name.
        let named =
            rows(&row["obstacles"]).iter().filter_map(|obstacle| obstacle["jobs"].as_array());
        let named: Vec<_> = named.flatten().map(|id| id.as_str().expect("an id")).collect();
        if self.outlook == "waiting" && !named.is_empty() {
            cluster.admin(&format!("scancel {}", named.join(" ")));
            explained.assert_starts(cluster, "its obstacles' jobs ended");
        } else if self.outlook == "waiting" {
            assert!(
                self.script.contains("now+") && row["estimated_start"].is_string(),
                "{context}"
            );
        }

        // Each fix meets the job as it was.
        let fixes = rows(&row["fixes"]).len();
        for index in 0..fixes {
            let explained = self.explain(cluster);
            let Some(command) = explained.row["fixes"][index]["command"].as_str() else {
                panic!("{context}\nset up again, it lacks fix {index}: {}", explained.row);
            };
            cluster.user(command).text();
            if explained.row["fixes"][index]["starts"] == "never" {
                assert_eq!(cluster.admin("squeue -h -n asked"), "", "after {command}");
            } else {
                explained.assert_starts(cluster, command);
            }
        }
        fixes
    }
}

impl Explained {
    /// The job runs, or else the one that was submitted in its place.
    #[track_caller]
    fn assert_starts(&self, cluster: &Cluster, after: &str) {
        let Self { id, row } = self;
        let running = cluster.admin("trial settle; squeue -h -n asked -t running -o %i");
        let is_it = |other: &str| other == id || after.contains("sbatch");
        assert!(
            running.lines().any(is_it),
            "not after {after}: {row}\n{}",
            cluster.admin("squeue")
        );
    }
}

fn check(jobs: &[Pending]) {
    let mut cluster = Cluster::shared("empty university", &["--accounting", "--bare"], |_| ());
    // One job's failure should not hide the others'.
    let check = |job: &Pending| catch_unwind(AssertUnwindSafe(|| job.check(&mut cluster))).ok();
    let fixes: Vec<Option<usize>> = jobs.iter().map(check).collect();
    drop(cluster);
    let fixes: usize = fixes.into_iter().sum::<Option<_>>().expect("every job passes");
    println!("{} jobs, {fixes} fixes", jobs.len());
    assert!(fixes * 2 >= jobs.len(), "most jobs can be helped");
}

#[test]
#[ignore = "needs a test cluster"]
fn a_sample_of_jobs_start_once_fixed() {
    check(SAMPLE);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_jobs_held_back_by_limits() {
    check(LIMITS);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_jobs_short_of_resources() {
    check(RESOURCES);
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_jobs_that_are_not_eligible() {
    check(ELIGIBILITY);
}
