//! `cinfo fit`, judged by what Slurm really starts.

use std::env;

use serde_json::Value;

use crate::{cluster::Cluster, fit_requests::Requests};

const PARTITIONS: &str = "
    scontrol create partitionname=capped nodes=c10,ht1,big1 MaxCPUsPerNode=6 MaxMemPerNode=16384
    scontrol create partitionname=wide nodes=c[1-4,10],ht1 MinNodes=2 DefMemPerNode=4096
    scontrol create partitionname=lean nodes=c[2-4],ht1 MaxMemPerCPU=3072
";

const OWN_RESERVATION: &str =
    "scontrol create reservation=mine nodes=c8 users=user1 starttime=now duration=1-0";

/// Partly used nodes of every kind, reservations now and to come, and nothing queued.
const LOAD: &str = "
    run() { runuser -u $1 -- salloc --immediate --no-shell --quiet -t 180 --mem 2G ${*:2}; }
    run user2 -w c1 -n 8 --mem 16G
    run user2 -w c2 -c 3 --mem 4G
    run user1 -w c3 -c 2 --mem 26G
    run user2 -w ht1 -n 3
    run user1 -p capped -w c10 -c 2
    run user2 -w spec1 -n 1 || : 22.05 cannot use its sockets whole
    run user2 -p bigmem -c 2 --mem 24G
    run user2 -p gpu -w g2 -c 6 --mem 40G --gres gpu:a100:2
    run user1 -p gpu -w g1 -c 4 --gres gpu:a100:1
    run user2 -p gpu -w g3 -c 12 --mem 100G --gres gpu:2
    run user2 -p gpu -w g4 --gres gpu:t4:1
    run user2 -p gpu -w g5 --gres shard:3
    scontrol update nodename=c5 state=drain reason=memory
    scontrol update nodename=c6 state=down reason=power
    scontrol create reservation=cores nodes=c7 corecnt=5 users=user2 starttime=now duration=1-0
    scontrol create reservation=upgrade nodes=c[2,10],g2 users=root \
        starttime=now+6hours duration=2:00:00 flags=maint
";

/// Prints whether the job starts at once, and leaves the cluster as it was.
/// 26.05 now and then starts a job with fewer GPUs than its `--gpus`, which does not count.
const ASK_SLURM: &str = r#"
    ask() {
        local id starts=true
        if ! salloc --immediate --no-shell --job-name trial "$@" &>/dev/null; then
            echo false
            return
        fi
        if [[ "$* " =~ --gpus=([a-z0-9]+:)?([0-9]+)\  ]]; then
            id=$(squeue -h --name trial -o %i)
            scontrol -d show job "$id" | sed -n 's/^ *JOB_GRES=//p' | tr , '\n' |
                awk -F: "{ sum += \$NF } END { exit sum < ${BASH_REMATCH[2]} }" || starts=false
        fi
        scancel --name trial
        while [[ $(squeue -h --name trial) ]]; do sleep 0.01; done
        echo $starts
    }
"#;

/// Other ways to hand out a node than the test cluster's whole cores with a default memory.
const SETTINGS: [&str; 6] = [
    "SelectTypeParameters=CR_CPU_Memory",
    "SelectTypeParameters=CR_Core",
    "SelectTypeParameters=CR_Socket_Memory\nAllowSpecResourcesUsage=YES",
    "SelectTypeParameters=CR_Core_Memory,CR_ONE_TASK_PER_CORE",
    "DefMemPerCPU=0",
    "DefMemPerNode=0",
];

