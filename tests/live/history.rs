//! `cinfo job` and `--since`, on jobs whose true use is known.

use serde_json::{Value, json};

use crate::{cluster::Cluster, patience::eventually, snapshots::WITHOUT_PATHS};

/// `work MIB CPU_SECONDS HOLD_SECONDS`. It counts its own CPU time, so a loaded host changes nothing.
const WORK: &str = r#"#!/usr/bin/perl
my ($mib, $cpu, $hold) = @ARGV;
vec(my $block, ($mib << 20), 8) = 1;
1 until (times)[0] + (times)[1] >= $cpu;
sleep $hold;
"#;

fn centre() -> Cluster {
    let cluster = Cluster::new(&["--centre", "--bare"]);
    cluster.admin_on("nodes", &format!("cat >/tmp/work <<'END'\n{WORK}END\nchmod +x /tmp/work"));
    cluster
}

fn submit(cluster: &Cluster, options: &str, script: &str) -> String {
    let line = format!("sbatch --parsable -t 60 {options} --wrap '{script}'");
    cluster.user(&line).text().trim().to_owned()
}

/// The JSON of a command, which must be the same through both back ends.
fn agreed(cluster: &Cluster, arguments: &str) -> Value {
    eventually(|| {
        let [ours, fallback] = ["libslurm", "scontrol"].map(|backend| {
            let mut document =
                cluster.user(&format!("cinfo {arguments} --json --backend {backend}")).json();
            (document["source"], document["time"]) = Default::default();
            document
        });
        if ours == fallback { Ok(ours) } else { Err(format!("{arguments}:\n{ours}\n{fallback}")) }
    })
}

/// Once it has ended, and slurmdbd has all its steps.
fn ended(cluster: &Cluster, id: &str) -> Value {
    cluster.user(&format!("timeout 300 cinfo job {id} --wait || (($? == 4))")).text();
    cluster.wait_until(&format!("[[ ! $(sacct -n -j {id} -o State) =~ RUNNING|PENDING ]]"));
    agreed(cluster, &format!("job {id}"))
}

#[track_caller]
fn assert_near(value: &Value, truth: f64, least_slack: f64) {
    let slack = (truth / 10.0).max(least_slack);
    assert!(
        value.as_f64().is_some_and(|it| (it - truth).abs() <= slack),
        "{value} is not near {truth}"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn use_is_measured_and_advice_works() {
    let cluster = centre();
    let steps = |between| {
        format!(
            "srun --exact -n1 --mem=1G /tmp/work 200 1 4 {between} srun --exact -n1 --mem=1G /tmp/work 200 1 4; wait"
        )
    };
    // The options, the script, and its true memory, CPU time and kind of peak.
    let jobs = [
        ("-c8 --mem=8G", "/tmp/work 300 3 10".to_owned(), 300.0, 3.0, "exact"),
        ("", "/tmp/work 200 0 5".to_owned(), 200.0, 0.0, "exact"),
        (
            "-N2 -n4",
            r#"srun sh -c "/tmp/work \$((SLURM_PROCID ? 100 : 400)) 1 4""#.to_owned(),
            700.0,
            4.0,
            "at_most",
        ),
        ("-N1 -n2 --mem=4G", steps("&"), 400.0, 2.0, "at_most"),
        ("-N1 -n2 --mem=4G", steps(";").replace("200", "400"), 400.0, 2.0, "exact"),
    ];
    let ids = jobs.each_ref().map(|(options, script, ..)| submit(&cluster, options, script));
    eventually(|| match &cluster.user(&format!("cinfo job {} --json", ids[0])).json()["job"][0] {
        job if job["state"] == "running" && job["mem_peak_mib"].as_u64() >= Some(300) => Ok(()),
        job => Err(format!("sstat's figures are missing: {job}")),
    });
    for (id, (_, script, mib, seconds, bound)) in ids.iter().zip(&jobs) {
        let job = &ended(&cluster, id)["job"][0];
        assert_eq!(job["outcome"], "completed", "{script}");
        assert_near(&job["mem_peak_mib"], *mib, 0.0);
        assert_near(&job["cpu_time"], *seconds, 1.0);
        assert!(*bound == "exact" || job["mem_peak_bound"] == *bound, "{job}");
    }

    hours_and_waits_are_those_of_sacct(&cluster);
    let card = cluster.user(&format!("cinfo job {}", ids[0])).text();
    assert!(card.contains("start now in partition short"), "{card}");
    let advice = agreed(&cluster, &format!("job {}", ids[0]))["job"][0]["advice"][0].take();
    let options = advice["options"].as_str().unwrap();
    assert_eq!(options, "--ntasks=1 --cpus-per-task=1 --mem=512M --time=00:15:00");
    let id = submit(&cluster, options, "/tmp/work 300 1 2");
    let job = &cluster.user(&format!("cinfo job {id} --wait --json")).json()["job"][0];
    // These nodes have no cgroups to kill it, so its peak is held against what it was given.
    assert_eq!((&job["outcome"], &job["mem_alloc_mib"]), (&json!("completed"), &json!(512)));
    assert!(job["mem_efficiency"].as_f64().is_some_and(|share| share < 0.9), "{job}");
}

/// The window opens in the middle of the first job.
fn hours_and_waits_are_those_of_sacct(cluster: &Cluster) {
    let rows = cluster
        .user("SLURM_TIME_FORMAT=%s sacct -nPX -S now-1hour -o Eligible,Start,End,AllocCPUS")
        .text();
    let numbers =
        |line: &str| Vec::from_iter(line.split('|').map(|cell| cell.parse::<i64>().unwrap()));
    let rows = Vec::from_iter(rows.lines().map(numbers));
    let since = rows[0][1] + 3;
    let seconds: i64 = rows.iter().map(|row| (row[2] - row[1].max(since)).max(0) * row[3]).sum();
    let who = agreed(cluster, &format!("who --since $(date -d @{since} +%FT%T)"))["who"].take();
    assert!(
        (who[0]["cpu_hours"].as_f64().unwrap() * 3600.0 - seconds as f64).abs() < 0.5,
        "{who} {seconds}"
    );

    let mut waits = Vec::from_iter(rows.iter().map(|row| row[1] - row[0]));
    waits.sort_unstable();
    let short = agreed(cluster, "partitions -p short --since 1h")["partitions"][0].take();
    assert_eq!(
        [&short["wait_jobs"], &short["wait_median"], &short["wait_p90"]],
        [5, waits[2], waits[4]]
    );
}

#[test]
#[ignore = "needs a cluster"]
fn each_end_is_told_with_its_cause() {
    let cluster = centre();
    let failed = submit(&cluster, "-J broken -o %x-%j.log", "echo no such input >&2; exit 3");
    let array = submit(&cluster, "--array 1-5", "exit $((SLURM_ARRAY_TASK_ID > 2))");
    let parts = submit(&cluster, "-n1 : -t 60 -n2", "srun true : true");
    // A shell that outlives its child would exit with 143, which sacct prints as 15.
    let [cancelled, requeued] = [(); 2].map(|()| submit(&cluster, "", "exec sleep 600"));
    let never = submit(&cluster, "-J held --hold --array 1-9", "true");
    assert_eq!(cluster.user(&format!("cinfo job {never} --wait")).code, Some(5));
    cluster.user(&format!("cinfo job {cancelled} {requeued} --wait=start; scancel {never}")).text();
    cluster.wait_until(&format!("sacct -n -X -j {requeued} -o State | grep RUNNING"));
    cluster.admin(&format!("scancel {cancelled}; scontrol requeue {requeued}"));
    cluster.wait_until(&format!(
        "scontrol update job {requeued} StartTime=now || true; squeue -h -j {requeued} -t R | grep ."
    ));
    cluster.user(&format!("scancel {requeued}")).text();

    let job = &ended(&cluster, &failed)["job"][0];
    assert_eq!((&job["outcome"], &job["exit_code"]), (&json!("failed"), &json!(3)));
    assert_eq!(job["stdout"], format!("/tmp/broken-{failed}.log"));
    let card = cluster.run("nodes", "user1", &format!("cinfo job {failed} --wait"));
    assert!(card.code == Some(4) && card.stdout.contains("ends:\n  no such input\n"), "{card:#?}");
    assert_eq!(ended(&cluster, &cancelled)["job"][0]["cancelled_by"], "root");
    let totals = &ended(&cluster, &array)["arrays"][0];
    assert_eq!(
        (&totals["counts"], &totals["failed_tasks"]),
        (&json!({"completed": 2, "failed": 3}), &json!("3-5"))
    );
    assert_eq!(ended(&cluster, &never)["arrays"][0]["counts"], json!({"cancelled": 9}));
    let components = ended(&cluster, &parts)["job"].take();
    assert_eq!(
        (&components[1]["id"], &components[1]["cpus_alloc"]),
        (&json!(format!("{parts}+1")), &json!(2))
    );
    let runs = ended(&cluster, &requeued);
    assert_eq!(
        (&runs["job"][0]["cancelled_by"], &runs["earlier_runs"][0]["slurm_state"]),
        (&json!("user1"), &json!("REQUEUED"))
    );
    assert_eq!(cluster.user("cinfo job --names").text(), format!("{never}_[1-9]\n"));

    // The controller now forgets them. A window of 26.05's slurmdbd has no job that was always held.
    let kept = "id,name,user,account,qos,partitions,outcome,exit_code,elapsed,cpus_alloc,mem_alloc_mib,nodes,workdir";
    let list = format!("jobs --since 1h --state finished -n broken,wrap -o {kept}");
    let before = agreed(&cluster, &list);
    cluster.admin_on(
        "ctl",
        "sed -i s/MinJobAge=300/MinJobAge=2/ /etc/slurm/*.conf; daemon restart slurmctld",
    );
    cluster.wait_until("jobs=$(squeue -h -t all) && [[ -z $jobs ]]");
    assert_eq!(agreed(&cluster, &list), before);
    assert_eq!(agreed(&cluster, &format!("jobs {failed}"))["jobs"][0]["outcome"], "failed");
    assert!(
        cluster.user(&format!("cinfo why {failed}")).text().contains("failed with exit code 3")
    );
    let without_paths = |command| {
        cluster.user(&format!("{command} --since 1h --json | jq '{WITHOUT_PATHS} | .jobs'")).json()
    };
    assert_eq!(
        without_paths("cinfo snapshot --since 2h | cinfo jobs --from -"),
        without_paths("cinfo jobs")
    );
    let saved = cluster.user(&format!("sacct -P -D -o ALL | cinfo {list} --json --from -")).json();
    assert_eq!(saved["jobs"], before["jobs"]);
    assert_eq!(cluster.run("login", "user2", "cinfo jobs --since 1h --names").text(), "");
    assert_eq!(
        cluster.run("login", "user2", "cinfo jobs --since 1h -u all -n 'bro*' --names").text(),
        failed + "\n"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn slow_a_wait_outlasts_a_restart_and_a_timeout_asks_for_more() {
    let cluster = centre();
    let id = submit(&cluster, "-t 1", "sleep 600");
    let waited = std::thread::scope(|scope| {
        let waiting = scope
            .spawn(|| cluster.user(&format!("touch waiting; cinfo job {id} --wait --timeout 3")));
        cluster.wait_until(&format!("[[ -e waiting && $(squeue -h -j {id} -o %M) > 0:09 ]]"));
        cluster.admin_on("ctl", "daemon stop slurmctld; sleep 12; daemon start slurmctld");
        waiting.join().unwrap()
    });
    assert!(waited.code == Some(4) && waited.stderr.contains("still waiting"), "{waited:#?}");
    assert!(waited.stdout.contains("killed at its time limit of 1m"), "{waited:#?}");
    assert_eq!(ended(&cluster, &id)["job"][0]["advice"][0]["options"], "--time=00:02:00");
}

#[test]
#[ignore = "needs a cluster"]
fn slow_each_fault_of_slurmdbd_has_its_message() {
    let cluster = centre();
    let id = submit(&cluster, "", "sleep 600");
    cluster.run("login", "user2", "sbatch -t 1 --wait --wrap true").text();
    let says = |arguments: &str, code, words: &str| {
        for backend in ["libslurm", "scontrol"] {
            let ran = cluster.user(&format!("cinfo {arguments} --timeout 4 --backend {backend}"));
            assert!(ran.code == Some(code) && ran.stderr.contains(words), "{ran:#?}");
            assert!(ran.stdout.contains(&id), "the controller's part is missing: {ran:#?}");
        }
    };
    let settings =
        "printf 'PrivateData=jobs\\nMaxQueryTimeRange=2-0\\n' >>/etc/slurm/slurmdbd.conf";
    cluster.admin_on("ctl", &format!("{settings}; daemon restart slurmdbd"));
    cluster.wait_until(&format!("sacct -n -j {id} | grep ."));
    says("jobs --since 1h -u all", 0, "no past run but your own");
    says("jobs --since 7d", 1, "MaxQueryTimeRange");
    cluster.admin_on("ctl", "daemon freeze slurmdbd");
    says("jobs --since 1h", 1, "did not answer in time");
    says(&format!("jobs {id}"), 0, "");
    cluster.admin_on("ctl", "daemon thaw slurmdbd; daemon stop slurmdbd");
    says(&format!("job {id}"), 0, "past runs are unknown");
    cluster.user("cinfo job 99999 --timeout 4").fails(1, &["past runs are unknown"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_site_without_accounting_says_so() {
    let cluster = Cluster::loaded();
    let id = cluster.user("squeue -h --me -t R -o %A | sed -n 1p").text();
    for backend in ["libslurm", "scontrol"] {
        let cinfo =
            |arguments: &str| cluster.user(&format!("cinfo --backend {backend} {arguments}"));
        let ran = cinfo("jobs --since 1d");
        assert!(ran.code == Some(1) && ran.stderr.contains("keeps no accounting"), "{ran:#?}");
        assert!(ran.stdout.contains("Running"), "{ran:#?}");
        assert!(cinfo(&format!("job {id}")).text().contains("is running"));
        cinfo("job 99999").fails(3, &["keeps no accounting"]);
    }
}