#[test]
#[ignore = "needs a test cluster"]
fn a_sample_of_verdicts_agrees_with_slurm() {
    trial("", 50, 1).assert_sound();
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_a_thousand_verdicts_agree_with_slurm() {
    trial("", 1000, seed()).assert_sound();
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_verdicts_agree_under_other_settings() {
    let scores = SETTINGS.iter().zip(seed()..).map(|(setting, seed)| trial(setting, 100, seed));
    let mut total = Score::default();
    for score in scores {
        total.verdicts.extend(score.verdicts);
        total.refused.extend(score.refused);
    }
    total.assert_sound();
}

#[test]
#[ignore = "needs a test cluster"]
fn slow_backfill_starts_a_script_only_in_the_gap_that_fit_shows() {
    let cluster = Cluster::new(&["--bare"]);
    let ran = cluster.user(
        r#"printf '%s\n' '#!/bin/sh' '#SBATCH -w c2 -p short -o /dev/null' 'sleep infinity' >job.sh
        export SBATCH_PARTITION=batch
        until_listed() { timeout 60 sh -c "until squeue -h $1 | grep -q ^c; do sleep 0.1; done"; }
        sbatch --quiet -w c1 -t 3:00:00 job.sh
        sbatch --quiet -J wide -w 'c[1-2]' --exclusive job.sh
        until_listed '-n wide -o %Y'
        for hours in 4 2; do cinfo fit --json job.sh -t $hours:00:00 || (($? == 3)); done
        for hours in 4 2; do sbatch --quiet -J $hours -t $hours:00:00 job.sh; done
        until_listed '-n 2 -o %N'
        squeue -h -n 4 -o '"%T"'
        squeue -h -n wide -o '"job %i"'"#,
    );
    let printed: Vec<Value> =
        ran.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [too_long, short, state, wide] = printed.as_slice() else { panic!("{printed:?}") };
    assert_eq!(too_long["fit"][0]["verdict"], "later");
    assert_eq!(state, "PENDING");
    assert_eq!(short["fit"][0]["verdict"], "now");
    assert_eq!(short["fit"][0]["partition"], "batch");
    assert_eq!(&short["fit"][0]["limited_by"], wide);
}

fn seed() -> u64 {
    env::var("CINFO_FIT_SEED").map_or(2, |seed| seed.parse().expect("the seed is a number"))
}

#[derive(Default)]
struct Score {
    /// cinfo's, and Slurm's.
    verdicts: Vec<(String, &'static str)>,
    /// Suggested jobs that did not start.
    refused: Vec<String>,
}

impl Score {
    fn count(&self, counts: impl Fn(&str, &str) -> bool) -> usize {
        self.verdicts.iter().filter(|(said, truth)| counts(said, truth)).count()
    }

    fn falsely(&self, verdict: &str) -> usize {
        self.count(|said, truth| said == verdict && truth != verdict)
    }

    fn agreed(&self) -> usize {
        self.count(|said, truth| said == truth)
    }

    fn truths(&self) -> [usize; 3] {
        ["now", "later", "never"].map(|verdict| self.count(|_, truth| truth == verdict))
    }

    fn assert_sound(&self) {
        let all = self.verdicts.len();
        assert_eq!((self.falsely("now"), self.falsely("never")), (0, 0));
        assert_eq!(self.refused, [""; 0]);
        assert!(self.agreed() * 100 >= all * 98);
        assert!(
            self.truths().iter().all(|each| each * 20 >= all),
            "a verdict is too rare to judge"
        );
    }
}

fn trial(setting: &str, count: usize, seed: u64) -> Score {
    let cluster = Cluster::new(&["--bare"]);
    if !setting.is_empty() {
        if setting.starts_with("DefMem") {
            cluster.admin("sed -i /^DefMem/d /etc/slurm/slurm.conf");
        }
        cluster.configure(setting);
        // The restarted controller starts no job on a node until that has registered again.
        cluster.admin(
            "timeout 60 sh -c 'while sinfo -h -t unknown -o %N | grep -q .; do sleep 0.1; done'",
        );
    }
    cluster.admin(&[PARTITIONS, LOAD, OWN_RESERVATION].concat());
    let requests: Vec<String> = Requests(seed).take(count).collect();

    let answers = ask_cinfo(&cluster, &requests);
    let suggested =
        answers.iter().filter_map(|answer| answer["suggestions"][0]["command"].as_str());
    let suggested: Vec<&str> = suggested.map(|command| &command["sbatch".len()..]).collect();
    let tried = suggested.iter().zip(ask_slurm(&cluster, &suggested));
    let refused = tried.filter(|(_, starts)| !starts).map(|(options, _)| options.to_string());
    let mut score = Score { refused: refused.collect(), ..Score::default() };

    for ((request, answer), truth) in
        requests.iter().zip(&answers).zip(true_verdicts(&cluster, &requests))
    {
        // cinfo refuses options that contradict each other, as Slurm must.
        let said = answer["fit"][0]["verdict"].as_str().unwrap_or("never");
        if said != truth {
            println!("cinfo {said}, Slurm {truth}: {request} ({})", answer["fit"][0]["reason"]);
        }
        score.verdicts.push((said.to_owned(), truth));
    }
    println!(
        "Slurm {}, seed {seed} {setting:?}: {} of {count} agree (now, later, never: {:?}), \
         {} false now, {} false never; of {} suggestions, refused: {:?}",
        cluster.release,
        score.agreed(),
        score.truths(),
        score.falsely("now"),
        score.falsely("never"),
        suggested.len(),
        score.refused,
    );
    score
}

/// The JSON for each request, from each back end in turn; null for a usage error.
fn ask_cinfo(cluster: &Cluster, requests: &[String]) -> Vec<Value> {
    let ask =
        r#"ask() { cinfo fit --json "$@" || case $? in 2) echo null ;; 3) ;; *) exit 1 ;; esac; }"#;
    let backends = ["libslurm", "scontrol"].into_iter().cycle();
    let calls: Vec<_> = requests
        .iter()
        .zip(backends)
        .map(|(request, backend)| format!("--backend {backend} {request}"))
        .collect();
    ask_each(cluster, ask, &calls)
}

fn ask_slurm(cluster: &Cluster, requests: &[impl AsRef<str>]) -> Vec<bool> {
    ask_each(cluster, ASK_SLURM, requests).iter().map(|starts| starts == true).collect()
}

/// Calls the shell function `ask`, which prints a line of JSON, with each of `arguments`.
fn ask_each(cluster: &Cluster, function: &str, arguments: &[impl AsRef<str>]) -> Vec<Value> {
    let mut answers = Vec::new();
    // The script is one argument of docker, and the size of that is limited.
    for batch in arguments.chunks(250) {
        let calls: String = batch.iter().map(|own| format!("\nask {}", own.as_ref())).collect();
        let printed = cluster.user(&format!("{function}{calls}")).text();
        answers.extend(printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    }
    assert_eq!(answers.len(), arguments.len());
    answers
}

/// A job is `now` if it starts, and `later` if it does once the cluster is emptied, as this leaves it.
fn true_verdicts(cluster: &Cluster, requests: &[String]) -> Vec<&'static str> {
    let starts = ask_slurm(cluster, requests);
    let mut verdicts: Vec<_> =
        starts.iter().map(|&now| if now { "now" } else { "never" }).collect();
    cluster.manage("clear", &[]).text();
    for is_reserved in [false, true] {
        if is_reserved {
            cluster.admin(OWN_RESERVATION);
        }
        let is_open = |&index: &usize| {
            !starts[index] && requests[index].contains("--reservation") == is_reserved
        };
        let open: Vec<usize> = (0..requests.len()).filter(is_open).collect();
        let again: Vec<_> = open.iter().map(|&index| &requests[index]).collect();
        for (index, starts) in open.into_iter().zip(ask_slurm(cluster, &again)) {
            verdicts[index] = if starts { "later" } else { "never" };
        }
    }
    verdicts
}
